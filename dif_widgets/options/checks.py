"""Checks on single options. Each returns the option as plain JSON values, or raises SpecError."""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from dif_widgets.errors import SpecError, did_you_mean, listing, quoted
from dif_widgets.names import Level, fold

Check = Callable[[str, Any], Any]


def _refuse(option: str, value: object, wanted: str) -> SpecError:
    shown = repr(value) if isinstance(value, str | Real | list | tuple | None) else f"a {type(value).__name__}"
    return SpecError(f"`{option}` must be {wanted}, not {shown}.", option)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def name(option: str, value: Any) -> str:
    if not isinstance(value, str | Integral) or isinstance(value, bool):
        raise _refuse(option, value, "a column name")
    return str(value)


def _plain(value: Any) -> Any:
    """Return a NumPy scalar as Python's own type, and anything else as it is."""
    return value.item() if hasattr(value, "item") and not _is_list(value) else value


def level(option: str, value: Any) -> Level:
    plain = _plain(value)
    if not isinstance(plain, str | int | float) or (isinstance(plain, float) and not math.isfinite(plain)):
        raise _refuse(option, value, "a number, text or true/false")
    return plain


def several(check: Check) -> Check:
    """Return a check of a list without repeats. A lone value counts as a list of one."""

    def checked(option: str, value: Any) -> tuple[Any, ...]:
        given = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        values = tuple(check(option, part) for part in (given if _is_list(given) else [given]))
        if repeated := [part for index, part in enumerate(values) if part in values[:index]]:
            raise SpecError(f"`{option}` lists {quoted(repeated[0])} twice.", option)
        return values

    return checked


def one_or_several(check: Check) -> Check:
    def checked(option: str, value: Any) -> Any:
        if not _is_list(value):
            return check(option, value)
        if values := several(check)(option, value):
            return values
        raise SpecError(f"`{option}` is an empty list.", option)

    return checked


def optional(check: Check, blank: object = None) -> Check:
    """Return a check that also allows one special value, such as None or "auto"."""
    return lambda option, value: value if type(value) is type(blank) and value == blank else check(option, value)


def by_column(check: Check, wanted: str) -> Check:
    def checked(option: str, value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise _refuse(option, value, wanted)
        said = {name(option, column): check(option, part) for column, part in value.items()}
        if len({fold(column) for column in said}) < len(value):
            raise SpecError(f"`{option}` names one column twice.", option)
        return said

    return checked


codes_by_column = by_column(several(level), 'codes by column, such as {"answer": [98, 99]}')


def wording(option: str, value: Any) -> str | dict[str, str] | tuple[Any, ...]:
    """Check a label: a column's own wording, that of its values, or a list of the two."""
    if isinstance(value, str):
        return " ".join(value.split())
    if isinstance(value, Mapping) and all(isinstance(text, str) for text in value.values()):
        # JSON has only text for keys.
        return {str(level(option, code)): " ".join(text.split()) for code, text in value.items()}
    match value:
        case [str(), Mapping()]:
            return tuple(wording(option, part) for part in value)
    raise _refuse(option, value, "text for a column, {value: text} for its values, or a list of the two")


def long_form(option: str, value: Any) -> dict[str, str]:
    if not isinstance(value, Mapping) or set(value) != {"item", "response"}:
        example = '{"item": "question", "response": "answer"}'
        raise SpecError(f"`{option}` must name two columns, as in {example}.", option)
    return {part: name(option, value[part]) for part in ("item", "response")}


def one_of(*choices: str) -> Check:
    def checked(option: str, value: Any) -> str:
        if not isinstance(value, str) or value not in choices:
            wanted = listing(map(quoted, choices), last="or")
            raise SpecError(f"`{option}` must be {wanted}, not {quoted(value)}.{did_you_mean(value, choices)}", option)
        return str(value)

    return checked


def number(accepts: Callable[[float], bool], wanted: str) -> Check:
    def checked(option: str, value: Any) -> float:
        if not isinstance(value, Real) or isinstance(value, bool) or not accepts(float(value)):
            raise _refuse(option, value, wanted)
        return float(value)

    return checked


def whole(least: int) -> Check:
    check = number(lambda value: value.is_integer() and value >= least, f"a whole number from {least} up")

    def checked(option: str, value: Any) -> int:
        check(option, value)
        return int(value)  # not by way of a float, which would round a long seed

    return checked


def flag(option: str, value: Any) -> bool:
    if not isinstance(plain := _plain(value), bool):
        raise _refuse(option, value, "True or False")
    return plain
