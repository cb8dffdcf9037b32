"""An answer key as people type, paste or save it: a table, a line for each item, or the answers alone, in order."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from dif_widgets.data.columns.levels import as_number
from dif_widgets.errors import ReadError, counted, listing, quoted
from dif_widgets.names import fold

from .key_answers import read_answer
from .key_tables import (
    KEY_HEADING,
    ItemNames,
    Pairs,
    Rows,
    in_two_rows,
    refuse_lone_header,
    too_many_cells,
    under_headings,
)
from .multiple_marks import ticked

NO_KEY = ("", "-", ".", "_", "na")
Written = dict[str, Any]  # by item: an answer, a list of answers, or points by answer
_LABELLED = re.compile(r"[^,;\t:=]+([:=])")
_CUT = re.compile(r"\s*[:=]\s*|\s*\)\s*|\.(?!\d)\s*|\s+[-–]\s+|\s+")


@dataclass(frozen=True)
class ParsedKey:
    key: Written = field(default_factory=dict)
    unused: dict[str, str] = field(default_factory=dict)  # the answers of lines that name no chosen item

    @property
    def remark(self) -> str:
        """Return a sentence on the lines that were passed over, if there are any."""
        if not self.unused:
            return ""
        names = listing(map(quoted, self.unused), 6)
        return f"The key also has answers for {names}. Those are not among the items, so they are not used."


def parse_key(text: str, items: Sequence[str]) -> ParsedKey:
    """Return the key that the text gives these items, and what it says about any others."""
    lines = [part for line in text.splitlines() for part in _one_item_each(line) if part.strip(' \t,;"\u00a0')]
    if not lines:
        return ParsedKey()
    names, rows = ItemNames(items), _rows(lines)
    refuse_lone_header(rows, names)
    pairs = in_two_rows(rows, names) or under_headings(rows, names) or _line_by_line(lines, rows, names)
    return _matched(pairs or list(zip(items, _in_order(lines, rows, items), strict=True)), names)


def _one_item_each(line: str) -> list[str]:
    """Return the parts of a line such as “Q1: A, Q2: B”."""
    found = _LABELLED.match(line)
    return re.split(rf"[,;]\s*(?=[^,;:=]+{found[1]})", line) if found else [line]


def _rows(lines: list[str]) -> Rows:
    """Return the cells, under the separator that most lines have, without the columns that are empty at either end."""
    separator = max("\t;,", key=lambda mark: sum(mark in re.sub('"[^"]*"', "", line) for line in lines))
    try:
        rows = [
            [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
            for line in lines
        ]
    except csv.Error:
        raise ReadError("The key has a line that is too long to be an answer.", "key") from None
    filled = [index for row in rows for index, cell in enumerate(row) if cell] or [0]
    return [row[min(filled) : max(filled) + 1] for row in rows]


def _line_by_line(lines: list[str], rows: Rows, names: ItemNames) -> Pairs:
    """Return the pairs of lines that start with an item's name or with rising numbers, or none if they do not."""
    pairs = [_name_and_answer(line, row, names) for line, row in zip(lines, rows, strict=True)]
    while pairs and not (names.find(pairs[0][0]) or ticked(pairs[0][1]) or re.search(r"\d", pairs[0][0])):  # a title
        pairs, rows = pairs[1:], rows[1:]
    labels = [label for label, answer in pairs if answer]
    rising = len(labels) > 1 and all(first < second for first, second in pairwise(map(as_number, labels)))
    lone_number = len(pairs) == 1 and pairs[0][0].isdecimal()  # the first of a line of answers
    if lone_number or not (rising or names.named_in(labels)):
        return []
    for (label, _), row in zip(pairs, rows, strict=True):
        if label == row[0] and any(row[2:]):
            raise too_many_cells(row)
    return pairs


def _name_and_answer(line: str, row: list[str], names: ItemNames) -> tuple[str, str]:
    """Return a line's first two cells, or its parts before and after a colon, a bracket, a space or the like."""
    first_cell_has_both = names.find(_CUT.split(row[0])[0]) or _LABELLED.match(line)
    if row[1:] and (names.find(row[0]) or not first_cell_has_both):
        return row[0], row[1]
    line = line.strip() if any(row[1:]) else row[0]
    cuts = [(line[: cut.start()], line[cut.end() :], cut[0].strip()) for cut in _CUT.finditer(line)]
    named, marked = [cut for cut in cuts if names.find(cut[0])], [cut for cut in cuts if cut[2]]
    return (named[::-1] or marked or cuts or [(line, "", "")])[0][:2]


def _in_order(lines: list[str], rows: Rows, items: Sequence[str]) -> list[str]:
    cells = [cell for row in rows for cell in (row if any(row[1:]) else "".join(row[:1]).split())]
    lines = [line.strip(' \t,;"') for line in lines]
    if KEY_HEADING.fullmatch(fold(lines[0])):
        cells, lines = cells[len(lines[0].split()) :], lines[1:]
    elif cells and KEY_HEADING.fullmatch(fold(cells[0])):
        del cells[0]
    readings, run = [cells, lines], "".join(cells)
    if len({len(cell) for cell in cells[:-1]}) < 2 and all(ticked(mark) or mark in NO_KEY for mark in run):
        readings.insert(1 if len(cells) == len(items) or "" in cells else 0, list(run))  # “ACADB BAAAA”
    if answers := next((reading for reading in readings if len(reading) == len(items)), None):
        return answers
    raise ReadError(
        f"The key seems to have {counted(len(readings[0]), 'answer')}, for {counted(len(items), 'item')}. Give one for "
        f"each item, with “-” where there is none, or write a line for each, such as “{items[0]}: A”.",
        "key",
    )


def _matched(pairs: Pairs, names: ItemNames) -> ParsedKey:
    answers: dict[str, str] = {}
    for label, answer in pairs:
        if (name := names.find(label)) and fold(answers.setdefault(name, answer)) != fold(answer):
            raise ReadError(f"The key has two lines for {quoted(name)}. To accept either, write “A or B”.", "key")
    others = [(label, answer) for label, answer in pairs if not names.find(label)]
    if alone := next((label + answer for label, answer in others if not label or (ticked(label) and not answer)), None):
        raise ReadError(f"In the key, {quoted(alone)} has a line to itself. To accept either, write “A or B”.", "key")
    unused = {label: answer for label, answer in others if fold(answer) not in NO_KEY}
    left = [item for item in names.items if item not in answers]
    if left and (unused or not names.named_in([label for label, _ in pairs])):
        odd = f", and {quoted(next(iter(unused)))} is none of the items" if unused else ""
        raise ReadError(
            f"The key has no line for {quoted(left[0])}{odd}. Start each line with an item's name, or with the number "
            "in its name, and write “-” for an item with no key.",
            "key",
        )
    given = [item for item in names.items if fold(answers.get(item, "")) not in NO_KEY]
    return ParsedKey({item: read_answer(answers[item]) for item in given}, unused)
