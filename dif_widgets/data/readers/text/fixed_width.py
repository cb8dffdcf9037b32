"""Text files whose columns are known by their place on the line. They are turned into tab-separated text."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import itemgetter

import numpy as np

from dif_widgets.data.readers.header import SAMPLE_ROWS
from dif_widgets.data.readers.request import Request
from dif_widgets.errors import ReadError, quoted
from dif_widgets.names import fold

BATCH_CHARACTERS = 10_000_000
_POSITION = re.compile(r"(?P<name>.+?)[\s:=]+(?P<first>[1-9]\d{0,5})(?:\s*[-–]\s*(?P<last>\d{1,6}))?")


def cut_at_positions(text: str, request: Request) -> str:
    """Return the lines cut as `positions` says, under a row of its names. They start below any `header_row`."""
    fields = _stated_fields(str(request.positions))
    above = request.header_row or 0
    lines = text.split("\n")[above:]
    longest = max(map(len, lines), default=0)
    for name, field in fields.items():
        if field.start >= longest:
            found = f"{quoted(name)} starts at position {field.start + 1:,}"
            raise ReadError(f"{found}, but no line of {request.path.name} is longer than {longest:,}.", "positions")
    return "\n" * (above - 1) + _tabbed(fields, lines, list(fields.values()))


def _stated_fields(positions: str) -> dict[str, slice]:
    fields = {}
    for part in filter(None, map(str.strip, re.split("[,;\n]", positions))):
        found = _POSITION.fullmatch(part)
        if not found or int(found["last"] or found["first"]) < int(found["first"]) or found["name"] in fields:
            raise ReadError(
                f"In `positions`, {quoted(part)} is not a new name with its first and last position, counted from 1. "
                "Write them as in “id 1-5, sex 6, answers 7-26”.",
                "positions",
            )
        fields[found["name"]] = slice(int(found["first"]) - 1, int(found["last"] or found["first"]))
    return fields


def cut_at_gaps(text: str, request: Request) -> str | None:
    """Return the lines cut where all of them have a space, or None if that does not give a field for each name.

    The names are those of the line that has the columns to split, with only spaces between its words.
    """
    wanted, top = set(map(fold, request.split)), text.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS]
    named = [at for at, line in enumerate(top) if wanted <= set(fold(line).split()) and not re.search("[\t;,|]", line)]
    if not named or '"' in text:
        return None
    header, *lines = text.split("\n")[named[-1] :]
    occupied = _occupied(lines, max(map(len, [header, *lines])))
    # The header bridges a gap within a field, as where nobody answered an item, but it need not be aligned.
    for filled in (occupied, occupied | _occupied([header], occupied.size)):
        starts = np.flatnonzero(np.diff(filled.astype(int), prepend=0) > 0).tolist()
        if len(starts) == len(header.split()) > 1:
            fields = [slice(start, end) for start, end in pairwise([*starts, filled.size])]
            return "\n" * named[-1] + _tabbed(header.split(), lines, fields)
    return None


def _occupied(lines: Sequence[str], width: int) -> np.ndarray:
    """Return, for each position, whether any line has more than a space there."""
    occupied, step = np.zeros(width, dtype=bool), max(BATCH_CHARACTERS // width, 1)
    for start in range(0, len(lines), step):
        characters = np.array(lines[start : start + step], dtype=f"U{width}").view(np.uint32).reshape(-1, width)
        occupied |= (characters > ord(" ")).any(axis=0)
    return occupied


def _tabbed(names: Iterable[str], lines: Sequence[str], fields: Sequence[slice]) -> str:
    width, cut = max((field.stop for field in fields), default=0), itemgetter(*fields, slice(0))
    cells = (cut(line.replace("\t", " ").replace('"', "'").ljust(width))[:-1] for line in lines)
    return "\n".join(map("\t".join, [names, *cells]))
