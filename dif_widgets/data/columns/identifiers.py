"""Columns that may say who a row is about."""

import re
from collections.abc import Sequence

import numpy as np

from dif_widgets.errors import DataError, quoted
from dif_widgets.stats.arrays import Floats, Ints

from .column import Column

MAX_NAMED = 12
LEADING = 3
MAX_CODES = 100  # more values than this under an ID's name are no codes for groups
MAX_UNTELLING_ROWS = 20  # so few values can all differ by chance
NEARLY_ALL = 0.9

_PEOPLE = (
    "person|pers|student|stud|pupil|learner|child|respondent|resp|participant|subject|subj|candidate|examinee|"
    "testtaker|patient|individual|user|case|essay|script|writer|schueler|schüler|eleve|élève|alumno|leerling"
)
_NUMBER = "id|identifier|no|nr|num|number|code|key"
_OCCASIONS = (
    "rater|judge|marker|grader|scorer|reader|examiner|item|question|task|variable|wave|occasion|visit|trial|attempt"
)
_PERSON = re.compile(rf"({_NUMBER})?({_PEOPLE}|[pu]?id)({_NUMBER})*|uuid|fullname|email|emailaddress")
_OCCASION = re.compile(rf"({_NUMBER})?({_OCCASIONS})({_NUMBER}|name)?")
_ITEM = re.compile(rf"({_NUMBER})?(item|question|variable)s?({_NUMBER}|name)?")
_ENDINGS = tuple(f"{_PEOPLE}|{_NUMBER}|{_OCCASIONS}|name|mail|address".split("|"))
_ANY_ID = re.compile(rf"^id|({_NUMBER}|name)$")  # a name may be a first name, which many share
_ID_NAME = re.compile(r"(^|[\W_])[iI][dD]\d*$|[a-z](ID|Id)\d*$|^(?i:rownames|(case|quest|resp|person|student)id\d*)$")
_RANK = re.compile("rank|position|percentile", re.IGNORECASE)
_NOT_LETTERS = re.compile(r"[\W_]")


def _letters(name: object) -> str:
    return _NOT_LETTERS.sub("", str(name).casefold())


def names_a_person(name: object) -> bool:
    return bool(_PERSON.fullmatch(_letters(name)))


def named_like_an_id(name: object) -> bool:
    return names_a_person(name) or bool(_ID_NAME.search(str(name)))


def names_an_occasion(name: object) -> bool:
    """Return whether a column is named for what one person may have several of: raters, items or waves."""
    return bool(_OCCASION.fullmatch(_letters(name)))


def names_an_item(name: object) -> bool:
    return bool(_ITEM.fullmatch(_letters(name)))


def possible_identifiers(names: Sequence[object]) -> list[int]:
    """Return the positions of the columns named like an ID, likeliest first, and of those at the table's edges.

    No column need be read for this.
    """
    rough = (str(name).casefold().rstrip(" .#:)") for name in names)  # a quick first sieve for thousands of names
    letters = {at: _letters(name) for at, name in enumerate(rough) if name.endswith(_ENDINGS) or name.startswith("id")}
    telling = [index for index, name in letters.items() if _PERSON.fullmatch(name) or _OCCASION.fullmatch(name)]
    numbered = [index for index, name in letters.items() if _ANY_ID.search(name)]
    named = list(dict.fromkeys([*telling, *numbered]))[:MAX_NAMED]
    indices = range(len(names))
    return list(dict.fromkeys([*named, *indices[:LEADING], *indices[-1:]]))


def looks_like_an_id(name: str, rows: int, distinct: int, numbers: Floats | None) -> bool:
    """Return whether values are words that mostly differ, a serial number, or nearly all differ under an ID's name.

    `numbers` are the column's distinct values, or None if it holds words.
    """
    if rows <= MAX_UNTELLING_ROWS:
        return False
    if numbers is None:
        return distinct > rows / 2
    serial = distinct == rows and not (numbers % 1).any() and np.ptp(numbers) < 2 * rows and not _RANK.search(name)
    return bool(serial) or (distinct > NEARLY_ALL * rows and bool(_ID_NAME.search(name)))


def refuse_identifier(column: Column, rows: Ints, fix: str, as_numbers: bool = True) -> None:
    """Refuse a serial number, or words that mostly differ, where people must share values."""
    if as_numbers and not _may_be_serial(column, rows):
        return  # which spares sorting a million scores
    values = np.unique(column.numbers[rows]) if as_numbers else None
    distinct = column.present(rows).size if values is None else values.size
    if looks_like_an_id(column.name, rows.size, distinct, values):
        found = f"{quoted(column.name)} has {distinct:,} different values in {rows.size:,} rows"
        raise DataError(f"{found}, so it looks like an ID. {fix}", column.field)


def refuse_identifier_as_group(column: Column) -> None:
    """Refuse an ID as a grouping, even one that recurs because each person has several rows."""
    fix = "Choose a column with a few values, such as gender."
    if (rows := np.flatnonzero(~column.absent)).size:
        refuse_identifier(column, rows, fix, column.stored_as_numbers)
    if named_like_an_id(column.name) and (count := column.present(rows).size) > MAX_CODES:
        found = f"{quoted(column.name)} has {count:,} different values, and is named like an ID"
        raise DataError(f"{found}. {fix}", column.field)


def refuse_unshared_codes(column: Column, takes_trends: bool) -> None:
    """Refuse a grouping of whole numbers that nearly all differ. Nothing shows whether they are IDs or amounts."""
    if not column.stored_as_numbers or (rows := np.flatnonzero(~column.absent)).size <= MAX_UNTELLING_ROWS:
        return
    values = column.distinct(rows)
    if values.size > NEARLY_ALL * rows.size and not (values % 1).any():
        along = ", or test along them (`trends`)" if takes_trends else ""
        raise DataError(
            f"{quoted(column.name)} has {values.size:,} different values in {rows.size:,} rows, so nearly everyone has "
            "a value of their own. If they are IDs, choose a column with a few values, such as gender. If they are "
            f"amounts, give cut points (`bands`){along}.",
            "bands",
        )


def _may_be_serial(column: Column, rows: Ints) -> bool:
    values = column.value_counts.values
    return bool(values.size >= rows.size and values[-1] - values[0] >= rows.size - 1)
