"""Unfinished choices, as a wizard holds them."""

from collections.abc import Mapping
from typing import Any

from dif_widgets.names import fold

from .base import Chosen, Spec


def applicable(kind: type[Spec], draft: Chosen) -> dict[str, Any]:
    """Return the choices that apply at present. The others stay in the draft, in case the user turns back."""
    defaults = kind.defaults()
    chosen = _within_scopes(kind, {name: draft[name] for name in kind.option_names() if name in draft})
    # Setting one option aside can bring another back or rule it out, so they go one at a time.
    while idle := [name for name in kind.inapplicable(defaults | chosen) if name in chosen]:
        del chosen[idle[0]]
    chosen = _within_scopes(kind, chosen)
    return {name: value for name, value in chosen.items() if not _says_nothing(value, defaults.get(name))}


def _within_scopes(kind: type[Spec], chosen: dict[str, Any]) -> dict[str, Any]:
    """Return the choices without what was said about columns that are no longer chosen."""
    kept = dict(chosen)
    for name, scope in kind.scopes(chosen).items():
        allowed, value = set(map(fold, scope.columns)), chosen.get(name)
        if isinstance(value, Mapping):
            kept[name] = {column: said for column, said in value.items() if _says(said) and fold(column) in allowed}
        elif value:
            kept[name] = [column for column in value if fold(column) in allowed]
    return kept


def _says(said: Any) -> bool:
    """Return whether anything was said about a column. A key of 0 counts."""
    return bool(said) or said == 0


def _says_nothing(value: Any, default: Any) -> bool:
    """Return whether a choice leaves an option at its default. An empty list does not, if the default is not empty."""
    return value is None or value == default or (value in ([], {}) and not default)
