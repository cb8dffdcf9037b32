"""An answer key that is a table: a row of names over a row of answers, or columns under headings."""

import re
from collections.abc import Sequence

from dif_widgets.data.columns.levels import as_number
from dif_widgets.errors import ReadError, listing, quoted
from dif_widgets.names import fold

from .multiple_marks import ticked

Rows = list[list[str]]
Pairs = list[tuple[str, str]]  # an item's name or number, and its answer

KEY_HEADING = re.compile(
    r"((alt|also|other|second|2nd)\w*\W*)?((answer|scoring)[ _]?)?"
    r"(keys?|answers?|solutions?|accepted|(correct|right)([ _]?(answer|option|response|choice|letter))?)"
    r"([ _.]?\d+|[ _][a-z])?:?"
)
_POINTS_HEADING = re.compile(r"(max\w*\W*)?(points?|score|credit|weight)")
_NUMBER_HEADING = re.compile(r"((item|question|q)\W*)?(number|no\.?|nr\.?|#)?")


class ItemNames:
    """The chosen items, which a key may speak of by name or by the number in the name."""

    def __init__(self, items: Sequence[str]) -> None:
        self.items, self.exact = items, {fold(item): item for item in items}
        numbers = [float(digits[-1]) for item in items if (digits := re.findall(r"\d+", item))]
        if not numbers:  # then a number can only be a place in the list
            numbers = list(range(1, len(items) + 1))
        self._numbered = dict(zip(numbers, items, strict=True)) if len(set(numbers)) == len(items) else {}

    def find(self, label: str) -> str | None:
        return self.exact.get(fold(label)) or (self._numbered.get(as_number(label)) if label[:1].isdigit() else None)

    def named_in(self, cells: Sequence[str]) -> int:
        """Return how many of the items these cells name in full."""
        return len(set(map(fold, cells)) & self.exact.keys())


def refuse_lone_header(rows: Rows, names: ItemNames) -> None:
    """Refuse a table that ends at its header, which holds headings such as “item, key”, or else the items' names."""
    *above, cells = ([fold(cell) for cell in row if cell] for row in rows)
    if not cells or any(row[1:] or not cells[1:] for row in above) or any(map(ticked, cells[1:])):
        return
    # “Right” and “correct” may be answers, so they count only beside a heading for the items.
    headings = [cell for cell in cells[1:] or cells if KEY_HEADING.fullmatch(cell)]
    headed = any(_NUMBER_HEADING.fullmatch(cells[0]) or re.search("key|answer|solution", cell) for cell in headings)
    named = names.named_in(cells)
    if named > max(1, len(names.items) // 2) or (headed and not named):
        raise ReadError("The key has a header row, but no answers under it. Fill them in.", "key")


def in_two_rows(rows: Rows, names: ItemNames) -> Pairs:
    """Return the pairs of a row of names over a row of answers, or none if the table is not that."""
    rows = [row for row in rows if sum(map(bool, row)) > 1] or ["".join(row).split() for row in rows]
    if len(rows) < 2 or len(rows[0]) == 2 < len(rows):
        return []
    heads, answers = rows[:2]
    found = list(filter(None, map(names.find, heads)))
    if len(set(found)) < len(found) or len(found) <= max(1, len(names.items) // 2):
        return []
    if len(rows) > 2 or len(answers) != len(heads):
        raise ReadError("Under the row of the items' names there should be one row, with a cell for each name.", "key")
    # The cells beside the items may say “KEY” under “id”.
    return [(head, cell) for head, cell in zip(heads, answers, strict=True) if names.find(head) or ticked(cell)]


def under_headings(rows: Rows, names: ItemNames) -> Pairs:
    """Return the pairs of a table in which a heading says which column holds the answers, or none."""
    for top, row in enumerate(rows[:-1]):
        if names.named_in(row):
            break
        if sum(map(bool, row)) < 2:
            continue
        if any(KEY_HEADING.fullmatch(fold(cell)) for cell in row):
            return _pairs(row, rows[top + 1 :], names)
        if len(row) == 2 and _POINTS_HEADING.fullmatch(fold(row[1])):
            raise ReadError(f"The key has {quoted(row[1])}, but no answers. Head their column “key”.", "key")
    return []


def _pairs(headings: list[str], body: Rows, names: ItemNames) -> Pairs:
    if long := next((row for row in body if any(row[len(headings) :])), None):
        raise too_many_cells(long)
    heads = list(map(fold, headings))
    columns = [["".join(row[at : at + 1]) for row in body] for at in range(len(heads))]
    keys = [at for at, head in enumerate(heads) if KEY_HEADING.fullmatch(head)]
    others = [at for at in range(len(heads)) if at not in keys]
    numbered = [at for at in others if _NUMBER_HEADING.fullmatch(heads[at]) and any(columns[at])]
    label = max(others, key=lambda at: (names.named_in(columns[at]), at in numbered, bool(heads[at])), default=None)
    points = next((at for at in others if _POINTS_HEADING.fullmatch(heads[at])), None)
    if label in (None, points) or not (names.named_in(columns[label]) or label in numbered or len(heads) == 2):
        raise ReadError(f"No column of the key has the items' names, such as {quoted(names.items[0])}.", "key")
    keys = [at for at in keys if heads[at] != "answers"] or keys  # beside “Key”, that counts the options
    keys += [at for at in others if at not in (label, points) and _may_be_a_second_key(columns[at], columns[keys[0]])]
    if len(filled := [at for at in keys if any(columns[at])]) > 1:
        found = f"The key has answers under {listing(quoted(headings[at]) for at in filled)}"
        raise ReadError(f"{found}. Keep one column, with “A or C” where either is right.", "key")
    pairs = list(zip(columns[label], columns[(filled or keys)[0]], strict=True))
    if points is None or len(dict(pairs)) == len(pairs):
        return pairs
    by_item: dict[str, list[str]] = {}
    for (name, answer), worth in zip(pairs, columns[points], strict=True):  # a line for each of an item's answers
        by_item.setdefault(name, []).append(f"{answer}={worth.replace(',', '.')}")
    return [(name, "; ".join(parts)) for name, parts in by_item.items()]


def _may_be_a_second_key(cells: list[str], answers: list[str]) -> bool:
    """Return whether a column has an option beside some of the answers, and nothing beside the others."""
    beside = [cell for cell, answer in zip(cells, answers, strict=True) if answer]
    return not all(beside) and all(map(ticked, filter(None, beside)))


def too_many_cells(row: list[str]) -> ReadError:
    return ReadError(
        f"In the key, the line that starts with {quoted(row[0])} has several cells that could be its answer. Head the "
        f"answers' column “key”, or write a line for each item, such as “{row[0]}: A or C” or “{row[0]}: A, C”.",
        "key",
    )
