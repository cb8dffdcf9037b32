"""An edit refits only what it changes, and gives what a fit from scratch gives."""

import cProfile
import pstats
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.stats.reuse import Fits, reusable
from dif_widgets.widgets.model.power import Target
from tests.widgets.moves import EVERY_WORKFLOW, example, go


def fits_after(wizard, **changes):
    """The numerics that ran for the new result, among those whose names say that they fit something."""
    go(wizard, "roles")
    wizard.state.edit(**changes)
    with cProfile.Profile() as profile:
        result = wizard.state.work.result()
    fresh = wizard.spec.fit(wizard.state.work.given)
    assert str(result) == str(fresh)
    pd.testing.assert_frame_equal(result.tests, fresh.tests)
    ran = {(Path(file), name) for file, _, name in pstats.Stats(profile).stats}
    numerics = {(file.stem, name) for file, name in ran if "stats" in file.parts and "dif_widgets" in file.parts}
    numerics -= {("reuse", "fit"), ("comparison", "fit")}  # these only look one up
    return {name for _, name in numerics if name.startswith(("fit", "compare", "calibrate", "match"))}


@pytest.mark.slow
@pytest.mark.parametrize("workflow", EVERY_WORKFLOW)
def test_wording_refits_nothing(workflow):
    wizard = example(workflow)
    assert fits_after(wizard)
    assert fits_after(wizard, labels={wizard.state.choices["group"]: "Background"}) == set()
    assert fits_after(wizard, trait="diligence") == set()
    result = wizard.result
    wizard.state.describe_report(title="Again")
    assert wizard.result is result


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"group": "English", "compare": "all"},
        {"group": ["English", "age"], "trends": ["age"]},
        {"group": "English", "focal": "Learner", "bundles": {"Opening": ["Q1", "Q2", "Q3"]}},
    ],
    ids=["all", "trends", "bundles"],
)
def test_wording_refits_nothing_in_any_kind_of_screen(options):
    data = dw.datasets.maths_quiz().assign(age=20 + np.arange(4000) % 30)
    wizard = dw.wizard(data, dw.ItemScreen(items=dw.datasets.QUIZ_ITEMS[:10], **options))
    assert fits_after(wizard)
    assert fits_after(wizard, trait="diligence") == set()


def test_only_an_edit_that_bears_on_the_matching_matches_again():
    wizard = example(dw.PropensityDIF)
    fits_after(wizard)
    assert fits_after(wizard, alpha=0.01) == set()
    assert "match" in fits_after(wizard, max_ratio=3)


@pytest.mark.slow
def test_wording_keeps_the_power_estimate(monkeypatch):
    monkeypatch.setattr("dif_widgets.widgets.model.power.RUNS", 1)
    wizard = example(dw.PropensityDIF)
    state = wizard.state
    go(wizard, "report")
    state.estimate_power(Target(task="Email_Task"))
    state.power.runner.wait()
    runs = state.power.settled.runs
    state.edit(trait="diligence")
    state.wait()
    state.power.runner.wait()
    pd.testing.assert_frame_equal(state.power.settled.runs, runs)


@dataclass
class Sample:
    values: np.ndarray


@reusable
def fit(sample, link=None):
    return [sample.values.sum()]


def test_a_fit_is_known_by_all_that_its_inputs_hold():
    values = np.arange(6.0).reshape(2, 3)
    with Fits().reused():
        first = fit(used := Sample(values))
        assert fit(used) is first is fit(Sample(values.copy()))
        others = (values + np.eye(2, 3) * 1e-12, values.reshape(3, 2), values.T, values.astype(int), values[:, ::2])
        assert not any(fit(Sample(other)) is first for other in others)
        assert fit(used, link=lambda: 1) is not fit(used, link=lambda: 2)
    assert fit(used) is not first
