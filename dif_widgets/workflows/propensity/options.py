"""The options of the propensity workflow."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import inf

from dif_widgets.errors import SpecError
from dif_widgets.options import checks as check
from dif_widgets.options.base import Chosen
from dif_widgets.options.fields import Role, as_tuple, option
from dif_widgets.options.groupings import must_name_groups
from dif_widgets.options.kinds import Kind
from dif_widgets.options.roles import RATER
from dif_widgets.workflows.series.options import COLUMNS, SeriesSpec

MATCHING_OPTIONS = ("method", "max_ratio", "ratio", "exact", "caliper", "distance", "seed")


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
class PropensitySpec(SeriesSpec):
    kinds = (Kind.BINARY, Kind.CONTINUOUS)
    max_focal_groups = 1

    rater: str | None = option(check.optional(check.name), None, RATER)
    method: str = option(check.one_of(MatchingMethod.FULL, MatchingMethod.PAIR), "full")
    max_ratio: int | str = option(check.optional(check.whole(1), "auto"), "auto")
    ratio: int = option(check.whole(1), 1)
    min_share: float = option(check.number(lambda value: 0 <= value < 0.5, "at least 0 and below 0.5"), 0.05)
    exact: Sequence[str] = option(
        COLUMNS,
        (),
        Role(meaning="a column to match exactly", title="Matched exactly on", may_be_blank=True, background=True),
    )
    caliper: float | None = option(
        check.optional(check.number(lambda value: 0 < value < inf, "a positive number")), None
    )
    distance: str = option(check.one_of("propensity", "mahalanobis"), "propensity")
    sets: str | None = option(
        check.optional(check.name), None, Role(meaning="the matched sets", title="Matched sets", may_be_blank=True)
    )
    alternative: str = option(check.one_of("two-sided", "less", "greater"), "two-sided")
    seed: int = option(check.whole(0), 0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(as_tuple(self.focal)) > 1 and must_name_groups(vars(self)):
            fix = "To compare each in turn, give `group` as a list."
            raise SpecError(f"Matching compares one focal group with the reference. {fix}", "focal")
        if self.kind == Kind.ORDINAL:
            raise SpecError("This workflow treats an ordinal score as continuous. Leave `kind` out.", "kind")

    @classmethod
    def inapplicable(cls, chosen: Chosen) -> dict[str, str]:
        idle = super().inapplicable(chosen)
        if chosen.get("rater") is not None:
            idle["includes_item"] = "with raters, since nothing says which of a person's marks the total holds"
        if chosen.get("sets") is not None:
            return idle | dict.fromkeys(MATCHING_OPTIONS, "to ready-made `sets`")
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
        own = (first, second) == ("covariates", "exact") or ((first, second) == ("item", "ability") and tasks)
        return own or super().may_share(chosen, first, second)
