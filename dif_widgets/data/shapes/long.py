"""Turning a row for each answer into a row for each person."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dif_widgets.data.columns.codebook import Entry, attach, remarks_of, source_of
from dif_widgets.data.columns.column import Column, row_numbers
from dif_widgets.data.columns.levels import BLANK, batches, count_codes
from dif_widgets.errors import DataError, counted, did_you_mean, listing, quoted
from dif_widgets.names import Level, fold
from dif_widgets.options.base import Spec
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Ints, combine

from .long_items import order_of_rows, spellings_of_items
from .persons import ABSENT, with_traits_filled

MAX_CELLS = 600_000_000


@dataclass(frozen=True, kw_only=True)
class LongTable:
    """A table with a row for each answer. Its wide form is in the order of the IDs, whatever that of the rows."""

    data: pd.DataFrame
    person: Column
    item: Column
    response: Column
    occasion: Column | None = None  # with one, the wide form has a row for each person and occasion

    @classmethod
    def of(
        cls,
        data: pd.DataFrame,
        person: str,
        long: Mapping[str, str],
        missing: Sequence[Level] = (),
        occasion: str | None = None,
    ) -> "LongTable":
        """Read a long table, and refuse answers with no person or item. `missing` are IDs that stand for nobody."""
        if len({fold(name) for name in (person, *long.values())}) < 3:
            raise DataError("The person, the item and the response need three different columns.", "long")
        item, response = (Column(data, long[part], "long") for part in ("item", "response"))
        if occasion is not None and fold(occasion) in map(fold, (person, *long.values())):
            raise DataError("The occasion needs a column of its own.", "long")
        who, when = Column(data, person, "person", missing), Column(data, occasion, "occasion") if occasion else None
        table = cls(data=data, person=who, item=item, response=response, occasion=when)
        for column in filter(None, (who, item, when)):
            still_working()
            if (rows := np.flatnonzero(column.absent & ~response.blank)).size:
                raise DataError(
                    f"{quoted(column.name)} is blank or missing in {row_numbers(rows)}, so those answers cannot be "
                    "placed. Fill it in, or remove the rows.",
                    column.field,
                )
        return table

    @property
    def items(self) -> list[str]:
        """Return the items' names, each in its commonest spelling."""
        return [str(self.item.levels.values[indices[0]]) for indices in self._spellings]

    @cached_property
    def _spellings(self) -> list[list[int]]:
        return spellings_of_items(self.item.levels, lambda index: self._people[np.concatenate(self._by_item[index])])

    @cached_property
    def _spellings_of(self) -> dict[int, list[int]]:
        return {index: indices for indices in self._spellings for index in indices}

    @cached_property
    def items_in_order(self) -> list[str] | None:
        """Return the items in the order of each person's rows, or None if that differs or is just alphabetical."""
        item_of = np.empty(len(self.item.levels.values), dtype=np.int64)
        for number, indices in enumerate(self._spellings):
            item_of[indices] = number
        rows = np.flatnonzero((self._people != BLANK) & ~self.item.absent)
        return order_of_rows(self.items, item_of[self.item.codes[rows]], self._people[rows])

    @cached_property
    def _people(self) -> Ints:
        """Return, for every row, its person's row in the wide table, or BLANK."""
        nobody = self.person.marked_missing
        if self.occasion:
            placed, people = ~(self.person.absent | self.occasion.blank), np.full(len(self.data), BLANK)
            people[placed] = combine(self.person.codes[placed], self.occasion.codes[placed])
            return people
        if not nobody.any():
            return self.person.levels.codes
        return np.append(np.where(nobody, BLANK, np.cumsum(~nobody) - 1), BLANK).take(self.person.levels.codes)

    @cached_property
    def _by_item(self) -> list[list[Ints]]:
        """Return each item's rows that hold an answer, in batches."""
        by_item: list[list[Ints]] = [[] for _ in self.item.levels.values]
        for rows in self._filled(self.response):
            codes = self.item.codes[rows]
            ends = np.cumsum(count_codes(codes, len(by_item)))
            for own, part in zip(by_item, np.split(rows[np.argsort(codes, kind="stable")], ends), strict=False):
                own.append(part)
        return by_item

    @cached_property
    def size(self) -> int:
        return int(self._people.max() + 1 if self.occasion else np.count_nonzero(~self.person.marked_missing))

    def _one_each(self, column: Column, parts: Iterable[Ints]) -> tuple[Ints, Ints]:
        """Return the first of these rows for each person, and the rows that contradict it."""
        chosen, others, values = np.full(self.size, ABSENT), [], column.comparable
        for rows in parts:
            still_working()
            people = self._people[rows]
            new = np.flatnonzero(chosen[people] == ABSENT)[::-1]  # of several assignments, the last stands
            chosen[people[new]] = rows[new]
            others.append(rows[values[rows] != values[chosen[people]]])
        return chosen, np.concatenate(others)

    def _filled(self, column: Column) -> Iterator[Ints]:
        """Yield the rows that name a person and have a value, in batches."""
        filled = (self._people != BLANK) & ~column.blank
        for batch in batches(filled.size):
            yield batch.start + np.flatnonzero(filled[batch])

    def _contradiction(self, chosen: Ints, row: int) -> str:
        who = "one person on one occasion" if self.occasion else "one person"
        return f"By {quoted(self.person.name)}, rows {chosen[self._people[row]] + 1:,} and {row + 1:,} are {who}"

    def is_trait(self, column: Column) -> bool:
        """Return whether a column says the same on all of a person's rows."""
        return not self._one_each(column, self._filled(column))[1].size

    def _trait(self, column: Column) -> Ints:
        chosen, others = self._one_each(column, self._filled(column))
        if others.size:
            raise DataError(
                f"{self._contradiction(chosen, others[0])}, but they differ in {quoted(column.name)}. Only the item "
                "and the response may change between a person's rows.",
                column.field,
            )
        return chosen

    def _answers(self, name: str, role: str) -> tuple[Ints, Entry]:
        if not (indices := self.item.level_indices(name)):
            hint = did_you_mean(name, [*self.items, *map(str, self.data.columns)])
            found = hint or f" Its values are {listing(map(quoted, self.items))}."
            raise DataError(f"{quoted(name)} is no column, and no value of {quoted(self.item.name)}.{found}", role)
        indices = list(dict.fromkeys(spelling for index in indices for spelling in self._spellings_of[index]))
        chosen, others = self._one_each(self.response, (rows for index in indices for rows in self._by_item[index]))
        if others.size:
            raise DataError(
                f"{self._contradiction(chosen, others[0])}, with different answers to {quoted(name)}; that happens "
                f"{counted(others.size, 'time')}. Keep one answer for each person and item, such as the first attempt."
                + ("" if self.occasion else " A screen can also take each attempt as an occasion (`occasion`)."),
                "long",
            )
        entry = self.response.entry.copy()
        entry["label"] = self.item.label(self.item.levels.values[indices[0]]) or ""
        return chosen, entry

    def whole(self) -> pd.DataFrame:
        """Return the wide table with every item, and every column that says the same on all of a person's rows."""
        own = {fold(column.name) for column in (self.item, self.response)}
        names = [str(name) for name in self.data.columns if fold(name) not in own]
        traits = [name for name in names if self.is_trait(Column(self.data, name))]
        items = self.items_in_order or sorted(self.items, key=_by_number)
        return self.wide(dict.fromkeys([*traits, *items], "long"), items)

    def wide(self, columns: Mapping[str, str], answers: Iterable[str] = ()) -> pd.DataFrame:
        """Return a table with a row for each person.

        `columns` has a role for each name. The `answers` are items; any other is an item unless it is a column.
        """
        if self.size * len(columns) > MAX_CELLS:
            raise DataError(f"{self.size:,} people by {len(columns):,} columns is over {MAX_CELLS:,} cells.", "long")
        in_file = set(map(fold, self.data.columns)) - {fold(name) for name in answers if self.item.level_indices(name)}
        values, entries, used = {}, {}, set()
        for name, role in columns.items():
            if fold(name) in in_file:
                column = Column(self.data, name, role)
                rows, entries[name] = self._trait(column), column.entry
            else:
                column = self.response
                rows, entries[name] = self._answers(name, role)
                used.update(self.item.level_indices(name))
            taken = pd.api.extensions.take(column.series.array, rows, allow_fill=True)
            values[name] = pd.Series(taken).infer_objects()
        remarks = [*remarks_of(self.data), *self._spelling_remarks(used)]
        return attach(pd.DataFrame(values, copy=False), entries, source_of(self.data), remarks)

    def _spelling_remarks(self, used: set[int]) -> list[str]:
        names = self.item.levels.values
        merged = [indices for indices in self._spellings if used.intersection(indices)]
        pairs = [f"{quoted(names[other])} as {quoted(names[usual])}" for usual, *others in merged for other in others]
        if twice := next((indices for indices in merged if len(used.intersection(indices)) > 1), None):
            both = listing(quoted(names[index]) for index in twice)
            raise DataError(f"{both} are read as one item, since nobody answered both. Name only one of them.", "items")
        return (
            [f"In {quoted(self.item.name)}, spellings were merged, which reads {listing(pairs, 4)}."] if pairs else []
        )


def _by_number(name: str) -> str:
    """Return a key that sorts Q2 before Q10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), fold(name))


def one_row_each(spec: Spec, data: pd.DataFrame) -> pd.DataFrame:
    """Return a long file with a row for each person, or ratings with each person's traits on all their rows."""
    if spec.person and spec.named("rater"):
        return with_traits_filled(spec, spec.person, data)
    if not (spec.long and spec.person):
        return data
    table = LongTable.of(data, spec.person, spec.long, spec.codes("missing", spec.person), *spec.named("occasion"))
    return table.wide(spec.columns, spec.examined)
