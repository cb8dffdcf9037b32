"""Numbers that were typed or exported as text, read as they were meant. Each column is read from its own cells."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from dif_widgets.data.columns.levels import EXACT
from dif_widgets.errors import ReadError, listing, quoted

SPREADSHEET_ERRORS = ("#N/A", "#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!")
BLANKS = ("", ".", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", *SPREADSHEET_ERRORS)
DASHES = ("-", "–", "—")
SPACES = " \t\r\n\u00a0\u202f"
MARKS = {".": "point", ",": "comma"}
OTHER_MARK = {".": ",", ",": "."}
GROUPING = " '’\u00a0\u202f"


def _number_pattern(mark: str) -> str:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{OTHER_MARK[mark]}{GROUPING}]\d{{3}})+|\d+)"
    mark = re.escape(mark)
    return rf"^[-+−]?(?:(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity))[{SPACES}]?%?$"


NUMBERS = {mark: _number_pattern(mark) for mark in MARKS}
_COMPILED = {mark: re.compile(pattern) for mark, pattern in NUMBERS.items()}
_BLANKS, _DASHES = pa.array(BLANKS), pa.array(DASHES)


def is_number(cell: str, marks: Iterable[str] = MARKS) -> bool:
    return any(_COMPILED[mark].match(cell.strip(SPACES)) for mark in marks)


def filled(cells: Iterable[str]) -> set[str]:
    return {cell.strip(SPACES) for cell in set(cells)}.difference(BLANKS, DASHES)


def all_numbers(cells: Iterable[str], marks: Iterable[str] = MARKS) -> bool:
    distinct = filled(cells)
    return bool(distinct) and all(is_number(cell, marks) for cell in distinct)


def columns_of(rows: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    """Return the columns of the rows that hold more than one cell, as far as they all reach."""
    return list(zip(*(row for row in rows if len(row) > 1), strict=False))


@dataclass(kw_only=True)
class NumberReader:
    """A reader of one file's columns, which keeps track of what it took their points and commas to mean.

    In 1.234 or 1,234 the mark may be a decimal mark or a thousands separator. A column of nothing else is refused,
    except that 1.234 has a decimal point where that is the custom for this kind of file. Other columns can cast doubt
    on the custom, but never settle the question: their “1,2” may be a list, and their “3.2” a version.
    """

    file: str
    decimal: str | None
    point_is_customary: bool = True
    sample: Sequence[Sequence[str]]  # the first rows, of every column
    used: set[str] = field(default_factory=set)
    percentages: list[str] = field(default_factory=list)
    digits: dict[str, int] = field(default_factory=dict)  # of the columns that are padded with zeros

    def read(self, name: str, encoded: pa.DictionaryArray) -> ArrayLike:
        """Return a column as numbers if every cell is one, and else as text. Each distinct cell is parsed once."""
        cells = _distinct(encoded)
        # Among numbers a dash is a blank; among words it may be a value, as in + and -.
        cells = pc.if_else(pc.is_in(cells, _DASHES), None, cells)
        numbers = self._numbers(name, cells)
        if numbers is not None and _any_match(cells, r"^0\d+$"):
            self.digits[name] = pc.min(pc.utf8_length(cells)).as_py()
        return as_text(encoded) if numbers is None else compact(numbers)[encoded.indices.to_numpy()]

    @property
    def assumed(self) -> list[str]:
        marks = [f"decimal {word}" for mark, word in MARKS.items() if mark in self.used]
        if self.percentages:
            marks.append(f"45% as 45 in {listing(map(quoted, self.percentages), 3)}")
        return marks

    def _numbers(self, name: str, cells: pa.Array) -> np.ndarray | None:
        fitting = [mark for mark, pattern in NUMBERS.items() if _all_match(cells, pattern)]
        if not fitting:
            return None
        percent = _any_match(cells, "%")
        if percent and not _all_match(cells, "%$|^0$"):  # beside 45%, a half could be 0.5 or 50
            return None
        held = [mark for mark in MARKS if _any_match(cells, re.escape(mark))]
        mark = self._settle(name, held[0]) if held and len(fitting) > 1 else fitting[0]
        plain = pc.replace_substring_regex(cells, f"[{OTHER_MARK[mark]}{GROUPING}{SPACES}+%]", "")
        plain = pc.replace_substring(pc.replace_substring(plain, "−", "-"), ",", ".")
        numbers = plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
        if _loses_labels(cells, numbers):
            return None
        if held:
            self.used.add(mark)
        if percent:
            self.percentages.append(name)
        return numbers

    @cached_property
    def _shows_decimal_commas(self) -> bool:
        return any(all_numbers(cells, ",") and not all_numbers(cells, ".") for cells in columns_of(self.sample))

    def _settle(self, name: str, held: str) -> str:
        if self.decimal:
            return self.decimal
        if held == "." and self.point_is_customary and not self._shows_decimal_commas:
            return "."
        raise ReadError(
            f"{quoted(name)} in {self.file} has numbers written like 1{held}234, in which the {MARKS[held]} may be a "
            "decimal mark or a thousands separator. Say which decimal mark the file uses (`decimal`).",
            "decimal",
        )


def _distinct(encoded: pa.DictionaryArray) -> pa.Array:
    cells = pc.utf8_trim(encoded.dictionary, SPACES)
    return pc.if_else(pc.is_in(cells, _BLANKS), None, cells)


def as_text(encoded: pa.DictionaryArray) -> ArrayLike:
    return pd.array(_distinct(encoded).take(encoded.indices), dtype="str")


def compact(numbers: np.ndarray) -> np.ndarray:
    """Return the numbers as integers, if all are whole."""
    whole = bool((np.abs(numbers) < EXACT).all()) and not (numbers % 1).any()
    return numbers.astype(np.int64) if whole else numbers


def _all_match(cells: pa.Array, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(cells, pattern), min_count=0).as_py()


def _any_match(cells: pa.Array, pattern: str) -> bool:
    return pc.any(pc.match_substring_regex(cells, pattern), min_count=0).as_py()


def _loses_labels(cells: pa.Array, numbers: np.ndarray) -> bool:
    """Return whether different cells would become one number, as the labels 1.1 and 1.10 or long IDs would."""
    known = numbers[np.isfinite(numbers)]
    if np.abs(known).max(initial=0) >= EXACT and not _any_match(cells, "[.,eE]"):
        return True
    return _all_match(cells, r"^\d+\.[1-9]\d*$") and np.unique(known).size < pc.count_distinct(cells).as_py()
