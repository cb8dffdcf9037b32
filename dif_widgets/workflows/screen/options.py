"""The options of a screen."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite

from dif_widgets.errors import DataError, SpecError
from dif_widgets.options import checks as check
from dif_widgets.options.background import MATCHING_OPTIONS, MatchingSpec
from dif_widgets.options.base import Chosen
from dif_widgets.options.fields import Role, Scope, as_tuple, option
from dif_widgets.options.groupings import ALL, has_no_reference
from dif_widgets.options.occasions import OccasionSpec
from dif_widgets.options.parts import ItemSets, check_item_sets, refuse_misfitting_sets
from dif_widgets.options.roles import ABILITY, CLUSTER
from dif_widgets.options.scoring import ScoringSpec
from dif_widgets.options.survey import SurveySpec
from dif_widgets.options.trends import TrendSpec
from dif_widgets.verdict.vocabulary import CALIBRATED

from .registry import METHODS, Method
from .traits import Traits, checked_traits, values_of

ETS = "ets"  # the rule that flags every item of class B or C
ETS_METHOD = "mh"
MAX_ITEMS = 1000


def deciding_method(rule: str) -> Method | None:
    """Return the classical method that decides under this rule, or None if the calibrated test does."""
    return METHODS.get(ETS_METHOD if rule == ETS else rule)


def chosen_methods(chosen: Chosen) -> list[Method]:
    """Return the chosen methods and any that the rule needs, in a fixed order so that the user's never matters."""
    if has_no_reference(chosen):
        return []
    decider = deciding_method(chosen.get("rule", CALIBRATED))
    return [method for name, method in METHODS.items() if name in as_tuple(chosen.get("methods")) or method == decider]


@dataclass(frozen=True, kw_only=True, repr=False)
class ScreenSpec(MatchingSpec, OccasionSpec, TrendSpec, ScoringSpec, SurveySpec):
    max_focal_groups = 99

    items: Sequence[str] = option(
        check.several(check.name), role=Role(meaning="an item", title="Items", examined=True, may_be_blank=True)
    )
    ability: str | Sequence[str] | None = option(check.optional(check.one_or_several(check.name)), None, ABILITY)
    cluster: str | None = option(check.optional(check.name), None, CLUSTER)
    compare: str = option(check.one_of("reference", ALL), "reference")
    scales: ItemSets = option(check_item_sets, {})
    bundles: ItemSets = option(check_item_sets, {})
    rule: str = option(check.one_of(CALIBRATED, ETS, *METHODS), CALIBRATED)
    methods: Sequence[str] = option(check.several(check.one_of(*METHODS)), ("mh", "logistic"))
    score: str = option(check.one_of("total", "rest"), "total")
    anchor: Sequence[str] | None = option(check.optional(check.several(check.name)), None)
    purify: bool = option(check.flag, False)
    p_adjust: str = option(check.one_of("fdr_bh", "holm", "none"), "fdr_bh")
    irt_model: str = option(check.one_of("2PL", "1PL", "3PL"), "2PL")
    rating_model: str | None = option(check.optional(check.one_of("graded", "partial_credit")), None)
    guessing: bool | None = option(check.optional(check.flag), None)
    item_traits: Traits = option(checked_traits, {})
    cut_score: float | None = option(check.optional(check.number(isfinite, "a number")), None)

    def __post_init__(self) -> None:
        if self.compare == ALL and self.methods in ([], ()):  # which is what leaving it out gives there
            object.__setattr__(self, "methods", self.defaults()["methods"])
        super().__post_init__()
        if len(self.items) < (2 if self.ability is None else 1):
            raise SpecError("A screen needs at least two items, or an ability score to match on.", "items")
        if len(self.items) > MAX_ITEMS:
            raise DataError(
                f"{len(self.items):,} items were chosen, and at most {MAX_ITEMS:,} can be screened.", "items"
            )
        if self.anchor is not None and not self.anchor:
            raise SpecError("`anchor` is an empty list. Leave it out to have the anchors found.", "anchor")
        refuse_misfitting_sets(self.items, self.scales, self.bundles)
        for trait in self.item_traits:
            values_of(self.item_traits, trait, self.items)
        for method in self.comparators:
            if self.ability is not None and not method.takes_ability:
                raise SpecError(
                    f"{method.title} matches on the items themselves, so it cannot use `ability`.", "methods"
                )

    @property
    def comparators(self) -> list[Method]:
        return chosen_methods(vars(self))

    @property
    def is_one_test(self) -> bool:
        """Say whether some option takes the items to make one test, so that no separate scales are looked for."""
        return bool(self.ability or self.anchor or self.bundles) or self.cut_score is not None

    @classmethod
    def inapplicable(cls, chosen: Chosen) -> dict[str, str]:
        idle, methods = super().inapplicable(chosen), chosen_methods(chosen)
        if chosen.get("ability"):
            idle |= dict.fromkeys(
                ["purify", "score"], "with an external ability score, which the items cannot contaminate"
            )
        elif all(method.random_items for method in methods):
            idle |= dict.fromkeys(["purify", "score"], "without one of the classical `methods`")
        elif chosen.get("anchor"):
            idle["purify"] = "with chosen anchors: purification finds the anchors itself"
        if (chosen.get("psu") or chosen.get("replicates")) and not any(method.uses_clusters for method in methods):
            idle["cluster"] = "to these methods, and the verdict follows the survey's own sampling units"
        if not chosen.get("covariates"):
            idle |= dict.fromkeys(["min_share", *MATCHING_OPTIONS], "without `covariates` to match on")
        else:
            idle["rule"] = "with `covariates`, since only the calibrated test can follow the matching"
        if chosen.get("ability"):
            idle["scales"] = "with an external score, which measures one thing"
        elif chosen.get("scales"):
            idle["cut_score"] = "to several scales, which have no one total"
        if chosen.get("covariates"):
            idle["compare"] = "with `covariates`, which match each group to a reference"
        elif has_no_reference(chosen):
            idle["reference"] = 'with `compare="all"`, which has no reference group'
            idle |= dict.fromkeys(["rule", "methods"], 'with `compare="all"`: the classical methods need a reference')
        if not any(method.irt for method in methods):
            idle["irt_model"] = "without one of the IRT methods; the verdict chooses its own model"
        if not any(method.random_items for method in methods):
            idle["item_traits"] = 'without the "crossed" method (`methods`)'
        return idle

    @classmethod
    def lacking(cls, chosen: Chosen) -> dict[str, str]:
        needed = super().lacking(chosen)
        for method in chosen_methods(chosen):
            if method.needs_clusters and not chosen.get("cluster"):
                needed["cluster"] = f"The {method.name} method needs the column of clusters (`cluster`)."
        return needed

    @classmethod
    def scopes(cls, chosen: Chosen) -> dict[str, Scope]:
        items = Scope(columns=as_tuple(chosen.get("items")), meaning="one of the items")
        return super().scopes(chosen) | {"anchor": items}
