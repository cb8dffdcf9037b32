"""Two-digit score codes, as TIMSS, PIRLS and PISA deliver them: the first digit is the points, and 7 means none."""

from collections.abc import Sequence

import numpy as np

from dif_widgets.data.columns.column import Column
from dif_widgets.data.columns.value_counts import ValueCounts
from dif_widgets.errors import DataError, listing, quoted
from dif_widgets.options.base import Spec

NO_CREDIT = 7
FIRST_DIGITS = (0, 1, 2, 3, NO_CREDIT)
FIRST_MISSING_CODE = 90
MAX_CODES = 20
MIN_GAP = 4
# The second digit numbers the kinds of answer from 0 or 1, and 9 is “any other”.
OPENING_DIGITS = (0, 1, 2, 9)
NEVER_CODES = (6, 7, 8)  # no item has so many kinds of wrong answer


def _codes(column: Column) -> ValueCounts:
    """Return the column's numbers without missing codes. A wrong answer's code counts even if marked as missing."""
    marked = column.level_numbers[column.marked_missing]
    value_counts = column.value_counts.without(marked[marked // 10 != NO_CREDIT])
    return value_counts.without(value_counts.values[value_counts.values >= FIRST_MISSING_CODE])


def holds_score_codes(column: Column) -> bool:
    """Return whether the numbers lie in clumps at the starts of those tens, with a gap that no scale would leave."""
    if column.continuous or column.value_counts.size > MAX_CODES or column.value_counts.values.max(initial=0) >= 100:
        return False
    codes = _codes(column)
    tens, first = np.unique(codes.values // 10, return_index=True)
    if tens.size < 2 or (codes.values % 1).any() or not np.isin(tens, FIRST_DIGITS).all() or not {1, 2} & set(tens):
        return False
    if not np.isin(codes.values[first] % 10, OPENING_DIGITS).all() or np.isin(codes.values, NEVER_CODES).any():
        return False
    steps = np.diff(codes.values).astype(int)
    if NO_CREDIT in tens:
        return codes.skips_steps(int(first[-1]))
    is_even = np.gcd.reduce(steps) > 1  # as points of 0, 10 and 20 are
    return not is_even and any(codes.skips_steps(int(cut)) for cut in np.flatnonzero(steps >= MIN_GAP) + 1)


def points_by_first_digit(column: Column) -> dict[str, int]:
    """Return the points that such codes customarily earn. A lone 9 is left to be marked as missing."""
    codes = [int(code) for code in _codes(column).values if code != 9]
    return {str(code): code // 10 % NO_CREDIT for code in codes}


def refuse_score_codes(spec: Spec, columns: Sequence[Column]) -> None:
    """Stop at such codes in these unkeyed items, unless the spec says what the numbers are."""
    if spec.kind or spec.order or spec.target is not None or not (found := list(filter(holds_score_codes, columns))):
        return
    first, points = found[0], {int(code): worth for code, worth in points_by_first_digit(found[0]).items() if worth}
    others = f" So do those of {listing((quoted(column.name) for column in found[1:]), 4)}." if found[1:] else ""
    takes_key = "key" in spec.option_names()
    fix = (
        f"Give each code its points (`key`), which for this item may be {points}."
        if takes_key
        else "Recode them as points, or mark the right answers (`target`) and the others (`other`)."
    )
    raise DataError(
        f"{quoted(first.name)} has the values {first.found(~first.absent)}, which look like two-digit score codes and "
        f"not like amounts.{others} {fix} If they are amounts, say which kind of item they are (`kind`).",
        "key" if takes_key else "kind",
    )
