"""An answer key that is a row of the data, as scanners write it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dif_widgets.data.columns.column import Column
from dif_widgets.errors import DataError, counted
from dif_widgets.names import Level, fold
from dif_widgets.options.base import Spec
from dif_widgets.stats.arrays import Ints

from .multiple_marks import alternatives

MAX_INSPECTED = 20  # rows at each end of those that could hold a key
_SAYS_KEY = re.compile(
    r"\W*((answer|scoring|master)[ _-]?)?(key|answers?|correct([ _]answers?)?|solutions?|master)[\W\d_]*"
)


def key_row(spec: Spec, rows: int) -> int | None:
    """Return the position of the key's row in a table of so many rows, or None if the spec names none."""
    if (row := getattr(spec, "key_row", None)) and row > rows:
        raise DataError(f"The key cannot be in row {row:,}: the data have {counted(rows, 'row')}.", "key_row")
    return row - 1 if row else None


def without_key_row(spec: Spec, columns: dict[str, Column]) -> dict[str, Column]:
    """Return the columns with the key's row left blank, so that the other rows keep their numbers."""
    row = key_row(spec, len(columns[spec.examined[0]].series))
    return columns if row is None else {name: column.blanked(row) for name, column in columns.items()}


def answers_in_row(data: pd.DataFrame, row: int, columns: Sequence[Column]) -> dict[str, tuple[Level, ...]]:
    """Return each item's right answers from the key's row. A blank cell gives no key, and “A or C” accepts either."""
    cells = (Column(data.iloc[[row]], column.name, column.field, column.missing) for column in columns)
    return {cell.name: alternatives(cell.levels.values[0]) for cell in cells if not cell.absent[0]}


@dataclass(frozen=True, kw_only=True)
class KeyHeading:
    """A cell that says “KEY” or the like."""

    row: int
    column: str
    text: str


def says_key(data: pd.DataFrame, rows: Ints) -> KeyHeading | None:
    """Find a cell that says “KEY” or the like in one of these rows, and in no other row of its column."""
    for row in np.unique(np.r_[rows[:MAX_INSPECTED], rows[-MAX_INSPECTED:]]).tolist():
        for index, cell in enumerate(data.iloc[row].tolist()):
            if isinstance(cell, str) and _SAYS_KEY.fullmatch(fold(cell)) and (data.iloc[:, index] == cell).sum() == 1:
                return KeyHeading(row=row, column=str(data.columns[index]), text=cell)
    return None
