"""Which columns are likely for a role, and which cannot take it. This only advises: the analysis has the last word."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from dif_widgets.data.columns.identifiers import names_a_person
from dif_widgets.data.scoring.coding import MAX_DECLARED_ORDINAL, MAX_ORDINAL

from .profiles import Profile

MAX_GROUPS = 100
MIN_CLUSTERS = 5
MIN_ITEMS = 3
MAX_PROPOSED = 6


class Holds(Enum):
    """What a role's columns must hold."""

    ANYTHING = auto()
    ANSWERS = auto()  # right or wrong, ratings or marks
    GROUPS = auto()  # a few values
    SCORES = auto()  # numbers that measure
    BACKGROUND = auto()  # facts about a person, of any kind but an ID
    CLUSTERS = auto()  # values that several rows share
    RATERS = auto()
    TASKS = auto()
    WEIGHTS = auto()
    IDS = auto()


# Each must begin a word of the column's name or label.
_WORDS = {
    Holds.ANSWERS: "task|essay|writ(e|ing) *$|question|item|answer|respons|mark|rating",
    Holds.GROUPS: "gender|sex|female|male|girl|boy|ethnic|race|minority|lang|english|group|urban|rural|migr|educ",
    Holds.SCORES: "score|total|sum|abilit|theta|read|math|science|listen|speak|essay|pv\\b|profic",
    Holds.BACKGROUND: "age\\b|ses\\b|educ|income|race|ethnic|prog|books|parent|mother|father|employ|marri|resid|lang",
    Holds.CLUSTERS: "school|idschool|class|region|district|site|country|state|cluster|county|cent(er|re)|hospital|set",
    Holds.RATERS: "rater|marker|judge|examiner|assessor|grader|scorer|reviewer",
    Holds.TASKS: "task|prompt|criteri|question|station",
    Holds.WEIGHTS: "\\w*(weight|wgt|wt\\b)",
}
_SHARED_BY_ROWS = (Holds.CLUSTERS, Holds.RATERS, Holds.TASKS)
_NAMED = {holds: re.compile(rf"\b({words})") for holds, words in _WORDS.items()}


def objection(profile: Profile, holds: Holds, every_row: bool) -> str:
    """Return why the column cannot take such a role, or "" if it can. Some reasons need every row to have been seen."""
    if every_row and not profile.rows:
        return "is empty"
    if holds in (Holds.ANYTHING, Holds.IDS) or not profile.rows:
        return ""
    if holds in _SHARED_BY_ROWS and every_row and profile.distinct == profile.rows:
        return "no two rows share a value"
    if holds not in _SHARED_BY_ROWS and profile.identifier:
        return "looks like an ID"
    if holds in (Holds.SCORES, Holds.WEIGHTS) and not profile.numeric:
        return "holds no numbers"
    if holds is Holds.WEIGHTS:
        return "has negative numbers" if profile.lowest < 0 else ""
    if holds is Holds.GROUPS and profile.distinct > MAX_GROUPS and not profile.numeric:  # numbers can be put in bands
        return "has too many values"
    if (
        holds is Holds.ANSWERS
        and not (profile.numeric or profile.holds_ticks)
        and profile.distinct > MAX_DECLARED_ORDINAL
    ):
        return "has too many different words"
    return "has only one value" if every_row and profile.distinct == 1 else ""


def _is_named(profile: Profile, holds: Holds) -> bool:
    if holds is Holds.IDS:
        return profile.identifier or names_a_person(profile.name)
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\d_]+", " ", f"{profile.name} {profile.label}").casefold()
    return holds in _NAMED and bool(_NAMED[holds].search(words))


def _has_the_shape(profile: Profile, holds: Holds) -> bool:
    if holds is Holds.GROUPS:
        return profile.distinct <= MAX_ORDINAL
    if holds in (Holds.SCORES, Holds.IDS):
        return profile.distinct > MAX_ORDINAL
    return holds is not Holds.CLUSTERS or MIN_CLUSTERS <= profile.distinct <= profile.rows / 2


def proposed(suitable: Sequence[Profile], holds: Holds) -> list[str]:
    """Return the first few of these columns whose name and values both suggest the role."""
    likely = [one for one in suitable if _is_named(one, holds) and _has_the_shape(one, holds)]
    return [one.name for one in likely[:MAX_PROPOSED]]


def proposed_test(suitable: Sequence[Profile]) -> list[str]:
    """Return the longest family of items: numbered under one stem, such as Q1 and Q2, or else with the same range."""
    by_stem: dict[object, list[Profile]] = {}
    by_range: dict[object, list[Profile]] = {}
    for one in suitable:
        if (stem := re.match(r"(\D*)\d", one.name)) and (one.holds_ticks or one.distinct <= MAX_DECLARED_ORDINAL):
            # With no stem, as in Canvas, the answers and their scores are two families.
            by_stem.setdefault(stem[1].casefold() or one.numeric, []).append(one)
        if _is_short(one) and not (_is_named(one, Holds.GROUPS) or _is_named(one, Holds.BACKGROUND)):
            by_range.setdefault(one.extent if one.numeric else one.holds_ticks or one.distinct, []).append(one)
    stems = [family for family in by_stem.values() if sum(map(_is_short, family)) >= MIN_ITEMS]
    numbered, alike = (max(families, key=_rank, default=[]) for families in (stems, by_range.values()))
    family = numbered if 2 * len(numbered) > len(alike) else alike
    return [one.name for one in family] if len(family) >= MIN_ITEMS else []


def _is_short(profile: Profile) -> bool:
    return profile.distinct > 1 and (profile.holds_ticks or profile.distinct <= MAX_ORDINAL)


def _rank(family: Sequence[Profile]) -> tuple[int, int]:
    """Rank a family of items by its size, and then by fewer values, so that scores beat the options chosen."""
    return len(family), -sum(one.distinct for one in family)
