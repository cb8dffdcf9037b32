"""The crossed solver against dense linear algebra and numerical derivatives."""

import tracemalloc

import numpy as np
import pytest
from scipy import stats
from scipy.linalg import null_space

from dif_widgets.stats.latent.raters.scripts import Scripts, levels
from dif_widgets.stats.mixed.crossed import links as crossed_links
from dif_widgets.stats.mixed.crossed.linear import _CrossedProfile, fit_crossed_linear
from dif_widgets.stats.mixed.crossed.links import Crossing
from dif_widgets.stats.mixed.crossed.logit import _Laplace
from dif_widgets.stats.mixed.crossed.within import fit_within_people
from dif_widgets.stats.regression.logit import expand

ROOTS = np.array([0.9, 0.6, -0.2, 0.4])
SHAPES = [(60, 8), (12, 30)]  # each factor is the eliminated one once


def marks(people, units, size=260):
    """Unbalanced, and with some pairs marked more than once."""
    rng = np.random.default_rng(people)
    person, unit = (
        rng.permutation(np.r_[np.arange(count), rng.integers(count, size=size - count)]) for count in (people, units)
    )
    group = (np.arange(people) % 2) * 1.0
    response = (
        rng.normal(size=people)[person] + rng.normal(0, 0.7, (units, 2))[unit, person % 2] + rng.normal(size=size)
    )
    return person, unit, group, response


@pytest.fixture(params=[0.0, 2.0], ids=["dense", "by pairs"])
def _either_product(request, monkeypatch):
    monkeypatch.setattr(crossed_links, "DENSE_SHARE", request.param)


def assert_gradient(objective, point):
    nudges = 1e-5 * np.eye(point.size)
    expected = [(objective(point + nudge)[0] - objective(point - nudge)[0]) / 2e-5 for nudge in nudges]
    assert objective(point)[1] == pytest.approx(expected, abs=1e-4)


@pytest.mark.usefixtures("_either_product")
@pytest.mark.parametrize("shape", SHAPES)
def test_the_linear_fit_is_a_multivariate_normals(shape):
    person, unit, group, response = marks(*shape)
    found = fit_crossed_linear(Crossing(person, unit, group[None]), group[None, person], response)
    terms = np.column_stack([np.ones(person.size), group[person]])
    cov = found.people.cov * (person[:, None] == person) + terms @ found.units.cov @ terms.T * (unit[:, None] == unit)
    cov += found.fit.scale * np.eye(person.size)
    mean = terms @ found.fit.coef[::-1]
    assert found.fit.llf == pytest.approx(stats.multivariate_normal(mean, cov).logpdf(response), abs=1e-8)

    pools = np.zeros(shape[1], dtype=int)
    with_marks = (np.arange(shape[1])[:, None] == unit) * (terms @ found.units.cov[0])
    centring = np.eye(shape[1]) - 1 / shape[1]
    posterior = found.units.cov[0, 0] * np.eye(shape[1]) - with_marks @ np.linalg.solve(cov, with_marks.T)
    modes, sds = found.centred_intercepts(pools)
    assert modes == pytest.approx(centring @ with_marks @ np.linalg.solve(cov, response - mean), abs=1e-8)
    assert sds**2 == pytest.approx(np.diag(centring @ posterior @ centring), abs=1e-8)


@pytest.mark.usefixtures("_either_product")
@pytest.mark.parametrize("shape", SHAPES)
def test_gradients_are_the_likelihoods_derivatives(shape):
    person, unit, group, response = marks(*shape)
    crossing = Crossing(person, unit, group[None])
    assert_gradient(
        _CrossedProfile(crossing, np.vstack([group[person], np.ones(person.size), response])).objective, ROOTS
    )
    for cuts in ([0], [-1, 0.2, 1]):
        trials = expand(np.eye(len(cuts) + 1)[:, np.digitize(response, cuts)]).with_terms(group[None, person])
        assert_gradient(_Laplace(crossing, trials).objective, np.r_[trials.start + 0.1, ROOTS])


def test_a_variance_that_is_not_there_is_exactly_zero():
    person, unit = np.indices((40, 5)).reshape(2, -1)
    noise = np.random.default_rng(0).normal(size=(40, 5))
    response = (np.arange(40)[:, None] / 10 + noise - noise.mean(axis=0)).ravel()
    found = fit_crossed_linear(Crossing(person, unit), np.empty((0, 200)), response)
    assert (found.fit.converged, found.units.singular, found.units.cov[0, 0]) == (True, True, 0)


def test_memory_follows_the_marks():
    rng, people, raters = np.random.default_rng(0), 50_000, 400
    person, unit = np.arange(people).repeat(2), rng.integers(raters, size=2 * people)
    response = rng.normal(size=people)[person] + rng.normal(size=raters)[unit] + rng.normal(size=2 * people)
    tracemalloc.start()
    found = fit_crossed_linear(Crossing(person, unit), np.empty((0, person.size)), response)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.people.cov[0, 0] == pytest.approx(1, abs=0.05)
    assert peak < 8 * people * raters / 3


def test_levels_within_people_are_least_squares_with_fixed_effects():
    rng = np.random.default_rng(1)
    person, rater = np.arange(40).repeat(3), np.argsort(rng.random((40, 6)))[:, :3].ravel()
    points, contrast = rng.normal(size=120) + person + rater, np.array([1, -1, 0.5, 0, 0, -0.5])
    design = np.hstack([np.eye(6)[rater], np.eye(40)[person]])
    coef, inverse = np.linalg.lstsq(design, points)[0], np.linalg.pinv(design.T @ design)[:6, :6]
    variance = ((points - design @ coef) ** 2).sum() / (120 - 45)

    model = fit_within_people(person, rater, np.zeros(6, dtype=int), np.zeros(40), np.zeros(120), points)
    found = contrast @ model.effects[0], model.error_variance, model.variance(np.stack([contrast, np.zeros(6)]))
    assert found == pytest.approx((contrast @ coef[:6], variance, variance * contrast @ inverse @ contrast), rel=1e-5)

    scripts = Scripts(scripts=person, people=person, raters=rater, groups=0 * person, points=points, continuous=True)
    within = levels(scripts, 0, np.zeros(6), np.ones(6), np.ones(6, dtype=bool))
    assert contrast @ within.values == pytest.approx(contrast @ coef[:6], rel=1e-5)
    assert contrast @ within.by_model @ contrast == pytest.approx(variance * contrast @ inverse @ contrast, rel=1e-5)


def test_slopes_within_people_are_ridge_regression_on_dense_matrices():
    rng = np.random.default_rng(2)
    person, rater = np.arange(80).repeat(2), np.argsort(rng.random((80, 6)))[:, :2].ravel()
    ability = rng.normal(size=80)
    fixed, random = np.hstack([np.eye(6)[rater], np.eye(80)[person]]), np.eye(6)[rater] * ability[person, None]
    points = fixed @ rng.normal(size=86) + random @ rng.normal(0, 0.8, 6) + rng.normal(size=160)
    basis = null_space(fixed.T)
    y, z = basis.T @ points, basis.T @ random

    focal = rng.integers(2, size=80)[person] * 1.0
    model = fit_within_people(person, rater, np.zeros(6, dtype=int), ability, focal, points)
    sd, contrast = points.std() / 2 / np.sqrt(y @ y / y.size), np.array([1, -1, 0.5, 0, 0, -0.5])
    shares = np.bincount(rater, focal) / np.bincount(rater)
    cov = np.linalg.inv(z.T @ z + np.linalg.inv(sd**2 * np.eye(6) + 1e7 * np.outer(shares, shares)))
    assert contrast @ model.effects[1] == pytest.approx(contrast @ cov @ z.T @ y, rel=1e-4)
    variance = model.variance(np.stack([np.zeros(6), contrast]))
    assert variance == pytest.approx(model.error_variance * contrast @ cov @ contrast, rel=1e-4)
