"""A small, seeded version of tests/benchmarks/error_rates.py."""

from functools import cache

import numpy as np
import pytest
from scipy.stats import binom, norm

import dif_widgets as dw
from tests.designs import exam, rates, survey

RUNS = 150
SURPRISE = 0.002  # the chance that a sound test fails any one check below
HARD = {
    "gap": ("propensity", {"gap": 0.5}),
    # The gap adds to the true variance, so over everyone the score is a little more reliable than within a group.
    "stated reliability": ("propensity", {"gap": 0.5, "reliabilities": (0.8,), "reliability": 0.822}),
    "ceiling": ("propensity", {"gap": 0.5, "shape": "ceiling"}),
    "varying DIF": ("multilevel", {"clusters": 11, "size": 600, "dif_spread": 0.4}),
    "sorting": ("multilevel", {"clusters": 100, "size": 20, "sorting": 1}),
    "floor": ("multilevel", {"clusters": 12, "size": 300, "gap": 1, "reliabilities": (0.5,) * 4, "floor": True}),
    "continuous": ("multilevel", {"clusters": 12, "kind": "continuous", "gap": 0.7, "reliabilities": (0.6,) * 3}),
}


@cache
def without_dif(name):
    workflow, settings = HARD[name]
    runs = dw.simulate(workflow, runs=RUNS, n_jobs=1, **settings).runs
    return runs[runs["method"] == "calibrated"], runs[runs["method"] == "published"]


@pytest.mark.slow
@pytest.mark.parametrize("name", HARD)
def test_the_verdict_holds_where_the_published_series_does_not(name):
    verdict, published = without_dif(name)
    assert published["flagged"].mean() > 0.3
    assert not verdict["failed"].any()
    # Counts of rare alarms say little. The estimates' centre and spread show a fault far sooner.
    errors = verdict["estimate"] / (verdict["ci_high"] - verdict["ci_low"]) * 2 * norm.isf(0.05 / 4)
    assert abs(errors.mean()) < norm.isf(SURPRISE / 2) / np.sqrt(RUNS)
    assert 0.6 < errors.std() < 1 + norm.isf(SURPRISE) / np.sqrt(2 * RUNS)


@pytest.mark.slow
def test_false_alarms_over_all_the_designs():
    alarms = sum(without_dif(name)[0]["flagged"].sum() for name in HARD)
    assert alarms <= binom.isf(SURPRISE, RUNS * len(HARD), 0.05)


@pytest.mark.slow
@pytest.mark.parametrize(("design", "settings"), [(exam, {"gap": 0.3, "dif": -0.3}), (survey, {"dif": -0.3})])
def test_real_dif_is_found(design, settings):
    assert rates(design, 30, seed=0, **settings)["verdict"] >= 0.85
