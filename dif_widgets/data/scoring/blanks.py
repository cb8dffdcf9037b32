"""Why an answer is absent: the item was skipped, not reached, or never shown."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from dif_widgets.data.columns.column import Column
from dif_widgets.data.notes import Note, Topic
from dif_widgets.errors import DataError, counted, listing, quoted
from dif_widgets.options.base import Spec
from dif_widgets.options.fields import as_tuple
from dif_widgets.options.kinds import Blanks, Kind
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Bools, Ints

from .booklets import FULLEST, HANDFUL, Booklets, inferred_booklets, named_booklets, one_booklet
from .items import Item


@dataclass(frozen=True, kw_only=True)
class Unanswered:
    """The skipped and unreached answers, as items by rows. Items are taken to be shown in the order of `items`."""

    skipped: Bools
    not_reached: Bools  # after the person's last answer
    booklets: int  # 1 if everyone saw everything
    misfits: Bools  # the rows whose answers do not fit their booklet

    @classmethod
    def of(cls, spec: Spec, columns: Mapping[str, Column]) -> "Unanswered | None":
        """Return None if the items were not all shown, and nothing says to whom."""
        items = [columns[name] for name in spec.examined]
        answered = np.array([~item.absent for item in items])
        found: Booklets | None
        if booklet := spec.named("booklet"):
            found = named_booklets(answered, columns[booklet[0]].codes)
        else:  # codes for an omitted answer, where a file has them, fill out the booklets exactly
            filled = np.array([~item.blank for item in items])
            found = None if np.array_equal(filled, answered) else inferred_booklets(filled)
            found = found or inferred_booklets(answered) or one_booklet(answered)
        if found is None:
            return None
        reached = answered.copy()
        for index in reversed(range(len(items) - 1)):
            reached[index] |= reached[index + 1]
        skipped, not_reached = found.shown & ~answered & reached, found.shown & ~reached
        return cls(skipped=skipped, not_reached=not_reached, booklets=found.count, misfits=found.misfits)

    def wrong(self, blanks: str) -> Bools:
        return self.skipped | self.not_reached if blanks == Blanks.WRONG else self.skipped


def with_blanks_scored(
    spec: Spec, columns: Mapping[str, Column], items: tuple[Item, ...], rows: Ints
) -> tuple[tuple[Item, ...], list[Note]]:
    """Return the items with their blanks scored as `blanks` says, and notes on any that could not be."""
    if (blanks := getattr(spec, "blanks", Blanks.MISSING)) == Blanks.MISSING:
        return items, []
    if (unanswered := Unanswered.of(spec, columns)) is None:
        raise DataError(
            f"Hardly anyone answered more than {FULLEST:.0%} of the items, so people seem to have been shown different "
            "ones, and an item that was never shown cannot be wrong. Name the column that says which booklet each "
            "person had (`booklet`), or leave blanks as missing.",
            "blanks",
        )
    scored = []
    for item, in_data in zip(items, unanswered.wrong(blanks), strict=True):
        wrong = in_data[rows]
        scored.append(
            _scored_zero(_with_its_worth(spec, columns[item.name], item, rows), wrong) if wrong.any() else item
        )
    return tuple(scored), [Note(text, Topic.SCORING) for text in _unscored(spec, unanswered, items, rows)]


def _unscored(spec: Spec, unanswered: Unanswered, items: tuple[Item, ...], rows: Ints) -> Iterator[str]:
    if misfits := int(unanswered.misfits[rows].sum()):
        which = f"their booklet in {quoted(spec.named('booklet')[0])}" if spec.named("booklet") else "any one booklet"
        yield f"The answers of {counted(misfits, 'person', 'people')} do not fit {which}, so their blanks stay missing."
    rare = [
        quoted(item.name)
        for item, blanks in zip(items, unanswered.wrong(Blanks.WRONG), strict=True)
        if unanswered.booklets == 1 and not blanks.any() and item.answered.mean() < HANDFUL
    ]
    if rare:
        yield f"Under {HANDFUL:.0%} of people answered {listing(rare)}. The others' blanks there stay missing."


def _with_its_worth(spec: Spec, column: Column, item: Item, rows: Ints) -> Item:
    """Give points to an item that everyone answered alike. Beside blanks, it matters whether they were right."""
    if item.varies or item.worth.any() or not item.answered.any() or item.keyed:
        return item
    row = rows[item.answered.argmax()]
    points = column.holds(as_tuple(spec.target))[row] if spec.target is not None else column.numbers[row]
    return replace(item, worth=np.nan_to_num([float(points)]))


def _scored_zero(item: Item, wrong: Bools) -> Item:
    """Return the item with these blanks in the category that is worth nothing, which is added if nobody gave it."""
    still_working()
    answered = item.answered | wrong
    if item.kind == Kind.CONTINUOUS:
        return replace(item, answered=answered)
    names = dict(zip(item.worth.tolist(), item.categories, strict=True))
    worth = np.union1d(item.worth, [0])
    indices = np.searchsorted(worth, item.worth).astype(np.int8)
    zero = np.searchsorted(worth, 0)
    values = indices.take(item.values) * item.answered
    values[wrong] = zero
    return replace(
        item,
        kind=Kind.ORDINAL if worth.size > 2 else item.kind,
        values=values,
        answered=answered,
        categories=tuple(names.get(points, "no answer") for points in worth.tolist()),
        worth=worth,
    )
