"""The options of the propensity workflow."""

from dataclasses import dataclass
from enum import StrEnum

from dif_widgets.errors import SpecError
from dif_widgets.options import checks as check
from dif_widgets.options.background import MATCHING_OPTIONS, MatchingSpec
from dif_widgets.options.base import Chosen
from dif_widgets.options.fields import Role, as_tuple, option
from dif_widgets.options.kinds import Kind
from dif_widgets.options.roles import RATER
from dif_widgets.workflows.series.options import SeriesSpec


class MatchingMethod(StrEnum):
    PAIR = "pair"
    FULL = "full"
    GIVEN = "given"  # ready-made sets


METHOD_NAMES = {
    MatchingMethod.PAIR: "Pair matching",
    MatchingMethod.FULL: "Full matching",
    MatchingMethod.GIVEN: "Ready-made sets",
}


@dataclass(frozen=True, kw_only=True, repr=False)
class PropensitySpec(MatchingSpec, SeriesSpec):
    kinds = (Kind.BINARY, Kind.CONTINUOUS)
    max_focal_groups = 1

    rater: str | None = option(check.optional(check.name), None, RATER)
    method: str = option(check.one_of(MatchingMethod.FULL, MatchingMethod.PAIR), "full")
    ratio: int = option(check.whole(1), 1)
    sets: str | None = option(
        check.optional(check.name), None, Role(meaning="the matched sets", title="Matched sets", may_be_blank=True)
    )
    alternative: str = option(check.one_of("two-sided", "less", "greater"), "two-sided")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.kind == Kind.ORDINAL:
            raise SpecError("This workflow treats an ordinal score as continuous. Leave `kind` out.", "kind")

    @classmethod
    def inapplicable(cls, chosen: Chosen) -> dict[str, str]:
        idle = super().inapplicable(chosen)
        if chosen.get("rater") is not None:
            idle["includes_item"] = "with raters, since nothing says which of a person's marks the total holds"
        if chosen.get("sets") is not None:
            return idle | dict.fromkeys(["method", "ratio", *MATCHING_OPTIONS], "to ready-made `sets`")
        if chosen.get("method") == MatchingMethod.PAIR:
            return idle | {"max_ratio": "to pair matching"}
        return idle | {"ratio": "to full matching"}

    @classmethod
    def lacking(cls, chosen: Chosen) -> dict[str, str]:
        needed = super().lacking(chosen)
        if chosen.get("sets") is None and not chosen.get("covariates"):
            needed["covariates"] = "Choose at least one background column to match on (`covariates`)."
        if chosen.get("rater") is not None and chosen.get("person") is None:
            needed["person"] = "With a row for each rating, name the column that says who was marked (`person`)."
        return needed

    @classmethod
    def may_share(cls, chosen: Chosen, first: str, second: str) -> bool:
        # Among several tasks, each may help to measure ability for the others.
        tasks = len(as_tuple(chosen.get("item"))) > 1 and len(as_tuple(chosen.get("ability"))) > 1
        return ((first, second) == ("item", "ability") and tasks) or super().may_share(chosen, first, second)
