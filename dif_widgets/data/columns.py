"""One column of the user's data, read as levels or as numbers."""

from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dif_widgets.errors import DataError, counted, did_you_mean, listing, quoted
from dif_widgets.names import Level, fold
from dif_widgets.stats.arrays import Bools, Floats, Ints, Keys

from .codebook import entry_of, find_column, reworded
from .levels import BLANK, Levels, as_number, as_stored, count_codes, number_levels, text_levels, whole_levels
from .tally import Tally

MAX_MAGNITUDE = 1e30  # the variance of a variance must still fit in a float


def row_numbers(rows: Ints) -> str:
    """For a message: positions in the data, counted from 1."""
    shown = [f"{row + 1:,}" for row in rows[:3]]
    if rows.size > 3:
        shown.append(f"{rows.size - 3:,} more")
    return f"{'rows' if rows.size > 1 else 'row'} {listing(shown)}"


class Column:
    def __init__(
        self,
        data: pd.DataFrame,
        name: str,
        field: str | None = None,
        missing: Sequence[Level] = (),
        wording: Sequence[Any] = (),
    ) -> None:
        self.series = data.iloc[:, find_column(name, data.columns, field)]
        self.name, self.field, self.missing = name, field, missing
        self.entry = reworded(entry_of(data, str(self.series.name)), wording)
        self.labels = {fold(value): label for value, label in self.entry.get("values", [])}
        self.stored_as_numbers = self.series.dtype.kind in "biuf"
        self._plain_integers = isinstance(self.series.dtype, np.dtype) and self.series.dtype.kind in "iu"

    def blanked(self, row: int) -> "Column":
        """With nothing in this row."""
        frame = self.series.mask(np.arange(len(self.series)) == row).infer_objects().to_frame(self.name)
        column = Column(frame, self.name, self.field, self.missing)
        column.entry, column.labels = self.entry, self.labels
        return column

    @property
    def title(self) -> str:
        return self.entry.get("label") or self.name

    @property
    def ordered(self) -> bool:
        return isinstance(self.series.dtype, pd.CategoricalDtype) and bool(self.series.dtype.ordered)

    def label(self, value: Level) -> str | None:
        return self.labels.get(fold(value))

    def names_of(self, places: Iterable[int]) -> list[str]:
        """These levels by their labels, unless that would give two of them one name."""
        values = [self.levels.values[place] for place in places]
        names = [self.label(value) or str(value) for value in values]
        return names if len(set(names)) == len(names) else list(map(str, values))

    def describe(self, value: Level) -> str:
        shown = quoted(value) if isinstance(value, str) else str(value)
        return f"{shown} = {quoted(label)}" if (label := self.label(value)) else shown

    @cached_property
    def _whole_levels(self) -> Levels | None:
        if self.series.dtype.kind not in "iuf":
            return None
        return whole_levels(self.series.to_numpy() if self._plain_integers else self._as_floats())

    @property
    def continuous(self) -> bool:
        """Such a column is best read as `numbers`: a million different scores need no table of levels."""
        return self.series.dtype.kind == "f" and self._whole_levels is None

    @cached_property
    def levels(self) -> Levels:
        if self.stored_as_numbers:
            return self._whole_levels or number_levels(self.series)
        try:
            return text_levels(self.series, self.ordered)
        except (TypeError, NotImplementedError):  # from pandas and from Arrow, for cells that cannot be compared
            raise self._nested() from None

    def _nested(self) -> DataError:
        first = next((row for row, cell in enumerate(self.series) if not isinstance(cell, Hashable)), 0)
        return DataError(
            f"{quoted(self.name)} has cells that hold several values, such as the "
            f"{type(self.series.iloc[first]).__name__} in row {first + 1:,}. Give each value a column of its own.",
            self.field,
        )

    @cached_property
    def level_numbers(self) -> Floats:
        if self.stored_as_numbers:
            return np.array(self.levels.values, dtype=float)
        return np.array([as_number(value) for value in self.levels.values])

    @cached_property
    def numbers(self) -> Floats:
        """NaN where a row is blank or holds text."""
        if self.stored_as_numbers:
            return self._as_floats()
        return np.r_[self.level_numbers, np.nan][self.levels.codes]

    def _as_floats(self) -> Floats:
        if isinstance(self.series.dtype, np.dtype):  # which spares a search for blanks
            return self.series.to_numpy(dtype=float)
        return self.series.to_numpy(dtype=float, na_value=np.nan)

    @property
    def comparable(self) -> Keys:
        """For each row, something that is equal where the values are."""
        return self.numbers if self.continuous else self.levels.codes

    @cached_property
    def tally(self) -> Tally:
        """Of the finite numbers in all the rows."""
        if self.continuous:
            values, counts = np.unique(self.numbers, return_counts=True)
            finite = np.isfinite(values)
            return Tally(values, counts) if finite.all() else Tally(values[finite], counts[finite])
        finite = np.isfinite(self.level_numbers)
        values, counts = self.level_numbers[finite], self.levels.counts[finite]
        if not self.stored_as_numbers:  # “1” and “1.0” are two levels, and one number
            values, places = np.unique(values, return_inverse=True)
            counts = np.bincount(places, counts).astype(np.int64)
        return Tally(values, counts)

    @property
    def storable(self) -> pd.api.extensions.ExtensionArray:
        """The same values in a type that a file can hold, whatever mixture the original was."""
        if self.stored_as_numbers:
            return self.series.array
        levels = pd.Categorical.from_codes(self.levels.codes, list(map(str, self.levels.values)), ordered=self.ordered)
        return levels if self.series.dtype == "category" else pd.array(levels, dtype="str")

    def places(self, value: Level) -> list[int]:
        """The levels that a value from a spec refers to: by its text, else as a number, else by value label."""
        key, values = fold(value), self.levels.values
        if not self.stored_as_numbers and (by_text := [at for at, level in enumerate(values) if fold(level) == key]):
            return by_text
        if by_number := self._places_of_number(as_number(value)):
            return by_number
        labelled = [code for code, label in self.labels.items() if fold(label) == key and code != key]
        return [at for at, level in enumerate(values) if fold(level) in labelled] if labelled else []

    def _places_of_number(self, number: float) -> list[int]:
        return np.flatnonzero(np.isin(self.level_numbers, as_stored(number))).tolist()

    def _levels_holding(self, values: Iterable[Level]) -> Bools:
        found = np.zeros(len(self.levels.values), dtype=bool)
        for value in values:
            if self.stored_as_numbers and not isinstance(value, str):
                found[self._places_of_number(value)] = True
            else:
                found[self.places(value)] = True
        return found

    def holds(self, values: Collection[Level]) -> Bools:
        """Which rows hold one of these values."""
        if not values:
            return np.zeros(len(self.series), dtype=bool)
        if self.continuous and not any(isinstance(value, str) for value in values):
            return np.isin(self.numbers, [stored for value in values for stored in as_stored(float(value))])
        return np.append(self._levels_holding(values), False).take(self.levels.codes)

    @cached_property
    def marked_missing(self) -> Bools:
        """For each level."""
        return self._levels_holding(self.missing)

    @cached_property
    def blank(self) -> Bools:
        if self._plain_integers:
            return np.zeros(len(self.series), dtype=bool)
        return np.isnan(self._as_floats()) if self.stored_as_numbers else self.levels.codes == BLANK

    @cached_property
    def absent(self) -> Bools:
        return self.blank | self.holds(self.missing) if self.missing else self.blank

    @cached_property
    def codes(self) -> Ints:
        """Each row's place among the levels, or BLANK where it is blank or marked as missing."""
        return np.where(self.absent, BLANK, self.levels.codes) if self.missing else self.levels.codes

    def counts(self, rows: Ints | Bools) -> Ints:
        """Of each level, in these rows."""
        if rows.dtype != bool and rows.size == len(self.series):
            return self.levels.counts
        return count_codes(self.levels.codes[rows], len(self.levels.values))

    def present(self, rows: Ints | Bools) -> Ints:
        """The levels that occur in these rows."""
        return np.flatnonzero(self.counts(rows))

    def distinct(self, rows: Ints) -> Floats:
        """The levels in these rows as numbers, with NaN for each word."""
        if not self.continuous:
            return self.level_numbers[self.present(rows)]
        if rows.size == len(self.series) == self.tally.counts.sum():
            return self.tally.values
        return np.unique(self.numbers[rows])

    def found(self, rows: Ints | Bools) -> str:
        """The values in these rows with their counts, for a message."""
        counts, present = self.counts(rows), self.present(rows)
        shown = [f"{self.describe(self.levels.values[at])} ({counted(counts[at], 'row')})" for at in present[:13]]
        return listing(shown + [""] * (present.size - len(shown)))

    def require(self, value: Level, rows: Ints | Bools, field: str) -> list[int]:
        """Like `places`, for a value that must occur in these rows."""
        present = self.present(rows)
        if places := [place for place in self.places(value) if place in present]:
            return places
        if self.places(value):
            raise DataError(f"No complete row is left in which {quoted(self.name)} is {self.describe(value)}.", field)
        hint = did_you_mean(value, [*(self.levels.values[place] for place in present[:5000]), *self.labels.values()])
        found = f"Its values are {self.found(rows)}."
        raise DataError(f"{quoted(self.name)} has no value {quoted(value)}.{hint} {found}", field)

    def measure(self, rows: Ints) -> Floats:
        """These rows as finite numbers."""
        numbers = self.numbers[rows]
        if not np.isfinite(numbers).all():
            wrong = rows[~np.isfinite(numbers)]
            example = f"such as {quoted(self.series.iloc[wrong.min()])} in row {wrong.min() + 1:,}"
            what = "text" if np.isnan(self.numbers[wrong.min()]) else "infinity"
            stray = 2 * wrong.size < rows.size
            fix = "Correct it, or mark that value as missing (`missing`)." if stray else "Choose a column of numbers."
            raise DataError(
                f"{quoted(self.name)} should hold numbers but has {what} in {counted(wrong.size, 'row')}, "
                f"{example}. {fix}",
                "missing" if stray else self.field,
            )
        largest = max(numbers.max(initial=0), -numbers.min(initial=0))
        if largest > MAX_MAGNITUDE or 0 < largest < 1 / MAX_MAGNITUDE:
            raise DataError(
                f"{quoted(self.name)} has numbers of the order of {largest:.0e}, which cannot be computed with. "
                "Put it in other units.",
                self.field,
            )
        return numbers
