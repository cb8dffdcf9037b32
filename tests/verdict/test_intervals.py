"""Each workflow's standard errors must match how far its estimates really fall from the truth.

Counting the intervals that miss would take thousands of runs to notice errors that are 15% too small. The spread of
(estimate - truth) / se shows that in a few hundred: it is 1 for honest errors, and 1.18 for those.
"""

import numpy as np
import pytest
from scipy.special import ndtri, stdtr

from dif_widgets.data.reading import unchecked_responses
from dif_widgets.workflows.raters.fit import judge
from dif_widgets.workflows.raters.prepare import prepare
from tests.designs import exam, panel, survey

# Halfway to 1.18, and 2.5 times the chance error of a spread over 400 runs. The low end catches a needless caution.
SPREAD = 0.85, 1.09
RUNS = 400
DESIGNS = {
    "propensity, instruments": (exam, {"people": 400, "gap": 0.3, "dif": -0.3, "reliabilities": (0.8, 0.8)}),
    "multilevel, continuous": (
        survey,
        {"clusters": 30, "size": 30, "kind": "continuous", "dif": -0.3, "dif_spread": 0.4, "reliability": 1},
    ),
    "multilevel, binary": (survey, {"clusters": 40, "size": 50, "dif": -0.3, "dif_spread": 0.6, "reliability": 1}),
}


def normal_scores(rows, truth):
    """Return each row's distance from the truth, by its own t distribution, as a normal deviate."""
    return np.array([ndtri(stdtr(row.df, (row.estimate - truth) / row.se)) for row in rows])


def assert_honest(scores):
    spread = np.sqrt(np.mean(scores**2))
    print(f"spread {spread:.3f} over {scores.size}")
    assert SPREAD[0] < spread < SPREAD[1]


@pytest.mark.slow
@pytest.mark.parametrize("name", DESIGNS)
def test_an_items_standard_error_is_honest(name):
    design, settings = DESIGNS[name]
    studies = (design(rng, **settings) for rng in np.random.default_rng(0).spawn(RUNS))
    rows = [spec.fit(data).outcome.findings[0].rows["uniform"] for spec, data in studies]
    assert_honest(normal_scores(rows, settings["dif"]))


@pytest.mark.slow
def test_a_raters_standard_error_is_honest():
    """Each panel gives twenty gaps, which are nearly independent."""
    panels = (panel(rng, people=1200, dif=0) for rng in np.random.default_rng(0).spawn(RUNS // 10))
    rows = [
        finding.rows["uniform"]
        for spec, data in panels
        for finding in judge(prepare(spec, unchecked_responses(spec, data)))[0]
    ]
    assert_honest(normal_scores(rows, 0))
