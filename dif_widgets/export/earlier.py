"""Telling an earlier output, which may be replaced, from a user's own file with the same ending."""

import codecs
import csv
import zipfile
from pathlib import Path

import pandas as pd

from dif_widgets.present.catalogue import all_tables
from dif_widgets.workflows.outcome import Outcome

END_OF_MATCHED_DATA = ["propensity", "subclass", "weights"]
MAX_HEADER_BYTES = 100_000


def is_workbook(file: Path) -> bool:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with CalamineWorkbook.from_path(file) as book:
            return book.sheet_names[:2] == ["verdicts", "tests"]
    except CalamineError:
        return False


def is_chart_archive(file: Path) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            names = set(archive.namelist())
    except zipfile.BadZipFile:
        return False
    stems = {name.rpartition(".")[0] for name in names}
    return names == {stem + suffix for stem in stems for suffix in (".svg", ".png")}


def is_table(result: Outcome, new: bytes, file: Path) -> bool:
    """A CSV file has no place for a signature, so this goes by its column names.

    They must be those of the new table or, in a file that starts as ours do, like those of one of the result's
    tables: columns vary with the options and the release.
    """
    with file.open("rb") as stream:
        start = stream.read(MAX_HEADER_BYTES)
    old = _columns(start)
    if set(old) <= {str(name) for name in result.responses.given.columns}:
        return False
    if old == _columns(new):
        return True
    if not start.startswith(codecs.BOM_UTF8):
        return False
    if [name.removeprefix("matching_") for name in old[-3:]] == END_OF_MATCHED_DATA:
        return True
    return any(_alike(old, table) for table in all_tables(result).values())


def _alike(columns: list[str], table: pd.DataFrame) -> bool:
    """They share most of their names. A name such as “Group: Rural” counts by its first part."""
    old, new = ({str(name).partition(": ")[0] for name in names} for names in (columns, table.columns))
    return len(old & new) > len(old | new) / 2


def _columns(content: bytes) -> list[str]:
    lines = content[:MAX_HEADER_BYTES].decode("utf-8-sig", errors="replace").splitlines()
    return [name for name in next(csv.reader(lines), []) if name]
