"""How measurement error in ability is allowed for."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from dif_widgets.data.covariates import standardise
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import DataError, quoted
from dif_widgets.options.fields import as_tuple
from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.calibrated.effects import GroupEffects
from dif_widgets.stats.calibrated.measurement import (
    ComparedPeople,
    TrueAbility,
    error_variance,
    group_variances,
    true_ability,
)
from dif_widgets.stats.calibrated.ratings import from_ratings
from dif_widgets.stats.calibrated.skew import allowing_for_skew
from dif_widgets.thresholds import ABILITY_ENDS, DEFAULT_RELIABILITY, MIN_SIGNAL

from .ability import Ability
from .options import SeriesSpec


class CorrectionMethod(StrEnum):
    INSTRUMENTS = "instruments"  # each score by the others
    RATINGS = "ratings"  # an item response model
    ESTIMATED = "estimated"  # regression calibration, with the reliability that the scores' agreement shows
    GIVEN = "given"  # regression calibration, with a stated reliability
    RANGE = "range"  # the same at both ends of a range of reliabilities


@dataclass(frozen=True, kw_only=True)
class Assumption:
    """Everyone's ability, if the score is this reliable."""

    reliability: float
    ability: Floats
    truth: TrueAbility | None = None

    @property
    def ends(self) -> Floats:
        """Return low and high true ability. True abilities lie closer together than the scores that measure them."""
        return np.quantile(standardise(self.ability), ABILITY_ENDS) * min(max(self.reliability, 0.1), 1) ** 0.5

    def widened(self, effects: GroupEffects) -> GroupEffects:
        return effects.allowing_for(self.truth) if self.truth else effects


@dataclass(frozen=True, kw_only=True)
class Correction:
    method: CorrectionMethod
    assumptions: tuple[Assumption, ...]  # one, or the low and the high end of a range
    variance: float = 1.0  # of the score among comparable people
    scores_disagree: bool = False  # too much to show how reliable their sum is

    @property
    def reliabilities(self) -> tuple[float, ...]:
        return tuple(assumption.reliability for assumption in self.assumptions)


def estimated_reliability(ability: Ability, comparison: ComparedPeople) -> float:
    return 1 - error_variance(ability.components, comparison) / len(ability.components) ** 2


def by_instruments(ability: Ability, comparison: ComparedPeople) -> Correction:
    assumption = Assumption(reliability=estimated_reliability(ability, comparison), ability=ability.scaled)
    return Correction(method=CorrectionMethod.INSTRUMENTS, assumptions=(assumption,))


def by_ratings(item: Item, ability: Ability, comparison: ComparedPeople) -> Correction | None:
    """Correct by an item response model, or return None unless ability is a set of ratings that agree well enough."""
    found = (
        from_ratings(ability.components, item.values if item.categorical else None, comparison)
        if ability.rated
        else None
    )
    if found is None or found.noise.max() > 1 - MIN_SIGNAL:
        return None
    assumption = Assumption(reliability=found.reliability, ability=found.truth.values, truth=found.truth)
    return Correction(method=CorrectionMethod.RATINGS, assumptions=(assumption,))


def by_calibration(spec: SeriesSpec, item: Item, ability: Ability, comparison: ComparedPeople) -> Correction:
    """Correct by regression calibration.

    Scores that hardly agree count as one score of unknown reliability. The people must be in the order of `comparison`.
    """
    scaled = ability.scaled
    variances = group_variances(scaled, comparison)
    # What the groups, sets or clusters account for is true variance, which rules out reliabilities below this.
    lowest = 1 - (1 - MIN_SIGNAL) * float(variances.min())

    def assume(reliability: float) -> Assumption:
        if reliability >= 1:
            return Assumption(reliability=reliability, ability=scaled)
        truth = true_ability(scaled, 1 - reliability, variances, comparison)
        answers = item.values if item.categorical else None
        truth = allowing_for_skew(truth, scaled, 1 - reliability, variances, answers, comparison)
        return Assumption(reliability=reliability, ability=truth.values, truth=truth)

    several = len(ability.names) > 1
    variance = float(comparison.variance(comparison.regress(scaled)[1]))
    if several and (estimate := estimated_reliability(ability, comparison)) >= lowest:
        return Correction(method=CorrectionMethod.ESTIMATED, assumptions=(assume(estimate),), variance=variance)
    stated = as_tuple(spec.reliability) or DEFAULT_RELIABILITY
    low, high = max(stated[0], lowest), stated[-1]
    if high < lowest:
        raise DataError(
            f"A reliability of {high:g} would mean that nearly all the variation in {quoted(ability.names[0])} among "
            "comparable people is error, so ability cannot be adjusted for. Check the figure, or use a better score.",
            "reliability",
        )
    return Correction(
        method=CorrectionMethod.RANGE if low < high else CorrectionMethod.GIVEN,
        assumptions=tuple(map(assume, sorted({low, high}))),
        variance=variance,
        scores_disagree=several,
    )
