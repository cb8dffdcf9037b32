"""What one column holds, read as levels or as numbers. Each reading is made once, when it is first needed."""

from collections.abc import Hashable
from functools import cached_property

import numpy as np
import pandas as pd

from dif_widgets.errors import DataError, quoted
from dif_widgets.stats.arrays import Bools, Floats, Ints, Keys

from .levels import BLANK, Levels, as_number, count_codes, number_levels, text_levels, whole_levels
from .value_counts import ValueCounts
from .written_scores import SCORE_ROLES, as_score


class Contents:
    """One column's values. `field` is the option that named it. Where a method takes `rows`, none may come twice."""

    def __init__(self, series: pd.Series, name: str, field: str | None) -> None:
        self.series, self.name, self.field = series, name, field
        self.stored_as_numbers = series.dtype.kind in "biuf"
        self._plain_integers = isinstance(series.dtype, np.dtype) and series.dtype.kind in "iu"

    @property
    def ordered(self) -> bool:
        return isinstance(self.series.dtype, pd.CategoricalDtype) and bool(self.series.dtype.ordered)

    @property
    def continuous(self) -> bool:
        """Return whether the column holds floats best read as `numbers`: a million scores need no table of levels."""
        return self.series.dtype.kind == "f" and self._whole_levels is None

    @cached_property
    def levels(self) -> Levels:
        if self.stored_as_numbers:
            return self._whole_levels or number_levels(self.series)
        try:
            return text_levels(self.series, self.ordered)
        except (TypeError, NotImplementedError):  # from pandas and from Arrow, for cells that cannot be compared
            raise self._nested() from None

    @cached_property
    def _whole_levels(self) -> Levels | None:
        if self.series.dtype.kind not in "iuf":
            return None
        return whole_levels(self.series.to_numpy() if self._plain_integers else self._as_floats())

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
        return np.array(list(map(as_score if self.field in SCORE_ROLES else as_number, self.levels.values)))

    @cached_property
    def numbers(self) -> Floats:
        """Return each row as a number, with NaN where it is blank or holds text."""
        if self.stored_as_numbers:
            return self._as_floats()
        return np.r_[self.level_numbers, np.nan][self.levels.codes]

    def _as_floats(self) -> Floats:
        if isinstance(self.series.dtype, np.dtype):  # which spares a search for blanks
            return self.series.to_numpy(dtype=float)
        return self.series.to_numpy(dtype=float, na_value=np.nan)

    @cached_property
    def blank(self) -> Bools:
        if self._plain_integers:
            return np.zeros(len(self.series), dtype=bool)
        return np.isnan(self._as_floats()) if self.stored_as_numbers else self.levels.codes == BLANK

    @property
    def comparable(self) -> Keys:
        """Return a number for each row that is equal where the values are."""
        return self.numbers if self.continuous else self.levels.codes

    @cached_property
    def value_counts(self) -> ValueCounts:
        """Return the column's distinct finite numbers, with their counts over all the rows."""
        if self.continuous:
            values, counts = np.unique(self.numbers, return_counts=True)
            if values.size == len(self.series):
                counts = np.broadcast_to(np.int64(1), values.size)  # which takes no memory
            finite = np.isfinite(values)
            return ValueCounts(values, counts) if finite.all() else ValueCounts(values[finite], counts[finite])
        finite = np.isfinite(self.level_numbers)
        values, counts = self.level_numbers[finite], self.levels.counts[finite]
        if not self.stored_as_numbers:  # “1” and “01” are two levels, and one number
            values, indices = np.unique(values, return_inverse=True)
            counts = np.bincount(indices, counts).astype(np.int64)
        return ValueCounts(values, counts)

    @property
    def storable(self) -> pd.api.extensions.ExtensionArray:
        """Return the same values in a type that a file can hold, whatever mixture the original was."""
        if self.stored_as_numbers:
            return self.series.array
        levels = pd.Categorical.from_codes(self.levels.codes, list(map(str, self.levels.values)), ordered=self.ordered)
        return levels if self.series.dtype == "category" else pd.array(levels, dtype="str")

    def counts(self, rows: Ints | Bools) -> Ints:
        """Return the count of each level in these rows."""
        if rows.dtype != bool and rows.size == len(self.series):
            return self.levels.counts
        return count_codes(self.levels.codes[rows], len(self.levels.values))

    def present(self, rows: Ints | Bools) -> Ints:
        """Return the levels that occur in these rows."""
        return np.flatnonzero(self.counts(rows))

    def distinct(self, rows: Ints) -> Floats:
        """Return the levels in these rows as numbers, with NaN for each word."""
        if not self.continuous:
            return self.level_numbers[self.present(rows)]
        if rows.size == len(self.series) == self.value_counts.counts.sum():
            return self.value_counts.values
        return np.unique(self.numbers[rows])
