"""Tables for spreadsheets, in which no text can act as a formula."""

import io
import math
from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from dif_widgets.present.catalogue import all_tables
from dif_widgets.present.decisions import table as decisions_table
from dif_widgets.present.outlines import outline_of
from dif_widgets.workflows.outcome import Outcome

FORMULA_STARTS = ("=", "+", "-", "@")
MAX_SHEET_NAME = 31
MAX_COLUMN_PIXELS = 400


def _inert(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet could take for a formula."""
    risky = isinstance(cell, str) and (cell.lstrip().startswith(FORMULA_STARTS) or cell.startswith(("\t", "\r")))
    return f"'{cell}" if risky else cell


def as_csv(table: pd.DataFrame) -> bytes:
    safe = table.apply(lambda column: column if column.dtype.kind in "biuf" else column.astype(object).map(_inert))
    # The byte-order mark makes Excel read accents properly.
    return safe.rename(columns=_inert).to_csv(index=False).encode("utf-8-sig")


def as_workbook(result: Outcome, decisions: Mapping[str, Any] | None = None) -> bytes:
    decided = {"decisions": decisions_table(result, decisions)} if decisions else {}
    return tables_as_workbook(all_tables(outline_of(result)) | decided)


def tables_as_workbook(tables: Mapping[str, pd.DataFrame]) -> bytes:
    """Return the tables in one workbook, written cell by cell, which takes half as long as through pandas."""
    from xlsxwriter import Workbook

    buffer = io.BytesIO()
    with Workbook(buffer, {"in_memory": True}) as book:
        book.set_properties({"created": date.today()})  # without the time, so that a rerun gives the same file
        for name, table in tables.items():
            sheet = book.add_worksheet(name[:MAX_SHEET_NAME])
            for column, (title, cells) in enumerate(table.items()):
                sheet.write_string(0, column, str(title))
                for row, cell in cells.reset_index(drop=True).dropna().items():
                    _write(sheet, row + 1, column, cell)
            sheet.freeze_panes(1, 1)
            sheet.autofit(MAX_COLUMN_PIXELS)
    return buffer.getvalue()


def _write(sheet: Any, row: int, column: int, cell: object) -> None:
    """Write a cell by its type, since the general writer would take some text for a formula or a link."""
    if isinstance(cell, bool | np.bool_):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, int | float | np.number) and math.isfinite(cell):
        sheet.write_number(row, column, cell)
    elif text := str(cell):
        sheet.write_string(row, column, text)
