"""The rows of one person, when `person` says who is who."""

import numpy as np
import pandas as pd

from dif_widgets.data.columns.codebook import attach, entry_of, remarks_of, source_of
from dif_widgets.data.columns.column import Column
from dif_widgets.data.columns.levels import BLANK
from dif_widgets.errors import DataError, counted, listing, quoted
from dif_widgets.names import fold
from dif_widgets.options.base import Spec
from dif_widgets.stats.arrays import Bools, Ints, combine

ABSENT = -1  # as a row's position


def repeated_rows(spec: Spec, columns: dict[str, Column]) -> Bools:
    """Return which rows only repeat a person's first row on that occasion, and refuse any that differ.

    A row with no ID stands alone.
    """
    if spec.person is None or spec.named("rater"):
        return np.zeros(len(next(iter(columns.values())).series), dtype=bool)
    person = columns[spec.person]
    keys = [person, *(columns[name] for name in spec.named("occasion"))]
    first = first_rows(combine(*(key.codes for key in keys)))
    repeated = (first != np.arange(first.size)) & ~np.any([key.absent for key in keys], axis=0)
    later = np.flatnonzero(repeated)
    if not later.size:
        return repeated
    for column in columns.values():
        differing = later[column.codes[later] != column.codes[first[later]]]
        if differing.size:
            people = counted(np.unique(first[differing]).size, "person", "people")
            who = "one person on one occasion" if len(keys) > 1 else "one person"
            raise DataError(
                f"By {listing(quoted(key.name) for key in keys)}, rows {first[differing[0]] + 1:,} and "
                f"{differing[0] + 1:,} are {who}, but they differ in {quoted(column.name)}, as do the rows of {people} "
                f"in all. {other_shapes(spec)} Otherwise keep one row for each, or mark an ID that stands for nobody "
                "as missing (`missing`).",
                "person",
            )
    return repeated


def other_shapes(spec: Spec) -> str:
    """Return the sentence that says how to declare the tables in which a person has several rows."""
    occasions = "occasion" in spec.roles() and not spec.named("occasion")
    return (
        "If the data have a row for each answer, say so (`long`); if for each rating, name the column of raters "
        f"(`rater`){'; if for each occasion, name that column (`occasion`)' if occasions else ''}."
    )


def people_of(spec: Spec, columns: dict[str, Column]) -> Ints | None:
    """Return each row's person, where people have a row for each rating or occasion. A row with no ID stands alone."""
    if spec.person is None or not (spec.named("rater") or spec.named("occasion")):
        return None
    person = columns[spec.person]
    return np.where(person.absent, len(person.levels.values) + np.arange(person.absent.size), person.codes)


def count_people(groups: Ints, people: Ints | None, count: int) -> Ints:
    """Return how many different people each of `count` groups has. Without `people`, every row is one."""
    if people is not None and people.size:
        groups = groups[np.unique(combine(groups, people), return_index=True)[1]]
    return np.bincount(groups, minlength=count)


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
