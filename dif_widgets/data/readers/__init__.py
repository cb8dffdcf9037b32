"""Reading data files."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from dif_widgets.data.columns.codebook import Source, attach, find_column
from dif_widgets.errors import DIFError, ReadError, listing, quoted
from dif_widgets.files import PathLike, expanded

from . import formats
from .answer_strings import with_strings_split
from .archives import read_compressed, read_zip
from .joining import id_columns, joined
from .request import MAX_BYTES, OPTIONS, FileTable, Request

SUFFIXES = formats.SUFFIXES


def read_data(
    path: PathLike,
    *,
    columns: Sequence[str] | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    positions: str | None = None,
    split: Sequence[str] | None = None,
    join: PathLike | None = None,
    on: str | Mapping[str, str] | None = None,
    join_options: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, SPSS, Stata, SAS, R or Parquet file, which may be compressed or in a zip archive.

    `columns` loads only those. `sheet` picks a workbook's sheet, an R file's data frame or an archive's file.
    `header_row` (from 1), `decimal` and `encoding` are for the rare file whose layout cannot be told from its contents.
    Labels travel with the table, and codes that the file declares missing are read as missing.

    `split` names columns that hold all of a person's answers in one string; each becomes `column.1`, `column.2` and so
    on. `positions` lays out a fixed-width file, as in "id 1-5, sex 6, answers 7-26". `join` is a second file, whose
    columns are added by the IDs in the column `on`, or in `{"id": "its name there"}`. `join_options` says how to read
    that file, as in `{"sheet": "Roll"}`.
    """
    layout = {"sheet": sheet, "header_row": header_row, "decimal": decimal, "encoding": encoding}
    shape = {"positions": positions, "split": split, "join": join, "on": on, "join_options": join_options}
    return _read(request_for(path, columns=columns, **layout, **shape))


def request_for(path: PathLike, **options: Any) -> Request:
    """Return the request for these arguments of `read_data`, in a form that JSON can hold."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() & {"columns", "split"}:
        given[name] = list(map(str, given[name])) if pd.api.types.is_list_like(given[name]) else [str(given[name])]
    if "join" in given:
        given["join"] = str(locate(given["join"]).resolve())
    elif stray := sorted(given.keys() & {"on", "join_options"}):
        raise ReadError(f"`{stray[0]}` does not apply without a second file (`join`).", stray[0])
    return Request(locate(path), **given)


def read_for_analysis(path: PathLike, columns: Sequence[str] | None, **options: Any) -> pd.DataFrame:
    """Read these columns, and the few others that could show that one person fills several rows."""
    request = request_for(path, columns=columns, **options)
    try:
        return _read(replace(request, identifiers=True))
    except ReadError as error:
        if error.field not in ("decimal", "encoding"):
            raise
    return _read(request)  # what is wrong may lie in a column that was not asked for


def _read(request: Request) -> pd.DataFrame:
    return labelled_frame(read_table(request), request)


def labelled_frame(table: FileTable, request: Request) -> pd.DataFrame:
    """Return the table's frame, carrying its labels, its remarks and the way to read it again."""
    source = Source(path=str(request.path.resolve()), options=request.options)
    return attach(table.frame, table.entries, source, table.remarks)


def check_file(name: str, size: int) -> None:
    """Refuse what can be refused without opening it."""
    if name.startswith("~$"):
        raise ReadError(f"{quoted(name)} is the lock that Excel keeps beside an open workbook. Choose the workbook.")
    if Path(name).suffix.lower() not in SUFFIXES:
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


def read_table(request: Request) -> FileTable:
    """Return the file's table, with its strings of answers split and the second file joined."""
    if not (request.split or request.join):
        return _read_file(request)
    if request.columns is None:
        return _reshaped(request)
    try:
        table = _reshaped(request)
        indices = sorted({find_column(name, table.frame.columns) for name in request.columns})
    except DIFError:  # the message should know all the columns, and not only those that were loaded
        table = _reshaped(replace(request, columns=None))
        indices = sorted({find_column(name, table.frame.columns) for name in request.columns})
    return table if request.identifiers else replace(table, frame=table.frame.iloc[:, indices])


def _reshaped(request: Request) -> FileTable:
    other = _second_file(request) if request.join else None
    # Of a name that both files have, the first file's column is loaded too, so that the second's is always renamed.
    needed = [*request.split, *((id_columns(request)[0], *map(str, other.frame.columns)) if other else ())]
    table = _read_file(replace(request, columns=request.columns and [*request.columns, *needed]))
    table = with_strings_split(table, request)
    return joined(table, other, request) if other else table


def _second_file(request: Request) -> FileTable:
    options = request.join_options or {}
    if not isinstance(options, Mapping) or not set(options) <= set(OPTIONS):
        raise ReadError(f"`join_options` is a dictionary of {listing(map(quoted, OPTIONS), last='or')}.", "join")
    try:
        return _read_file(Request(Path(request.join or ""), **options))
    except ReadError as error:
        where = " That is an option of the joined file (`join_options`)." if error.field in OPTIONS else ""
        raise ReadError(f"{error}{where}", "join") from None


def _read_file(request: Request) -> FileTable:
    path = request.path
    size = size_of(path)
    check_file(path.name, size)
    # A library's own message may quote a respondent's row, so none is passed on.
    try:
        table = _read_by_suffix(request)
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


def _read_by_suffix(request: Request) -> FileTable:
    """Hand the file to the reader for its ending. Each reader's libraries load only when it is needed."""
    suffix = request.path.suffix.lower()
    request.check(formats.OPTIONS_BY_SUFFIX[suffix])
    if suffix in formats.PACKED:
        return (read_zip if suffix == ".zip" else read_compressed)(request, _read_by_suffix)
    if suffix in formats.TEXT:
        from .text.delimited import read_delimited

        return read_delimited(request)
    if suffix in formats.WORKBOOKS:
        from .workbook import read_workbook

        return read_workbook(request)
    if suffix in formats.R_FILES:
        from .r_files import read_r

        return read_r(request)
    from .statistical import read_parquet, read_statistical

    return read_statistical(request) if suffix in formats.STATISTICAL else read_parquet(request)
