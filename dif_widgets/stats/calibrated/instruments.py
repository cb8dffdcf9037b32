"""Linear regression on noisy ability scores. Each is instrumented by the others, whose errors it does not share."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import factorial

import numpy as np

from dif_widgets.stats.arrays import Floats, Ints, Keys
from dif_widgets.stats.inference import ChiSquare, Effect
from dif_widgets.stats.reuse import reusable
from dif_widgets.thresholds import MAX_POWER, POWER_MARGIN

from .effects import ABILITY, shift_term
from .measurement import ComparedPeople, PeopleBatch
from .two_stage import Equation, two_stage


@dataclass(frozen=True, kw_only=True)
class Instruments:
    """The scores that the sum of the others predicts well enough."""

    indices: Ints  # among all the scores
    # For each of them, the scores' weights in its instrument, which has an SD of 1 among comparable people.
    mixes: Floats
    shares: Floats  # by each score's covariance with the others, which is about its precision
    weakest: float  # correlation with an instrument

    @classmethod
    def of(cls, covariance: Floats, df: int, least_f: float, without: int | None = None) -> "Instruments | None":
        """Choose instruments from the scores' covariance among comparable people.

        Return None if no first stage reaches `least_f`.
        """
        used = np.arange(len(covariance)) != without
        mixes = used - np.diag(used * 1.0)
        shared = np.diag(mixes @ covariance)
        spreads = np.sqrt(np.maximum(np.diag(mixes @ covariance @ mixes.T), 1e-150))
        correlation = shared / spreads / np.sqrt(np.maximum(np.diag(covariance), 1e-150))
        indices = np.flatnonzero(used & (shared > 0) & (correlation**2 * (df + least_f) > least_f))
        if not indices.size:
            return None
        return cls(
            indices=indices,
            mixes=mixes[indices] / spreads[indices, None],
            shares=shared[indices] / shared[indices].sum(),
            weakest=float(correlation[indices].min()),
        )

    def pairs(self, scores: Floats) -> Iterator[tuple[Floats, Floats]]:
        """Yield each score with its instrument."""
        return zip(scores[self.indices], self.mixes @ scores, strict=True)

    def degree(self, scores: Floats, df: int, least_f: float) -> int:
        """Return the highest degree of a polynomial in ability that can be instrumented.

        Only for polynomials does error in a term reduce to lower terms, so powers stand in for a spline. Instruments
        weaken with each power, and a rough one would add more noise than it removes bias.
        """
        most = min(MAX_POWER, *(_distinct(scores[index], MAX_POWER + 1) - 1 for index in self.indices))
        strength = [self.weakest ** (2 * power) * df / factorial(power) for power in range(2, most + 1)]
        return 1 + sum(int(value > POWER_MARGIN * least_f) for value in strength)


def _distinct(values: Floats, enough: int) -> int:
    """Return the number of different values, or at least `enough`. The first few usually settle it."""
    return count if (count := np.unique(values[:100]).size) >= enough else np.unique(values).size


@reusable
def score_tests(components: Floats, comparison: ComparedPeople, df: int, least_f: float) -> list[ChiSquare | None]:
    """Test each score for a uniform gap as if it were the item, on the rest.

    A test is None where those agree too little.
    """
    covariance, count = comparison.covariance(components), len(comparison.groups)
    left = comparison.partial([*comparison.groups, *components])
    shifts = [shift_term(group) for group in range(count)]

    def equations(studied: int, rest: Instruments, part: PeopleBatch) -> Iterator[Equation]:
        groups, scores = np.split(left[part], [count])
        for own, other in rest.pairs(scores):
            instruments = np.vstack([groups, other]) * part.weights
            yield Equation(terms=np.vstack([groups, own]), instruments=instruments, response=scores[studied])

    def test(studied: int) -> ChiSquare | None:
        if (rest := Instruments.of(covariance, comparison.df, least_f, without=studied)) is None:
            return None
        (fit,) = two_stage(partial(equations, studied, rest), rest.shares, [[*shifts, ABILITY]], comparison, df)
        return fit.average.joint(shifts)

    return [test(studied) for studied in range(len(components))]


def own_share(
    answers: Keys, components: Floats, studied: int, comparison: ComparedPeople, df: int, least_f: float
) -> Effect | None:
    """Return what one score adds to an item beyond the trait that the other scores share, in SDs per SD.

    It is zero if that trait is all that links them, whatever DIF either has. It is positive in the direction in which
    the score predicts the item. The result is None where the other scores agree too little.
    """
    covariance, count = comparison.covariance(np.vstack([components, answers])), len(comparison.groups)
    if (rest := Instruments.of(covariance[:-1, :-1], comparison.df, least_f, without=studied)) is None:
        return None
    left = comparison.partial([*comparison.groups, *components, answers * 1.0])

    def equations(part: PeopleBatch) -> Iterator[Equation]:
        groups, scores, (response,) = np.split(left[part], [count, -1])
        for own, other in rest.pairs(scores):
            instruments = np.vstack([groups, scores[studied], other]) * part.weights
            yield Equation(terms=np.vstack([groups, scores[studied], own]), instruments=instruments, response=response)

    names = [*map(shift_term, range(count)), "studied", ABILITY]
    (fit,) = two_stage(equations, rest.shares, [names], comparison, df)
    per_sd = np.sqrt(covariance[studied, studied] / max(covariance[-1, -1], 1e-150))
    return fit.average.effect("studied").times(float(np.sign(covariance[studied, -1]) * per_sd))
