"""Simulated examples, two of them shaped like the published studies. No row describes a real person."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from dif_widgets.data.columns.codebook import Entry, attach
from dif_widgets.names import Level
from dif_widgets.simulation.answers import respond
from dif_widgets.stats.arrays import Floats

# The share who say yes among candidates without and with a degree (Chen, Liu and Zumbo, Table 1).
_HABITS = {
    "Student": (0.28, 0.28),
    "Construction_Factory": (0.18, 0.06),
    "Store_Restaurant": (0.36, 0.22),
    "Office": (0.18, 0.54),
    "Unemployed": (0.16, 0.16),
    "Grocery_Shopping": (0.77, 0.84),
    "Talk_Friend": (0.70, 0.81),
    "Talk_Coworker": (0.83, 0.83),
    "Talk_Online": (0.47, 0.61),
    "Talk_Family": (0.37, 0.42),
    "TV_Video": (0.72, 0.80),
    "Talk_Meeting": (0.31, 0.52),
    "Write_Email": (0.68, 0.85),
    "Write_Assignment": (0.11, 0.18),
    "Read_Books": (0.53, 0.64),
    "Read_Reports": (0.46, 0.59),
    "Online_Social_Media": (0.56, 0.65),
    "Read_News": (0.62, 0.75),
    "Write_Reports": (0.42, 0.56),
    "Write_Correspondence": (0.22, 0.46),
    "First_English": (0.19, 0.22),
    "Repeater": (0.42, 0.29),
}
# Bands from 1 up: how many there are, and each group's mean.
_YEARS = {"Years_In_English": (5, 3.19, 3.41), "Years_Study_English": (4, 2.76, 3.33)}
WRITING_COVARIATES = (*_HABITS, *_YEARS)
_OTHER_SCORES = ("Reading", "Listening", "Grammar")
QUIZ_ITEMS = tuple(f"Q{number}" for number in range(1, 21))

# NSDUH 2022 by education level: its name, people in small and in large metropolitan areas, and "yes" answers.
_EDUCATION = (
    ("Grade 5 or less", 126, 140, 42),
    ("Grade 6", 75, 115, 18),
    ("Grade 7", 45, 49, 18),
    ("Grade 8", 158, 102, 57),
    ("Grade 9", 314, 206, 129),
    ("Grade 10", 407, 273, 192),
    ("Grade 11 or 12", 1228, 1059, 697),
    ("High school diploma", 6488, 4430, 3483),
    ("Some college", 5208, 3895, 3780),
    ("Associate degree", 2286, 1563, 1386),
    ("College graduate", 7630, 7874, 5724),
)
_NO_ANSWER: dict[Level, str] = {85: "Bad data", 94: "Don't know", 97: "Refused", 98: "Blank", 99: "Legitimate skip"}
_UNANSWERED, _OUTSIDE_METRO = 13_242, 2_156


def writing_test(seed: int = 0, dif: float = -0.4) -> pd.DataFrame:
    """Return 1,450 simulated candidates of a language test, 487 of them without a degree, with 24 covariates.

    At equal ability, those without a degree score `dif` points more on the e-mail task, and the same on the rest.
    """
    rng = np.random.default_rng(seed)
    focal = rng.permutation(np.arange(1450) < 487)
    # English use hangs together, so most of each group difference comes from one shared trait.
    exposure = rng.normal(size=focal.size)
    background: dict[str, np.ndarray] = {}
    for name, shares in _HABITS.items():
        tie = 0.75 * np.sign(shares[1] - shares[0])
        background[name] = _top_share(tie * exposure + rng.normal(size=focal.size), focal, shares)
    for name, (bands, *means) in _YEARS.items():
        shares = ((means[0] - 1) / (bands - 1), (means[1] - 1) / (bands - 1))
        steps = (_top_share(exposure + rng.normal(size=focal.size), focal, shares) for _ in range(bands - 1))
        background[name] = sum(steps, start=np.ones(focal.size, dtype=int))
    practice = sum(background[name] for name in _HABITS if name.startswith(("Read", "Write")))
    use = practice + background["Years_Study_English"] + 2 * background["First_English"]
    ability = 0.55 * (use - use.mean()) / use.std() + 0.83 * rng.normal(size=focal.size)

    def score(shift: Floats | float = 0.0) -> Floats:
        return np.clip(respond(rng, "continuous", 6.7 + 1.5 * ability + shift, noise=0.9), 0, 12).round(2)

    education = np.where(focal, "No degree", "Degree")
    scores = {"Email_Task": score(dif * focal)} | {
        name: score() for name in ("Essay_Task", "Listening", "Reading", "Speaking")
    }
    entries: dict[str, Entry] = {
        "Email_Task": {"label": "E-mail writing task"},
        "Essay_Task": {"label": "Essay writing task"},
    }
    data = pd.DataFrame({"Education": education, **scores, **background})
    return attach(data, entries, {"example": "writing_test", "options": {"seed": seed, "dif": dif}})


def _top_share(leaning: Floats, focal: np.ndarray, shares: tuple[float, float]) -> np.ndarray:
    cut = np.where(focal, np.quantile(leaning[focal], 1 - shares[0]), np.quantile(leaning[~focal], 1 - shares[1]))
    return (leaning > cut).astype(int)


def health_survey(seed: int = 0, dif: float = -0.12) -> pd.DataFrame:
    """Return a simulated survey with NSDUH 2022's column names and codes, and its 43,671 usable rows by education.

    At equal distress, people in large metropolitan areas have `dif` more log odds of answering yes.
    The other 15,398 rows have a missing code for the answer, or live outside a metropolitan area. Those answer
    as people in small metropolitan areas do.
    """
    rng = np.random.default_rng(seed)

    def distress(size: int) -> np.ndarray:
        return np.minimum(rng.negative_binomial(0.85, 0.145, size), 24)

    parts, intercepts = [], []
    for level, (_, small, large, yes) in enumerate(_EDUCATION, start=1):
        density, score = np.repeat([2, 1], [small, large]), distress(small + large)
        eta = 0.25 * score + dif * (density == 1)
        intercepts.append(_intercept(eta, yes))
        answer = 2 - respond(rng, "binary", eta + intercepts[-1])
        parts.append(np.array([answer, density, score, np.full(eta.size, level)]))
    unanswered = rng.choice(list(map(int, _NO_ANSWER)), _UNANSWERED, p=[0.002, 0.02, 0.02, 0.058, 0.9])
    shares = np.array([small + large for _, small, large, _ in _EDUCATION]) / sum(part.shape[1] for part in parts)
    score = distress(_UNANSWERED + _OUTSIDE_METRO)
    education = rng.choice(shares.size, score.size, p=shares)
    answers = 2 - respond(rng, "binary", 0.25 * score + np.array(intercepts)[education])
    answers[:_UNANSWERED] = unanswered
    density = np.r_[rng.choice([1, 2, 3], _UNANSWERED, p=[0.43, 0.52, 0.05]), np.full(_OUTSIDE_METRO, 3)]
    parts.append(np.array([answers, density, score, education + 1]))

    entries: dict[str, Entry] = {
        "ADDPREV": {"label": "Ever felt sad or empty for days", "values": [(1, "Yes"), (2, "No"), *_NO_ANSWER.items()]},
        "PDEN10": {"label": "Population density", "values": [(1, "Large metro"), (2, "Small metro"), (3, "Non-metro")]},
        "KSSLR6MON": {"label": "Distress score"},
        "IREDUHIGHST2": {"label": "Education", "values": [(level, row[0]) for level, row in enumerate(_EDUCATION, 1)]},
    }
    data = pd.DataFrame(rng.permutation(np.hstack(parts).T), columns=list(entries))
    return attach(data, entries, {"example": "health_survey", "options": {"seed": seed, "dif": dif}})


def _intercept(eta: Floats, expected: int) -> float:
    return brentq(lambda intercept: expit(eta + intercept).sum() - expected, -20, 20)


def maths_quiz(seed: int = 0, dif: float = -0.7) -> pd.DataFrame:
    """Return 4,000 simulated pupils' answers to 20 items. The 1,400 learners of English are half an SD less able.

    At equal ability they have `dif` more log odds on Q4 and Q11, and Q17 tells their abilities apart less well.
    """
    rng = np.random.default_rng(seed)
    learner = rng.permutation(np.arange(4000) < 1400)[:, None]
    ability = rng.normal(size=learner.shape) - 0.5 * learner
    number = np.arange(1, len(QUIZ_ITEMS) + 1)
    slopes = np.where(number == 17, np.where(learner, 0.6, 2.0), rng.uniform(0.9, 1.7, number.size))
    difficulty = np.where(number == 17, -0.4, rng.uniform(-1.5, 1, number.size))
    log_odds = slopes * (ability - difficulty) + dif * learner * np.isin(number, [4, 11])
    data = pd.DataFrame(respond(rng, "binary", log_odds), columns=list(QUIZ_ITEMS))
    data.insert(0, "English", np.where(learner[:, 0], "Learner", "Native speaker"))
    return attach(data, {}, {"example": "maths_quiz", "options": {"seed": seed, "dif": dif}})


def marked_essays(seed: int = 0, dif: float = -2.0) -> pd.DataFrame:
    """Return 3,600 simulated essays, each marked out of 30 by two of 12 markers, with a row for each rating.

    Marker 05 gives learners of English `dif` more marks for the same work. Marker 09 uses half of the scale, without
    bias. The learners are weaker, and the harsher markers happen to see more of them.
    """
    rng, people, markers = np.random.default_rng(seed), 3600, 12
    learner = rng.permutation(np.arange(people) < 1500)
    years = rng.integers(1, 6, people)
    tutored = rng.binomial(1, np.where(learner, 0.25, 0.4))
    ability = 0.15 * (years - 3) + 0.3 * tutored + 0.95 * rng.normal(size=people) - 0.6 * learner
    severity = rng.permutation(np.linspace(-2.2, 2.2, markers))
    marker = np.argsort(rng.gumbel(size=(people, markers)) + 0.4 * (learner[:, None] - 0.5) * severity)[:, -2:]
    level = 16 + np.where(marker == 8, 1.8, 3.6) * ability[:, None] - severity[marker]
    marks = respond(rng, "continuous", level + dif * (marker == 4) * learner[:, None], noise=1.4)
    scores = {name: (50 + 9 * respond(rng, "continuous", ability, noise=0.55)).round() for name in _OTHER_SCORES}
    group = np.where(learner, "Learner", "Native speaker")
    own = pd.DataFrame({"Candidate": np.arange(people) + 10_001, "English": group, **scores})
    data = own.assign(Years_At_School=years, Tutored=tutored).loc[np.arange(people).repeat(2)].reset_index(drop=True)
    data.insert(1, "Marker", [f"Marker {number + 1:02}" for number in marker.ravel()])
    data.insert(2, "Essay", marks.round().clip(0, 30).astype(int).ravel())
    return attach(data, {}, {"example": "marked_essays", "options": {"seed": seed, "dif": dif}})
