"""Calibrated tests on matched sets: people are compared only with members of their own set."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from dif_widgets.stats.arrays import Blocks, Floats, Keys
from dif_widgets.stats.inference import Estimates
from dif_widgets.stats.regression.conditional_logit import fit_conditional_logit

from .effects import (
    ABILITY,
    Design,
    GroupEffects,
    matrix,
    nested_designs,
    numbered,
    shift_term,
    spline_terms,
    without_redundant,
)
from .instruments import Instruments, averaged, two_stage
from .measurement import Comparison

# Centring takes about 1/m of each member's variance in a set of m. The errors allow for that, to within 1/m².
LARGE_SET = 9
Curve = Floats | list[Floats]  # an ability measure, followed by its spline terms


@dataclass(frozen=True, kw_only=True)
class WithinSets:
    effects: GroupEffects
    adjusted: Floats  # the response, less what ability and the controls account for


def independent_units(sets: Blocks, focal: Floats) -> Blocks:
    """A set is one unit, since centring ties its members together. In a large one with several of each group, that tie
    is slight and each member is a unit.
    """
    in_focal = sets.sum(focal)
    split = sets.spread((sets.sizes > LARGE_SET) & (np.minimum(in_focal, sets.sizes - in_focal) > 1))
    return Blocks(np.where(split, -1 - np.arange(focal.size), sets.codes))


def independent_comparisons(comparison: Comparison, informative: Keys | bool = True) -> int:
    """A set that is one unit counts once. One whose members are units counts for each member of its smaller group."""
    sets = comparison.blocks
    focal = sets.sum(comparison.groups[0])
    counts = np.where(sets.is_split_into(comparison.units), np.minimum(focal, sets.sizes - focal), 1)
    return int((counts * informative).sum())


def _designs(curve: Curve, comparison: Comparison) -> tuple[Design, Design]:
    return nested_designs(
        comparison.groups, curve[0], numbered("spline", curve[1:]) | numbered("control", comparison.controls)
    )


def _curve(ability: Floats, comparison: Comparison) -> Floats:
    """Ability, with the spline terms that vary within the sets."""
    curve = numbered("spline", spline_terms(ability, comparison.weights))
    kept = without_redundant(_designs(ability[None], comparison)[0] | curve, comparison.blocks)
    return matrix({ABILITY: ability} | {name: term for name, term in curve.items() if name in kept})


def _linear(
    response: Keys, curves: Iterable[tuple[Curve, Curve]], weights: Floats, comparison: Comparison
) -> WithinSets:
    """Each pair holds an ability measure with its spline terms, and the instruments for those. The estimates are
    averaged.
    """
    sets, fits, adjusted = comparison.blocks, [], response * 1.0
    centred = sets.centre(response * 1.0)
    terms = tools = None
    for (curve, instruments), share in zip(curves, weights / weights.sum(), strict=True):
        uniform, nonuniform = _designs(curve, comparison)
        nonuniform = uniform | nonuniform  # the tilt goes last, so that the uniform model's terms need no copying
        if terms is None or tools is None:  # filled again for each curve, since large arrays are slow to allocate
            terms, tools = np.empty((2, len(nonuniform), response.size))
        instrumenting = _designs(instruments, comparison)[1]
        for row, name in enumerate(nonuniform):
            terms[row] = sets.centre(nonuniform[name])
            tools[row] = sets.centre(instrumenting[name])
        shifted = two_stage(terms[: len(uniform)], tools[: len(uniform)], centred, comparison.units)
        fits.append((shifted, two_stage(terms, tools, centred, comparison.units)))
        for (name, term), slope in zip(uniform.items(), shifted.coef, strict=True):
            if name != shift_term(0):
                adjusted -= share * slope * term
    df = independent_comparisons(comparison) - 1
    effects = GroupEffects(
        uniform=averaged(uniform, [shifted for shifted, _ in fits], weights, comparison, df),
        nonuniform=averaged(nonuniform, [tilted for _, tilted in fits], weights, comparison, df),
        groups=1,
    )
    return WithinSets(effects=effects, adjusted=adjusted)


def compare_scores(response: Keys, ability: Floats, comparison: Comparison) -> WithinSets:
    """For a continuous item, taking ability as it is."""
    curve = _curve(ability, comparison)
    return _linear(response, [(curve, curve)], np.ones(1), comparison)


def compare_instrumented(response: Floats, instruments: Instruments, comparison: Comparison) -> WithinSets:
    """For a continuous item and several scores. Slopes are per unit of the scores' mean."""

    def powers(values: Floats) -> list[Floats]:
        return list(accumulate([values] * instruments.degree, np.multiply))

    curves = ((powers(own), powers(other)) for own, other in zip(instruments.scores, instruments.others, strict=True))
    return _linear(response, curves, instruments.weights, comparison)


def compare_answers(response: Keys, ability: Floats, comparison: Comparison) -> WithinSets | None:
    """For a binary item, by conditional logistic regression. None if a fit does not converge."""
    sets = comparison.blocks
    designs = _designs(_curve(ability, comparison), comparison)
    fits = [fit_conditional_logit(matrix(design), response, sets, comparison.units) for design in designs]
    if not all(fit.converged for fit in fits):
        return None
    df = independent_comparisons(comparison, sets.mean(response) % 1 > 0) - 1
    uniform, nonuniform = (
        Estimates(names=list(design), coef=fit.coef, covs=(fit.cov, fit.robust_cov), df=df)
        for design, fit in zip(designs, fits, strict=True)
    )
    effects = GroupEffects(uniform=uniform, nonuniform=nonuniform, groups=1)
    return WithinSets(effects=effects, adjusted=compare_scores(response, ability, comparison).adjusted)
