"""A calibrated test as a workflow ran it, and the evidence that it gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import listing, quoted
from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.calibrated.effects import GroupEffects
from dif_widgets.stats.calibrated.measurement import ComparedPeople
from dif_widgets.stats.inference import ChiSquare
from dif_widgets.stats.regression.logit import category_chances
from dif_widgets.thresholds import ABILITY_ENDS
from dif_widgets.verdict.evidence import Evidence, Reading
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.verdict.vocabulary import KINDS_OF_DIF, Hypothesis, Where
from dif_widgets.workflows.models.nested import Model, Series

from .ability import Ability
from .correction import Correction
from .fair_scores import CheckedScores


class Basis(StrEnum):
    """What the calibrated test compares."""

    SETS = "sets"
    CLUSTERS = "clusters"  # people within clusters
    BETWEEN = "between"  # clusters with each other
    SURVEY = "survey"


@dataclass(frozen=True, kw_only=True)
class ReferenceCurve:
    """A logit model's intercepts, and everyone's linear predictor as a member of the reference group."""

    intercepts: Floats
    eta: Floats
    spread: float = 0.0  # the SD of the clusters' levels, if `eta` leaves those out

    @classmethod
    def of(cls, series: Series, ability: Floats, cluster_levels: Floats | float = 0.0) -> "ReferenceCurve":
        term = series.terms.ability
        eta = series.estimates(Model.NONUNIFORM)[term.name] * term.scaled(ability) + cluster_levels
        return cls(intercepts=series.intercepts(Model.NONUNIFORM), eta=eta)

    def expected(self, shift: float, people: Bools, weights: Floats) -> float:
        """Return these people's average category, with a shift in the log odds."""

        def at(level: float) -> float:
            chances = category_chances(self.intercepts, self.eta[people] + shift + level)
            return float(np.average(np.arange(len(chances)) @ chances, weights=weights[people]))

        nodes, shares = hermegauss(61 if self.spread else 1)
        return float(np.average([at(self.spread * node) for node in nodes], weights=shares))


@dataclass(frozen=True, kw_only=True)
class CalibratedTest:
    """The calibrated test of one or more focal groups together. Its arrays follow `comparison`."""

    basis: Basis
    contrasts: Sequence[Contrast]  # of the focal groups, in the order of the effects
    ability: Ability
    scores: CheckedScores
    comparison: ComparedPeople
    correction: Correction
    effects: list[GroupEffects]  # under each of the correction's assumptions
    curve: ReferenceCurve | None = None  # for a categorical item
    varies: bool = False  # over the clusters
    gated: bool = False  # by an omnibus test
    by_quadrature: bool = False
    rivals: Sequence["CalibratedTest"] = ()  # the same test with each of the scores' rivals as ability

    @cached_property
    def omnibus(self) -> list[dict[Hypothesis, ChiSquare]]:
        return [
            dict(zip(KINDS_OF_DIF, effects.omnibus(), strict=True)) if self.gated else {} for effects in self.effects
        ]

    @property
    def skewed(self) -> bool:
        """Return whether the tests allow for a bias from the ability score's skew."""
        return any(np.any(effects.tilt_bias) for effects in self.effects)

    def limited_by_skew(self, contrast: Contrast) -> bool:
        """Return whether that allowance is wider than the standard error of this group's gap, or of its slope."""
        group = self.contrasts.index(contrast)
        gaps = (gap for effects in self.effects for gap in (effects.shift(group), effects.tilt(group)))
        return any(gap.bias > gap.se for gap in gaps)

    def people(self, contrast: Contrast, where: Where) -> Bools:
        """Return whom a gap is averaged over: the focal group, or the people around either end of ability."""
        if where == Where.AVERAGE:
            return self.comparison.groups[self.contrasts.index(contrast)] > 0
        scaled, (low, high) = self.ability.scaled, ABILITY_ENDS
        if where == Where.LOW:
            return scaled <= np.quantile(scaled, 2 * low)
        return scaled >= np.quantile(scaled, 2 * high - 1)

    def evidence(self, item: Item, contrast: Contrast) -> Evidence:
        group, readings = self.contrasts.index(contrast), []
        for effects, assumed, omnibus in zip(self.effects, self.correction.assumptions, self.omnibus, strict=True):
            low, high = (effects.gap_at(group, end) for end in assumed.ends)
            readings.append(
                Reading(
                    gaps={Where.AVERAGE: effects.shift(group), Where.LOW: low, Where.HIGH: high},
                    change=effects.tilt(group).times(1 / self.ability.spread),
                    gates={kind: min(len(omnibus) * test.p_value, 1) for kind, test in omnibus.items()},
                )
            )
        doubt = (
            f"The answer turns on the reliability of {listing(map(quoted, self.ability.names))}, which these data "
            "cannot show. That figure (`reliability`), or the items behind the score (`ability`), would settle it."
        )
        return Evidence(
            subject=item.name, contrast=contrast, scale=EffectScale.of(item), readings=tuple(readings), doubt=doubt
        )
