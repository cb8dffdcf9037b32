"""How people are crossed with units, which are raters or items. A link is a person and a unit that share a mark.

Given either factor, the other's levels are independent. So the factor with more effects is eliminated level by level,
and only the Schur complement of the other is held as a dense matrix. Everything else grows with the links.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from dif_widgets.stats.arrays import Blocks, Floats, Ints, combine

BATCH_ENTRIES = 2**17  # a batch's working arrays should stay in the processor's cache
# A dense product beats visiting pairs of links once each level is linked to this share of the other factor.
DENSE_SHARE = 0.08


@dataclass(frozen=True, kw_only=True)
class Factor:
    """The people or the units of a crossing. A factor's effects are stored level by level."""

    levels: Ints  # of each link
    terms: Floats  # links by random terms

    @cached_property
    def count(self) -> int:
        return int(self.levels.max()) + 1

    @property
    def width(self) -> int:
        return self.terms.shape[1]

    @property
    def size(self) -> int:
        return self.count * self.width

    @cached_property
    def effects(self) -> Ints:
        """Return the positions of each link's effects, as links by random terms."""
        return self.levels[:, None] * self.width + np.arange(self.width)

    def design(self, loadings: Floats) -> csr_array:
        """Return the design matrix of these loadings, as links by effects."""
        starts = np.arange(0, loadings.size + 1, self.width)
        return csr_array((loadings.ravel(), self.effects.ravel(), starts), (self.levels.size, self.size))

    @cached_property
    def _members(self) -> csr_array:
        links = self.levels.size
        return csr_array((np.ones(links), (self.levels, np.arange(links))), (self.count, links))

    def sum(self, values: Floats) -> Floats:
        """Add up the links' values within each level, along the first axis."""
        return (self._members @ values.reshape(len(values), -1)).reshape(-1, *values.shape[1:])


@dataclass(frozen=True, kw_only=True)
class LinkBatch:
    """Eliminated levels that have the same number of links. Its arrays are levels by own terms by `effects`."""

    links: slice
    effects: Ints  # for each level, the kept effects that it is linked to
    size: int  # of the kept factor

    def gather(self, per_link: Floats) -> Floats:
        """Return the batch's part of an array of links by eliminated terms by kept terms, in the batch's own layout."""
        levels, (_, width, kept_width) = len(self.effects), per_link.shape
        return per_link[self.links].reshape(levels, -1, width, kept_width).swapaxes(1, 2).reshape(levels, width, -1)

    def scatter(self, values: Floats, per_link: Floats) -> None:
        _, width, kept_width = per_link.shape
        by_link = values.reshape(len(values), width, -1, kept_width).swapaxes(1, 2)
        per_link[self.links] = by_link.reshape(-1, width, kept_width)

    @property
    def _dense(self) -> bool:
        return self.effects.shape[1] >= DENSE_SHARE * self.size

    def _widened(self, values: Floats) -> Floats:
        """Return the values with a column for every kept effect."""
        if self.effects.shape[1] == self.size:
            return values.reshape(-1, self.size)
        wide = np.zeros((*values.shape[:2], self.size))
        np.put_along_axis(wide, self.effects[:, None], values, axis=2)
        return wide.reshape(-1, self.size)

    def _pairs(self) -> Ints:
        return self.effects[:, :, None] * self.size + self.effects[:, None]

    def subtract_product(self, matrix: Floats, left: Floats, right: Floats) -> None:
        """Subtract left' right from the matrix, in place."""
        if self._dense:
            matrix -= self._widened(left).T @ self._widened(right)
        else:
            np.subtract.at(matrix.ravel(), self._pairs().ravel(), np.einsum("jka,jkb->jab", left, right).ravel())

    def times(self, values: Floats, matrix: Floats) -> Floats:
        """Return values @ matrix, at the linked effects only."""
        if not self._dense:
            return values @ matrix.take(self._pairs())
        product = (self._widened(values) @ matrix).reshape(*values.shape[:2], -1)
        if self.effects.shape[1] == self.size:
            return product
        return np.take_along_axis(product, self.effects[:, None], axis=2)


class Crossing:
    """The links between people and units. `people` and `units` number each mark's from 0, with none skipped.

    People have a random intercept. Units have one too, and a random slope on each of `slopes` (terms by people).
    """

    def __init__(self, people: Ints, units: Ints, slopes: Floats | None = None) -> None:
        ones = np.ones((1, people.max() + 1))
        unit_terms = ones if slopes is None else np.vstack([ones, slopes])
        self.eliminates_people = people.max() + 1 >= (units.max() + 1) * len(unit_terms)
        many, few = (people, units) if self.eliminates_people else (units, people)
        pairs = combine(many, few)
        example = np.empty(pairs.max() + 1, dtype=np.int64)
        example[pairs] = np.arange(pairs.size)
        # Levels with equally many links become neighbours, so that a batch is a slice.
        order = np.argsort(np.bincount(many[example])[many[example]], kind="stable")
        self.link_of_mark, example = np.argsort(order)[pairs], example[order]
        self.people = Factor(levels=people[example], terms=ones.T[people[example]])
        self.units = Factor(levels=units[example], terms=unit_terms.T[people[example]])
        self.factors = (self.people, self.units)
        self.eliminated, self.kept = self.factors if self.eliminates_people else self.factors[::-1]
        self.batches = list(self._batches())

    def _batches(self) -> Iterator[LinkBatch]:
        for _, links in Blocks(self.eliminated.levels).by_size():
            width = links.shape[1] * self.kept.width
            entries = self.kept.size if width >= DENSE_SHARE * self.kept.size else width**2
            for part in np.array_split(links, min(-(-len(links) * entries // BATCH_ENTRIES), len(links))):
                own = slice(part[0, 0], part[-1, -1] + 1)
                yield LinkBatch(links=own, effects=self.kept.effects[own].reshape(len(part), -1), size=self.kept.size)
