"""Recognising a table with a row for each person and occasion. This only offers: the user decides."""

import re

import pandas as pd

from dif_widgets.data.columns.identifiers import names_a_person, possible_identifiers

from .long_shape import MAX_ROWS

MAX_OCCASIONS = 20
_OCCASION = re.compile(
    r"(?<![a-z])(wave|time|occasion|visit|session|phase|period|term|year|month|week|round|sitting|attempt|stage|pre)",
    re.IGNORECASE,
)


def occasion_shape(data: pd.DataFrame) -> dict[str, str] | None:
    """Return the columns of the person and the occasion, if IDs recur and a column named for time tells them apart."""
    if data.columns.has_duplicates:
        return None
    rows, names = data.iloc[:MAX_ROWS], data.columns.tolist()
    occasions = [name for name in names if _OCCASION.search(str(name))]
    for person in filter(names_a_person, (names[index] for index in possible_identifiers(names))):
        named = rows.loc[rows[person].notna(), [person, *(name for name in occasions if name != person)]].astype("str")
        repeats = named.duplicated(person).sum()
        if repeats < len(named) / 10:
            continue
        for occasion in named.columns[1:]:
            if named[occasion].nunique() <= MAX_OCCASIONS and named.duplicated([person, occasion]).sum() < repeats / 50:
                return {"person": str(person), "occasion": str(occasion)}
    return None
