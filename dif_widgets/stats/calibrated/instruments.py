"""Linear regression on noisy ability scores. Each is instrumented by the others, whose errors it does not share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import compress
from math import factorial

import numpy as np

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Blocks, Floats
from dif_widgets.stats.inference import ChiSquare, Estimates

from .effects import Design, matrix, nested_designs, shift_term
from .measurement import Comparison

# The exact jackknife holds a matrix for every unit. With more, each unit's leverage stands in for that matrix.
EXACT_JACKKNIFE_UNITS = 3000
MAX_POWER = 4


@dataclass(frozen=True, kw_only=True)
class TwoStageFit:
    coef: Floats
    moves: Floats  # how far leaving out each unit would move the coefficients


def two_stage(terms: Floats, instruments: Floats, response: Floats, units: Blocks) -> TwoStageFit:
    """Just-identified instrumental variables. Everything is already centred, and the instruments carry any weights."""
    still_working()
    inverse = np.linalg.pinv(instruments @ terms.T)
    coef = inverse @ (instruments @ response)
    residuals = response - coef @ terms
    scores = np.array([units.sum(instrument * residuals) for instrument in instruments])
    if units.count > EXACT_JACKKNIFE_UNITS:
        leverage = sum(units.sum(row @ instruments * term) for row, term in zip(inverse, terms, strict=True))
        return TwoStageFit(coef=coef, moves=inverse @ scores / np.maximum(1 - leverage, 0.5))
    own = units.sum(instruments[:, None] * terms).transpose(2, 0, 1)
    without = own.sum(axis=0) - own + 1e-9 * np.eye(len(terms))
    return TwoStageFit(coef=coef, moves=np.linalg.solve(without, scores.T[..., None])[..., 0].T)


def averaged(
    names: Iterable[str], fits: Sequence[TwoStageFit], weights: Floats, comparison: Comparison, df: int
) -> Estimates:
    """With the jackknife's covariance. One person in a block of m has lost 1/m of their variance to centring."""
    coef = np.average([fit.coef for fit in fits], axis=0, weights=weights)
    moves, units = np.zeros_like(fits[0].moves), comparison.units
    for fit, weight in zip(fits, weights / weights.sum(), strict=True):
        moves += weight * fit.moves
    share = units.sizes / comparison.blocks.spread(comparison.blocks.sizes)[units.starts]
    moves /= np.sqrt(np.where(share < 1, 1 - share, 1))
    return Estimates(names=list(names), coef=coef, covs=(moves @ moves.T * (units.count - 1) / units.count,), df=df)


@dataclass(frozen=True, kw_only=True)
class Instruments:
    """The scores that the sum of the others predicts well enough."""

    scores: list[Floats]
    others: list[Floats]
    weights: Floats  # each score's covariance with its instrument, which is about its precision
    degree: int  # of the polynomial in ability that can be instrumented

    @classmethod
    def of(cls, components: list[Floats], products: Floats, df: int, least_f: float) -> "Instruments | None":
        """`products` are the components' among comparable people. None if no first stage reaches `least_f`."""
        own = np.diag(products)
        shared = products.sum(axis=1) - own
        correlation = shared / np.sqrt(own * np.maximum(products.sum() - own - 2 * shared, 0) + 1e-300)
        strong = (shared > 0) & (correlation**2 * (df + least_f) > least_f)
        if not strong.any():
            return None
        scores = list(compress(components, strong))
        # Only for polynomials does error in a term reduce to lower terms, so powers stand in for a spline.
        # Instruments weaken with each power, and a rough one would add more noise than it removes bias.
        most = min(MAX_POWER, *(_distinct(score, MAX_POWER + 1) - 1 for score in scores))
        strength = [correlation[strong].min() ** (2 * power) * df / factorial(power) for power in range(2, most + 1)]
        degree = 1 + sum(int(value > 1.5 * least_f) for value in strength)
        total = reduce(np.add, components)
        others: list[Floats] = [total - score for score in scores]
        for other in others:
            other /= other.std()
        return cls(scores=scores, others=others, weights=shared[strong], degree=degree)


def _distinct(values: Floats, enough: int) -> int:
    """The number of different values, or at least `enough`. The first few usually settle it."""
    return count if (count := np.unique(values[:100]).size) >= enough else np.unique(values).size


def score_tests(components: Floats, comparison: Comparison, df: int, least_f: float) -> list[ChiSquare | None]:
    """Tests each score for a uniform gap as if it were the item, on the rest. None where they agree too little."""
    scores = comparison.partial(components)
    groups = comparison.partial(comparison.groups)
    products = comparison.products(components)
    shifts = [shift_term(group) for group in range(len(groups))]

    def design(score: Floats) -> Design:
        return nested_designs(groups, score, {})[0]

    tests: list[ChiSquare | None] = []
    for studied, score in enumerate(scores):
        kept = np.arange(len(scores)) != studied
        rest = Instruments.of(list(compress(scores, kept)), products[np.ix_(kept, kept)], comparison.df, least_f)
        if rest is None:
            tests.append(None)
            continue
        fits = [
            two_stage(matrix(design(own)), matrix(design(other)) * comparison.weights, score, comparison.units)
            for own, other in zip(rest.scores, rest.others, strict=True)
        ]
        tests.append(averaged(design(score), fits, rest.weights, comparison, df).joint(shifts))
    return tests
