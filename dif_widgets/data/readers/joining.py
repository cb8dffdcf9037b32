"""Adding a second file's columns to the first file's rows, by ID."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from dif_widgets.data.columns.codebook import find_column
from dif_widgets.data.columns.column import Column, row_numbers
from dif_widgets.errors import DataError, ReadError, counted, quoted
from dif_widgets.names import fold
from dif_widgets.stats.arrays import Ints

from .request import FileTable, Request


def id_columns(request: Request) -> tuple[str, str]:
    """Return the name of the column of IDs in the first file, and in the second."""
    on = {request.on: request.on} if isinstance(request.on, str) else request.on
    if not isinstance(on, Mapping) or len(on) != 1:
        raise ReadError(
            "Name the column of IDs by which the files are joined (`on`). If the second file calls it something else, "
            'give both names, as in {"id": "student"}.',
            "on",
        )
    ((first, second),) = on.items()
    return str(first), str(second)


def joined(table: FileTable, other: FileTable, request: Request) -> FileTable:
    """Return every row of `table`, with blanks in the added columns where `other` lacks its ID."""
    first_file, second_file = request.path.name, Path(request.join or "").name
    first_name, second_name = id_columns(request)
    ours, theirs = _ids(table, first_name, first_file), _ids(other, second_name, second_file)
    known = theirs.dropna()
    if (repeated := known[known.duplicated(keep=False)]).size:
        rows = row_numbers(repeated.index[repeated == repeated.iloc[0]].to_numpy())
        raise ReadError(
            f"In {second_file}, {quoted(second_name)} has {counted(repeated.nunique(), 'repeated ID')}, as in {rows}. "
            "The joined file needs one row for each ID. Remove the repeats, or open that file and join the other.",
            "on",
        )
    matches: Ints = np.append(known.index, -1)[pd.Index(known).get_indexer(pd.Index(ours))]
    added = other.frame.drop(columns=other.frame.columns[find_column(second_name, other.frame.columns)])
    taken = set(map(fold, table.frame.columns))
    names = {name: f"{name} ({second_file})" if fold(name) in taken else name for name in added.columns}
    added = added.reset_index(drop=True).rename(columns=names).reindex(matches).set_axis(table.frame.index)
    entries = table.entries | {names[name]: entry for name, entry in other.entries.items() if name in names}
    table = replace(table, frame=pd.concat([table.frame, added], axis=1), entries=entries)
    if request.rows and not table.whole:  # a preview cannot count the matches
        return table
    if not (found := int((matches >= 0).sum())):
        neither = f"No ID in {quoted(first_name)} of {first_file} is in {quoted(second_name)} of {second_file}."
        raise ReadError(f"{neither} Name the column that identifies people in both (`on`).", "on")
    unused = len(theirs) - np.unique(matches[matches >= 0]).size
    remark = (
        f"{second_file} was joined by {quoted(first_name)}. Of {counted(matches.size, 'row')} in {first_file}, "
        f"{found:,} found a match and {matches.size - found:,} did not. Of {counted(len(theirs), 'row')} in "
        f"{second_file}, {len(theirs) - unused:,} did and {unused:,} did not."
    )
    return replace(table, remarks=[*table.remarks, remark])


def _ids(table: FileTable, name: str, file: str) -> pd.Series:
    """Return each row's ID in one spelling, so that 7 in one file is “007” in the other."""
    try:
        levels = Column(table.frame, name).levels
    except DataError as error:
        raise ReadError(f"In {file}: {error}", "on") from None
    spelled = [text.lstrip("0") or "0" if text.isdigit() else text for text in map(fold, levels.values)]
    return pd.Series(np.array([*spelled, None], dtype=object)[levels.codes], dtype=object)
