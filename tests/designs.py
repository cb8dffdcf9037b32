"""The package's generators with their analyses, for measuring false alarms and power."""

from dataclasses import fields, replace

import numpy as np
import pandas as pd

import dif_widgets as dw
from dif_widgets.api.specs import public_class
from dif_widgets.simulation.multilevel import Survey
from dif_widgets.simulation.propensity import Exam
from dif_widgets.simulation.raters import Panel
from dif_widgets.simulation.screen import Quiz
from dif_widgets.simulation.settings import set_up
from dif_widgets.workflows.registry import workflow_of


def _study(kind, rng, settings):
    design, spec = set_up(kind(), settings)
    return public_class(workflow_of(spec))(**spec.options()), design.draw(rng)


def exam(rng, people=1450, **settings):
    return _study(Exam, rng, {"people": people} | settings)


def survey(rng, clusters=30, size=200, **settings):
    return _study(Survey, rng, {"clusters": clusters, "size": size} | settings)


def panel(rng, **settings):
    return _study(Panel, rng, settings)


def quiz(rng, people=5000, items=20, dif=(), **settings):
    """`dif` is for the first few items. It may have two values, each in one run."""
    own = {name: settings.pop(name) for part in fields(Quiz) if (name := part.name) in settings}
    if dif:
        studied = dif.count(dif[0])
        own |= {"dif": dif[0], "studied": studied, "others": len(dif) - studied, "others_dif": dif[-1]}
    data, options = Quiz(people=people, items=items, **own).draw(rng), settings
    return dw.ItemScreen(items=data.columns[:items], group="group", focal=1, **options), data


def bundled_quiz(rng, people):
    """Thirty items, of which the last 18 are three named passages."""
    spec, data = quiz(rng, people, 30, dif=[-0.7, 0.7], parts=3, part_spread=0.8)
    return replace(spec, bundles={f"Passage {k + 1}": spec.items[12 + 6 * k : 18 + 6 * k] for k in range(3)}), data


def rates(design, runs, seed, n_jobs=1, **settings):
    """The share of runs that the verdict flags, that the published series flags, and that are untestable."""
    workflow = "propensity" if design is exam else "multilevel"
    summary = dw.simulate(workflow, runs=runs, seed=seed, n_jobs=n_jobs, **settings).summary.set_index("method")
    flagged = summary["flagged"]
    return {
        "verdict": flagged["calibrated"],
        "published": flagged["published"],
        "inconclusive": summary["inconclusive"]["calibrated"],
        "untestable": summary["failed"]["calibrated"] / runs,
    }


def share_flagged(runs, seed, **settings):
    """Of the items without DIF, and of those with it."""
    planted = len(settings.get("dif", ()))
    screens = (quiz(rng, **settings) for rng in np.random.default_rng(seed).spawn(runs))
    flagged = np.array([spec.fit(data).verdicts["dif"].isin(["uniform", "nonuniform"]) for spec, data in screens])
    return flagged[:, planted:].mean(), flagged[:, :planted].mean() if planted else np.nan


def audit(rng, people, items=60):
    """Four groupings, which make seven comparisons. One item is harder for women."""
    groups = {
        "sex": rng.choice(["F", "M"], people),
        "region": rng.choice(list("ABCD"), people, p=[0.6, 0.2, 0.15, 0.05]),
        "language": rng.choice(["first", "second"], people, p=[0.85, 0.15]),
        "age": rng.integers(18, 60, people),
    }
    ability, answers = rng.normal(size=people) - 0.4 * (groups["language"] == "second"), {}
    for item in range(items):
        logit = rng.uniform(0.8, 1.8) * (ability - rng.normal()) - 0.7 * ((item == 3) & (groups["sex"] == "F"))
        answers[f"Q{item + 1}"] = (logit + rng.logistic(size=people) > 0).astype(np.int8)
    return dw.ItemScreen(items=list(answers), group=list(groups), bands={"age": [30, 45]}), pd.DataFrame(
        answers | groups
    )


def marked_exam(rng, people=3000, raters=12, sorting=0.0, narrowest=1.0, top=np.inf, **settings):
    """Two marks each. The harshest rater uses `narrowest` of the scale, and `sorting` sends them the focal group."""
    spec, data = exam(rng, people, **settings)
    harshness, score = np.linspace(-1, 1, raters), data[spec.item].to_numpy()[:, None]
    pull = sorting * (data[spec.group].to_numpy()[:, None] - 0.5) * harshness
    rater = np.argsort(rng.gumbel(size=(people, raters)) + pull)[:, -2:]
    use = np.linspace(1, narrowest, raters)[rater]
    marks = use * (score - score.mean()) / score.std() - harshness[rater] / 2 + rng.normal(0, 0.4, rater.shape)
    rows = data.reset_index(names="person").loc[np.arange(people).repeat(2)].reset_index(drop=True)
    rows = rows.assign(rater=rater.ravel(), **{spec.item: np.minimum(marks, top).ravel()})
    return replace(spec, person="person", rater="rater"), rows


def households(
    rng, count=600, size=3, level=-3.5, spread=1.0, dif=0.0, dif_spread=0.0, gap=0.0, cuts=(0,), apart=False
):
    """A rare answer in small clusters. `spread` and `dif_spread` are SDs over the clusters, in logits."""
    cluster = np.arange(count).repeat(size)
    group = rng.integers(2, size=count)[cluster] if apart else rng.integers(2, size=cluster.size)
    ability = rng.normal(size=cluster.size) - gap * group
    own_level, own_dif = rng.normal([[level], [dif]], [[spread], [dif_spread]], (2, count))[:, cluster]
    answer = np.digitize(own_level + own_dif * (group - 0.5) + ability + rng.logistic(size=cluster.size), cuts)
    spec = dw.MultilevelDIF(
        item="answer",
        kind="binary" if len(cuts) == 1 else "ordinal",
        group="group",
        focal=1,
        ability="ability",
        cluster="household",
        reliability=1,
    )
    return spec, pd.DataFrame({"answer": answer, "group": group, "ability": ability, "household": cluster})
