"""The testlet model, beside its definition and beside mirt's `bfactor`. tests/reference/testlets.R made the values."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.correlations import Correlations
from dif_widgets.stats.latent.irt.form import Form, item_models
from dif_widgets.stats.latent.irt.model import IrtFitter, coding, tied
from dif_widgets.stats.latent.irt.parted_likelihood import PartedLikelihood
from dif_widgets.stats.latent.irt.parts import NO_PART, SHIFT, SPREAD
from dif_widgets.stats.latent.irt.trait import Trait
from dif_widgets.stats.latent.structure.parts import find_parts
from tests import samples
from tests.stats.test_latent import items_of

R = json.loads((Path(__file__).parents[1] / "reference/testlets.json").read_text())
PARTS = np.array([0, -1, 1, 0, 1, -1, 0])


def form_of(table, groups, parts, weights=None):
    answers = Answers(items_of(table), groups, weights)
    form = Form(answers, item_models(answers), Trait(spacing=0.2, flexible=False), parts)
    return form, Correlations.of(answers).start(form)


@pytest.fixture
def away_from_the_maximum():
    rng = np.random.default_rng(0)
    table = (rng.normal(size=(80, 1)) + rng.normal(size=(80, 7)) > 0) * 1.0
    table[:, 1:][rng.random((80, 6)) < 0.2] = np.nan
    form, start = form_of(table, np.arange(80) % 2, PARTS, rng.uniform(0.5, 2, 80))
    start[0, form.part_positions[:, SPREAD]] = -0.4  # so that the parts' traits lie well within the nodes
    return table, form, coding(form.answers) @ start + rng.normal(0, 0.15, (2, form.size))


def test_the_likelihood_is_the_integral_over_all_three_traits(away_from_the_maximum):
    table, form, parameters = away_from_the_maximum
    nodes, weights = np.polynomial.hermite_e.hermegauss(55)
    weights, expected = weights / weights.sum(), 0
    general, *own = np.meshgrid(nodes, nodes, nodes, indexing="ij")
    for group, values in enumerate(parameters):
        linear, precision = values[form.trait_positions]
        trait, parts = linear / precision + general / np.sqrt(precision), form.part_traits(values)
        shifts = values[form.part_positions[:, SHIFT]]
        traits = np.array(
            [*(shifts[at] + parts.loadings[at] * trait + parts.own_sds[at] * own[at] for at in (0, 1)), trait]
        )
        right = expit(values[form.slopes] * np.moveaxis(traits[PARTS], 0, -1) + values[form.intercepts])
        for answers, weight in zip(table[group::2], form.answers.weights[group::2], strict=True):
            chance = np.where(np.isnan(answers), 1, np.where(answers == 1, right, 1 - right)).prod(axis=-1)
            expected += weight * np.log(chance @ weights @ weights @ weights)
    assert PartedLikelihood(form).evaluate(parameters)[0] == pytest.approx(expected, abs=1e-3)


def test_the_gradient_is_the_likelihoods_and_the_sum_of_peoples_scores(away_from_the_maximum):
    _, form, parameters = away_from_the_maximum
    likelihood, steps = PartedLikelihood(form), 1e-5 * np.eye(parameters.size).reshape(-1, *parameters.shape)
    gradient = likelihood.evaluate(parameters)[1]
    numeric = [
        (likelihood.evaluate(parameters + step)[0] - likelihood.evaluate(parameters - step)[0]) / 2e-5 for step in steps
    ]
    assert gradient.ravel() == pytest.approx(numeric, abs=1e-5)
    scores = likelihood.influence(parameters, np.moveaxis(steps, 0, -1) / 1e-5)
    assert scores.sum(axis=1) == pytest.approx(gradient.ravel(), abs=1e-8)


@pytest.mark.parametrize(
    ("name", "answers", "parts"),
    [
        ("binary", lambda: samples.verbal().iloc[:, 1:25], [0, -1, 1] * 8),
        ("graded", samples.extraversion_and_agreeableness, [-1] * 4 + [0] * 5),
    ],
)
def test_the_fit_is_that_of_mirts_bfactor(name, answers, parts):
    table = answers().to_numpy(float)
    form, start = form_of(table, np.zeros(len(table), dtype=np.int64), np.array(parts))
    fit = IrtFitter(PartedLikelihood(form), tied(form), weak_priors=False).fit(start, 1e-7)
    traits = form.part_traits(fit.coded[0])
    assert fit.value == pytest.approx(R[name]["llf"], abs=0.01)
    assert fit.general_slopes == pytest.approx(R[name]["slopes"], abs=0.005)
    assert (traits.own_sds / traits.loadings) ** 2 == pytest.approx(np.ravel(R[name]["variances"]), abs=0.005)


def parts_found(table, order):
    """Return the parts as sets of the table's columns, when those are given in this order."""
    correlations = Correlations.of(Answers(items_of(table[:, order]), np.arange(len(table)) % 2))
    sizes, axes = np.linalg.eigh(correlations.matrix)
    implied = sizes[-1] * np.outer(axes[:, -1], axes[:, -1])
    return {frozenset(order[own]) for own in find_parts(correlations, implied, np.full(order.size, NO_PART))}


@pytest.mark.slow
def test_the_order_of_the_items_does_not_decide_a_faint_part():
    forwards, with_parts = np.arange(12), 0
    for seed in range(200):
        rng = np.random.default_rng(seed)
        general, own = rng.normal(size=(2, 400, 1))
        table = (general + 0.8 * own * (forwards >= 7) + rng.normal(size=(400, 12)) > 0) * 1.0
        found = parts_found(table, forwards)
        assert parts_found(table, forwards[::-1]) == found, seed
        with_parts += bool(found)
    assert with_parts > 100
