"""Answers are held in small dense blocks, so that memory and time grow with the answers given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Bools, Floats, Ints, Keys

BLOCK_CELLS = 120_000  # people times features: a block's working arrays should stay in the processor's cache
BLOCK_PEOPLE = 2048
TABLE_PEOPLE = 100_000  # sorted into blocks at a time, which bounds the memory that this takes
MIN_FILLED = 0.05


@dataclass(frozen=True, kw_only=True)
class ItemAnswers:
    """One item's points, from the people who answered it. It must have at least two different answers."""

    people: Ints | None = None  # their positions, in rising order; None for everyone
    points: Keys
    continuous: bool = False


@dataclass(frozen=True, kw_only=True)
class Block:
    """People of one group who answered much the same items."""

    group: int
    people: Ints
    weights: Floats
    items: Ints
    features: Ints  # those of its items, and last the constant that carries the trait's density
    stored: Keys  # by people: the features that do not follow from the others
    expansion: csr_array  # all the features by those stored

    @property
    def values(self) -> Floats:
        """Return all the features, by people."""
        return self.expansion @ self.stored.astype(float, copy=False)

    @cached_property
    def contraction(self) -> csr_array:
        """Return the matrix that turns the features' coefficients into those of the stored ones."""
        return self.expansion.T.tocsr()


def runs(starts: Ints, lengths: Ints) -> Ints:
    """Return the ranges from each start, one after another."""
    return np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())


@dataclass(frozen=True, kw_only=True)
class Packer:
    groups: Ints  # of each person, with -1 for someone to leave out
    weights: Floats
    widths: Ints  # how many features each item has
    continuous: Bools

    def blocks(self, items: Sequence[ItemAnswers]) -> Iterator[Block]:
        """Pack the answers into blocks. The items' points are categories numbered from 0, or standard scores."""
        complete = all(item.people is None for item in items) and not self.continuous.any()
        for first in range(0, self.groups.size, TABLE_PEOPLE):
            if complete:
                yield from self._complete(items, slice(first, first + TABLE_PEOPLE))
                continue
            table = _table(items, first, min(first + TABLE_PEOPLE, self.groups.size))
            for rows in _alike(table, self.groups[first : first + TABLE_PEOPLE]):
                yield from self._halved(table[rows], first + rows)

    def _complete(self, items: Sequence[ItemAnswers], span: slice) -> Iterator[Block]:
        """Yield the blocks of people who answered every item with a category. They need no sparse table."""
        widths, groups = self.widths, self.groups[span]
        every, features = np.arange(widths.size), np.arange(widths.sum() + 1)
        kept, expansion = _without_implied(features, widths, np.ones(widths.size, dtype=bool))
        item_of, categories = every.repeat(widths)[kept[:-1]], runs(np.zeros_like(widths), widths)[kept[:-1]]
        stored = np.ones((kept.size, groups.size), dtype=np.uint8)
        for row, item, category in zip(stored, item_of, categories.tolist(), strict=False):
            row[:] = items[item].points[span] == category
        for members in _by_group(np.arange(groups.size), groups):
            for rows in self._halves(members):
                still_working()
                yield Block(
                    group=int(groups[rows[0]]),
                    people=span.start + rows,
                    weights=self.weights[span][rows],
                    items=every,
                    features=features,
                    stored=stored.take(rows, axis=1),
                    expansion=expansion,
                )

    def _halves(self, rows: Ints) -> list[Ints]:
        if not _too_large(rows.size, self.widths):
            return [rows]
        return [part for half in np.array_split(rows, 2) for part in self._halves(half)]

    def _halved(self, table: csr_array, people: Ints) -> Iterator[Block]:
        """Yield blocks of these people, halving their `table` until it is small and well filled.

        It has a row for each of them.
        """
        still_working()
        answered = np.bincount(table.indices)
        items = np.flatnonzero(answered)
        widths, middle = self.widths[items], (people.size + 1) // 2
        sparse = table.nnz < MIN_FILLED * people.size * items.size
        if _too_large(people.size, widths) or (sparse and people.size > 64):
            for half in (slice(middle), slice(middle, None)):
                yield from self._halved(table[half], people[half])
            return
        stored, expansion = _without_implied(
            self._features(table, items), widths, (answered[items] == people.size) & ~self.continuous[items]
        )
        yield Block(
            group=int(self.groups[people[0]]),
            people=people,
            weights=self.weights[people],
            items=items,
            features=np.r_[runs((self.widths.cumsum() - self.widths)[items], widths), self.widths.sum()],
            stored=stored,
            expansion=expansion,
        )

    def _features(self, table: csr_array, items: Ints) -> Keys:
        """Return these items' features, and last the constant, by people."""
        widths, count = self.widths[items], table.shape[0]
        first = np.zeros(self.widths.size, dtype=np.int64)
        first[items] = widths.cumsum() - widths
        row = first[table.indices]
        person = np.repeat(np.arange(count), np.diff(table.indptr))
        continuous = self.continuous[table.indices]
        values = np.zeros((widths.sum() + 1, count), dtype=np.float64 if continuous.any() else np.uint8)
        values[row + np.where(continuous, 0, table.data).astype(np.int64), person] = values[-1] = 1
        if continuous.any():
            for power in (1, 2):
                values[row[continuous] + power, person[continuous]] = table.data[continuous].astype(float) ** power
        return values


def _too_large(people: int, widths: Ints) -> bool:
    return bool(people * widths.sum() > BLOCK_CELLS and people > 256)


def _table(items: Sequence[ItemAnswers], first: int, end: int) -> csr_array:
    """Return the answers as people by items, for the people from `first` up to `end`."""
    rows, cells, everyone = [], [], np.arange(end - first, dtype=np.int32)
    for item in items:
        if item.people is None:
            rows.append(everyone)
            cells.append(item.points[first:end])
        else:
            own = slice(*np.searchsorted(item.people, [first, end]))
            rows.append((item.people[own] - first).astype(np.int32))
            cells.append(item.points[own])
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return csc_array((np.concatenate(cells), np.concatenate(rows), starts), (everyone.size, len(items))).tocsr()


def _alike(table: csr_array, groups: Ints) -> Iterator[Ints]:
    """Yield each group's rows, a few thousand at a time, sorted so that those with the same booklet are neighbours."""
    rows = np.flatnonzero((groups >= 0) & (np.diff(table.indptr) > 0))
    first_item = table.indices[table.indptr[rows]]
    last_item = table.indices[table.indptr[rows + 1] - 1]
    return _by_group(rows[np.lexsort([last_item, first_item])], groups)


def _by_group(rows: Ints, groups: Ints) -> Iterator[Ints]:
    for group in range(groups.max() + 1):
        if (members := rows[groups[rows] == group]).size:
            yield from np.array_split(members, -(-members.size // BLOCK_PEOPLE))


def _without_implied(values: Keys, widths: Ints, complete: Bools) -> tuple[Keys, csr_array]:
    """Return the features that do not follow from the others, and the matrix that restores the rest.

    Where everyone answered an item, its first category is the constant less its other categories. Leaving those out
    halves the work on a test of binary items. The matrix turns what is kept back into `values`.
    """
    implied, others = (widths.cumsum() - widths)[complete], widths[complete] - 1
    kept = np.delete(np.arange(len(values)), implied)
    rows = np.r_[kept, implied, implied.repeat(others)]
    sources = np.r_[kept, np.full(implied.size, kept[-1]), runs(implied + 1, others)]
    signs = np.r_[np.ones(len(values)), -np.ones(others.sum())]
    return values[kept], csr_array((signs, (rows, np.searchsorted(kept, sources))))
