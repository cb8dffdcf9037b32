"""Which items each person was shown, when people had different booklets. No handful of people defines one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dif_widgets.data.columns.levels import BLANK
from dif_widgets.data.disclosure import MIN_SHOWN
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Bools, Ints

# Under this share of people, what they did may be a slip in the data, and says nothing about the others.
HANDFUL = 0.05
# A booklet holds an item if it is answered there at least this often, relative to the booklets of its answerers.
# An item's place in a timed test may halve its rate, so the line lies below that.
USUAL_RATE = 1 / 3
# A set of items may be a booklet if this share of people answered just those. That allows fifty booklets, even if only
# a quarter of the people complete theirs, while scattered skips hardly ever coincide so often.
COMMON = 0.005
# On a test that is shown whole, more than a handful answer over this share of the items.
FULLEST = 0.75
# Skips are independent or go together, which gives an odds ratio of 1 or less. This leaves room for chance.
EXCLUSIVE_ODDS = 10


@dataclass(frozen=True, kw_only=True)
class Booklets:
    shown: Bools  # items by rows: those that each person is known to have seen
    count: int
    misfits: Bools  # the rows whose answers do not fit their booklet, and whose blanks therefore say nothing


def named_booklets(answered: Bools, booklets: Ints) -> Booklets:
    """Return the booklets that a column names. For someone whose booklet is blank, no item is known to be shown."""
    indices = booklets - BLANK
    takers = np.bincount(indices, answered.any(axis=0))
    answers = np.array([np.bincount(indices, item) for item in answered])  # items by booklets
    answers[:, 0] = 0
    rates = answers / np.maximum(takers, 1)
    usual = (rates * answers).sum(axis=1, keepdims=True) / np.maximum(answers.sum(axis=1, keepdims=True), 1)
    holds = rates >= np.maximum(USUAL_RATE * usual, HANDFUL)
    shown = holds[:, indices]
    misfits = (answered & ~shown)[holds.any(axis=1)].any(axis=0) & (booklets != BLANK)
    return Booklets(shown=shown & ~misfits, count=int(holds.any(axis=0).sum()), misfits=misfits)


def one_booklet(answered: Bools) -> Booklets | None:
    """Return the whole test as everyone's booklet, or None if hardly anyone answered most of it."""
    takers, in_use = answered.any(axis=0).sum(), answered.any(axis=1).sum()
    shown = answered.sum(axis=1, keepdims=True) >= max(HANDFUL * takers, 1)
    each = answered.sum(axis=0)
    # Items that only a handful answered are no part of the test, if the rest holds nearly all the answers.
    size = shown.sum() if answered[shown[:, 0]].sum() >= (1 - HANDFUL) * each.sum() else in_use
    if (each > FULLEST * size).sum() < HANDFUL * takers:
        return None
    return Booklets(shown=shown, count=1, misfits=np.zeros(each.size, dtype=bool))


def inferred_booklets(answered: Bools) -> Booklets | None:
    """Return the common sets of answered items that are no part of another, if several account for the people.

    Someone whose answers fit several booklets is known to have seen only what those share.
    """
    still_working()
    takers = np.atleast_1d(answered.any(axis=0))
    if answered.all(axis=0).sum() >= (1 - HANDFUL) * takers.sum():
        return None
    packed = np.packbits(answered, axis=0).T.copy()  # a row for each person, with a bit for each item
    words = np.pad(packed[takers], [(0, 0), (0, -packed.shape[1] % 8)]).view(np.uint64)
    sets = pd.DataFrame(words).groupby(list(range(words.shape[1])), sort=False).ngroup().to_numpy()
    counts, member = np.bincount(sets), np.empty(sets.max() + 1, dtype=np.int64)
    member[sets] = np.flatnonzero(takers)
    rows = {int.from_bytes(packed[row].tobytes()): row for row in member[counts >= MIN_SHOWN]}
    people = dict(zip(rows, counts[counts >= MIN_SHOWN].tolist(), strict=True))
    least = COMMON * takers.sum()
    common = [items for items in people if people[items] >= least]
    booklets = [rows[items] for items in common if _is_a_booklet(items, common, people)]
    if len(booklets) < 2:
        return None
    shown, placed = np.full_like(packed, 255), np.zeros_like(takers)
    for booklet in packed[booklets]:
        still_working()
        fits = ~(packed & ~booklet).any(axis=1)
        shown[fits] &= booklet
        placed |= fits
    if placed[takers].mean() < 1 - HANDFUL:
        return None
    shown[~placed] = 0
    unpacked = np.unpackbits(shown.T, axis=0, count=len(answered)).astype(bool)
    return Booklets(shown=unpacked, count=len(booklets), misfits=~placed)


def _is_a_booklet(items: int, common: list[int], people: dict[int, int]) -> bool:
    """Return whether a set of items, as bits, is not just what is left of a larger one after skips."""
    larger = (other for other in common if other != items and other & items == items)
    return all(any(_spans(both, items, other, people) for other in common) for both in larger)


def _spans(both: int, first: int, second: int, people: dict[int, int]) -> bool:
    """Return whether a set adds most of a second booklet to the first.

    They are booklets if people answer one or the other, and far too seldom both or neither for skips to be why.
    """
    own = second & ~first
    if not first & ~second or 2 * (own & both).bit_count() <= own.bit_count():
        return False
    neither = people.get(first & second, MIN_SHOWN)
    return people[first] * people[second] > EXCLUSIVE_ODDS * people[both] * neither
