"""From the examined columns to items: by the key where there is one, and with blanks scored as asked."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from dif_widgets.data.columns.column import Column
from dif_widgets.data.columns.levels import TRUTH
from dif_widgets.data.columns.written_scores import parts_of
from dif_widgets.data.notes import Note
from dif_widgets.errors import DataError, listing, quoted
from dif_widgets.names import Level, fold
from dif_widgets.options.base import Spec
from dif_widgets.options.kinds import Kind
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Ints, Keys

from .blanks import with_blanks_scored
from .coding import MAX_DECLARED_ORDINAL, Coding, scored_from_zero
from .items import Item
from .keys import Key
from .word_scales import usual_order

Ranked = list[list[int]]  # for each category, lowest first: its indices among the column's levels


def score_items(
    spec: Spec, columns: Mapping[str, Column], keys: Mapping[str, Key], rows: Ints
) -> tuple[tuple[Item, ...], list[Note]]:
    """Return the items, and notes on how their blanks were scored."""
    unkeyed = [columns[name] for name in spec.examined if name not in keys]
    coded = {item.name: item for item in _unkeyed_items(spec, unkeyed, rows)} if unkeyed else {}
    items = tuple(keys[name].score(rows) if name in keys else coded[name] for name in spec.examined)
    return with_blanks_scored(spec, columns, items, rows)


class _Answers:
    """One item's column, in the analysed rows."""

    def __init__(self, column: Column, analysed: Ints) -> None:
        still_working()
        self.column = column
        self.analysed = analysed
        self.answered = ~column.absent.take(analysed)
        self.distinct = column.distinct(self.rows) if column.continuous else column.level_numbers[self.present]
        if not column.stored_as_numbers:  # “1” and “1 - Never” are one answer
            self.distinct = np.unique(self.distinct, equal_nan=False)

    @property
    def rows(self) -> Ints:
        """Return the analysed rows that answered the item."""
        return self.analysed if self.answered.all() else self.analysed[self.answered]

    @cached_property
    def present(self) -> list[int]:
        """Return the levels that were given."""
        return np.flatnonzero(self.column.counts(self.analysed) * ~self.column.marked_missing).tolist()

    def level_indices(self, values: Sequence[Level]) -> list[int]:
        return [index for value in values for index in self.column.level_indices(value)]

    def refusal(self, fix: str, field: str) -> DataError:
        return DataError(f"{quoted(self.column.name)} has the values {self.column.found(self.rows)}. {fix}", field)

    def by_points(self, kind: Kind, points: Mapping[int, float]) -> Item:
        """Return the item with a category for each number of points that these levels have."""
        worth = sorted(set(points.values()))
        return self.categorical(kind, [[at for at in points if points[at] == own] for own in worth], worth)

    def refuse_unlike_numbers(self) -> None:
        """Refuse values that hold numbers, but not on one scale."""
        values = [self.column.levels.values[index] for index in self.present]
        parts = list(filter(None, map(parts_of, values)))
        worded = {(part["number"], part["words"].strip(" )")) for part in parts if "words" in part}
        maxima = {float(part["maximum"].replace(",", ".")) for part in parts if "maximum" in part}
        truth = any(fold(value) in TRUTH for value in values) and not set(self.distinct.tolist()) <= {0, 1}
        if truth or len(maxima) > 1 or len(dict(worded)) < len(worded):
            ways = ", or give the `key`" if self.column.field == "items" else ""
            raise self.refusal(f"These are not on one scale. Write them alike{ways}.", "missing")

    def item(
        self, kind: Kind, values: Keys, categories: Sequence[str] = (), worth: Keys | Sequence[float] = ()
    ) -> Item:
        still_working()
        return Item(
            name=self.column.name,
            title=self.column.title,
            kind=kind,
            values=values,
            answered=self.answered,
            categories=tuple(categories),
            worth=np.asarray(worth, dtype=float),
        )

    def continuous(self) -> Item:
        scores = np.zeros(self.answered.size)
        scores[self.answered] = self.column.measure(self.rows)
        return self.item(Kind.CONTINUOUS, scores)

    def categorical(self, kind: Kind, ranked: Ranked, worth: Keys | Sequence[float]) -> Item:
        column = self.column
        category = np.zeros(len(column.levels.values) + 1, dtype=np.int8)  # the last is for BLANK
        for step, indices in enumerate(ranked):
            category[indices] = step
        pooled = ([column.levels.values[index] for index in indices] for indices in ranked)
        names = [listing((column.label(level) or str(level) for level in levels), 3, "or") for levels in pooled]
        return self.item(kind, category.take(column.levels.codes.take(self.analysed)), names, worth)


def _unkeyed_items(spec: Spec, columns: Sequence[Column], rows: Ints) -> tuple[Item, ...]:
    """Code the items that have no key. One that everyone answered alike has a single category."""
    coding = Coding.of(type(spec), vars(spec), shared=len(spec.examined) > 1)
    every = [_Answers(column, rows) for column in columns]
    if coding.shared:
        for value in coding.target:
            if not any(column.level_indices(value) for column in columns):
                columns[0].require(value, every[0].rows, "target")
    among_ratings = any(coding.kind_of(one.column, one.distinct) == Kind.ORDINAL for one in every)
    return tuple(_code(answers, coding, among_ratings) for answers in every)


def _code(answers: _Answers, coding: Coding, among_ratings: bool) -> Item:
    column, distinct = answers.column, answers.distinct
    if not (column.stored_as_numbers or coding.order or coding.target) and np.isfinite(distinct).all():
        answers.refuse_unlike_numbers()
    one_sided = coding.shared and any(
        side and set(answers.present) <= set(answers.level_indices(side)) for side in (coding.target, coding.other)
    )
    if distinct.size < 2 or one_sided:
        return answers.categorical(Kind.BINARY, [answers.present], [0])
    kind = coding.kind_of(column, distinct)
    coding = coding.for_item(column, distinct)
    # A rating on which only two of the answers occur is still a rating.
    if among_ratings and distinct.size == 2 and not (coding.kind or coding.target or scored_from_zero(distinct)):
        kind = Kind.ORDINAL
    if kind == Kind.CONTINUOUS:
        return answers.continuous()
    return _binary(answers, coding) if kind == Kind.BINARY else _ordinal(answers, coding)


def _binary(answers: _Answers, coding: Coding) -> Item:
    column, present = answers.column, answers.present
    if not coding.target:
        if not scored_from_zero(answers.distinct):
            raise answers.refusal(_how_to_code(answers, coding), "target")
        return answers.by_points(Kind.BINARY, {index: column.level_numbers[index] for index in present})
    target = [index for value in coding.target for index in column.require(value, answers.rows, "target")]
    other = answers.level_indices(coding.other)
    if set(target) & set(other):
        raise DataError(f"An answer to {quoted(column.name)} cannot be both `target` and `other`.", "other")
    rest = [index for index in present if index not in target]
    if not rest:
        raise answers.refusal("All are marked as the answer of interest, so there is nothing to compare.", "target")
    if (len(rest) > 1 or other) and not set(rest) <= set(other):
        fix = "Mark every value besides the target as another answer (`other`) or as missing (`missing`)."
        raise answers.refusal(fix, "target")
    return answers.categorical(Kind.BINARY, [rest, target], [0, 1])


def _how_to_code(answers: _Answers, coding: Coding) -> str:
    ways = ["If each item has a right answer of its own, give the `key`."] if coding.takes_key else []
    if answers.distinct.size == 2:
        return " ".join(["Say which is the answer of interest (`target`).", *ways])
    ways.append("For a yes/no analysis, mark the answer of interest (`target`) and the other answers (`other`).")
    if Kind.ORDINAL in coding.kinds and not coding.kind:
        values = [answers.column.levels.values[index] for index in answers.present]
        usual = f", perhaps {[values[at] for at in order]}" if (order := usual_order(values)) else ""
        ways.append(f"For a rating scale, put them in order (`order`){usual}.")
    return " ".join([*ways, "Mark anything else as missing (`missing`)."])


def _ordinal(answers: _Answers, coding: Coding) -> Item:
    """Code a rating with its own numbers as points, so that an answer nobody gave does not close up the scale."""
    column, present = answers.column, answers.present
    if len(present) > MAX_DECLARED_ORDINAL:
        raise answers.refusal(f"An ordinal item can have at most {MAX_DECLARED_ORDINAL}.", "kind")
    points: dict[int, float]
    if coding.order:
        steps = [(index, step) for step, value in enumerate(coding.order) for index in column.level_indices(value)]
        if sorted(index for index, _ in steps if index in present) != present:
            raise answers.refusal("Each needs one place in `order`, or to be marked as missing (`missing`).", "order")
        points = {index: step for index, step in steps if index in present}
    elif column.ordered:
        codes = column.levels.codes
        points = {index: column.series.cat.codes.iloc[np.argmax(codes == index)] for index in present}
    elif np.isfinite(answers.distinct).all():
        points = {index: column.level_numbers[index] for index in present}
    else:
        raise answers.refusal("Put them in order, lowest first (`order`).", "order")
    return answers.by_points(Kind.ORDINAL, points)
