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
    units, parts = comparison.units.count, comparison.parts
    exact = units <= EXACT_JACKKNIFE_UNITS
    kept = {part: [_ByUnit(equation, part.units) for equation in equations(part)] for part in parts if exact}

    def summed(part: PeopleBatch) -> Iterable[_ByUnit | _ByPerson]:
        return kept[part] if exact else (_ByPerson(equation, part.units) for equation in equations(part))

    sums = np.sum([[equation.total() for equation in summed(part)] for part in parts], axis=0)
    solved = [[_Solution(products, len(names)) for products in sums] for names in models]
    covs = [np.zeros((len(names), len(names))) for names in models]
    for part in parts:
        moves = [np.zeros((len(names), part.units.count)) for names in models]
        for equation, share, *solutions in zip(summed(part), shares, *solved, strict=True):
            for total, solution in zip(moves, solutions, strict=True):
                total += share * equation.moves(solution)
        # One person in a block of m has lost 1/m of their variance to centring.
        lost = part.units.sizes / part.blocks.spread(part.blocks.sizes)[part.units.starts]
        for cov, total in zip(covs, moves, strict=True):
            cov += total / np.where(lost < 1, 1 - lost, 1) @ total.T * (units - 1) / units
    coefs = [np.array([solution.coef for solution in solutions]) for solutions in solved]
    return [
        TwoStageFit(coefs=coef, average=Estimates(names=list(names), coef=shares @ coef, covs=(cov,), df=df))
        for names, coef, cov in zip(models, coefs, covs, strict=True)
    ]


class _Solution:
    def __init__(self, products: Floats, count: int) -> None:
        """Solve for the first `count` terms, from the instruments' products with the terms and then the response."""
        self.with_terms = products[:count, :count]
        self.inverse = np.linalg.pinv(self.with_terms)
        self.coef = self.inverse @ products[:count, -1]


class _ByUnit:
    """An equation as each unit's products of the instruments with the terms and the response."""

    def __init__(self, equation: Equation, units: Blocks) -> None:
        columns = np.vstack([equation.terms, equation.response])
        self.products = np.array([units.sum(instrument * columns) for instrument in equation.instruments])

    def total(self) -> Floats:
        return self.products.sum(axis=2)

    def moves(self, solution: _Solution) -> Floats:
        """Return exactly how far leaving out each unit would move the coefficients."""
        count = solution.coef.size
        own = self.products[:count, :count]
        without = (solution.with_terms + 1e-9 * np.eye(count))[..., None] - own
        return _solve_each(without, self.products[:count, -1] - solution.coef @ own)


@dataclass(frozen=True)
class _ByPerson:
    """An equation whose units are too many to hold a matrix for each."""

    equation: Equation
    units: Blocks

    def total(self) -> Floats:
        instruments = self.equation.instruments
        return np.column_stack([instruments @ self.equation.terms.T, instruments @ self.equation.response])

    def moves(self, solution: _Solution) -> Floats:
        """Return about how far leaving out each unit would move the coefficients, from its leverage."""
        count = solution.coef.size
        terms, instruments = self.equation.terms[:count], self.equation.instruments[:count]
        scores = self.units.sum(instruments * (self.equation.response - solution.coef @ terms))
        leverage = self.units.sum(np.einsum("kn,kn->n", solution.inverse @ instruments, terms))
        return solution.inverse @ scores / np.maximum(1 - leverage, 0.5)


def _solve_each(matrices: Floats, vectors: Floats) -> Floats:
    """Solve a small system for each index of the last axis, by Gauss-Jordan elimination.

    Each leading block belongs to a regression on fewer terms, so no pivoting is needed.
    """
    # In place of one call to LAPACK for each unit, this saves a sixth of a full matching analysis of 10,000 people.
    rows = np.concatenate([matrices, vectors[:, None]], axis=1)
    for pivot in range(len(rows)):
        scaled = rows[pivot, pivot + 1 :] / rows[pivot, pivot]
        rows[:, pivot + 1 :] -= rows[:, pivot, None] * scaled
        rows[pivot, pivot + 1 :] = scaled
    return rows[:, -1]
