"""The options that describe a survey's design."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from . import checks as check
from .base import Chosen, Spec
from .fields import Role, option

_COLUMN = check.optional(check.name)


@dataclass(frozen=True, kw_only=True, repr=False)
class SurveySpec(Spec):
    weights: str | None = option(_COLUMN, None, Role(meaning="the survey weight", title="Survey weights"))
    strata: str | None = option(_COLUMN, None, Role(meaning="the survey stratum", title="Survey strata"))
    psu: str | None = option(_COLUMN, None, Role(meaning="the sampling unit", title="Sampling units"))
    replicates: Sequence[str] = option(
        check.several(check.name), (), Role(meaning="a replicate weight", title="Replicate weights")
    )
    replicate_multiplier: float | None = option(
        check.optional(check.number(lambda value: 0 < value < math.inf, "a number above 0")), None
    )

    @property
    def is_a_survey(self) -> bool:
        return bool(self.weights or self.strata or self.psu)

    @classmethod
    def inapplicable(cls, chosen: Chosen) -> dict[str, str]:
        idle = super().inapplicable(chosen)
        if chosen.get("replicates"):
            idle |= dict.fromkeys(["strata", "psu"], "with replicate weights, which already hold the design")
        else:
            idle["replicate_multiplier"] = "without replicate weights"
        return idle

    @classmethod
    def lacking(cls, chosen: Chosen) -> dict[str, str]:
        needed = super().lacking(chosen)
        if chosen.get("replicates") and not chosen.get("weights"):
            needed["weights"] = "Replicate weights need the full sample's weight beside them (`weights`)."
        if len(chosen.get("replicates") or ()) == 1:
            needed["replicates"] = "Choose all the columns of replicate weights (`replicates`). One is not enough."
        return needed

    @classmethod
    def may_share(cls, chosen: Chosen, first: str, second: str) -> bool:
        of_the_design = not cls.roles()[first].examined and second in ("strata", "psu")
        return super().may_share(chosen, first, second) or of_the_design
