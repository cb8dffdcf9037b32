"""Counting each person once, when `person` says who is who."""

import numpy as np

from dif_widgets.data.columns.column import Column
from dif_widgets.data.columns.levels import BLANK
from dif_widgets.errors import DataError, counted, quoted
from dif_widgets.options.base import Spec
from dif_widgets.stats.arrays import Bools, Ints


def repeated_rows(spec: Spec, columns: dict[str, Column]) -> Bools:
    """The rows that only say again what a person's first row says. A row with no ID is a person of its own."""
    if spec.person is None or spec.named("rater"):
        return np.zeros(len(next(iter(columns.values())).series), dtype=bool)
    person = columns[spec.person]
    first = first_rows(person.codes)
    repeated = (first != np.arange(first.size)) & ~person.absent
    later = np.flatnonzero(repeated)
    if not later.size:
        return repeated
    for column in columns.values():
        differing = later[column.codes[later] != column.codes[first[later]]]
        if differing.size:
            people = counted(np.unique(first[differing]).size, "person", "people")
            raise DataError(
                f"By {quoted(person.name)}, rows {first[differing[0]] + 1:,} and {differing[0] + 1:,} are one person, "
                f"but they differ in {quoted(column.name)}, as do the rows of {people} in all. If the data have a row "
                "for each answer, say so (`long`); if for each rating, name the column of raters (`rater`). "
                "Otherwise keep one row for each person, or mark an ID that stands for nobody as missing (`missing`).",
                "person",
            )
    return repeated


def first_rows(codes: Ints) -> Ints:
    """For each row, the first row with the same code."""
    first = np.full(int(codes.max(initial=BLANK)) + 2, codes.size)  # the last place is BLANK's
    np.minimum.at(first, codes, np.arange(codes.size))
    return first[codes]
