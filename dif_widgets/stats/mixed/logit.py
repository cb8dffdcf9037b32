"""Logit mixed models, by maximum likelihood under the Laplace approximation."""

from collections.abc import Callable

import numpy as np

from dif_widgets.stats.arrays import Blocks, Floats, Ints, transform
from dif_widgets.stats.fit import Fit, RandomEffects
from dif_widgets.stats.optimise import GRADIENT_TOLERANCE, descend, minimise, newton_step
from dif_widgets.stats.regression.linear import least_squares
from dif_widgets.stats.regression.logit import Trials, sum_scores

from .laplace import EXACT_MODES, INFEASIBLE, NEAR_MODES, ROUGH_MODES, Laplace
from .random_terms import RandomTerms

MAX_NEWTON_STEPS = 12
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
    model, count = Laplace(trials, random, Blocks(clusters[trials.cells])), len(trials.terms)
    point, converged, separated = _search(model, plain, near)
    cov, model.tolerance = None, EXACT_MODES
    working = model.guide
    if full_hessian or not converged:
        optimum = minimise(model.objective, point, model.rough_hessian(point), searched=converged)
        point, cov, converged, working = optimum.point, optimum.cov[:count, :count], optimum.converged, None
    coef = point[:count]
    factor = random.snapped(point[count:], lambda trial: -model.objective(np.append(coef, trial[random.free]))[0])
    working = working or model.working_model(model.state(coef, factor))
    state = working.state
    modes, inverse = working.at(coef, factor)
    spacing, slopes = trials.spacing.evaluate(state.coef)
    per_trial, _, gain = model.scores(state)
    mode_covs, influence = transform(inverse, factor), None
    if not full_hessian:
        cov = np.linalg.inv(working.fixed_information(mode_covs))
        influence = cov @ sum_scores(trials, trials.terms * per_trial, slopes, clusters)
    assert cov is not None
    effects = RandomEffects(
        cov=factor @ factor.T,
        factor=factor,
        modes=modes @ factor.T,
        mode_covs=mode_covs,
        fixed_part=coef @ trials.terms,
    )
    return Fit(
        coef=coef,
        cov=cov,
        llf=state.llf + gain + spacing,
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
    entries = model.random.starting_factor[model.random.free]
    point = None if near is None else _newton(model, np.concatenate([least_squares(trials.terms, near), entries]))
    if point is not None:
        assert model.latest
        if model.latest.chance.min() > SURE and model.latest.chance.max() < 1 - SURE:
            return point, True, False
        return point, True, not plain().converged
    single = plain()
    start = np.concatenate([single.coef if single.converged else trials.start, entries])
    if single.converged and (point := _newton(model, start)) is not None:
        return point, True, False
    model.guide, model.modes, model.tolerance = None, np.zeros_like(model.modes), ROUGH_MODES
    point, _, settled = descend(model.objective, start, model.rough_hessian(start))
    return point, settled, not single.converged


def _newton(model: Laplace, point: Floats) -> Floats | None:
    """Newton's method with the working model's Hessian. None where that is too poor a guide.

    It leaves the model with a guide from within the last, negligible step.
    """
    model.guide, model.tolerance, count = None, NEAR_MODES, len(model.trials.terms)
    value, gradient = model.objective(point)
    for _ in range(MAX_NEWTON_STEPS):
        if (state := model.latest) is None or value == INFEASIBLE:
            return None
        model.guide = model.working_model(state)
        step, convex = newton_step(model.guide.hessian(), gradient)
        if state.mode_distance - gradient.dot(step) < GRADIENT_TOLERANCE**2:
            return point + step if convex else None
        # The likelihood is far from quadratic in an SD, so none moves by more than about the largest.
        step /= max(np.abs(step[count:]).max() / (np.abs(state.factor).max() + 0.05), 1)
        for share in (1, 0.3, 0.1, 0.01):
            trial, slope = model.objective(point + share * step)
            # The value is only as sure as the modes that it was worked out from.
            if trial < value + state.mode_distance:
                break
        else:
            return None
        point, value, gradient = point + share * step, trial, slope
    return None
