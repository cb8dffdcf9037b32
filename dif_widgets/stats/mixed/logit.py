"""Logit mixed models, by maximum likelihood under the Laplace approximation."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dif_widgets.stats.arrays import Blocks, Floats, Ints, transform
from dif_widgets.stats.fit import Fit, RandomEffects
from dif_widgets.stats.optimise import (
    GRADIENT_TOLERANCE,
    REMAINING_GAIN,
    descend,
    minimise,
    newton_step,
    positive_inverse,
)
from dif_widgets.stats.regression.linear import least_squares
from dif_widgets.stats.regression.logit import Trials, sum_scores

from .laplace import EXACT_MODES, NEAR_MODES, ROUGH_MODES, Evaluation, Laplace
from .laplace_hessian import exact_hessian
from .random_terms import NEAR_ZERO, RandomTerms

MAX_NEWTON_STEPS = 12
# In standard errors. From further than this Newton's method overshoots a variance, so the first step is by scoring.
FAR = 0.3
# In logits. Near a variance of zero the likelihood can be so flat that a step of no importance changes the Hessian.
SAME_SPREAD = 3e-4
# Newton's method settles on separated data only once some probability is far nearer to 0 or 1 than this.
SURE = 1e-4


class _Found(NamedTuple):
    point: Floats
    settled: bool
    separated: bool = False
    last: Evaluation | None = None  # if Newton's method settled: from within its last, negligible step
    cov: Floats | None = None  # the inverse of the full Hessian


def fit_logit_mixed(
    trials: Trials,
    random: RandomTerms,
    clusters: Ints,
    plain: Callable[[], Fit],
    full_hessian: bool = True,
    near: Floats | None = None,
) -> Fit:
    """Fit a logit mixed model by Laplace's approximation.

    `clusters` numbers each cell's cluster in rising order, and `plain` fits the model with no random effects. Without
    the full Hessian, the standard errors take the variances as known. `near` is the fixed part of a similar model's
    linear predictor, to start from.
    """
    model, count = Laplace(trials, random, Blocks(clusters[trials.cells])), len(trials.terms)
    found = _search(model, plain, near)
    model.tolerance = EXACT_MODES
    if full_hessian or not found.settled:
        found = _with_full_hessian(model, found)
    coef = found.point[:count]
    factor = random.snapped(found.point[count:], lambda trial: -model.objective(np.append(coef, trial[random.free]))[0])
    point = np.concatenate([coef, factor[random.free]])
    last = found.last or model.evaluate(point)
    working = model.guide if found.last and model.guide else model.working_model(last.state)
    modes, inverse = working.at(coef, factor)
    mode_covs, influence = transform(inverse, factor), None
    if full_hessian:
        assert found.cov is not None
        cov = found.cov[:count, :count]
    else:
        cov = np.linalg.inv(working.fixed_information(mode_covs))
        influence = cov @ sum_scores(trials, trials.terms * last.per_trial, last.per_gap, clusters)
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
        llf=last.llf - float(last.gradient.dot(point - last.point)) / 2,
        n_params=point.size,
        converged=found.settled and not found.separated,
        random=effects,
        influence=influence,
    )


def _with_full_hessian(model: Laplace, found: _Found) -> _Found:
    """Add the inverse Hessian to a search's result.

    Where the exact Hessian does not confirm a maximum, a more careful search takes over.
    """
    if (last := found.last) and (cov := positive_inverse(exact_hessian(model, last))) is not None:
        step = -cov.dot(last.gradient)
        if -last.gradient.dot(step) < REMAINING_GAIN and np.abs(step[len(model.trials.terms) :]).max() < SAME_SPREAD:
            return found._replace(point=last.point + step, cov=cov)
    optimum = minimise(model.objective, found.point, model.rough_hessian(found.point), searched=found.settled)
    return _Found(point=optimum.point, settled=optimum.converged, separated=found.separated, cov=optimum.cov)


def _search(model: Laplace, plain: Callable[[], Fit], near: Floats | None) -> _Found:
    """Search for the maximum by Newton's method, or else by BFGS.

    Data that separate the single-level model separate this one too, however flat the likelihood has become.
    """
    trials = model.trials
    entries = model.random.starting_factor[model.random.free]
    if near is not None and (found := _newton(model, np.concatenate([least_squares(trials.terms, near), entries]))):
        assert found.last
        chance = found.last.state.chance
        if chance.min() > SURE and chance.max() < 1 - SURE:
            return found
        return found._replace(separated=not plain().converged)
    single = plain()
    start = np.concatenate([single.coef if single.converged else trials.start, entries])
    if single.converged and (found := _newton(model, start)):
        return found
    model.guide, model.modes, model.tolerance = None, np.zeros_like(model.modes), ROUGH_MODES
    point, _, settled = descend(model.objective, start, model.rough_hessian(start))
    return _Found(point=point, settled=settled, separated=not single.converged)


def _newton(model: Laplace, start: Floats) -> _Found | None:
    """Run Newton's method with the working model's Hessian, or return None where that is too poor a guide.

    It leaves the model with a guide from its last evaluation.
    """
    model.guide, model.tolerance, count = None, NEAR_MODES, len(model.trials.terms)
    if not model.feasible(start):
        return None
    here = model.evaluate(start)
    for number in range(MAX_NEWTON_STEPS):
        model.guide = model.working_model(here.state)
        step = model.guide.scoring_step(here.gradient) if number == 0 and model.random.uncorrelated else None
        if step is None or -here.gradient.dot(step) < FAR**2:
            step, convex = newton_step(model.guide.hessian(), here.gradient)
            if here.state.mode_distance - here.gradient.dot(step) < GRADIENT_TOLERANCE**2:
                return _Found(point=here.point + step, settled=True, last=here) if convex else None
        # The likelihood is far from quadratic in an SD, so none moves by more than about the largest.
        move, largest = (max(map(abs, vector[count:].tolist())) for vector in (step, here.point))
        if move > largest + NEAR_ZERO:
            step *= (largest + NEAR_ZERO) / move
        for share in (1, 0.3, 0.1, 0.01):
            point = here.point + share * step
            # The likelihood is only as sure as the modes that it was worked out from.
            if model.feasible(point) and (trial := model.evaluate(point)).llf > here.llf - here.state.mode_distance:
                break
        else:
            return None
        here = trial
    return None
