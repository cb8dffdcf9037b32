"""The test that these designs share."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.random import Generator

from dif_widgets.errors import SpecError
from dif_widgets.options import checks as check
from dif_widgets.options.fields import option
from dif_widgets.simulation.answers import respond
from dif_widgets.simulation.screening import ScreenDesign
from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.verdict.scales import ETS_DELTA, EffectScale


@dataclass(frozen=True, kw_only=True)
class PlainTest(ScreenDesign):
    """Varied items, of which the first few are studied."""

    analysis_options: ClassVar[tuple[str, ...]] = ("alpha", "p_adjust", "rating_model")

    people: int = option(check.whole(100), 2000)
    items: int = option(check.whole(3), 20)
    studied: int = option(check.whole(1), 2)
    ratings: bool = option(check.flag, False)

    def __post_init__(self) -> None:
        if self.studied > self.items:
            raise SpecError(f"`studied` is more than the {self.items} items.", "studied")

    @property
    def rows(self) -> int:
        return self.people

    @property
    def names(self) -> list[str]:
        return [f"Q{number + 1}" for number in range(self.items)]

    @property
    def studied_items(self) -> list[str]:
        return self.names[: self.studied]

    @property
    def is_studied(self) -> Bools:
        return np.arange(self.items) < self.studied

    @property
    def scale(self) -> EffectScale:
        return ETS_DELTA

    @property
    def has_one_gap(self) -> bool:
        """Say whether `dif` is the gap that is estimated. A rating's is estimated in points, and not in logits."""
        return not (self.tilt or (self.dif and self.ratings))

    def answers(self, rng: Generator, ability: Floats, exposure: Floats, besides: Floats | float = 0) -> pd.DataFrame:
        """Draw answers in which the studied items have each row's `exposure` of the DIF. `besides` is in logits."""
        level = rng.uniform(0.8, 2.2, self.items) * (ability[:, None] - rng.uniform(-1.3, 1.3, self.items)) + besides
        level += np.outer(exposure * (self.dif + self.tilt * ability), self.is_studied)
        return pd.DataFrame(respond(rng, "ordinal" if self.ratings else "binary", level), columns=self.names)
