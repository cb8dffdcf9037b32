"""The crossed effects given the marks, which is all the linear algebra that a crossed model needs.

As in Bates and others (2015), effects are standardised: a factor's are its root times independent standard normals.
Their precision is then H = I + A'WA, where A holds each link's loadings and W its weight.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri, dpotrs

from dif_widgets.stats.arrays import Floats, invert, matvec

from .links import Crossing, Factor

Pair = tuple[Floats, Floats]  # one array for the people and one for the units


def _outer(left: Floats, right: Floats) -> Floats:
    return np.einsum("ja,jb->jab", left, right)


@dataclass(frozen=True, kw_only=True)
class Spread:
    """Posterior covariances, for the people and for the units."""

    blocks: Pair  # each level's own
    with_link: Pair  # links by terms: between a link's whole random part and its own standardised effects
    of_link: Floats  # the variance of that random part


class Posterior:
    """The distribution of the crossed effects given the marks.

    Vectors of effects hold the people's and then the units'. Any further axis holds several vectors.
    """

    def __init__(self, crossing: Crossing, roots: Pair, weights: Floats) -> None:
        self.crossing, self.roots, self.weights = crossing, roots, weights
        self._order = slice(None, None, 1 if crossing.eliminates_people else -1)  # puts the eliminated factor first
        self._loadings = [factor.terms @ root for factor, root in zip(crossing.factors, roots, strict=True)]
        self._designs = [factor.design(own) for factor, own in zip(crossing.factors, self._loadings, strict=True)]
        eliminated, kept = self._loadings[self._order]
        self._inverses, log_det = invert(self._precision(crossing.eliminated, eliminated))
        cross = _outer(eliminated * weights[:, None], kept)
        self._pull = _outer(matvec(self._inverses[crossing.eliminated.levels], eliminated) * weights[:, None], kept)
        schur = np.zeros((crossing.kept.size, crossing.kept.size))
        _diagonal_blocks(schur, crossing.kept)[:] = self._precision(crossing.kept, kept)
        for batch in crossing.batches:
            batch.subtract_product(schur, batch.gather(cross), batch.gather(self._pull))
        self._cholesky, failed = dpotrf(schur.T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("The variances are too large for the precision of the arithmetic.")
        self.log_det = log_det + 2 * float(np.log(np.diag(self._cholesky)).sum())

    def _precision(self, factor: Factor, loadings: Floats) -> Floats:
        return np.eye(factor.width) + factor.sum(_outer(loadings * self.weights[:, None], loadings))

    def split(self, effects: Floats) -> Pair:
        return effects[: self.crossing.people.size], effects[self.crossing.people.size :]

    def by_level(self, effects: Floats) -> Pair:
        people, units = self.split(effects)
        return people[:, None], units.reshape(self.crossing.units.count, -1)

    def predict(self, effects: Floats) -> Floats:
        """Return each link's random part."""
        people, units = self.split(effects)
        return self._designs[0] @ people + self._designs[1] @ units

    def totals(self, values: Floats) -> Floats:
        """Sum the links' values against each effect's loadings, which is the transpose of `predict`."""
        return np.concatenate([design.T @ values for design in self._designs])

    def solve(self, totals: Floats) -> Floats:
        """Multiply by the inverse of the effects' precision H."""
        first, second = self.split(totals)[self._order]
        eliminated, kept = self._designs[self._order]
        weights = self.weights if totals.ndim == 1 else self.weights[:, None]

        def within_levels(values: Floats) -> Floats:
            return (self._inverses @ values.reshape(*self._inverses.shape[:2], -1)).reshape(values.shape)

        reduced = second - kept.T @ (weights * (eliminated @ within_levels(first)))
        second = dpotrs(self._cholesky, reduced, lower=True)[0]
        first = within_levels(first - eliminated.T @ (weights * (kept @ second)))
        return np.concatenate([first, second][self._order])

    def absorbed(self, sums: Floats) -> Floats:
        """Return how much of some columns' weighted cross-products the effects take up, given their sums by link."""
        totals = self.totals(sums)
        return totals.T @ self.solve(totals)

    def spread(self) -> Spread:
        """Return the inverse of the effects' precision H by blocks, at the links only."""
        crossing, (eliminated, kept) = self.crossing, self._loadings[self._order]
        lower = dpotri(self._cholesky, lower=True)[0]
        inverse = np.add(lower, lower.T, order="C")
        np.fill_diagonal(inverse, np.diag(lower))
        between = np.empty_like(self._pull)
        for batch in crossing.batches:
            batch.scatter(-batch.times(batch.gather(self._pull), inverse), between)
        blocks: Pair = (
            self._inverses - crossing.eliminated.sum(np.einsum("jac,jbc->jab", between, self._pull)),
            _diagonal_blocks(inverse, crossing.kept).copy(),
        )
        with_link: Pair = (
            matvec(blocks[0][crossing.eliminated.levels], eliminated) + matvec(between, kept),
            matvec(blocks[1][crossing.kept.levels], kept) + matvec(between.mT, eliminated),
        )
        of_link = np.einsum("ja,ja->j", with_link[0], eliminated) + np.einsum("ja,ja->j", with_link[1], kept)
        if not crossing.eliminates_people:
            blocks, with_link = blocks[::-1], with_link[::-1]
        return Spread(blocks=blocks, with_link=with_link, of_link=of_link)

    def by_roots(self, values: Floats, per_link: Pair) -> Floats:
        """Return the sum over links of values times terms times `per_link`, at the free entries of the roots."""
        pairs = zip(self.crossing.factors, per_link, strict=True)
        return entries(*(factor.terms.T @ (values[:, None] * own) for factor, own in pairs))

    def at_links(self, effects: Floats) -> Pair:
        people, units = self.by_level(effects)
        return people[self.crossing.people.levels], units[self.crossing.units.levels]

    def average_information(self, modes: Floats, residuals: Floats) -> Floats:
        """Return the average information about the roots' entries (Gilmour, Thompson and Cullis, 1995).

        It takes the residual variance to be 1.
        """
        columns = []
        for factor, loadings, own in zip(self.crossing.factors, self._loadings, self.at_links(modes), strict=True):
            totals = factor.sum(factor.terms * residuals[:, None])[factor.levels]
            for row, column in zip(*np.tril_indices(factor.width), strict=True):
                columns.append(factor.terms[:, row] * own[:, column] + loadings[:, column] * totals[:, row])
        working = np.column_stack(columns)
        weighted = working * self.weights[:, None]
        return (working.T @ weighted - self.absorbed(weighted)) / 2


def _diagonal_blocks(matrix: Floats, factor: Factor) -> Floats:
    """Return a writable view of each level's block on the matrix's diagonal."""
    return np.einsum("jajb->jab", matrix.reshape(factor.count, factor.width, factor.count, factor.width))


def entries(*roots: Floats) -> Floats:
    """Return the free entries of lower-triangular roots, as the search sees them."""
    return np.concatenate([root[np.tril_indices(len(root))] for root in roots])


def roots_of(crossing: Crossing, point: Floats) -> Pair:
    units = np.zeros((crossing.units.width, crossing.units.width))
    units[np.tril_indices(len(units))] = point[1:]
    return point[:1, None], units
