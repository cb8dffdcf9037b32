"""People's scores, item fit and lordif's sizes against R. scores.R made scores.json."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import dif_widgets as dw
from dif_widgets.stats.latent.irt.form import Form
from dif_widgets.stats.latent.irt.trait import Trait
from dif_widgets.stats.latent.scoring import models
from dif_widgets.stats.latent.scoring.estimates import posterior_scores
from dif_widgets.stats.latent.scoring.item_fit import rmsd
from tests import samples

R = json.loads(Path(__file__).with_name("scores.json").read_text())
pytestmark = pytest.mark.slow
RATINGS = {"items": [f"N{number}" for number in range(1, 6)], "group": "gender", "focal": 2, "rating_model": "graded"}


@pytest.fixture(scope="module")
def results():
    data = samples.biased_quiz()
    quiz = dw.ItemScreen(items=data.columns[:12], group="group", focal=[1, 2], guessing=False, methods=[])
    return {
        "binary": quiz.fit(data),
        "graded": dw.ItemScreen(**RATINGS, methods=["logistic"]).fit(samples.neuroticism()),
    }


def as_mirt_fitted(result, groups):
    """Our form with a normal trait, and mirt's estimates as its parameters."""
    own = result.outcome.scoring.on(None).models.ignoring_dif.form
    parameters = []
    for group in groups:
        items = np.array(group["items"])[:, : own.sizes[0]]
        items[:, 2:] = np.log(-np.diff(items[:, 1:]))
        parameters.append([*items.ravel(), group["mean"] / group["variance"], 1 / group["variance"]])
    return Form(own.answers, own.models, Trait(spacing=own.trait.spacing, flexible=False)), np.array(parameters)


@pytest.mark.parametrize("kind", ["binary", "graded"])
def test_the_same_parameters_give_mirts_scores(results, kind):
    expected = R[kind]["allowing"]
    form, parameters = as_mirt_fitted(results[kind], expected["groups"])
    found = posterior_scores(form, parameters, np.ones(len(form.models), dtype=bool))[:, :40]
    np.testing.assert_allclose(found, [expected["theta"], expected["se"]], atol=1e-5)


@pytest.mark.parametrize("kind", ["binary", "graded"])
def test_with_normal_traits_a_screens_scores_are_mirts(results, kind, monkeypatch):
    """What is left comes from our weak priors on the items' parameters."""
    monkeypatch.setattr(models, "Trait", lambda spacing, flexible: Trait(spacing=spacing, flexible=False))
    result = replace(results[kind], outcome=replace(results[kind].outcome))  # which has fitted no scores yet
    assert result.outcome.flagged_items() == R[kind]["own"]
    allowing, ignoring = R[kind]["allowing"], R[kind]["ignoring"]
    expected = np.array([allowing["theta"], allowing["se"], ignoring["theta"]]).T
    np.testing.assert_allclose(result.scores()[:40], expected, atol=0.003)


def test_item_fit_is_mirts(results):
    expected = R["binary"]["ignoring"]
    found = rmsd(*as_mirt_fitted(results["binary"], expected["groups"]))
    np.testing.assert_allclose(found, expected["rmsd"], atol=1e-3)


def test_mcfaddens_r_squared_and_the_change_in_slope(results):
    table, lines = results["graded"].table("logistic").set_index("item"), results["graded"].table("lordif")
    for item, expected in R["logistic"].items():
        assert table.loc[item, "mcfadden"].tolist() == pytest.approx(expected["mcfadden"], abs=1e-6)
        assert table.loc[item, "slope_change"].iloc[0] == pytest.approx(expected["slope_change"], abs=1e-4)
    assert lines["mcfadden_joint"].tolist() == table.query("effect == 'joint'")["mcfadden"].tolist()
