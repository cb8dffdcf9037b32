"""The options of the two workflows that fit a model series."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dif_widgets.errors import SpecError
from dif_widgets.options import checks as check
from dif_widgets.options.background import CovariateSpec
from dif_widgets.options.base import Chosen
from dif_widgets.options.fields import as_tuple, option
from dif_widgets.options.roles import ABILITY, ITEM

_RELIABILITY = check.number(lambda value: 0 < value <= 1, "above 0 and at most 1")


def _reliability(name: str, value: Any) -> float | tuple[float, ...]:
    if not isinstance(value, list | tuple):
        return _RELIABILITY(name, value)
    ends = tuple(_RELIABILITY(name, end) for end in value)
    if len(ends) != 2 or ends[0] > ends[1]:
        raise SpecError(f"`{name}` must be one number, or a range such as [0.75, 0.9], not {value!r}.", name)
    return ends


@dataclass(frozen=True, kw_only=True, repr=False)
class SeriesSpec(CovariateSpec):
    item: str | Sequence[str] = option(check.one_or_several(check.name), role=ITEM)
    ability: str | Sequence[str] = option(check.one_or_several(check.name), role=ABILITY)
    reliability: float | Sequence[float] | None = option(check.optional(_reliability), None)
    includes_item: bool = option(check.flag, False)
    trust_ability: bool = option(check.flag, False)

    @classmethod
    def inapplicable(cls, chosen: Chosen) -> dict[str, str]:
        idle = super().inapplicable(chosen)
        if len(as_tuple(chosen.get("ability"))) > 1:
            idle["reliability"] = "with several ability scores, whose agreement shows how reliable they are"
            idle["includes_item"] = "with several ability scores. Leave out any that holds the item"
        if len(as_tuple(chosen.get("ability"))) < 3:
            idle["trust_ability"] = "with fewer than three ability scores, which are never checked against each other"
        return idle
