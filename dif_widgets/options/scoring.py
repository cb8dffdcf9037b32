"""The options that turn the answers that people gave into scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dif_widgets.errors import SpecError, quoted
from dif_widgets.names import Level, fold

from . import checks as check
from .base import Chosen, Spec
from .fields import Role, Scope, as_tuple, option
from .kinds import Blanks

BOOKLET = Role(meaning="the booklet", title="Booklet", may_be_blank=True)


def _check_key(name: str, value: Any) -> dict[str, Any]:
    """A pandas Series will do for the dictionary."""
    if value is None:
        return {}
    if not hasattr(value, "items") or hasattr(value, "columns"):
        raise SpecError('`key` must give the answers by item, as in {"Q1": "B", "Q2": ["A", "C"]}.', name)
    key: dict[str, Any] = {}
    seen = set()
    for item, answers in value.items():
        if fold(item) in seen:
            raise SpecError(f"`key` names {quoted(item)} twice.", name)
        seen.add(fold(item))
        try:
            key[check.name(name, item)] = said = check.one_or_several(check.level)(name, answers)
        except SpecError as error:
            raise SpecError(f"For {quoted(item)}: {error}", name) from None
        if not all(map(fold, as_tuple(said))):
            raise SpecError(f"The `key` of {quoted(item)} is blank. Give its answer, or leave the item out.", name)
    return key


@dataclass(frozen=True, kw_only=True, repr=False)
class ScoringSpec(Spec):
    key: Mapping[str, Level | Sequence[Level]] = option(_check_key, {})
    key_row: int | None = option(check.optional(check.whole(1)), None)
    blanks: str = option(check.one_of(*Blanks), Blanks.MISSING.value)
    booklet: str | None = option(check.optional(check.name), None, BOOKLET)

    @classmethod
    def inapplicable(cls, chosen: Chosen) -> dict[str, str]:
        idle, items = super().inapplicable(chosen), as_tuple(chosen.get("items"))
        if items and set(map(fold, items)) <= set(map(fold, chosen.get("key") or ())):
            idle |= dict.fromkeys(["target", "other", "order", "kind"], "when the `key` scores every item")
        if chosen.get("long"):
            idle["key_row"] = "to a file with a row for each answer"
        return idle

    @classmethod
    def scopes(cls, chosen: Chosen) -> dict[str, Scope]:
        return super().scopes(chosen) | {
            "key": Scope(columns=as_tuple(chosen.get("items")), meaning="one of the items")
        }
