"""Whether a covariate's numbers are amounts, or codes for categories, when the user has not said."""

import numpy as np

from dif_widgets.names import fold
from dif_widgets.options.base import Spec
from dif_widgets.stats.arrays import Ints

from .column import Column

FEW_VALUES = 10
# Text counts as numbers if more than this many of its different values are, and more than this share.
MIN_NUMBERS, MIN_NUMBER_SHARE = 5, 0.7


def may_be_codes(column: Column) -> bool:
    """Return whether a column of a few whole numbers could as well be categories as amounts, with nothing to say."""
    rows = np.flatnonzero(~column.absent)
    if not (column.stored_as_numbers and rows.size) or _all_labelled(column, rows):
        return False
    values = column.distinct(rows)
    return 2 < values.size <= FEW_VALUES and not (values % 1).any()


def codes_are_labelled(column: Column) -> bool:
    """Return whether every value has a label, which makes them categories unless they are declared quantities."""
    return _all_labelled(column, np.flatnonzero(~column.absent))


def _all_labelled(column: Column, rows: Ints) -> bool:
    if not column.labels:
        return False
    values = column.distinct(rows)
    return 0 < values.size <= len(column.labels) and all(column.label(value) for value in values.tolist())


def _is_numeric(column: Column, rows: Ints) -> bool:
    """Return whether a column holds numbers. A stray word does not count, so that it is reported and not a level."""
    if column.stored_as_numbers:
        return True
    if column.series.dtype == "category":
        return False
    numeric = np.isfinite(column.level_numbers[column.present(rows)])
    return bool(numeric.all() or numeric.sum() > max(MIN_NUMBERS, MIN_NUMBER_SHARE * numeric.size))


def is_an_amount(spec: Spec, column: Column, rows: Ints) -> bool:
    """Say whether a covariate is an amount: as the spec declares, or else as its values suggest."""
    categorical, quantity = (fold(column.name) in map(fold, spec.named(one)) for one in ("categorical", "quantities"))
    return quantity or (not categorical and _is_numeric(column, rows) and not _all_labelled(column, rows))
