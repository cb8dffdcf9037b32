"""Logit mixed models, by maximum likelihood under the Laplace approximation."""

from collections.abc import Callable

import numpy as np

from dif_widgets.stats.arrays import Floats, Ints, least_squares, transform
from dif_widgets.stats.fit import Fit, RandomEffects
from dif_widgets.stats.optimise import GRADIENT_TOLERANCE, descend, minimise
from dif_widgets.stats.regression.logit import Trials, sum_scores

from .laplace import EXACT_MODES, Laplace
from .random_terms import RandomTerms

MAX_NEWTON_STEPS = 12
# In squared standard errors. After a longer step, the working model's weights are out of date.
LONG_STEP = 10
# Newton's method settles on separated data only once some probability is far nearer to 0 or 1 than this.
SURE = 1e-4


def fit_logit_mixed(
    trials: Trials,
    random: RandomTerms,
    clusters: Ints,
    plain: Callable[[], Fit],
    full_hessian: bool = True,
    near: Floats | None = None,
) -> Fit:
    """`clusters` numbers each cell's cluster in rising order, and `plain` fits the model with no random effects.

    Measuring the full Hessian costs as much as the search. Without it, the standard errors take the variances as known.
    `near` is the fixed part of a similar model's linear predictor, to start from.
    """
    model, count = Laplace(trials, random, clusters), len(trials.terms)
    point, converged, separated = _search(model, plain, near)
    cov, model.tolerance = None, EXACT_MODES
    if full_hessian or not converged:
        optimum = minimise(model.objective, point, _rough_hessian(model, point), searched=converged)
        point = optimum.point
        cov = optimum.cov[:count, :count]
        converged = optimum.converged
    coef = point[:count]
    factor = random.snapped(point[count:], lambda trial: model.state(coef, trial).llf)
    state = model.state(coef, factor)
    spacing, slopes = trials.spacing.evaluate(coef)
    mode_covs, influence = transform(state.inverse, factor), None
    if not full_hessian:
        cov = np.linalg.pinv(model.working_model(coef, state).fixed_information(mode_covs), hermitian=True)
        influence = cov @ sum_scores(trials, trials.terms * model.scores(state, factor)[0], slopes, clusters)
    assert cov is not None
    effects = RandomEffects(
        cov=factor @ factor.T,
        factor=factor,
        modes=model.modes @ factor.T,
        mode_covs=mode_covs,
        fixed_part=coef @ trials.terms,
    )
    return Fit(
        coef=coef,
        cov=cov,
        llf=state.llf + spacing,
        n_params=point.size,
        converged=converged and not separated,
        random=effects,
        influence=influence,
    )


def _search(model: Laplace, plain: Callable[[], Fit], near: Floats | None) -> tuple[Floats, bool, bool]:
    """The point, whether the search settled there, and whether the data are separated.

    Data that separate the single-level model separate this one too, however flat the likelihood has become.
    """
    trials = model.trials
    entries = model.random.starting_factor()[model.random.free]
    point = None if near is None else _newton(model, np.append(least_squares(trials.terms, near), entries))
    if point is not None:
        assert model.latest
        if model.latest.chance.min() > SURE and model.latest.chance.max() < 1 - SURE:
            return point, True, False
        return point, True, not plain().converged
    single = plain()
    start = np.append(single.coef if single.converged else trials.start, entries)
    if single.converged and (point := _newton(model, start)) is not None:
        return point, True, False
    model.modes = np.zeros_like(model.modes)
    point, _, settled = descend(model.objective, start, _rough_hessian(model, start))
    return point, settled, not single.converged


def _newton(model: Laplace, point: Floats) -> Floats | None:
    """Newton's method with the working model's Hessian. None where that is too poor a guide."""
    value, gradient = model.objective(point)
    working, length = None, np.inf
    for _ in range(MAX_NEWTON_STEPS):
        (coef, factor), state = model.split(point), model.latest
        if state is None or not gradient.any():  # an infeasible start
            return None
        if working is None or length > LONG_STEP:
            working = model.working_model(coef, state)
        # Absolute curvatures lead away from the saddle point at zero variance.
        curvatures, directions = np.linalg.eigh(working.hessian(factor, state.totals))
        step = -directions @ (gradient @ directions / np.maximum(np.abs(curvatures), 1e-6))
        if (length := -float(gradient @ step)) < GRADIENT_TOLERANCE**2:
            return point + step if curvatures[0] > 0 else None
        # The likelihood is far from quadratic in an SD, so none moves by more than about the largest.
        step /= max(np.abs(step[coef.size :]).max() / (np.abs(factor).max() + 0.05), 1)
        effects = model.modes @ factor.T
        for share in (1, 0.3, 0.1, 0.01):
            change = share * step[: coef.size]
            new_factor = model.split(point + share * step)[1]
            model.modes = working.modes_after(change, new_factor, effects, state.totals)
            trial, slope = model.objective(point + share * step)
            if trial < value:
                break
        else:
            return None
        point, value, gradient = point + share * step, trial, slope
    return None


def _rough_hessian(model: Laplace, point: Floats) -> Floats:
    """Positive definite, wherever the point is."""
    coef, factor = model.split(point)
    state = model.state(coef, factor)
    hessian = np.zeros((point.size, point.size))
    fixed = model.working_model(coef, state).fixed_information(transform(state.inverse, factor))
    hessian[: coef.size, : coef.size] = fixed
    hessian[coef.size :, coef.size :] = model.random.curvature(state.information, factor, state.inverse)
    return hessian
