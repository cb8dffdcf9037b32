"""Scores that an export writes with words or a maximum beside the number, such as “1 - Never” and “1.00 / 1”."""

import math
import re

from dif_widgets.names import fold

from .levels import as_number

SCORE_ROLES = ("item", "items", "score", "ability")  # elsewhere, “1 - North” is a name and no amount
_NUMBER, _WORDS = r"(?P<number>[-+]?\d+(?:[.,]\d{1,2})?)", r"(?P<words>[^\W\d_].*)"
_FORMS = [
    re.compile(rf"{_NUMBER} ?/ ?(?P<maximum>\d+(?:[.,]\d+)?)"),
    re.compile(rf"\(?{_NUMBER} ?[-–—=:.)(] ?{_WORDS}"),
    re.compile(rf"{_WORDS} \({_NUMBER}\)"),
]


def parts_of(value: object) -> dict[str, str]:
    """Return the `number` in such a score, and its `words` or its `maximum`. Any other value has no parts."""
    text = fold(value)
    return next((found.groupdict() for form in _FORMS if (found := form.fullmatch(text))), {})


def as_score(value: object) -> float:
    """Return the number that a value is or is written around, or NaN."""
    number = as_number(value)
    return float(parts_of(value).get("number", "nan").replace(",", ".")) if math.isnan(number) else number
