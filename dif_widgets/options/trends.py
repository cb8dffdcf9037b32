"""The option that says which groupings are amounts, such as age."""

from collections.abc import Sequence
from dataclasses import dataclass

from dif_widgets.errors import SpecError, quoted
from dif_widgets.names import fold, spelled_in

from . import checks as check
from .base import Chosen, Spec
from .fields import Scope, option
from .groupings import groupings_in, is_a_trend, said_of


@dataclass(frozen=True, kw_only=True, repr=False)
class TrendSpec(Spec):
    trends: Sequence[str] = option(check.several(check.name), ())

    def __post_init__(self) -> None:
        super().__post_init__()
        crossed = {fold(name) for grouping in groupings_in(vars(self)) if len(grouping) > 1 for name in grouping}
        for name in self.trends:
            opening = f"{quoted(name)} is an amount (`trends`), so it"
            if spelled_in(self.bands, name) is not None:
                raise SpecError(f"{opening} has no cut points. Choose one of the two.", "bands")
            if fold(name) in crossed:
                raise SpecError(
                    f"{opening} cannot be crossed with another grouping. Put it in `bands` for that.", "bands"
                )
            for side in ("focal", "reference"):
                if said_of(getattr(self, side), (name,)) is not None:
                    raise SpecError(f"{opening} has no `{side}` group.", side)

    @classmethod
    def inapplicable(cls, chosen: Chosen) -> dict[str, str]:
        idle = super().inapplicable(chosen)
        if chosen.get("trends"):
            idle["covariates"] = "with `trends`, since matching needs two groups"
            idle["rule"] = "with `trends`, since only the calibrated test follows an amount"
            if all(is_a_trend(chosen, *grouping[:1]) for grouping in groupings_in(chosen)):
                idle["cut_score"] = "to amounts alone, which have no groups' pass rates"
        return idle

    @classmethod
    def scopes(cls, chosen: Chosen) -> dict[str, Scope]:
        alone = [grouping[0] for grouping in groupings_in(chosen) if len(grouping) == 1]
        return super().scopes(chosen) | {"trends": Scope(columns=alone, meaning="one of the groupings (`group`)")}
