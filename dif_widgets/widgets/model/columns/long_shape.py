"""Recognising a table with a row for each answer. This only offers: the user decides."""

import re
from itertools import permutations

import pandas as pd

from dif_widgets.data.columns.identifiers import names_a_person, names_an_occasion

MAX_ROWS, MAX_COLUMNS = 200_000, 30
MIN_ITEMS = 3
# The response, and such things as the time taken. A wide file has many more.
MAX_VARYING = 4
_RESPONSE = re.compile("answer|resp|score|value|correct|mark|points", re.IGNORECASE)
_RATER = re.compile("rater|judge|marker|grader|scorer|examiner", re.IGNORECASE)


def long_shape(data: pd.DataFrame) -> dict[str, str] | None:
    """Return the columns of the person, the item and the response, if the table seems to have a row for each answer.

    It does if nearly every pair of a person and an item occurs once, and little else varies within a person.
    """
    if data.shape[1] > MAX_COLUMNS or data.columns.has_duplicates:
        return None
    codes = pd.DataFrame({str(name): _codes(values) for name, values in data.iloc[:MAX_ROWS].items()})
    distinct = codes.nunique()
    recurring = [
        name for name in codes if MIN_ITEMS <= distinct[name] <= len(codes) / MIN_ITEMS and not _RATER.search(name)
    ]

    def signs(pair: tuple[str, str]) -> int:
        """Count how many of the two names suggest a person and an item."""
        return sum([names_a_person(pair[0]), names_an_occasion(pair[1])])

    named = filter(signs, permutations(recurring, 2))
    for person, item in sorted(named, key=lambda pair: (-signs(pair), -distinct[pair[0]])):
        if codes.duplicated([person, item]).mean() < 0.01:
            others = codes.drop(columns=[person, item])
            varies = (others != others.groupby(codes[person]).transform("first")).any()
            varying = list(others.columns[varies])
            if 0 < len(varying) <= MAX_VARYING:
                response = min(varying, key=lambda name: (not _RESPONSE.search(name), distinct[name]))
                return {"person": person, "item": item, "response": response}
    return None


def _codes(values: pd.Series) -> pd.Series:
    return pd.Series(pd.factorize(values.astype("str") if values.dtype == object else values)[0])
