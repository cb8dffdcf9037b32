"""Tables for spreadsheets."""

from pathlib import Path

import pandas as pd

from ..files import PathLike, write_whole

FORMULA_STARTS = ("=", "+", "-", "@")


def _inert(cell: object) -> object:
    """A leading apostrophe tells a spreadsheet that a cell is text."""
    risky = isinstance(cell, str) and (cell.lstrip().startswith(FORMULA_STARTS) or cell.startswith(("\t", "\r")))
    return f"'{cell}" if risky else cell


def as_csv(table: pd.DataFrame) -> bytes:
    # The byte-order mark makes Excel read accents properly.
    return table.map(_inert).rename(columns=_inert).to_csv(index=False).encode("utf-8-sig")


def write_csv(table: pd.DataFrame, path: PathLike) -> Path:
    return write_whole(path, as_csv(table))
