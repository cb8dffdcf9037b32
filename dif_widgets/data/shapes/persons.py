"""The rows of one person, when `person` says who is who."""

import numpy as np
import pandas as pd

from dif_widgets.data.columns.codebook import attach, entry_of, remarks_of, source_of
from dif_widgets.data.columns.column import Column
from dif_widgets.data.columns.levels import BLANK
from dif_widgets.errors import DataError, counted, quoted
from dif_widgets.names import fold
from dif_widgets.options.base import Spec
from dif_widgets.stats.arrays import Bools, Ints

ABSENT = -1  # as a row's position


def repeated_rows(spec: Spec, columns: dict[str, Column]) -> Bools:
    """Return which rows only repeat a person's first row, and refuse any that differ. A row with no ID stands alone."""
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
    """Return, for each row, the first row with the same code."""
    first = np.full(int(codes.max(initial=BLANK)) + 2, codes.size)  # the last is for BLANK
    np.minimum.at(first, codes, np.arange(codes.size))
    return first[codes]


def with_traits_filled(spec: Spec, person: str, data: pd.DataFrame) -> pd.DataFrame:
    """Return ratings in which what one of a person's rows says about them, such as their group, is on all."""
    names = [name for name, role in spec.columns.items() if role not in ("person", "rater", "task")]
    traits = (Column(data, name, spec.columns[name]) for name in names if name not in spec.examined)
    if not (with_blanks := [column for column in traits if column.blank.any()]):
        return data
    people, filled = Column(data, person, "person", spec.codes("missing", person)).codes, data.copy(deep=False)
    for column in with_blanks:
        given = np.flatnonzero(~column.blank & (people != BLANK))[::-1]  # of several assignments, the last stands
        first = np.full(int(people.max()) + 2, ABSENT)
        first[people[given]] = given
        rows = np.where(column.blank & (first[people] != ABSENT), first[people], np.arange(len(data)))
        filled[column.series.name] = column.series.array.take(rows)
    used = set(map(fold, spec.columns))
    entries = {str(name): entry_of(data, str(name)) for name in data.columns if fold(name) in used}
    return attach(filled, entries, source_of(data), remarks_of(data))
