"""An answer key as people type, paste or save it. Three forms are read, and anything else is refused.

Q1: A            item,topic,key           Q1,Q2        AC
Q2: C            Q1,sums,A                A,C
                 Q2,angles,C
a line for each item, or a table          two rows     the answers alone, in order
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from dif_widgets.errors import ReadError, counted, did_you_mean, listing, quoted
from dif_widgets.names import fold

from .key_answers import read_answer
from .marks import ticked

NO_KEY = ("", "-", ".", "_", "na")
Written = dict[str, Any]  # by item: an answer, a list of answers, or points by answer
Rows = list[list[str]]
Pairs = list[tuple[str, str]]  # an item's name or number, and its answer

_HEADING = re.compile(
    r"((alt|also|other|second|2nd)\w*\W*)?((answer|scoring)[ _]?)?"
    r"(keys?|answers?|solutions?|accepted|(correct|right)([ _]?(answer|option|response|choice|letter))?)"
    r"([ _.]?\d+|[ _][a-z])?:?"
)
_POINTS_HEADING = re.compile("points?|score|credit")
_NUMBER_HEADING = re.compile(r"((item|question|q)\W*)?(number|no\.?|nr\.?|#)?")
_LABELLED = re.compile(r"[^,;\t:=]+([:=])")
_CUT = re.compile(r"\s*[:=]\s*|\s*\)\s*|\.(?!\d)\s*|\s+[-–]\s+|\s+")


@dataclass(frozen=True)
class ParsedKey:
    key: Written = field(default_factory=dict)
    unused: dict[str, str] = field(default_factory=dict)  # the answers of lines that name no chosen item

    @property
    def remark(self) -> str:
        """Return a sentence on the lines that were passed over, if there are any."""
        names = listing(map(quoted, self.unused), 6)
        return f"The key also has answers for {names}. Those are not among the items, so they are not used." * bool(
            names
        )


class _Names:
    """Finds the item that a line speaks of: by its name, or by the number in its name, and never by position."""

    def __init__(self, items: Sequence[str]) -> None:
        self.items, self.exact = items, {fold(item): item for item in items}
        digits = [re.findall(r"\d+", item) for item in items]
        numbers = [own[-1].lstrip("0") for own in digits if own]
        if not numbers:  # then a number can only be a place in the list
            numbers = [str(place + 1) for place in range(len(items))]
        self.numbered = dict(zip(numbers, items, strict=True)) if len(set(numbers)) == len(items) else {}

    def find(self, label: str) -> str | None:
        label = fold(label)
        return self.exact.get(label) or (self.numbered.get(label.lstrip("0")) if label.isdecimal() else None)

    def named_in(self, cells: Sequence[str]) -> int:
        return len({fold(cell) for cell in cells} & self.exact.keys())


def parse_key(text: str, items: Sequence[str]) -> ParsedKey:
    """Return the key that the text gives these items, and what it says about any others."""
    lines = [part for line in text.splitlines() for part in _one_item_each(line) if part.strip(' \t,;"\u00a0')]
    if not lines:
        return ParsedKey()
    names, rows = _Names(items), _rows(lines)
    pairs = _across(rows, names) or _under_headings(rows, names) or _line_by_line(lines, rows, names)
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
    filled = [place for row in rows for place, cell in enumerate(row) if cell] or [0]
    return [row[min(filled) : max(filled) + 1] for row in rows]


def _across(rows: Rows, names: _Names) -> Pairs:
    """Return the pairs of a row of names over a row of answers."""
    rows = [row for row in rows if sum(map(bool, row)) > 1] or [row[0].split() for row in rows if row]
    if len(rows) < 2 or len(rows[0]) == 2 < len(rows):
        return []
    heads, answers = rows[:2]
    found = list(filter(None, map(names.find, heads)))
    if len(set(found)) < len(found) or 2 * len(found) <= len(names.items) or len(found) < 2:
        return []
    if len(rows) > 2 or len(answers) != len(heads):
        raise ReadError("Under the row of the items' names there should be one row, with a cell for each name.", "key")
    # The cells beside the items may say “KEY” under “id”.
    return [(head, cell) for head, cell in zip(heads, answers, strict=True) if names.find(head) or ticked(cell)]


def _under_headings(rows: Rows, names: _Names) -> Pairs:
    """Return the pairs of a table in which a heading says which column holds the answers."""
    top = next((at for at, row in enumerate(rows) if sum(map(bool, row)) > 1), len(rows) - 1)
    heads = list(map(fold, rows[top]))
    keys = [at for at, head in enumerate(heads) if _HEADING.fullmatch(head)]
    body = [row + [""] * (len(heads) - len(row)) for row in rows[top + 1 :]]
    if not (keys and body and heads[1:]) or names.named_in(heads):
        return []
    if long := next((row for row in body if any(row[len(heads) :])), None):
        raise _too_many_cells(long)
    columns = list(zip(*body, strict=False))
    others = [at for at in range(len(heads)) if at not in keys]
    numbered = [at for at in others if _NUMBER_HEADING.fullmatch(heads[at])]
    label = max(others, key=lambda at: (names.named_in(columns[at]), at in numbered, bool(heads[at])), default=None)
    if label is None or not (names.named_in(columns[label]) or label in numbered or len(heads) == 2):
        raise ReadError(f"No column of the key has the items' names, such as {quoted(names.items[0])}.", "key")
    # “Answers” beside “Key” counts the options. A column with a mark on only some lines may be a second key.
    keys = [at for at in keys if heads[at] != "answers"] or keys
    points = next((at for at in others if at != label and _POINTS_HEADING.fullmatch(heads[at])), None)
    sparse = [
        at
        for at in others
        if at not in (label, points) and not all(columns[at][row] for row, own in enumerate(columns[keys[0]]) if own)
    ]
    keys += [at for at in sparse if all(map(ticked, filter(None, columns[at])))]
    if len(filled := [at for at in keys if any(columns[at])]) > 1:
        found = f"The key has answers under {listing(quoted(rows[top][at]) for at in filled)}"
        raise ReadError(f"{found}. Keep one column, with “A or C” where either is right.", "key")
    pairs = list(zip(columns[label], columns[(filled or keys)[0]], strict=True))
    if points is None or len(dict(pairs)) == len(pairs):
        return pairs
    each: dict[str, list[str]] = {}
    for (name, answer), worth in zip(pairs, columns[points], strict=True):  # a line for each of an item's answers
        each.setdefault(name, []).append(f"{answer}={worth.replace(',', '.')}")
    return [(name, "; ".join(parts)) for name, parts in each.items()]


def _too_many_cells(row: list[str]) -> ReadError:
    return ReadError(
        f"In the key, the line that starts with {quoted(row[0])} has several cells that could be its answer. Head the "
        f"answers' column “key”, or write a line for each item, such as “{row[0]}: A or C” or “{row[0]}: A, C”.",
        "key",
    )


def _line_by_line(lines: list[str], rows: Rows, names: _Names) -> Pairs:
    """Return the pairs of lines that start with an item's name, or with rising numbers."""
    pairs = [_name_and_answer(line, row, names) for line, row in zip(lines, rows, strict=True)]
    while pairs and not (names.find(pairs[0][0]) or ticked(pairs[0][1]) or pairs[0][0].isdecimal()):  # a title
        pairs, rows = pairs[1:], rows[1:]
    labels = [label for label, _ in pairs]
    numbers = [int(label) for label, answer in pairs if label.isdecimal() and answer and len(label) < 10]
    rising = len(numbers) == len(pairs) > 1 and all(first < second for first, second in pairwise(numbers))
    # Where items are called 1, 2 and 3, a line of answers starts with a name too.
    if not (
        rising or names.named_in([label for label, answer in pairs if answer and (pairs[1:] or not label.isdecimal())])
    ):
        return []
    for label, row in zip(labels, rows, strict=True):
        if label == row[0] and any(row[2:]):
            raise _too_many_cells(row)
    return pairs


def _name_and_answer(line: str, row: list[str], names: _Names) -> tuple[str, str]:
    if row[1:] and (names.find(row[0]) or not _LABELLED.match(line)) and not names.named_in(_CUT.split(row[0])[:-1]):
        return row[0], row[1]
    line = line.strip() if any(row[1:]) else row[0]
    cuts = [(line[: cut.start()], line[cut.end() :]) for cut in _CUT.finditer(line)]
    marked = [cut for cut in cuts if line[len(cut[0]) :].lstrip()[:1] in ":="]
    return next((cut for cut in reversed(cuts) if names.find(cut[0])), next(iter(marked or cuts), (line, "")))


def _in_order(lines: list[str], rows: Rows, items: Sequence[str]) -> list[str]:
    cells = [cell for row in rows for cell in (row if any(row[1:]) else "".join(row[:1]).split())]
    lines = [line.strip(' \t,;"') for line in lines]
    if _HEADING.fullmatch(fold(lines[0])):
        cells, lines = cells[len(lines[0].split()) :], lines[1:]
    elif cells and _HEADING.fullmatch(fold(cells[0])):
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


def _matched(pairs: Pairs, names: _Names) -> ParsedKey:
    answers: dict[str, str] = {}
    for label, answer in pairs:
        if (name := names.find(label)) and fold(answers.setdefault(name, answer)) != fold(answer):
            raise ReadError(f"The key has two lines for {quoted(name)}. To accept either, write “A or B”.", "key")
    unused = {label: answer for label, answer in pairs if not names.find(label) and fold(answer) not in NO_KEY}
    left = [item for item in names.items if item not in answers]
    if left and any(label.isdecimal() and fold(label) not in names.exact for label, _ in pairs):
        raise ReadError(
            f"The key's lines are numbered, and none has the number of {quoted(left[0])} alone. Start each line with "
            "its item's name, or give just the answers in order.",
            "key",
        )
    if left and unused:
        label = next(iter(unused))
        found = f"In the key, {quoted(label)} is none of the items, and {quoted(left[0])} has no line."
        raise ReadError(f"{found}{did_you_mean(label, left)} For an item with no key, write “-”.", "key")
    given = [item for item in names.items if fold(answers.get(item, "")) not in NO_KEY]
    return ParsedKey({item: read_answer(answers[item]) for item in given}, unused)
