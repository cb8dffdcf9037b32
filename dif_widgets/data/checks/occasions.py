"""Checks on a table in which people have a row for each occasion."""

import numpy as np

from dif_widgets.data.responses import Responses
from dif_widgets.data.shapes.persons import first_rows
from dif_widgets.errors import DataError, counted, quoted


def refuse_false_occasions(responses: Responses) -> None:
    """Stop if no ID recurs, or if someone's rows lie in different sampling units, which are taken as independent."""
    spec, people, rows = responses.spec, responses.people, responses.rows
    assert people is not None
    person, occasion = (responses.columns[spec.named(role)[0]] for role in ("person", "occasion"))
    if np.bincount(person.codes[~person.absent]).max(initial=0) < 2:
        raise DataError(
            f"No value of {quoted(person.name)} is on more than one row, so nobody can be followed from one "
            f"{quoted(occasion.name)} to the next. Choose an ID that stays the same, or leave out `occasion` if the "
            "occasions had different people.",
            "person",
        )
    first = rows[first_rows(people)]
    for role in ("strata", "psu") if spec.named("psu") else ("strata", "cluster"):
        for column in (responses.columns[name] for name in spec.named(role)):
            if (moved := np.flatnonzero(column.codes[rows] != column.codes[first])).size:
                movers = counted(np.unique(people[moved]).size, "person", "people")
                raise DataError(
                    f"By {quoted(person.name)}, rows {first[moved[0]] + 1:,} and {rows[moved[0]] + 1:,} are one "
                    f"person, but they differ in {quoted(column.name)}, as do the rows of {movers} in all. A person's "
                    "rows must stay together: give each person the value under which they were first sampled. If IDs "
                    f"start again in each {quoted(column.name)}, make one ID of the two columns.",
                    role,
                )
