"""Why an answer is absent: the item was skipped, not reached, or never shown."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from dif_widgets.errors import DataError
from dif_widgets.options.base import Spec
from dif_widgets.options.fields import as_tuple
from dif_widgets.options.kinds import Blanks, Kind
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Bools, Ints

from .columns import Column
from .disclosure import MIN_SHOWN
from .items import Item
from .levels import BLANK

# A set of items may be a booklet if this share of people answered just those. That allows fifty booklets, even if only
# a quarter of the people complete theirs, while scattered skips hardly ever coincide so often.
COMMON = 0.005
# The booklets must hold the answers of this share of people. The rest is room for slips in the data.
NEARLY_ALL = 0.95
# On a test that is shown whole, someone answers more than this share of the items.
FULLEST = 0.75


@dataclass(frozen=True, kw_only=True)
class Unanswered:
    """Items by the rows of the data. Items are taken to have been shown in the order of `items`."""

    skipped: Bools
    not_reached: Bools  # after the person's last answer
    booklets: int  # 1 if everyone saw everything

    @classmethod
    def of(cls, spec: Spec, columns: Mapping[str, Column]) -> "Unanswered | None":
        """None if the items were not all shown, and nothing says to whom."""
        items = [columns[name] for name in spec.examined]
        answered = np.array([~item.absent for item in items])
        found: tuple[Bools, int] | None
        if booklet := spec.named("booklet"):
            found = _named_booklets(answered, columns[booklet[0]].codes)
        else:  # codes for an omitted answer, where a file has them, fill out the booklets exactly
            found = _booklets(np.array([~item.blank for item in items])) or _booklets(answered)
        if found is None:
            in_use = np.atleast_2d(answered.any(axis=1)).T
            if answered.sum(axis=0).max() <= FULLEST * in_use.sum():
                return None
            found = in_use, 1
        shown, count = found
        reached = answered.copy()
        for place in reversed(range(len(items) - 1)):
            reached[place] |= reached[place + 1]
        return cls(skipped=shown & ~answered & reached, not_reached=shown & ~reached, booklets=count)

    def wrong(self, blanks: str) -> Bools:
        return self.skipped | self.not_reached if blanks == Blanks.WRONG else self.skipped


def _named_booklets(answered: Bools, booklets: Ints) -> tuple[Bools, int]:
    """A booklet holds the items that anyone with it answered."""
    holds = np.array([np.bincount(booklets - BLANK, item) > 0 for item in answered])
    holds[:, 0] = False  # for those whose booklet is blank, no item is known to have been shown
    return holds[:, booklets - BLANK], int(holds.any(axis=0).sum())


def _booklets(answered: Bools) -> tuple[Bools, int] | None:
    """The common sets of answered items that lie within no other, if there are several and they account for people.

    Someone whose answers fit several booklets is known to have seen only what those share.
    """
    still_working()
    takers = answered.any(axis=0)
    least = max(MIN_SHOWN, COMMON * takers.sum())
    if answered.all(axis=0).sum() >= least:  # the whole test is a common set, and holds every other
        return None
    packed = np.packbits(answered, axis=0).T.copy()  # a row for each person, with a bit for each item
    _, first, counts = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True, return_counts=True)
    common = packed[first[counts >= least]]
    booklets = [own for own in common if ((common & own) == own).all(axis=1).sum() == 1]
    shown, placed = np.full_like(packed, 255), np.zeros_like(takers)
    for booklet in booklets:
        still_working()
        fits = ~(packed & ~booklet).any(axis=1)
        shown[fits] &= booklet
        placed |= fits
    if len(booklets) < 2 or placed[takers].mean() < NEARLY_ALL:
        return None
    shown[~placed] = packed[~placed]
    return np.unpackbits(shown.T, axis=0, count=len(answered)).astype(bool), len(booklets)


def with_blanks_scored(
    spec: Spec, columns: Mapping[str, Column], items: tuple[Item, ...], rows: Ints
) -> tuple[Item, ...]:
    if (blanks := getattr(spec, "blanks", Blanks.MISSING)) == Blanks.MISSING:
        return items
    if (unanswered := Unanswered.of(spec, columns)) is None:
        raise DataError(
            f"Nobody answered more than {FULLEST:.0%} of the items, so people seem to have been shown different ones, "
            "and an item that was never shown cannot be wrong. Name the column that says which booklet each person had "
            "(`booklet`), or leave blanks as missing.",
            "blanks",
        )
    scored = []
    for item, in_data in zip(items, unanswered.wrong(blanks), strict=True):
        wrong = in_data[rows]
        scored.append(
            _scored_zero(_with_its_worth(spec, columns[item.name], item, rows), wrong) if wrong.any() else item
        )
    return tuple(scored)


def _with_its_worth(spec: Spec, column: Column, item: Item, rows: Ints) -> Item:
    """An item that everyone answered alike was given no points. Beside blanks, it matters whether they were right."""
    if item.varies or item.worth.any() or not item.answered.any() or item.keyed:
        return item
    row = rows[item.answered.argmax()]
    points = column.holds(as_tuple(spec.target))[row] if spec.target is not None else column.numbers[row]
    return replace(item, worth=np.nan_to_num([float(points)]))


def _scored_zero(item: Item, wrong: Bools) -> Item:
    """The blanks join the answer that is worth nothing, which is added if nobody gave it."""
    still_working()
    answered = item.answered | wrong
    if item.kind == Kind.CONTINUOUS:
        return replace(item, answered=answered)
    names = dict(zip(item.worth.tolist(), item.categories, strict=True))
    worth = np.union1d(item.worth, [0])
    places = np.searchsorted(worth, item.worth).astype(np.int8)
    zero = np.searchsorted(worth, 0)
    values = places.take(item.values) * item.answered
    values[wrong] = zero
    return replace(
        item,
        values=values,
        answered=answered,
        categories=tuple(names.get(points, "no answer") for points in worth.tolist()),
        worth=worth,
    )
