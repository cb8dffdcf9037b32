"""Every regression that statsmodels also fits, on simulated data."""

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.discrete.conditional_models import ConditionalLogit
from statsmodels.miscmodels.ordinal_model import OrderedModel

from dif_widgets.stats.arrays import Blocks
from dif_widgets.stats.mixed.cells import collapse
from dif_widgets.stats.regression.conditional_logit import fit_conditional_logit
from dif_widgets.stats.regression.linear import fit_linear

RNG = np.random.default_rng(0)
CLUSTERS = np.repeat(np.arange(40), 12)
TERMS = RNG.integers(-2, 3, (2, CLUSTERS.size)).astype(float)
SCORES = [0.8, -0.4] @ TERMS + RNG.normal(size=40)[CLUSTERS] + RNG.logistic(size=CLUSTERS.size)
WITH_INTERCEPT = sm.add_constant(TERMS.T, prepend=False)


def fitted(response, categorical, random=False, weights=None):
    cells = collapse(response, categorical, CLUSTERS, list(TERMS), weights)
    return cells.fit(TERMS[:, cells.rows], np.ones((1, cells.rows.size)) if random else None)


def assert_same(ours, theirs, terms=slice(None), precision=1e-6):
    assert ours.coef[terms] == pytest.approx(theirs.params[terms], rel=precision)
    assert np.sqrt(np.diag(ours.cov))[terms] == pytest.approx(theirs.bse[terms], rel=precision)
    assert ours.llf == pytest.approx(theirs.llf, abs=1e-4)


def test_least_squares_and_its_sandwich():
    ours, model = fit_linear(TERMS, SCORES, influence=True), sm.OLS(SCORES, WITH_INTERCEPT)
    assert_same(ours, model.fit())
    assert ours.robust_cov == pytest.approx(model.fit().cov_HC0 * SCORES.size / (SCORES.size - 1))


def test_absorbed_blocks_are_an_intercept_for_each():
    weights = np.linspace(1, 3, SCORES.size)
    theirs = sm.WLS(SCORES, np.column_stack([TERMS.T, np.eye(40)[CLUSTERS]]), weights).fit()
    assert fit_linear(TERMS, SCORES, weights, Blocks(CLUSTERS)).coef == pytest.approx(theirs.params[:2])


def test_logistic_regression_with_frequency_weights():
    passed, weights = (SCORES > 0) * 1.0, 1.0 + CLUSTERS % 3
    theirs = sm.GLM(passed, WITH_INTERCEPT, sm.families.Binomial(), freq_weights=weights).fit(tol=1e-12)
    assert_same(fitted(passed, True, weights=weights), theirs)


def test_ordinal_regression():
    grades = np.digitize(SCORES, [-1.5, 0, 1.5])
    theirs = OrderedModel(grades, TERMS.T, distr="logit").fit(method="newton", disp=False)
    assert_same(fitted(grades * 1.0, True), theirs, slice(2), precision=1e-4)  # its Hessian is numerical


def test_conditional_logistic_regression():
    passed = (SCORES > 0) * 1
    theirs = ConditionalLogit(passed, TERMS.T, groups=CLUSTERS).fit(method="newton")
    assert_same(fit_conditional_logit(TERMS, passed, Blocks(CLUSTERS)), theirs, precision=1e-5)


def test_a_linear_mixed_model():
    ours, theirs = fitted(SCORES, False, random=True), sm.MixedLM(SCORES, WITH_INTERCEPT, CLUSTERS).fit(reml=False)
    assert ours.coef == pytest.approx(theirs.fe_params, rel=1e-4)
    assert ours.llf == pytest.approx(theirs.llf, abs=1e-4)
    assert ours.random.cov == pytest.approx(theirs.cov_re, rel=1e-3)
