"""Answers to a keyed item that are no options. They would be scored as wrong, although most stand for a blank."""

from collections.abc import Iterable, Mapping

import numpy as np

from dif_widgets.errors import DataError, listing, quoted
from dif_widgets.names import Level
from dif_widgets.options.base import Spec
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Ints

from .columns import row_numbers
from .keys import Key
from .marks import Options, ticked
from .suspects import Doubt, suspects

FIRST_OPTIONS = {0, 1, 2, 3}


def no_options(options: Options, every_answer: Iterable[Level]) -> list[int]:
    """Among the levels: missing codes, signs such as “*”, numbers among letters, and 0 if no item's key is 0.

    A wrong answer may be any number, however wild, and options 1 and 2 together may be written 12.
    """
    column = options.column
    codes = [value for value, doubt in suspects(column, column.missing).items() if doubt == Doubt.CODE]
    found = {place for value in codes for place in column.places(value)}
    for place, value in enumerate(column.levels.values):
        is_sign = not any(map(str.isalnum, str(value)))
        is_number = np.isfinite(column.level_numbers[place])
        if (options.marked and is_sign) or (options.lettered and is_number):
            found.add(place)
    if options.marked and set(options.numbers.tolist()) >= FIRST_OPTIONS and ("0",) not in map(ticked, every_answer):
        found.update(options.places(0))
    return sorted(found)


def refuse_strays(spec: Spec, keys: Mapping[str, Key], rows: Ints) -> None:
    every_answer = {answer for key in keys.values() for answer in key.answers}
    for name, key in keys.items():
        still_working()
        column = key.options.column
        if not (places := [place for place in no_options(key.options, every_answer) if not key.right[place]]):
            continue
        held = np.isin(column.codes, places) & ~column.holds(spec.codes("valid", name))
        if (found := rows[held[rows]]).size:
            values = listing((column.describe(column.levels.values[at]) for at in column.present(found)), 6)
            raise DataError(
                f"In {quoted(name)}, {values} may be a code for a missing answer, and not an option "
                f"({row_numbers(found)}). Mark each as missing (`missing`), or as a real, wrong answer (`valid`).",
                "missing",
            )
