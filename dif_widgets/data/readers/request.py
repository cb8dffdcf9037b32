"""What a reader is asked for and gives back, and the limits that all readers share."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from dif_widgets.data.columns.codebook import Entry, find_column
from dif_widgets.data.columns.identifiers import possible_identifiers
from dif_widgets.errors import ReadError, did_you_mean, listing, quoted
from dif_widgets.names import fold

MAX_BYTES = 2_000_000_000
MAX_COLUMNS = 20_000
MAX_ROWS = 20_000_000
MAX_CELLS = 600_000_000
OPTIONS = ("sheet", "header_row", "decimal", "encoding", "positions")  # each applies to some formats
RESHAPING = ("split", "join", "on", "join_options")  # these apply to all
# What Excel and Notepad call their encodings.
EVERYDAY_ENCODINGS = {"windows": "cp1252", "ansi": "cp1252", "unicode": "utf-16", "mac": "macintosh"}


class SheetError(ReadError):
    """The file holds several tables, or none by the name given."""

    def __init__(self, message: str, sheets: Sequence[str] = ()) -> None:
        super().__init__(message, "sheet")
        self.sheets = sheets


@dataclass(frozen=True)
class FileTable:
    frame: pd.DataFrame
    entries: dict[str, Entry]
    _: KW_ONLY
    whole: bool = False  # the format had to be read in full, so nothing was left out for a preview
    sheets: Sequence[str] = ()
    assumed: Sequence[str] = ()  # how the file was read, in phrases such as "commas between fields"
    remarks: Sequence[str] = ()  # sentences that every analysis of the table repeats


@dataclass(frozen=True)
class Request:
    path: Path
    _: KW_ONLY
    columns: Sequence[str] | None = None
    rows: int | None = None  # for a preview
    sheet: str | None = None
    header_row: int | None = None
    decimal: str | None = None
    encoding: str | None = None
    positions: str | None = None
    split: Sequence[str] = ()
    join: str | None = None
    on: str | Mapping[str, str] | None = None
    join_options: Mapping[str, Any] | None = None
    identifiers: bool = False  # also load the columns that may identify people

    @property
    def options(self) -> dict[str, Any]:
        """Return the reading options that were given."""
        return {name: value for name in (*OPTIONS, *RESHAPING) if (value := getattr(self, name)) not in (None, (), [])}

    def splits(self, name: str) -> bool:
        """Return whether the column holds strings of answers, whose zeros and spaces must be kept."""
        return fold(name) in map(fold, self.split)

    @property
    def codec(self) -> str | None:
        """Return Python's standard name for the encoding that was given."""
        if self.encoding is None:
            return None
        try:
            return codecs.lookup(EVERYDAY_ENCODINGS.get(fold(self.encoding), fold(self.encoding))).name
        except LookupError:
            known = "Usual ones are UTF-8, Windows, latin-1, cp1251 and shift_jis."
            raise ReadError(f"There is no encoding called {quoted(self.encoding)}. {known}", "encoding") from None

    def wrong_encoding(self) -> ReadError:
        tried = quoted(self.encoding) if self.encoding else "the encoding that it declares"
        fix = "Give the encoding that it was saved in (`encoding`), such as Windows or UTF-8."
        return ReadError(f"The text in {self.path.name} is not in {tried}. {fix}", "encoding")

    def check(self, applicable: Sequence[str]) -> None:
        for name in self.options:
            if name not in (*applicable, *RESHAPING):
                raise ReadError(f"`{name}` does not apply to a {self.path.suffix} file.", name)
        if self.columns is not None and not len(self.columns):
            raise ReadError("`columns` is an empty list. Leave it out to load every column.", "columns")
        if self.decimal not in (None, ".", ","):
            raise ReadError(f"`decimal` must be “.” or “,”, not {quoted(self.decimal)}.", "decimal")
        if self.header_row is not None and not (isinstance(self.header_row, int) and self.header_row >= 1):
            raise ReadError(f"`header_row` must be a row number from 1 up, not {self.header_row!r}.", "header_row")

    def select(self, names: Sequence[str], rows: int | None = None) -> list[int]:
        """Return the positions of the columns to load, and refuse a table past the limits. Give `rows` if known."""
        file, rows = self.path.name, rows or 0
        if len(names) > MAX_COLUMNS:
            raise ReadError(f"{file} has {len(names):,} columns; the limit is {MAX_COLUMNS:,}.")
        if rows > MAX_ROWS:
            raise ReadError(f"{file} has {rows:,} rows; the limit is {MAX_ROWS:,}.")
        asked = self.columns
        if asked is not None and (self.split or self.join):  # some of them are made later
            present = set(map(fold, names))
            asked = [name for name in asked if fold(name) in present]
        wanted = range(len(names)) if asked is None else {find_column(name, names) for name in asked}
        if self.identifiers:
            wanted = {*wanted, *possible_identifiers(names)}
        if (cells := len(wanted) * min(rows, self.rows or rows)) > MAX_CELLS:
            raise ReadError(f"{file} has {cells:,} cells; the limit is {MAX_CELLS:,}. Load some of its `columns`.")
        return sorted(wanted)

    def choose(self, sheets: Sequence[str], kind: str) -> str:
        known = listing(map(quoted, sheets))
        if self.sheet is None:
            if len(sheets) == 1:
                return sheets[0]
            found = f"has several {kind}s: {known}. Choose one (`sheet`)" if sheets else f"has no {kind} with data"
            raise SheetError(f"{self.path.name} {found}.", sheets)
        for name in sheets:
            if fold(name) == fold(self.sheet):
                return name
        hint = did_you_mean(self.sheet, sheets)
        raise SheetError(
            f"{self.path.name} has no {kind} {quoted(self.sheet)} with data.{hint} It has {known}.", sheets
        )
