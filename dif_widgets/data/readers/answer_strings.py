"""All of a person's answers in one string, split into a column for each item."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from dif_widgets.data.columns.codebook import find_column
from dif_widgets.errors import DataError, ReadError, counted, quoted

from .formats import options_for
from .numbers import BLANKS, NumberReader
from .request import MAX_COLUMNS, FileTable, Request

_ROUNDED = re.compile(r"\d([.,]\d+)?[eE]\+\d+")
_AS_TEXT = "Export it again with that column as text"


def with_strings_split(table: FileTable, request: Request) -> FileTable:
    """Return the table with `column.1`, `column.2` and so on in place of each column in `split`."""
    frame, assumed = table.frame, list(table.assumed)
    for wanted in request.split:
        index = _index_of(wanted, frame, request)
        name, reader = str(frame.columns[index]), NumberReader(file=request.path.name, decimal=None, sample=())
        answers = _answers(frame.iloc[:, index], request)
        items = {
            f"{name}.{number}": reader.read(f"{name}.{number}", cells.dictionary_encode())
            for number, cells in enumerate(answers, start=1)
        }
        if taken := [other for other in map(str, frame.columns) if other in items]:
            raise ReadError(f"{quoted(name)} cannot be split: there is a column {quoted(taken[0])} already.", "split")
        parts = [frame.iloc[:, :index], pd.DataFrame(items, frame.index, copy=False), frame.iloc[:, index + 1 :]]
        frame = pd.concat(parts, axis=1)
        assumed.append(f"{quoted(name)} as {counted(len(items), 'answer')}")
    return replace(table, frame=frame, assumed=assumed)


def _index_of(name: str, frame: pd.DataFrame, request: Request) -> int:
    try:
        return find_column(name, frame.columns)
    except DataError as error:
        unnamed = " If the file has fixed widths and no row of names above them, say where they lie (`positions`)."
        is_text = "positions" in options_for(request.path.name) and not request.positions
        raise ReadError(f"{error}{unnamed if is_text else ''}", "split") from None


def _answers(column: pd.Series, request: Request) -> list[pa.Array]:
    """Return each item's cells: single characters, unless every string has commas, semicolons or bars between them."""
    typed = ("" if blank else _as_typed(cell) for cell, blank in zip(column.tolist(), column.isna(), strict=True))
    strings = ["" if text.strip() in BLANKS else text for text in typed]
    filled, where = list(filter(None, strings)), f"{quoted(column.name)} in {request.path.name}"
    if any(_ROUNDED.fullmatch(text.strip()) for text in filled):
        raise ReadError(f"{where} was saved as rounded numbers, so answers are lost. {_AS_TEXT}.", "split")
    for mark in ",;|":
        if len(counts := {text.count(mark) for text in filled}) == 1 and (count := counts.pop()):
            parts = pc.split_pattern(pa.array([text or mark * count for text in strings]), mark)
            return [pc.list_element(parts, index) for index in range(count + 1)]
    first = min((len(text) - len(text.lstrip()) for text in filled), default=0)
    end = max((len(text.rstrip()) for text in filled), default=0)
    if not 1 < end - first <= MAX_COLUMNS:
        raise ReadError(f"{where} has at most {counted(end - first, 'character')}: that is no test.", "split")
    _refuse_shifted(strings, first, end, where)
    characters = np.array(strings, dtype=f"U{end}").view("U1").reshape(-1, end)
    return [pa.array(np.ascontiguousarray(characters[:, index]), pa.string()) for index in range(first, end)]


def _as_typed(cell: object) -> str:
    """Return a cell as text, with a whole number in digits as far as a spreadsheet keeps them."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < 1e15 else f"{cell:e}"
    return str(cell)


def _refuse_shifted(strings: list[str], first: int, end: int, where: str) -> None:
    """Refuse short strings, unless the column shows that they lost nothing at the start.

    It shows that by keeping the space of a skipped first answer, beside a full string that has no such space.
    """
    short = [row for row, text in enumerate(strings) if 0 < len(text) < end]
    keeps_spaces = any(text[first : first + 1] == " " for text in strings)
    if short and not (keeps_spaces and any(len(text) >= end and text[first] != " " for text in strings)):
        raise ReadError(
            f"The longest string of {where} has {end - first:,} answers, but {counted(len(short), 'string')} "
            f"{'are' if short[1:] else 'is'} shorter, as in row {short[0] + 1:,}, and nothing shows which answers are "
            f"absent. A spreadsheet drops leading zeros. {_AS_TEXT}, and with a space or a dot for each blank.",
            "split",
        )
