"""How large an effect is, in units that readers know, and the words for that size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dif_widgets.data.scoring.items import Item
from dif_widgets.stats.arrays import Keys
from dif_widgets.stats.inference import Effect, Interval
from dif_widgets.thresholds import (
    BETA_BOUNDS,
    CHANCE_BOUNDS,
    DELTA_BOUNDS,
    DELTA_PER_LOGIT,
    ONE_SIDED_Z,
    R_SQUARED_BOUNDS,
    SD_BOUNDS,
)

from .vocabulary import Magnitude

ETS_LETTERS = {Magnitude.NEGLIGIBLE: "A", Magnitude.MODERATE: "B", Magnitude.LARGE: "C"}


@dataclass(frozen=True, kw_only=True)
class EffectScale:
    """A conversion from an effect on the model's scale to a standard size."""

    measure: str  # as in the `effect_measure` column
    factor: float
    bounds: tuple[float, float]  # where moderate and large begin

    @classmethod
    def of(cls, item: Item) -> "EffectScale":
        return ETS_DELTA if item.categorical else cls.in_sds(item.values[item.answered])

    @classmethod
    def in_sds(cls, scores: Keys) -> "EffectScale":
        return cls.of_spread(float(np.std(scores, ddof=1)))

    @classmethod
    def of_spread(cls, spread: float) -> "EffectScale":
        return cls(measure="sd_units", factor=1 / spread if spread else np.nan, bounds=SD_BOUNDS)

    def magnitude(self, effect: Effect) -> Magnitude:
        """Return the magnitude of the estimate.

        By the ETS rule, a large delta must also be significantly more than negligible.
        """
        size, (moderate, large) = effect.times(self.factor), self.bounds
        if abs(size.estimate) < moderate:
            return Magnitude.NEGLIGIBLE
        doubtful = self.measure == ETS_DELTA.measure and abs(size.estimate) - moderate <= ONE_SIDED_Z * size.se
        return Magnitude.LARGE if abs(size.estimate) >= large and not doubtful else Magnitude.MODERATE

    def may_matter(self, interval: Interval) -> bool:
        return any(abs(value) * self.factor >= self.bounds[0] for value in interval)

    def grade(self, effect: Effect, significant: bool, intervals: Sequence[Interval]) -> Magnitude:
        """Return the magnitude that the evidence supports.

        Moderate and large go by a significant estimate. Negligible needs the whole of the intervals to be so.
        """
        if significant and (magnitude := self.magnitude(effect)) != Magnitude.NEGLIGIBLE:
            return magnitude
        return Magnitude.UNDETERMINED if any(map(self.may_matter, intervals)) else Magnitude.NEGLIGIBLE

    def letter(self, magnitude: Magnitude) -> str:
        """Return the ETS class: A to C, or AA to CC for a size in SDs."""
        letter = ETS_LETTERS[magnitude]
        return letter + letter if self.measure == "sd_units" else letter


ETS_DELTA = EffectScale(measure="ets_delta", factor=DELTA_PER_LOGIT, bounds=DELTA_BOUNDS)
CHANCE = EffectScale(measure="probability", factor=1.0, bounds=CHANCE_BOUNDS)
BETA = EffectScale(measure="beta", factor=1.0, bounds=BETA_BOUNDS)
R_SQUARED = EffectScale(measure="r_squared_change", factor=1.0, bounds=R_SQUARED_BOUNDS)
