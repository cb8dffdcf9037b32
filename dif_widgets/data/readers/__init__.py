"""Reading data files."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from dif_widgets.data.codebook import Source, attach
from dif_widgets.errors import DIFError, ReadError, listing, quoted
from dif_widgets.files import PathLike, expanded, protect

from .formats import FORMATS
from .request import MAX_BYTES, Request, Table

SUFFIXES = tuple(FORMATS)


def read_data(
    path: PathLike,
    *,
    columns: Sequence[str] | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, SPSS, Stata, SAS, R or Parquet file, which may be compressed or in a zip archive.

    `columns` loads only those. `sheet` picks a workbook's sheet, an R file's data frame or an archive's file.
    `header_row` (from 1), `decimal` and `encoding` are for the rare file whose layout cannot be told from its contents.
    Labels travel with the table, and codes that the file declares missing are read as missing.
    """
    wanted = [columns] if isinstance(columns, str) else columns
    return _read(
        Request(locate(path), columns=wanted, sheet=sheet, header_row=header_row, decimal=decimal, encoding=encoding)
    )


def read_for_analysis(path: PathLike, columns: Sequence[str] | None, **options: Any) -> pd.DataFrame:
    """These columns, and the few others that could show that one person fills several rows."""
    request = Request(locate(path), columns=columns, **options)
    try:
        return _read(replace(request, identifiers=True))
    except ReadError as error:
        if error.field not in ("decimal", "encoding"):
            raise
    return _read(request)  # what is wrong may lie in a column that was not asked for


def _read(request: Request) -> pd.DataFrame:
    table = read_table(request)
    return attach(table.frame, table.entries, Source(path=str(request.path.resolve()), options=request.options))


def check_file(name: str, size: int) -> None:
    """Refuse what can be refused without opening it."""
    if name.startswith("~$"):
        raise ReadError(f"{quoted(name)} is the lock that Excel keeps beside an open workbook. Choose the workbook.")
    if Path(name).suffix.lower() not in FORMATS:
        raise ReadError(f"{quoted(name)} is not a kind of file that can be read: {listing(SUFFIXES, 30, 'or')}.")
    if size > MAX_BYTES:
        raise ReadError(
            f"{name} is {size / 1e9:.1f} GB; the limit is {MAX_BYTES / 1e9:g} GB. Save only the columns you need."
        )
    if not size:
        raise ReadError(f"{name} is empty.")


def locate(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ReadError(f"A file's name is needed, not a {type(path).__name__}.")
    return expanded(path)


def size_of(path: Path) -> int:
    try:
        if path.is_file():
            return path.stat().st_size
    except OSError as error:
        raise ReadError(f"Could not open {quoted(path.name)}: {error.strerror}.") from None
    raise ReadError(f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}.")


def read_table(request: Request) -> Table:
    path = request.path
    size = size_of(path)
    protect(path)
    check_file(path.name, size)
    # A library's own message may quote a respondent's row, so none is passed on.
    try:
        table = FORMATS[path.suffix.lower()].read(request)
    except DIFError:
        raise
    except UnicodeError:
        raise request.wrong_encoding() from None
    except MemoryError:
        raise ReadError(f"There is not enough memory to read {path.name}. Load some of its `columns`.") from None
    except Exception as error:  # each library has errors of its own for a damaged file
        if isinstance(error, OSError) and error.errno:
            raise ReadError(f"Could not read {path.name}: {os.strerror(error.errno)}.") from None
        raise ReadError(
            f"{path.name} could not be read as a {path.suffix} file ({type(error).__name__}). It may be damaged, cut "
            "short, protected by a password, or another kind of file."
        ) from None
    if table.frame.empty:
        raise ReadError(f"{path.name} has no rows of data.")
    return table
