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

MAX_POINTS, MAX_STEPS = 1000, 30
BOOKLET = Role(meaning="the booklet", title="Booklet", may_be_blank=True)


def points_in(said: Any) -> dict[Level, float]:
    """Return the points for each answer in an item's key. A plain answer earns one."""
    return dict(said) if isinstance(said, Mapping) else dict.fromkeys(as_tuple(said), 1.0)


def _check_answers(name: str, answers: Any) -> Any:
    """Return an item's key as JSON values, in which an answer that is given points is text."""
    if not isinstance(answers, Mapping):
        return check.one_or_several(check.level)(name, answers)
    worth = check.number(lambda points: 0 <= points <= MAX_POINTS, f"points from 0 to {MAX_POINTS:,} for each answer")
    points = {str(check.level(name, answer)): worth(name, own) for answer, own in answers.items()}
    if len(set(map(fold, points))) < len(answers):
        raise SpecError(f"`{name}` gives one answer points twice.", name)
    if not any(points.values()) or len(set(points.values())) > MAX_STEPS:
        raise SpecError(f"`{name}` must give some answer points, in at most {MAX_STEPS} different amounts.", name)
    return {answer: int(own) if own.is_integer() else own for answer, own in points.items()}


def _check_key(name: str, value: Any) -> dict[str, Any]:
    """Check an answer key, which is a dictionary or a pandas Series by item."""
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
            key[check.name(name, item)] = said = _check_answers(name, answers)
        except SpecError as error:
            raise SpecError(f"For {quoted(item)}: {error}", name) from None
        if not all(map(fold, points_in(said))):
            raise SpecError(f"The `key` of {quoted(item)} is blank. Give its answer, or leave the item out.", name)
    return key


@dataclass(frozen=True, kw_only=True, repr=False)
class ScoringSpec(Spec):
    key: Mapping[str, Level | Sequence[Level] | Mapping[Any, float]] = option(_check_key, {})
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
