"""How large an effect is, in units that readers know, and the words for that size."""

from dataclasses import dataclass

import numpy as np

from ..stats.inference import Effect
from .items import Item

DELTA_PER_LOGIT = 2.35
# Where moderate and large begin: in ETS delta, and in SDs of the score (the bounds of classes BB and CC).
DELTA_BOUNDS = (1.0, 1.5)
SD_BOUNDS = (0.17, 0.25)
ONE_SIDED_Z = 1.645
ETS_LETTERS = {"negligible": "A", "moderate": "B", "large": "C"}


@dataclass(frozen=True)
class Ruler:
    """Converts an effect on the model's scale to a standard size."""

    measure: str
    factor: float
    bounds: tuple[float, float]

    @classmethod
    def of(cls, item: Item) -> "Ruler":
        if item.categorical:
            return cls("ets_delta", DELTA_PER_LOGIT, DELTA_BOUNDS)
        return cls("sd_units", 1 / float(np.std(item.values, ddof=1)), SD_BOUNDS)

    def magnitude(self, effect: Effect) -> str:
        """Of a significant effect. By the ETS rule, a large one must also be significantly more than negligible."""
        size, (moderate, large) = effect.times(self.factor), self.bounds
        if abs(size.estimate) < moderate:
            return "negligible"
        clear = self.measure != "ets_delta" or abs(size.estimate) - moderate > ONE_SIDED_Z * size.se
        return "large" if abs(size.estimate) >= large and clear else "moderate"
