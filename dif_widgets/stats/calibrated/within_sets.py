"""Calibrated tests on matched sets: people are compared only with members of their own set."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from dif_widgets.stats.arrays import Blocks, Floats, Keys
from dif_widgets.stats.batches import batches
from dif_widgets.stats.inference import Estimates
from dif_widgets.stats.regression.conditional_logit import fit_conditional_logit
from dif_widgets.stats.reuse import reusable
from dif_widgets.thresholds import LARGE_SET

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
from .instruments import Instruments
from .measurement import ComparedPeople, PeopleBatch
from .two_stage import Equation, two_stage

Curve = Floats | list[Floats]  # an ability measure, followed by its spline terms
EVERYONE, NOBODY = slice(None), slice(0)


@dataclass(frozen=True, kw_only=True)
class WithinSets:
    effects: GroupEffects
    adjusted: Floats  # the response, less what ability and the controls account for


def independent_units(sets: Blocks, focal: Floats) -> Blocks:
    """Return the units that are independent of each other.

    A set is one unit, since centring ties its members together. In a large one with several of each group, that tie is
    slight and each member is a unit.
    """
    in_focal = sets.sum(focal)
    split = sets.spread((sets.sizes > LARGE_SET) & (np.minimum(in_focal, sets.sizes - in_focal) > 1))
    return Blocks(np.where(split, -1 - np.arange(focal.size), sets.codes))


def independent_comparisons(comparison: ComparedPeople, informative: Keys | bool = True) -> int:
    """Count the independent comparisons, for the degrees of freedom.

    A set that is one unit counts once. One whose members are units counts for each member of its smaller group.
    """
    sets = comparison.blocks
    focal = sets.sum(comparison.groups[0])
    counts = np.where(sets.is_split_into(comparison.units), np.minimum(focal, sets.sizes - focal), 1)
    return int((counts * informative).sum())


def _designs(curve: Curve, comparison: ComparedPeople, people: slice = EVERYONE) -> tuple[Design, Design]:
    """Return the uniform and the nonuniform model's terms for some people. `curve` is for those people alone."""
    controls = numbered("spline", curve[1:]) | numbered("control", comparison.controls[:, people])
    return nested_designs(comparison.groups[:, people], curve[0], controls)


def _curve(ability: Floats, comparison: ComparedPeople) -> Floats:
    """Return ability, with the spline terms that vary within the sets."""
    curve = numbered("spline", spline_terms(ability, comparison.weights))
    kept = without_redundant(_designs(ability[None], comparison)[0] | curve, comparison.blocks)
    return matrix({ABILITY: ability} | {name: term for name, term in curve.items() if name in kept})


def _linear(
    response: Keys, curves: Callable[[slice], list[tuple[Curve, Curve]]], shares: Floats, comparison: ComparedPeople
) -> WithinSets:
    """Compare the groups within sets by linear regression.

    `curves` gives some people's ability measures, each with its instruments. Their estimates are averaged.
    """
    uniform, nonuniform = _designs(curves(NOBODY)[0][0], comparison, NOBODY)  # for their names alone
    names = list(uniform | nonuniform)  # the tilt goes last, so that the uniform model's terms lead

    def equations(part: PeopleBatch) -> Iterator[Equation]:
        def centred(curve: Curve) -> Floats:
            design = _designs(curve, comparison, part.people)[1]
            return part.blocks.centre(np.array([design[name] for name in names]))

        scores = part.blocks.centre(response[part.people] * 1.0)
        for curve, instruments in curves(part.people):
            terms = centred(curve)
            yield Equation(
                terms=terms, instruments=terms if instruments is curve else centred(instruments), response=scores
            )

    df = independent_comparisons(comparison) - 1
    shifted, tilted = two_stage(equations, shares, [list(uniform), names], comparison, df)
    adjusted = response * 1.0
    slopes = shares[:, None] * shifted.coefs * [name != shift_term(0) for name in uniform]
    for people in batches(response.size):
        for (curve, _), own in zip(curves(people), slopes, strict=True):
            adjusted[people] -= own @ matrix(_designs(curve, comparison, people)[0])
    effects = GroupEffects(uniform=shifted.average, nonuniform=tilted.average, groups=1)
    return WithinSets(effects=effects, adjusted=adjusted)


@reusable
def compare_scores(response: Keys, ability: Floats, comparison: ComparedPeople) -> WithinSets:
    """Compare the groups on a continuous item, taking ability as it is."""
    curve = _curve(ability, comparison)

    def own_instrument(people: slice) -> list[tuple[Curve, Curve]]:
        part = curve[:, people]
        return [(part, part)]

    return _linear(response, own_instrument, np.ones(1), comparison)


@reusable
def compare_instrumented(
    response: Floats, scores: Floats, instruments: Instruments, degree: int, comparison: ComparedPeople
) -> WithinSets:
    """Compare the groups on a continuous item, with each of several scores instrumented by the others.

    Slopes are per unit of the scores' mean.
    """

    def powers(values: Floats) -> list[Floats]:
        return list(accumulate([values] * degree, np.multiply))

    def curves(people: slice) -> list[tuple[Curve, Curve]]:
        return [(powers(own), powers(other)) for own, other in instruments.pairs(scores[:, people])]

    return _linear(response, curves, instruments.shares, comparison)


@reusable
def compare_answers(response: Keys, ability: Floats, comparison: ComparedPeople) -> WithinSets | None:
    """Compare the groups on a binary item, by conditional logistic regression.

    Return None if a fit does not converge.
    """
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
