"""The top of a text file or sheet: which row names the columns, and which rows under it are not respondents."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import pandas as pd
from numpy.typing import ArrayLike

from dif_widgets.data.columns.codebook import Entry
from dif_widgets.errors import ReadError, listing
from dif_widgets.names import fold

from .numbers import SPACES, all_numbers, columns_of, filled, is_number
from .request import FileTable, Request

SAMPLE_ROWS = 200
Rows = Sequence[Sequence[str]]

# Qualtrics's own columns, and what its second row calls them.
QUALTRICS_COLUMNS = {("ResponseId", "Response ID"), ("StartDate", "Start Date"), ("V1", "ResponseID")}
QUALTRICS_IMPORT_ID = re.compile(r"""\{["']ImportId["']""")
# What SurveyMonkey's second row holds under a question that has no parts.
SURVEYMONKEY_FILLERS = ("Response", "Open-Ended Response")
_CANVAS_QUESTION = re.compile(r"\d+: ")
RULE = re.compile("[-–—= ]+")


@dataclass(frozen=True, kw_only=True)
class Header:
    row: int  # from 0
    cells: Sequence[str]
    extra_rows: int = 0
    extra_kind: str = ""
    wording: dict[str, str] = field(default_factory=dict)  # by column name

    @property
    def end(self) -> int:
        """Return the index of the first row of data."""
        return self.row + 1 + self.extra_rows

    def table(
        self, names: Sequence[str], columns: Sequence[ArrayLike], assumed: Sequence[str], digits: Mapping[str, int]
    ) -> FileTable:
        frame = pd.DataFrame(dict(enumerate(columns)), copy=False).set_axis(names, axis=1)
        entries = {name: Entry(label=self.wording[name]) for name in names if self.wording.get(name, name) != name}
        entries |= {name: entries.get(name, Entry()) | Entry(digits=count) for name, count in digits.items()}
        layout = [f"column names in row {self.row + 1}"]
        if extra := [str(row + 1) for row in range(self.row + 1, self.end)]:
            layout.append(f"{'rows' if extra[1:] else 'row'} {listing(extra)} as {self.extra_kind}, not as data")
        return FileTable(frame, entries, assumed=[*assumed, *layout])


def column_names(cells: Sequence[str]) -> list[str]:
    """Return a different name for each column. One with no heading, or with a shared one, gets its number."""
    headings = [" ".join(cell.split()) for cell in cells]
    uses = Counter(headings)
    return [
        f"column {index}" if not heading else f"{heading} (column {index})" if uses[heading] > 1 else heading
        for index, heading in enumerate(headings, start=1)
    ]


def _questions(cells: Sequence[str]) -> dict[str, str]:
    """Return the question of each column that is headed by its points, as in Canvas: it is the heading before."""
    return {
        name: " ".join(before.split())
        for name, (before, heading) in zip(column_names(cells)[1:], pairwise(cells), strict=True)
        if _CANVAS_QUESTION.match(before) and is_number(heading)
    }


def find_header(rows: Rows, request: Request) -> Header:
    if request.header_row in (None, 1) and (header := _surveymonkey(rows)):
        return header
    row = _row_of_names(rows, request)
    guessed = None if request.header_row else _described(rows, row)
    return _qualtrics(rows, row) or guessed or Header(row=row, cells=rows[row], wording=_questions(rows[row]))


def _row_of_names(rows: Rows, request: Request) -> int:
    """Return the row of column names: by default the first to fill most columns, as titles and notes fill few."""
    counts = [sum(bool(cell.strip(SPACES)) for cell in row) for row in rows]
    if request.header_row is not None:
        if not any(counts[request.header_row - 1 : request.header_row]):
            raise ReadError(f"Row {request.header_row} of {request.path.name} is empty or too far down.", "header_row")
        return request.header_row - 1
    if not any(counts):
        raise ReadError(f"{request.path.name} has no data in its first {len(rows)} rows.")
    most = max(counts)
    row = next(index for index, count in enumerate(counts) if count > max(0.6 * most, min(2, most - 1)))
    names = [cell for cell in rows[row] if cell.strip(SPACES)]
    numbers = sum(map(is_number, names))
    if numbers == len(names) or (numbers > len(names) / 2 and len(set(names)) < len(names)):
        raise ReadError(
            f"Row {row + 1} of {request.path.name} holds numbers where column names were expected. "
            "Add a row of names, or say which row has them (`header_row`). A fixed-width file needs no such row if "
            "you say where its columns lie (`positions`).",
            "header_row",
        )
    return row


def _row(rows: Rows, index: int) -> Sequence[str]:
    return rows[index] if index < len(rows) else ()


def _wording(names: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    pairs = zip(column_names(names), cells, strict=False)
    return {name: " ".join(cell.split()) for name, cell in pairs if cell.strip(SPACES)}


def _qualtrics(rows: Rows, row: int) -> Header | None:
    """Return the header of a Qualtrics export, or None.

    Under the names come the questions' wording and, in a text file, import IDs. Users delete either.
    """
    names, second, third = rows[row], _row(rows, row + 1), _row(rows, row + 2)
    if any(map(QUALTRICS_IMPORT_ID.match, second)):
        extra_rows, wording = 1, {}
    elif any(map(QUALTRICS_IMPORT_ID.match, third)):
        extra_rows, wording = 2, _wording(names, second)
    elif QUALTRICS_COLUMNS.intersection(zip(names, second, strict=False)):
        extra_rows, wording = 1, _wording(names, second)
    else:
        return None
    return Header(row=row, cells=names, extra_rows=extra_rows, extra_kind="Qualtrics's header", wording=wording)


def _surveymonkey(rows: Rows) -> Header | None:
    """Return the header of a SurveyMonkey export, or None.

    The first row has each question once, over its first column; the second has the question's parts.
    """
    questions, parts = _row(rows, 0), _row(rows, 1)
    if len(questions) != len(parts) or not filled(parts):
        return None
    under = {re.sub("[ _]", "", fold(name)): part for name, part in zip(questions, parts, strict=True)}
    own_columns = under.get("respondentid") == under.get("collectorid") == ""
    below = {cell for row in rows[2:] for cell in row}
    if not own_columns and not (set(parts) - below).intersection(SURVEYMONKEY_FILLERS):
        return None
    if not own_columns and any(map(is_number, parts)):
        return None
    names, question = [], ""
    for above, part in zip(questions, parts, strict=True):
        question = above or question
        names.append(above if part in ("", *SURVEYMONKEY_FILLERS) else f"{question} - {part}")
    return Header(row=0, cells=names, extra_rows=1, extra_kind="SurveyMonkey's header")


def _described(rows: Rows, row: int) -> Header | None:
    """Return a header with a second row of dashes, wording or units, or None.

    Wording and units have different words over columns of numbers, and no value that anyone gave.
    """
    second = _row(rows, row + 1)
    if RULE.fullmatch("".join(second).strip(SPACES)):
        return Header(row=row, cells=rows[row], extra_rows=1, extra_kind="a line under the names")
    if any(map(is_number, second)):
        return None
    pairs = list(zip(second, columns_of(rows[row + 2 :]), strict=False))
    over_numbers = filled(cell for cell, column in pairs if all_numbers(column))
    if len(over_numbers) < 2 or any(filled([cell]) & filled(column) for cell, column in pairs):
        return None
    # Wording tells the columns apart, where units repeat or leave gaps.
    wording = _wording(rows[row], second) if len(filled(second)) == len(second) else {}
    return Header(row=row, cells=rows[row], extra_rows=1, extra_kind="a description of the columns", wording=wording)
