"""An audit's groupings, as columns of groups: numbers put into bands, and columns crossed."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from dif_widgets.data.columns.column import Column
from dif_widgets.data.columns.levels import BLANK, as_stored
from dif_widgets.errors import DataError, quoted
from dif_widgets.names import Level, fold
from dif_widgets.options.base import Spec
from dif_widgets.options.groupings import CROSS, Grouping, name_of
from dif_widgets.stats.arrays import Bools, Ints, combine

from .groups import group_name


@dataclass(frozen=True, kw_only=True)
class GroupColumn:
    grouping: Grouping
    title: str
    values: list[Level]
    names: list[str]  # for the reader
    codes: Ints  # each row's index among the values, or BLANK
    made: bool = True  # the data have no such column
    numeric: bool = False  # plain numbers, which may be amounts

    @property
    def name(self) -> str:
        return name_of(self.grouping)

    @property
    def wording(self) -> tuple[str, dict[str, str]]:
        """Return the column's title and its values' names, as the option `labels` takes them."""
        return self.title, dict(zip(map(str, self.values), self.names, strict=True))

    def added_to(self, data: pd.DataFrame, only: Bools | None = None) -> pd.DataFrame:
        """Return the data with this column in place of any of its name, blank outside the rows in `only`."""
        if only is None and not self.made:
            return data
        codes = self.codes if only is None else np.where(only, self.codes, BLANK)
        name = next((name for name in data.columns if fold(name) == fold(self.name)), self.name)
        data = data.copy(deep=False)
        data[name] = pd.api.extensions.take(pd.Series(self.values).to_numpy(), codes, allow_fill=True)
        return data


def group_column(spec: Spec, grouping: Grouping, columns: dict[str, Column]) -> GroupColumn:
    parts = [
        _banded(spec, columns[name]) if spec.said_about("bands", name) else _plain(columns[name]) for name in grouping
    ]
    return parts[0] if len(parts) == 1 else _crossed(parts)


def _plain(column: Column) -> GroupColumn:
    values = column.levels.values
    return GroupColumn(
        grouping=(column.name,),
        title=column.title,
        values=values,
        names=[group_name(column, [index]) for index in range(len(values))],
        codes=column.codes,
        made=False,
        numeric=column.stored_as_numbers and not column.labels,
    )


def _banded(spec: Spec, column: Column) -> GroupColumn:
    """Return a column's numbers as bands. A cut point belongs to the band above it."""
    (cuts,) = spec.said_about("bands", column.name)
    rows = np.flatnonzero(~column.absent)
    numbers = column.measure(rows)
    edges = [min(as_stored(cut)) for cut in cuts]  # in single precision, 2.3 is just under 2.3
    if rows.size and not numbers.min() < edges[0] <= edges[-1] <= numbers.max():
        found = f"{quoted(column.name)} runs from {numbers.min():.12g} to {numbers.max():.12g}"
        raise DataError(f"{found}, so its cut points must lie within that.", "bands")
    whole = not (numbers % 1).any() and not (np.array(cuts) % 1).any()
    between = [_band_name(low, high, whole) for low, high in pairwise(cuts)]
    values: list[Level] = [f"under {cuts[0]:.12g}", *between, f"{cuts[-1]:.12g} and over"]
    codes = np.full(len(column.series), BLANK)
    codes[rows] = np.searchsorted(edges, numbers, side="right")
    names = [f"{column.name} {value}" for value in values]
    return GroupColumn(grouping=(column.name,), title=column.title, values=values, names=names, codes=codes)


def _band_name(low: float, high: float, whole: bool) -> str:
    if not whole:
        return f"{low:.12g} to under {high:.12g}"
    return f"{low:.12g}" if high == low + 1 else f"{low:.12g} to {high - 1:.12g}"


def _crossed(parts: list[GroupColumn]) -> GroupColumn:
    rows = np.flatnonzero(np.logical_and.reduce([part.codes != BLANK for part in parts]))
    codes = np.full(parts[0].codes.size, BLANK)
    _, first, codes[rows] = np.unique(
        combine(*(part.codes[rows] for part in parts)), return_index=True, return_inverse=True
    )
    values: list[Level] = [CROSS.join(str(part.values[part.codes[row]]) for part in parts) for row in rows[first]]
    names = [", ".join(part.names[part.codes[row]] for part in parts) for row in rows[first]]
    title = CROSS.join(part.title for part in parts)
    return GroupColumn(
        grouping=tuple(part.name for part in parts),
        title=title,
        values=values,
        names=names,
        codes=codes,
    )
