"""Answers to a keyed item that are no options. They would be scored as wrong, although most stand for a blank."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from string import ascii_uppercase

import numpy as np

from dif_widgets.data.columns.column import row_numbers
from dif_widgets.data.columns.levels import as_number
from dif_widgets.data.scoring.keys import Key
from dif_widgets.data.scoring.multiple_marks import LAST_LETTER, Options, ticked
from dif_widgets.errors import DataError, listing, quoted
from dif_widgets.names import Level
from dif_widgets.options.base import Spec
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Ints

from .suspects import Suspicion, suspects

FIRST_OPTIONS = {0, 1, 2, 3}
_WITH_NO_WORDS = re.compile(r"\W*\d[\W\d]*")  # such as “1, 3” or “2/3”


def no_options(options: Options, every_answer: Iterable[Level]) -> list[int]:
    """Return the levels that are missing codes or, in a multiple-choice item, anything but its options.

    `every_answer` holds the keys of all the items. A wrong answer may be any number, however wild, and options 1
    and 2 together may be written 12.
    """
    column = options.column
    codes = [value for value, doubt in suspects(column, column.missing).items() if doubt == Suspicion.CODE]
    found = {index for value in codes for index in column.level_indices(value)}
    keyed = {mark for answer in every_answer for mark in ticked(answer)}
    letters = _letters_on_offer(options, keyed)
    for index, value in enumerate(column.levels.values if options.marked else ()):
        marks, text = options.marks[index], str(value)
        if not options.as_sets:  # its answers may be words
            is_option = any(map(str.isalnum, text))
        elif options.lettered:
            is_option = bool(marks) and letters.issuperset(marks)
        else:
            is_option = np.isfinite(as_number(value)) or bool(_WITH_NO_WORDS.fullmatch(text))
        if not is_option:
            found.add(index)
    if options.marked and options.as_sets and set(options.numbers.tolist()) >= FIRST_OPTIONS and "0" not in keyed:
        found.update(options.level_indices(0))
    return sorted(found)


def _letters_on_offer(options: Options, keyed: set[str]) -> set[str]:
    """Return the keys' letters, the earlier ones on an answer sheet, and any that carry on from those with no gap."""
    given = {mark for marks, count in zip(options.marks, options.counts, strict=True) if count for mark in marks}
    if len(given) == 2 and not given & set("ABCD"):  # as with T and F
        return given
    last = max((letter for letter in keyed if letter <= LAST_LETTER), default="")
    letters = {letter for letter in ascii_uppercase if letter in keyed or letter <= max(last, "D")}
    for before, letter in pairwise(ascii_uppercase):
        if letter in given and (before in letters or (letter == "J" and "H" in letters)):  # many sheets have no I
            letters.add(letter)
    return letters


def refuse_stray_answers(spec: Spec, keys: Mapping[str, Key], rows: Ints) -> None:
    """Stop at an answer that is none of a keyed item's options, unless the key or `valid` names it."""
    every_answer = {answer for key in keys.values() for answer in key.answers}
    for name, key in keys.items():
        still_working()
        column = key.options.column
        if not (indices := [index for index in no_options(key.options, every_answer) if not key.named[index]]):
            continue
        held = np.isin(column.codes, indices) & ~column.holds(spec.codes("valid", name))
        if (found := rows[held[rows]]).size:
            values = listing((column.describe(column.levels.values[at]) for at in column.present(found)), 6)
            raise DataError(
                f"In {quoted(name)}, {values} may be a code for a missing answer, and not an option "
                f"({row_numbers(found)}). Mark each as missing (`missing`), or as a real, wrong answer (`valid`). "
                "If it is the right answer in another spelling, add it to the key.",
                "missing",
            )
