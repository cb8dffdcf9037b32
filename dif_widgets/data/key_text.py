"""An answer key as people type, paste or save it."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from dif_widgets.errors import ReadError, counted, did_you_mean, quoted
from dif_widgets.files import PathLike, protect
from dif_widgets.names import Level, fold
from dif_widgets.options.fields import as_tuple

from .levels import plain
from .marks import alternatives, ticked
from .readers import locate, size_of

TEXT_FILES = (".csv", ".tsv", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_BYTES = 1_000_000
NO_KEY = ("", "-", ".", "_", "na")
Written = dict[str, str | list[str]]
_HEADING = re.compile(r"(answer[ _]?)?keys?|(correct|right)([ _](answer|option|response))?|answers?|solutions?")
_BETWEEN_PAIRS = re.compile(r"[,;]\s*(?=[^,;:=\n]+[:=])")  # as in “Q1: A, Q2: B”
_NUMBERED = re.compile(r"(\d+)(?:[.):]\s*|[\s,;]+)(\S.*)")


def parse_key(text: str, items: Sequence[str]) -> Written:
    """From a line for each item, with its name; a row of names over a row of answers; or the answers alone."""
    lines = [line.strip(" ") for line in _BETWEEN_PAIRS.sub("\n", text).splitlines() if line.strip(" \t,;")]
    if not lines:
        return {}
    names = {fold(item): item for item in items}
    answers = _in_two_rows(lines, names) or _by_name(lines, names) or _in_order(lines, items)
    return {item: _answer(answers[item]) for item in items if fold(answers.get(item, "")) not in NO_KEY}


def _answer(written: str) -> str | list[str]:
    first, *others = map(str, alternatives(written.strip()))
    return [first, *others] if others else first


def _cells(line: str) -> list[str]:
    separator = next((mark for mark in "\t;," if mark in line), None)
    if separator is None:
        return line.split()
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
    except csv.Error:
        raise ReadError(f"In the key, the line {quoted(line)} is too long to be an answer.", "key") from None


def _in_two_rows(lines: list[str], names: Mapping[str, str]) -> dict[str, str]:
    heads = _cells(lines[0])
    if sum(fold(head) in names for head in heads) <= max(1, len(names) // 2):
        return {}
    if len(lines) == 1 or len(heads) == 2 < len(lines):  # answers that look like names, as numbers can
        return {}
    if len(lines) > 2 or len(cells := _cells(lines[1])) != len(heads):
        raise ReadError("Under the row of the items' names there should be one row, with a cell for each name.", "key")
    return {names[fold(head)]: cell for head, cell in zip(heads, cells, strict=True) if fold(head) in names}


def _name_and_answer(line: str, names: Mapping[str, str], place: int | None) -> tuple[str, str] | None:
    """`place` is that of the answers' column, if a heading shows it."""
    cells = _cells(line)
    if place is not None and (name := next((cell for cell in cells[:place] if fold(cell) in names), None)):
        return names[fold(name)], "".join(cells[place : place + 1])
    if "\t" in line and fold(cells[0]) in names:
        return names[fold(cells[0])], cells[1]
    for cut in reversed(list(re.finditer(r"\s*[,;:=]\s*|[.)]?\s+", line))):
        if (name := fold(line[: cut.start()].strip('"'))) in names:
            return names[name], line[cut.end() :].strip('"')
    return None


def _by_name(lines: list[str], names: Mapping[str, str]) -> dict[str, str]:
    """A key may hold other items too, so a line that names none is passed over if no chosen item is left out."""
    headings = [at for at, cell in enumerate(_cells(lines[0])) if at and _HEADING.fullmatch(fold(cell))]
    pairs = [_name_and_answer(line, names, headings[0] if headings else None) for line in lines]
    if len(lines) == 1 and len(_cells(lines[0])) == len(names) > 2:
        return {}
    answers: dict[str, str] = {}
    for name, answer in filter(None, pairs):
        if fold(answers.setdefault(name, answer)) != fold(answer):
            raise ReadError(f"The key has two lines for {quoted(name)}. To accept either, write “A or B”.", "key")
    first = 1 if headings else 0
    unknown = [line for line, pair in zip(lines[first:], pairs[first:], strict=True) if not pair]
    left = [name for name in names.values() if name not in answers]
    if answers and unknown and left:
        hint = did_you_mean(_cells(unknown[0])[0].rstrip(":"), left)
        raise ReadError(f"In the key, the line {quoted(unknown[0])} names none of the items.{hint}", "key")
    return answers


def _in_order(lines: list[str], items: Sequence[str]) -> dict[str, str]:
    if len(lines) > 1 and any(_HEADING.fullmatch(fold(cell)) for cell in _cells(lines[0])):
        lines = lines[1:]
    numbered = [found for found in map(_NUMBERED.fullmatch, lines) if found]
    if len(lines) > 1 and [int(found[1]) for found in numbered] == list(range(1, len(lines) + 1)):
        readings = [[found[2] for found in numbered]]
    else:
        cells = [cell for line in lines for cell in _cells(line)]
        run = "".join(cells)
        readings = [cells, [line.strip('"') for line in lines]]
        if len({len(cell) for cell in cells[:-1]}) < 2 and all(ticked(mark) or mark in NO_KEY for mark in run):
            readings.insert(1 if len(cells) == len(items) else 0, list(run))  # “ACADB BAAAA”
    if answers := next((reading for reading in readings if len(reading) == len(items)), None):
        return dict(zip(items, answers, strict=True))
    raise ReadError(
        f"The key seems to have {counted(len(readings[0]), 'answer')}, for {counted(len(items), 'item')}. Give one for "
        f"each item, with “-” where there is none, or write a line for each, such as “{items[0]}: A”.",
        "key",
    )


def key_as_text(key: Mapping[str, Level | Sequence[Level]]) -> str:
    return "\n".join(f"{item}: {' or '.join(map(str, as_tuple(answers)))}" for item, answers in key.items())


def read_key(path: PathLike, items: Sequence[str]) -> Written:
    """Read an answer key from a text, CSV or Excel file, for `ItemScreen`'s `key`.

    The file has a row for each item, with its name and its answer; or a row of names over a row of answers; or just
    the answers, in the order of `items`. “B or C” accepts either.
    """
    if isinstance(items, str) or not len(items):
        raise ReadError("A key is read for a list of items. Give their names (`items`).", "items")
    file = locate(path)
    check_key_file(file.name, size_of(file))
    protect(file)
    try:
        content = file.read_bytes()
    except OSError as error:
        raise ReadError(f"Could not read {file.name}: {error.strerror}.", "key") from None
    if not (key := parse_key(text_of_key_file(file.name, content), list(map(str, items)))):
        raise ReadError(f"{file.name} holds no answers.", "key")
    return key


def check_key_file(name: str, size: int) -> None:
    if PurePath(name).suffix.lower() not in (*TEXT_FILES, *WORKBOOKS):
        raise ReadError(f"{quoted(name)} is no text file or workbook. Save the key as CSV, or paste it.", "key")
    if not 0 < size <= MAX_BYTES:
        raise ReadError(f"{quoted(name)} is {'too large to be a key' if size else 'empty'}.", "key")


def text_of_key_file(name: str, content: bytes) -> str:
    """A workbook's first sheet comes as if it had been pasted."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if PurePath(name).suffix.lower() in TEXT_FILES:
            return content.decode("utf-8-sig")
        rows = (
            CalamineWorkbook.from_filelike(io.BytesIO(content))
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python()
        )
    except (UnicodeError, CalamineError):
        raise ReadError(f"{quoted(name)} could not be read. Save the key as CSV UTF-8, or paste it.", "key") from None
    return "\n".join("\t".join(str(plain(cell)) for cell in row) for row in rows)
