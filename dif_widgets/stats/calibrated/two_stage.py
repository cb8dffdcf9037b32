"""Just-identified instrumental variables, averaged over several equations, with the jackknife's covariance."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from dif_widgets.stats.arrays import Blocks, Floats
from dif_widgets.stats.inference import Estimates
from dif_widgets.thresholds import EXACT_JACKKNIFE_UNITS

from .measurement import ComparedPeople, PeopleBatch


@dataclass(frozen=True, kw_only=True)
class Equation:
    """One instrumented regression on a batch of people.

    Everything is already centred, and the instruments carry any weights.
    """

    terms: Floats
    instruments: Floats
    response: Floats


@dataclass(frozen=True, kw_only=True)
class TwoStageFit:
    coefs: Floats  # of each equation
    average: Estimates


def two_stage(
    equations: Callable[[PeopleBatch], Iterable[Equation]],
    shares: Floats,
    models: Sequence[Sequence[str]],
    comparison: ComparedPeople,
    df: int,
) -> list[TwoStageFit]:
    """Fit each model by instrumental variables, and average its estimates over the equations.

    Each model names some leading terms of the equations. `shares` weigh the equations, and add up to 1.
    """
    sums = np.sum([[_sums(equation) for equation in equations(part)] for part in comparison.parts], axis=0)
    solved = [[_Solution(products, len(names)) for products in sums] for names in models]
    units = comparison.units.count
    covs = [np.zeros((len(names), len(names))) for names in models]
    for part in comparison.parts:
        moves = [np.zeros((len(names), part.units.count)) for names in models]
        for equation, share, *solutions in zip(equations(part), shares, *solved, strict=True):
            for total, solution in zip(moves, solutions, strict=True):
                total += share * solution.moves(equation, part.units, exact=units <= EXACT_JACKKNIFE_UNITS)
        # One person in a block of m has lost 1/m of their variance to centring.
        lost = part.units.sizes / part.blocks.spread(part.blocks.sizes)[part.units.starts]
        for cov, total in zip(covs, moves, strict=True):
            cov += total / np.where(lost < 1, 1 - lost, 1) @ total.T * (units - 1) / units
    coefs = [np.array([solution.coef for solution in solutions]) for solutions in solved]
    return [
        TwoStageFit(coefs=coef, average=Estimates(names=list(names), coef=shares @ coef, covs=(cov,), df=df))
        for names, coef, cov in zip(models, coefs, covs, strict=True)
    ]


def _sums(equation: Equation) -> Floats:
    return np.column_stack([equation.instruments @ equation.terms.T, equation.instruments @ equation.response])


class _Solution:
    def __init__(self, products: Floats, count: int) -> None:
        """Solve for the first `count` terms, from the instruments' products with the terms and then the response."""
        self.with_terms = products[:count, :count]
        self.inverse = np.linalg.pinv(self.with_terms)
        self.coef = self.inverse @ products[:count, -1]

    def moves(self, equation: Equation, units: Blocks, exact: bool) -> Floats:
        """Return how far leaving out each unit would move the coefficients."""
        terms, instruments = equation.terms[: self.coef.size], equation.instruments[: self.coef.size]
        scores = units.sum(instruments * (equation.response - self.coef @ terms))
        if not exact:
            leverage = units.sum(np.einsum("kn,kn->n", self.inverse @ instruments, terms))
            return self.inverse @ scores / np.maximum(1 - leverage, 0.5)
        by_unit = units.sum(instruments[:, None] * terms).transpose(2, 0, 1)
        without = self.with_terms - by_unit + 1e-9 * np.eye(len(terms))
        return np.linalg.solve(without, scores.T[..., None])[..., 0].T
