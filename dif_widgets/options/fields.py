"""Declaring a spec's options."""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass, field
from typing import Any

from .checks import Check


@dataclass(frozen=True, kw_only=True)
class Role:
    """What the columns that an option names are for."""

    meaning: str  # in a sentence
    title: str  # in a table
    examined: bool = False  # they hold the answers under study
    may_be_blank: bool = False  # a blank does not drop the person
    background: bool = False  # traits of people that are held equal


@dataclass(frozen=True, kw_only=True)
class Scope:
    """The columns that an option may speak of, and what to call such a column."""

    columns: Sequence[str]
    meaning: str


def option(check: Check, default: Any = MISSING, role: Role | None = None) -> Any:
    metadata = {"check": check, "role": role}
    if default == {}:
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


def names_in(value: Any) -> tuple[str, ...]:
    """Return the columns that a role's value names. Only crossed groupings are nested."""
    names = as_tuple(value)
    if {tuple, list}.intersection(map(type, names)):
        names = tuple(name for part in names for name in as_tuple(part))
    return tuple(dict.fromkeys(names))


def as_tuple(value: Any) -> tuple[Any, ...]:
    if value is None:
        return ()
    return tuple(value) if isinstance(value, tuple | list) else (value,)
