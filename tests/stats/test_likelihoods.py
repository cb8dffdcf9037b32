from itertools import combinations, product

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import norm

from dif_widgets.stats.arrays import Blocks
from dif_widgets.stats.mixed.cells import Cells, collapse
from dif_widgets.stats.mixed.laplace import Laplace
from dif_widgets.stats.mixed.laplace_hessian import exact_hessian
from dif_widgets.stats.mixed.quadrature import Quadrature
from dif_widgets.stats.mixed.random_terms import RandomTerms
from dif_widgets.stats.regression.conditional_logit import fit_conditional_logit
from dif_widgets.stats.regression.logit import category_chances, expand


def answers(categories):
    rng = np.random.default_rng(categories)
    clusters, x = np.repeat(np.arange(12), 40), rng.integers(-2, 3, 480).astype(float)
    level = x + rng.normal(size=12)[clusters] + rng.logistic(size=480)
    return np.searchsorted(np.linspace(-1, 1, categories - 1), level).astype(float), clusters, x


def with_a_slope(cells, terms):
    trials = expand(cells.response).with_terms(terms)
    model = Laplace(trials, RandomTerms(np.vstack([np.ones_like(terms), terms])), Blocks(cells.clusters[trials.cells]))
    model.tolerance = 1e-12  # a difference quotient needs exact modes
    return model


@pytest.mark.parametrize("categories", [2, 4])
def test_laplace_gradient_is_exact(categories):
    y, clusters, x = answers(categories)
    cells = collapse(y, True, clusters, [x])
    terms = x[None, cells.rows]
    model = with_a_slope(cells, terms)
    point = np.r_[model.trials.start + 0.3, 0.8, -0.2, 0.4]
    numerical = approx_fprime(point, lambda at: model.objective(at)[0], 1e-6)
    assert model.objective(point)[1] == pytest.approx(numerical, rel=1e-3, abs=1e-2)


@pytest.mark.parametrize("categories", [2, 4])
def test_quadrature_equals_a_sum_over_a_fine_grid(categories):
    y, clusters, x = answers(categories)
    cells = collapse(y, True, clusters, [x])
    model = with_a_slope(cells, x[None, cells.rows])
    point = np.r_[model.trials.start + 0.3, 0.8, -0.2, 0.4]
    (slope, *intercepts), factor = model.split(point)
    axis = np.linspace(-6, 6, 121)
    grid = np.array(list(product(axis, axis)))
    weights, (levels, slopes) = norm.pdf(grid).prod(axis=1) * 0.1**2, factor @ grid.T
    likelihoods = np.ones((12, len(grid)))
    for answer, cluster, value in zip(y.astype(int), clusters, x, strict=True):
        likelihoods[cluster] *= category_chances(np.array(intercepts), levels + (slope + slopes) * value)[answer]
    rule = Quadrature(model, point)
    value, gradient = rule.objective(point)
    assert -value == pytest.approx(np.log(likelihoods @ weights).sum(), abs=1e-3)
    assert gradient == pytest.approx(approx_fprime(point, lambda at: rule.objective(at)[0], 1e-7), abs=1e-3)


@pytest.mark.parametrize("categories", [2, 4])
def test_collapsing_leaves_the_likelihood_of_the_rows(categories):
    y, clusters, x = answers(categories)
    cells = collapse(y, True, clusters, [x])
    rows = Cells(
        rows=np.arange(y.size),
        clusters=clusters,
        sizes=np.ones(y.size),
        response=(y == np.arange(categories)[:, None]) * 1.0,
    )
    short, long = (part.fit(x[None, part.rows], np.ones((1, part.rows.size))) for part in (cells, rows))
    assert cells.rows.size <= 60
    assert short.llf == pytest.approx(long.llf)
    assert short.coef == pytest.approx(long.coef, abs=1e-5)


def test_the_saddlepoint_is_close_to_the_exact_likelihood_in_large_sets():
    y, clusters, x = answers(2)
    exact, quick = (
        fit_conditional_logit(x[None], y, Blocks(clusters), units) for units in (None, Blocks(np.arange(y.size)))
    )
    assert quick.coef == pytest.approx(exact.coef, rel=2e-3)
    assert quick.cov == pytest.approx(exact.cov, rel=1e-2)


def test_conditional_likelihood_equals_enumeration():
    y, _, x = answers(2)
    sets = Blocks(np.repeat(np.arange(80), np.tile([2, 5, 8, 9], 20)))
    fit = fit_conditional_logit(x[None], y, sets)

    def enumerated(slope):
        parts = zip(np.split(slope * x, sets.starts[1:]), np.split(y, sets.starts[1:]), strict=True)
        return sum(
            eta @ yes - np.log(sum(np.exp(sum(c)) for c in combinations(eta, int(yes.sum())))) for eta, yes in parts
        )

    below, at, above = (enumerated(fit.coef[0] + step) for step in (-1e-3, 0, 1e-3))
    assert fit.llf == pytest.approx(at)
    assert max(below, above) < at
    assert 1 / fit.cov[0, 0] == pytest.approx((2 * at - below - above) / 1e-6, rel=1e-4)


def test_the_working_hessian_is_close_to_the_measured_one_at_the_maximum_in_large_clusters():
    y, clusters, x = (np.repeat(values, 20) for values in answers(2))
    cells = collapse(y, True, clusters, [x])
    terms = x[None, cells.rows]
    model = with_a_slope(cells, terms)
    best = cells.fit(terms, model.random.values)
    point = np.r_[best.coef, best.random.factor[model.random.free]]
    measured = approx_fprime(point, lambda at: model.objective(at)[1], 1e-6)
    hessian = model.working_model(model.state(*model.split(point))).hessian()
    assert hessian == pytest.approx(measured, abs=0.05 * np.abs(measured).max())


@pytest.mark.parametrize("categories", [2, 4])
@pytest.mark.parametrize(("size", "split"), [(1, 0), (2, 0), (3, 0), (3, 2)])
def test_laplace_hessian_is_exact(categories, size, split):
    y, clusters, x = answers(categories)
    cells = collapse(y, True, clusters, [x])
    trials = expand(cells.response).with_terms(x[None, cells.rows])
    random = RandomTerms(x[cells.rows] ** np.arange(size)[:, None], split)
    model = Laplace(trials, random, Blocks(cells.clusters[trials.cells]))
    model.tolerance = 1e-12
    point = np.r_[trials.start + 0.3, np.array([0.8, -0.2, 0.4, 0.1, -0.3, 0.2])[: random.free.sum()]]
    measured = approx_fprime(point, lambda at: model.objective(at)[1], 1e-7)
    assert exact_hessian(model, model.evaluate(point)) == pytest.approx(measured, abs=1e-4)


@pytest.mark.parametrize("start", [0.2, 3.0])
def test_one_step_of_scoring_nearly_finds_the_variance_of_large_clusters(start):
    y, clusters, x = (np.repeat(values, 20) for values in answers(2))
    cells = collapse(y, True, clusters, [x])
    terms, ones = x[None, cells.rows], np.ones((1, cells.rows.size))
    best, trials = cells.fit(terms, ones), expand(cells.response).with_terms(terms)
    model = Laplace(trials, RandomTerms(ones), Blocks(cells.clusters[trials.cells]))
    here = model.evaluate(np.r_[best.coef, start])
    stepped = here.point + model.working_model(here.state).scoring_step(here.gradient)
    assert stepped[-1] == pytest.approx(best.random.factor[0, 0], rel=0.1)
