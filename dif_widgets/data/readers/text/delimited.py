"""CSV, TSV and their regional variants, and columns set apart by spaces."""

import csv
import io
import re
from typing import NoReturn

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from bs4.dammit import UnicodeDammit

from dif_widgets.data.readers.header import column_names, find_header
from dif_widgets.data.readers.numbers import NumberReader
from dif_widgets.data.readers.request import FileTable, Request
from dif_widgets.errors import ReadError, counted

from .fixed_width import cut_at_gaps, cut_at_positions
from .separators import HEAD_CHARACTERS, SEPARATORS, best_sample, first_rows_under, is_prose, tidied

MARKUP = re.compile(r"""\s*(<(!doctype|!--|\?xml|(html|head|body|meta|div|table)\b)|[{\[]\s*["{]|\{\\rtf|%PDF)""", re.I)
BLOCK_BYTES = 1 << 26
FIXED_WIDTH = (
    "If its columns have fixed widths, name the one with the string of answers (`split`), or say where each lies "
    "(`positions`)"
)


def read_delimited(request: Request) -> FileTable:
    text, encoding = decode(request.path.read_bytes(), request.codec)
    head = text[:HEAD_CHARACTERS]
    if "\0" in head:
        raise ReadError(f"{request.path.name} is not a text file. Check that its name has the right ending.")
    if MARKUP.match(head):
        raise ReadError(f"{request.path.name} is a web page or another document, not a table. Export the data as CSV.")
    cut = cut_at_positions if request.positions else cut_at_gaps if request.split else None
    if cut and (tabbed := cut(text, request)):
        text, head = tabbed, tabbed[:HEAD_CHARACTERS]
        sample, layout = first_rows_under(head, "\t"), "fields of fixed width"
    else:
        sample = best_sample(head)
        layout = f"{SEPARATORS[sample.separator]} between fields"
        if request.header_row is None and is_prose(sample):
            found = "reads as running text, not a table: its lines do not split into the same columns"
            raise ReadError(f"{request.path.name} {found}. {FIXED_WIDTH}.", "positions")
    header, separator = find_header(sample.rows, request), sample.separator
    first_rows = sample.rows[header.end :]
    names = column_names(_align(list(header.cells), first_rows))
    text = tidied(head, separator)[: sample.ends[-1]] if request.rows else tidied(text, separator)
    start = sample.ends[header.end - 1]
    wanted = request.select(names, text.count("\n", start))
    table = _parse(text, start, separator, len(names), wanted, request.path.name)
    reader = NumberReader(
        file=request.path.name,
        decimal=request.decimal,
        point_is_customary=separator != ";",
        sample=first_rows,
    )
    names = [names[index] for index in wanted]
    columns = [
        pd.array(cells.cast(pa.string()), dtype="str")
        if request.splits(name)
        else reader.read(name, cells.combine_chunks())
        for name, cells in zip(names, table.columns, strict=True)
    ]
    return header.table(names, columns, [layout, *reader.assumed, f"{encoding} text"], reader.digits)


def decode(raw: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Return a file's text with plain line ends, and the name of its encoding."""
    if encoding:
        text = raw.decode(encoding).removeprefix("\ufeff")
    else:
        decoded = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"])
        text = decoded.unicode_markup or ""
        encoding = decoded.original_encoding or "utf-8"
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text, encoding.upper().replace("WINDOWS", "Windows")


def _align(header: list[str], body: list[list[str]]) -> list[str]:
    """Return a name for every field. Rows may end in a spare separator, or start with R's unnamed row names."""
    filled = [row for row in body if any(cell.strip() for cell in row)]
    widths = {len(row) for row in filled}
    if widths == {len(header) + 1} and len(header) > 1:
        if not any(row[-1].strip() for row in filled):
            return [*header, ""]
        if len({row[0] for row in filled}) == len(filled):
            return ["", *header]
    return header[:-1] if widths == {len(header) - 1} and not header[-1].strip() else header


def _parse(text: str, start: int, separator: str, width: int, wanted: list[int], file: str) -> pa.Table:
    # Rows of empty cells are layout, not respondents.
    body = re.sub(rf'\n(?:[ {separator}]|"")*(?=\n|\Z)', "", text[start - 1 :])
    if not body[1:].strip():
        raise ReadError(f"{file} has no rows of data.")
    keys = [str(index) for index in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body.encode()),
            pyarrow.csv.ReadOptions(column_names=keys, block_size=BLOCK_BYTES),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(keys, pa.dictionary(pa.int32(), pa.string())),
                include_columns=[keys[index] for index in wanted],
            ),
        )
    except pa.ArrowInvalid:
        _check_lines(text, start, separator, width, file, strict=False)
        raise
    # Where a cell spans lines, a stray quote may have swallowed rows.
    if '"' in body and table.num_rows < body.count("\n"):
        _check_lines(text, start, separator, width, file, strict=True)
    return table.unify_dictionaries()


def _check_lines(text: str, start: int, separator: str, width: int, file: str, *, strict: bool) -> None:
    """Refuse the first line that is not a row, by its number alone: what it holds may be personal."""
    first_line = line = text.count("\n", 0, start) + 1
    reader = csv.reader(io.StringIO(text[start:]), delimiter=separator, strict=strict)

    def refuse(fault: str) -> NoReturn:
        raise ReadError(f"Line {line:,} of {file} has {fault}.", "positions" if separator == " " else None) from None

    try:
        for row in reader:
            if len(row) != width and "".join(row).strip():
                found = f"{counted(len(row), 'field')} where the header has {width}"
                otherwise = f". {FIXED_WIDTH}" if separator == " " else ""
                refuse(f"{found}. Complete or remove that line, or check its quotes{otherwise}")
            line = first_line + reader.line_num
    except csv.Error:
        refuse("a quote that opens and is not properly closed, which would hide the rows after it")
