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
    bends,
    matrix,
    nested_designs,
    numbered,
    shift_term,
    without_redundant,
)
from .instruments import Instruments, averaged, two_stage
from .measurement import Comparison

# Centring takes about 1/m of each member's variance in a set of m. The errors allow for that, to within 1/m².
LARGE_SET = 9
Curve = Floats | list[Floats]  # an ability measure, followed by its bends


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


def independent_comparisons(among: Comparison, informative: Keys | bool = True) -> int:
    """A set that is one unit counts once. One whose members are units counts for each member of its smaller group."""
    sets = among.blocks
    focal = sets.sum(among.groups[0])
    counts = np.where(sets.is_split_into(among.units), np.minimum(focal, sets.sizes - focal), 1)
    return int((counts * informative).sum())


def _designs(curve: Curve, among: Comparison) -> tuple[Design, Design]:
    return nested_designs(among.groups, curve[0], numbered("bend", curve[1:]) | numbered("control", among.controls))


def _curve(ability: Floats, among: Comparison) -> Floats:
    """Ability, with the bends that vary within the sets."""
    curve = numbered("bend", bends(ability, among.weights))
    kept = without_redundant(_designs(ability[None], among)[0] | curve, among.blocks)
    return matrix({ABILITY: ability} | {name: term for name, term in curve.items() if name in kept})


def _linear(response: Keys, curves: Iterable[tuple[Curve, Curve]], weights: Floats, among: Comparison) -> WithinSets:
    """Each pair holds an ability measure with its bends, and the instruments for those. The estimates are averaged."""
    sets, fits, adjusted = among.blocks, [], response * 1.0
    centred = sets.centre(response * 1.0)
    terms = tools = None
    for (curve, instruments), share in zip(curves, weights / weights.sum(), strict=True):
        uniform, nonuniform = _designs(curve, among)
        nonuniform = uniform | nonuniform  # the tilt goes last, so that the uniform model's terms need no copying
        if terms is None or tools is None:  # filled again for each curve, since large arrays are slow to allocate
            terms, tools = np.empty((2, len(nonuniform), response.size))
        instrumenting = _designs(instruments, among)[1]
        for row, name in enumerate(nonuniform):
            terms[row], tools[row] = sets.centre(nonuniform[name]), sets.centre(instrumenting[name])
        shifted = two_stage(terms[: len(uniform)], tools[: len(uniform)], centred, among.units)
        fits.append((shifted, two_stage(terms, tools, centred, among.units)))
        for (name, term), slope in zip(uniform.items(), shifted.coef, strict=True):
            if name != shift_term(0):
                adjusted -= share * slope * term
    df = independent_comparisons(among) - 1
    effects = GroupEffects(
        uniform=averaged(uniform, [shifted for shifted, _ in fits], weights, among, df),
        nonuniform=averaged(nonuniform, [tilted for _, tilted in fits], weights, among, df),
        groups=1,
    )
    return WithinSets(effects=effects, adjusted=adjusted)


def compare_scores(response: Keys, ability: Floats, among: Comparison) -> WithinSets:
    """For a continuous item, taking ability as it is."""
    curve = _curve(ability, among)
    return _linear(response, [(curve, curve)], np.ones(1), among)


def compare_instrumented(response: Floats, instruments: Instruments, among: Comparison) -> WithinSets:
    """For a continuous item and several scores. Slopes are per unit of the scores' mean."""

    def powers(values: Floats) -> list[Floats]:
        return list(accumulate([values] * instruments.degree, np.multiply))

    curves = ((powers(own), powers(other)) for own, other in zip(instruments.scores, instruments.others, strict=True))
    return _linear(response, curves, instruments.weights, among)


def compare_answers(response: Keys, ability: Floats, among: Comparison) -> WithinSets | None:
    """For a binary item, by conditional logistic regression. None if a fit does not converge."""
    sets, designs = among.blocks, _designs(_curve(ability, among), among)
    fits = [fit_conditional_logit(matrix(design), response, sets, among.units) for design in designs]
    if not all(fit.converged for fit in fits):
        return None
    df = independent_comparisons(among, sets.mean(response) % 1 > 0) - 1
    uniform, nonuniform = (
        Estimates(names=list(design), coef=fit.coef, covs=(fit.cov, fit.robust_cov), df=df)
        for design, fit in zip(designs, fits, strict=True)
    )
    effects = GroupEffects(uniform=uniform, nonuniform=nonuniform, groups=1)
    return WithinSets(effects=effects, adjusted=compare_scores(response, ability, among).adjusted)
