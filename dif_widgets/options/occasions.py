"""The option that says that people have a row for each occasion."""

from dataclasses import dataclass

from dif_widgets.names import fold

from . import checks as check
from .base import Chosen, Spec
from .fields import Role, option


def compares_occasions(spec: Spec, grouping: str) -> bool:
    """Say whether this column of groups is the occasion, so that the same people are on both sides."""
    return fold(grouping) in map(fold, spec.named("occasion"))


@dataclass(frozen=True, kw_only=True, repr=False)
class OccasionSpec(Spec):
    occasion: str | None = option(check.optional(check.name), None, Role(meaning="the occasion", title="Occasion"))

    @classmethod
    def lacking(cls, chosen: Chosen) -> dict[str, str]:
        needed = super().lacking(chosen)
        if chosen.get("occasion") is not None and chosen.get("person") is None:
            needed["person"] = "With a row for each occasion, name the column that identifies people (`person`)."
        return needed

    @classmethod
    def may_share(cls, chosen: Chosen, first: str, second: str) -> bool:
        return {first, second} == {"group", "occasion"} or super().may_share(chosen, first, second)
