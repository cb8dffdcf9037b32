"""Values as users name them, and how such names are compared."""

import unicodedata
from collections.abc import Collection

Level = str | int | float | bool


def fold(value: object) -> str:
    """Return the form in which names and labels are compared: letter case and spacing do not count."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return " ".join(unicodedata.normalize("NFC", str(value)).casefold().split())


def spelled_in(names: Collection[str], wanted: str) -> str | None:
    """Return the one of these names that is the wanted one, however it is spelled there."""
    if wanted in names:
        return wanted
    key = fold(wanted)
    return next((name for name in names if fold(name) == key), None)
