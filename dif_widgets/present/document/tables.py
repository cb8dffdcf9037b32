"""A table holds numbers, and says how to write them out when it is shown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import pandas as pd

from .numbers import precise, whole

# From a table's numbers to the text on the page, which may have fewer rows or another shape.
Layout = Callable[[pd.DataFrame], pd.DataFrame]


def _plain(value: Any) -> str:
    if isinstance(value, str):
        return value
    return whole(value) if isinstance(value, int) else precise(value)


@dataclass(frozen=True)
class TableColumn:
    """One column on the page. Its format is given the values under `key` and under each of `beside`."""

    key: str
    title: str = ""  # if not the key; “group: name” puts it under a spanning header
    format: Callable[..., str] = _plain
    beside: Sequence[str] = ()

    def cells(self, frame: pd.DataFrame) -> list[str]:
        return list(map(self.format, *(frame[key].tolist() for key in (self.key, *self.beside))))


def columns(*shown: TableColumn) -> Layout:
    return lambda frame: pd.DataFrame({column.title or column.key: column.cells(frame) for column in shown})


def formatted(**formats: Callable[[Any], str]) -> Layout:
    """Return a layout that shows every column under its own name."""
    return lambda frame: columns(*(TableColumn(key, format=formats.get(key, _plain)) for key in frame.columns))(frame)


def with_subheads(page: pd.DataFrame, titles: Sequence[str]) -> pd.DataFrame:
    """Put a subhead above each run of rows with the same title."""
    rows: list[list[str]] = []
    for title, run in groupby(zip(titles, page.to_numpy().tolist(), strict=True), lambda pair: pair[0]):
        rows += [[title, *[""] * (page.shape[1] - 1)], *(cells for _, cells in run)]
    return pd.DataFrame(rows, columns=page.columns)


@dataclass(frozen=True, kw_only=True)
class Table:
    name: str
    caption: str
    frame: pd.DataFrame  # what `result.table` and the workbook give
    layout: Layout = formatted()  # noqa: RUF009 (a function, which cannot be changed)
    note: str = ""
    text_columns: int = 1  # these come first and are aligned left
    anchors: Mapping[str, str] = field(default_factory=dict)  # of its subheads, for links within an HTML report

    @property
    def page(self) -> pd.DataFrame:
        return self.layout(self.frame)

    def to_json(self) -> dict[str, Any]:
        """Return the table's text as JSON, in which a row with only its first cell is a subhead."""
        page = self.page
        heads = [name.split(": ", 1) if ": " in name else ("", name) for name in page.columns]
        spans = [[group, len(list(run))] for group, run in groupby(group for group, _ in heads)]
        return {
            "type": "table",
            "caption": self.caption,
            "note": self.note,
            "spans": spans if any(group for group, _ in spans) else [],
            "header": [name for _, name in heads],
            "rows": page.to_numpy().tolist(),
            "text_columns": int(self.text_columns),
            "anchors": dict(self.anchors),
        }
