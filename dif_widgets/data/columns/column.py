"""One column of the user's data, with its labels and missing codes, and the values that a spec names in it."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dif_widgets.errors import DataError, counted, did_you_mean, listing, quoted
from dif_widgets.names import Level, fold
from dif_widgets.stats.arrays import Bools, Floats, Ints

from .codebook import entry_of, find_column, reworded
from .contents import Contents
from .levels import BLANK, as_number, as_stored

MAX_MAGNITUDE = 1e30  # the variance of a variance must still fit in a float
MAX_COMPARED = 5000  # values, in looking for the one that was meant


def row_numbers(rows: Ints) -> str:
    """Return these positions as words for a message, such as “rows 1 and 5”, counted from 1."""
    numbers = listing((f"{row + 1:,}" for row in rows), 3, total=rows.size)
    return f"rows {numbers}" if rows.size > 1 else f"row {numbers}"


class Column(Contents):
    def __init__(
        self,
        data: pd.DataFrame,
        name: str,
        field: str | None = None,
        missing: Sequence[Level] = (),
        wording: Sequence[Any] = (),
    ) -> None:
        super().__init__(data.iloc[:, find_column(name, data.columns, field)], name, field)
        self.missing = missing
        self.entry = reworded(entry_of(data, str(self.series.name)), wording)
        self.labels = {fold(value): label for value, label in self.entry.get("values", [])}

    def blanked(self, row: int) -> "Column":
        """Return a copy of the column that is blank in this row."""
        frame = self.series.mask(np.arange(len(self.series)) == row).infer_objects().to_frame()
        column = Column(frame, self.name, self.field, self.missing)
        column.entry, column.labels = self.entry, self.labels
        return column

    @property
    def title(self) -> str:
        return self.entry.get("label") or self.name

    def label(self, value: Level) -> str | None:
        return self.labels.get(fold(value))

    def names_of(self, indices: Iterable[int]) -> list[str]:
        """Return these levels' names: their labels, unless that would give two of them one name."""
        values = [self.levels.values[index] for index in indices]
        names = [self.label(value) or str(value) for value in values]
        return names if len(set(names)) == len(names) else list(map(str, values))

    def describe(self, value: Level) -> str:
        shown = quoted(value) if isinstance(value, str) else str(value)
        return f"{shown} = {quoted(label)}" if (label := self.label(value)) else shown

    def level_indices(self, value: Level) -> list[int]:
        """Return the levels that a spec's value refers to: by its text, else as a number, else by value label."""
        key, values = fold(value), self.levels.values
        if not self.stored_as_numbers and (by_text := [at for at, level in enumerate(values) if fold(level) == key]):
            return by_text
        if by_number := self._levels_of_number(as_number(value)):
            return by_number
        labelled = [code for code, label in self.labels.items() if fold(label) == key and code != key]
        return [at for at, level in enumerate(values) if fold(level) in labelled] if labelled else []

    def _levels_of_number(self, number: float) -> list[int]:
        return np.flatnonzero(np.isin(self.level_numbers, as_stored(number))).tolist()

    def _levels_holding(self, values: Iterable[Level]) -> Bools:
        found = np.zeros(len(self.levels.values), dtype=bool)
        for value in values:
            if self.stored_as_numbers and not isinstance(value, str):
                found[self._levels_of_number(value)] = True
            else:
                found[self.level_indices(value)] = True
        return found

    def holds(self, values: Collection[Level]) -> Bools:
        """Return which rows hold one of these values."""
        if not values:
            return np.zeros(len(self.series), dtype=bool)
        if self.continuous and not any(isinstance(value, str) for value in values):
            return np.isin(self.numbers, [stored for value in values for stored in as_stored(float(value))])
        return np.append(self._levels_holding(values), False).take(self.levels.codes)

    @cached_property
    def marked_missing(self) -> Bools:
        """Return which levels the user has marked as missing."""
        return self._levels_holding(self.missing)

    @cached_property
    def absent(self) -> Bools:
        """Return which rows are blank or marked as missing."""
        return self.blank | self.holds(self.missing) if self.missing else self.blank

    @cached_property
    def codes(self) -> Ints:
        """Return each row's level index, or BLANK where it is blank or marked as missing."""
        return np.where(self.absent, BLANK, self.levels.codes) if self.missing else self.levels.codes

    def found(self, rows: Ints | Bools) -> str:
        """Return the values in these rows with their counts, for a message."""
        counts, present = self.counts(rows), self.present(rows)
        each = (f"{self.describe(self.levels.values[at])} ({counted(counts[at], 'row')})" for at in present)
        return listing(each, total=present.size)

    def require(self, value: Level, rows: Ints | Bools, field: str) -> list[int]:
        """Return the levels that a spec's value refers to, and refuse a value that none of these rows holds."""
        present = self.present(rows)
        if indices := [index for index in self.level_indices(value) if index in present]:
            return indices
        if self.level_indices(value):
            raise DataError(f"No complete row is left in which {quoted(self.name)} is {self.describe(value)}.", field)
        hint = did_you_mean(
            value, [*(self.levels.values[index] for index in present[:MAX_COMPARED]), *self.labels.values()]
        )
        found = f"Its values are {self.found(rows)}."
        raise DataError(f"{quoted(self.name)} has no value {quoted(value)}.{hint} {found}", field)

    def measure(self, rows: Ints) -> Floats:
        """Return these rows as numbers, and refuse text, infinity or numbers too extreme to compute with."""
        numbers = self.numbers[rows]
        if not np.isfinite(numbers).all():
            raise self._not_numbers(rows[~np.isfinite(numbers)], rows.size)
        largest = max(numbers.max(initial=0), -numbers.min(initial=0))
        if largest > MAX_MAGNITUDE or 0 < largest < 1 / MAX_MAGNITUDE:
            raise DataError(
                f"{quoted(self.name)} has numbers of the order of {largest:.0e}, which cannot be computed with. "
                "Put it in other units.",
                self.field,
            )
        return numbers

    def _not_numbers(self, wrong: Ints, among: int) -> DataError:
        first = wrong.min()
        what = "text" if np.isnan(self.numbers[first]) else "infinity"
        found = (
            f"{quoted(self.name)} should hold numbers but has {what} in {counted(wrong.size, 'row')}, "
            f"such as {quoted(self.series.iloc[first])} in row {first + 1:,}."
        )
        if 2 * wrong.size < among:
            return DataError(f"{found} Correct it, or mark that value as missing (`missing`).", "missing")
        return DataError(f"{found} Choose a column of numbers.", self.field)
