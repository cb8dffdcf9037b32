"""The rates in docs/raters.md: `python -m tests.benchmarks.raters [RUNS]`."""

import sys

import numpy as np
import pandas as pd

from dif_widgets.verdict.finding import VERDICT_COLUMNS
from dif_widgets.verdict.rows import as_table
from dif_widgets.workflows.raters.fit import judge
from dif_widgets.workflows.raters.prepare import prepare
from tests import designs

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
}


def rates(runs, **settings):
    settings = {"dif": -0.6, "studied": 2} | settings
    panels = (designs.panel(rng, **settings) for rng in np.random.default_rng(1).spawn(runs))
    verdicts = (as_table(judge(prepare(spec, data))[0], VERDICT_COLUMNS) for spec, data in panels)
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
