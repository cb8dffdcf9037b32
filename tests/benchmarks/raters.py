"""The rates in docs/raters.md: `python -m tests.benchmarks.raters [RUNS]`."""

import sys

import numpy as np
import pandas as pd

import dif_widgets as dw
from dif_widgets.data.reading import unchecked_responses
from dif_widgets.verdict.finding import VERDICT_COLUMNS
from dif_widgets.verdict.rows import as_table
from dif_widgets.workflows.raters.fit import judge
from dif_widgets.workflows.raters.prepare import prepare
from tests import designs


def criteria(rng, graded=False, same_raters=True, focal_choice=None, dif=-0.6, studied=2):
    """Return ten raters' marks on two criteria, on which the groups are 1 and 0.2 SDs apart.

    Each rater's severity differs by criterion. With `focal_choice`, people take only one: that share of the focal group
    takes the second, and that share of the others the first.
    """
    people, raters = 2400, 10
    group = rng.binomial(1, 0.45, people)
    quality = 0.84 * rng.normal(size=(people, 1)) + 0.55 * rng.normal(size=(people, 2)) - np.outer(group, [1, 0.2])
    person, task, place = np.indices((people, 2, 2)).reshape(3, -1)
    rater = np.argsort(rng.random((people, 2, raters)))[person, 0 if same_raters else task, place]
    severity = rng.normal(rng.normal(0, 0.5, (raters, 1)), 0.4, (raters, 2))[rater, task]
    mark = rng.normal(quality[person, task] - severity + dif * (rater < studied) * group[person], 0.5)
    data = pd.DataFrame({"person": person, "rater": rater, "task": task, "group": group[person]})
    data["mark"] = np.digitize(mark, [-1.8, -0.8, 0.2, 1.2]) if graded else mark
    if focal_choice:
        data = data[task == (rng.random(people) < np.where(group, focal_choice, 1 - focal_choice))[person]]
    return dw.RaterDIF(score="mark", person="person", rater="rater", task="task", group="group", focal=1), data


DESIGNS = {
    "As above": {},
    "Slopes from 0.6 to 1.4": {"scale_spread": 0.4},
    "Seven biased raters": {"studied": 7},
    "400 people": {"people": 400},
    "Four pools": {"pools": 4},
    "Harsh raters see mostly the focal group": {"sorting": 3},
    "Skewed quality": {"shape": "skewed", "scale_spread": 0.4},
    "A quarter of the marks at a ceiling": {"shape": "ceiling"},
    "Five grades": {"shape": "ordinal", "scale_spread": 0.3},
    "Pass or fail": {"shape": "binary"},
    "Three tasks, with a halo": {"tasks": 3},
    "Fixed partners, with scripts handed out by school": {"allocation": "schools"},
    "Two criteria with different gaps; severity differs by criterion": {"design": criteria},
    "The same in five grades": {"design": criteria, "graded": True},
    "The same, continuous, with other raters for each criterion": {"design": criteria, "same_raters": False},
    "The same in five grades, with other raters for each": {"design": criteria, "same_raters": False, "graded": True},
    "The same, continuous, where the groups mostly choose different tasks": {"design": criteria, "focal_choice": 0.75},
}


def rates(runs, design=designs.panel, **settings):
    settings = {"dif": -0.6, "studied": 2} | settings
    panels = (design(rng, **settings) for rng in np.random.default_rng(1).spawn(runs))
    verdicts = (
        as_table(judge(prepare(spec, unchecked_responses(spec, data)))[0], VERDICT_COLUMNS) for spec, data in panels
    )
    rows = pd.concat(table.assign(run=run) for run, table in enumerate(verdicts))
    flagged, biased = rows["dif"].isin(["uniform", "nonuniform"]), rows["item"].astype(int) < settings["studied"]
    return {
        "fair flagged": flagged[~biased].mean(),
        "any": flagged[~biased].groupby(rows["run"][~biased].to_numpy()).any().mean(),
        "found": flagged[biased].mean(),
        "cleared": (rows["dif"].eq("none") & rows["magnitude"].eq("negligible"))[biased].mean(),
    }


if __name__ == "__main__":
    for design, own in DESIGNS.items():
        shares = rates(int(sys.argv[1]) if sys.argv[1:] else 100, **own)
        print(f"| {design} | " + " | ".join(f"{share:.1%}" for share in shares.values()) + " |", flush=True)
