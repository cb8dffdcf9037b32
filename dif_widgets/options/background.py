"""The options that name people's background, and those that say how the groups are matched on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from dif_widgets.errors import SpecError, quoted
from dif_widgets.names import fold

from . import checks as check
from .base import Chosen, Spec
from .fields import Role, Scope, as_tuple, option
from .groupings import must_name_groups

COLUMNS = check.several(check.name)
MATCHING_OPTIONS = ("max_ratio", "exact", "caliper", "distance", "seed")


@dataclass(frozen=True, kw_only=True, repr=False)
class CovariateSpec(Spec):
    covariates: Sequence[str] = option(
        COLUMNS, (), Role(meaning="a covariate", title="Covariates", may_be_blank=True, background=True)
    )
    categorical: Sequence[str] = option(COLUMNS, ())
    quantities: Sequence[str] = option(COLUMNS, ())

    def __post_init__(self) -> None:
        super().__post_init__()
        if both := [name for name in self.quantities if fold(name) in map(fold, self.categorical)]:
            raise SpecError(f"{quoted(both[0])} cannot be in both `categorical` and `quantities`.", "quantities")

    @classmethod
    def scopes(cls, chosen: Chosen) -> dict[str, Scope]:
        covariates = [*as_tuple(chosen.get("covariates")), *as_tuple(chosen.get("cluster_covariates"))]
        return super().scopes(chosen) | dict.fromkeys(
            ["categorical", "quantities"], Scope(columns=covariates, meaning="a covariate")
        )


@dataclass(frozen=True, kw_only=True, repr=False)
class MatchingSpec(CovariateSpec):
    max_ratio: int | str = option(check.optional(check.whole(1), "auto"), "auto")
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
    seed: int = option(check.whole(0), 0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.matches and len(as_tuple(self.focal)) > 1 and must_name_groups(vars(self)):
            fix = "To compare each in turn, give `group` as a list."
            raise SpecError(f"Matching compares one focal group with the reference. {fix}", "focal")

    @property
    def matches(self) -> bool:
        """Say whether the groups are matched, which takes one focal group at a time."""
        return bool(self.covariates or self.named("sets"))

    @classmethod
    def may_share(cls, chosen: Chosen, first: str, second: str) -> bool:
        return (first, second) == ("covariates", "exact") or super().may_share(chosen, first, second)
