"""Excel and OpenDocument workbooks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike
from python_calamine import CalamineWorkbook

from dif_widgets.errors import ReadError, quoted

from .header import SAMPLE_ROWS, column_names, find_header
from .numbers import NumberReader, as_text, compact
from .request import FileTable, Request

# A workbook is compressed, and is unpacked whole.
MAX_WORKBOOK_BYTES = 200_000_000
MIN_TABLE_WIDTH = 3


def read_workbook(request: Request) -> FileTable:
    if (size := request.path.stat().st_size) > MAX_WORKBOOK_BYTES:
        limit = f"the limit for a workbook is {MAX_WORKBOOK_BYTES / 1e6:g} MB"
        raise ReadError(f"{request.path.name} is {size / 1e6:.0f} MB; {limit}. Save the sheet as CSV.")
    with CalamineWorkbook.from_path(request.path) as book:
        sheets = {
            name: sheet
            for name in book.sheet_names
            if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height
        }
        # A sheet of notes does not make the choice ambiguous.
        tables = [name for name, sheet in sheets.items() if sheet.width >= MIN_TABLE_WIDTH and request.sheet is None]
        chosen = request.choose(tables if len(tables) == 1 else list(sheets), "sheet")
        cells = sheets[chosen].to_python(skip_empty_area=False)
    header = find_header([list(map(_text, row)) for row in cells[:SAMPLE_ROWS]], request)
    names = column_names(header.cells)
    body = [row for row in cells[header.end :] if any(str(cell).strip() for cell in row)]
    wanted = request.select(names, len(body))
    sample = [list(map(_typed, row)) for row in body[:SAMPLE_ROWS]]
    reader = NumberReader(file=request.path.name, decimal=request.decimal, sample=sample)
    columns = [
        np.array([row[index] for row in body], dtype=object)
        if request.splits(names[index])
        else _column(names[index], [row[index] for row in body], reader)
        for index in wanted
    ]
    assumed = [f"sheet {quoted(chosen)}", *reader.assumed]
    table = header.table([names[index] for index in wanted], columns, assumed, reader.digits)
    return replace(table, whole=True, sheets=list(sheets))


def _column(name: str, cells: Sequence[object], reader: NumberReader) -> ArrayLike:
    """Return a column's values. Only numbers typed as text have a decimal mark to tell; others are taken as stored."""
    stored = np.array([cell if _is_stored_number(cell) else np.nan for cell in cells], dtype=float)
    typed = reader.read(name, pa.array(map(_typed, cells), pa.string()).dictionary_encode())
    if np.isnan(stored).all():
        return typed
    # A stored percentage is a fraction, so it is on another scale than a typed one.
    if isinstance(typed, np.ndarray) and name not in reader.percentages:
        return compact(np.where(np.isnan(stored), typed, stored))
    return as_text(pa.array(map(_text, cells), pa.string()).dictionary_encode())


def _is_stored_number(cell: object) -> bool:
    return type(cell) in (int, float)


def _typed(cell: object) -> str:
    return "" if _is_stored_number(cell) else str(cell)


def _text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
