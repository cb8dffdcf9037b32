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
from dif_widgets.simulation.screening import NumberedTest
from dif_widgets.stats.arrays import Floats


@dataclass(frozen=True, kw_only=True)
class PlainTest(NumberedTest):
    """A test of items with varied slopes and difficulties, and no guessing or blanks."""

    analysis_options: ClassVar[tuple[str, ...]] = ("alpha", "p_adjust", "rating_model")

    people: int = option(check.whole(100), 2000)

    def __post_init__(self) -> None:
        if self.studied > self.items:
            raise SpecError(f"`studied` is more than the {self.items} items.", "studied")

    @property
    def has_one_gap(self) -> bool:
        """Say whether `dif` is the gap that is estimated. A rating's is estimated in points, and not in logits."""
        return not (self.tilt or (self.dif and self.ratings))

    def answers(self, rng: Generator, ability: Floats, exposure: Floats, besides: Floats | float = 0) -> pd.DataFrame:
        """Draw answers in which the studied items have each row's `exposure` of the DIF. `besides` is in logits."""
        level = rng.uniform(0.8, 2.2, self.items) * (ability[:, None] - rng.uniform(-1.3, 1.3, self.items)) + besides
        level += np.outer(exposure * (self.dif + self.tilt * ability), self.is_studied)
        return pd.DataFrame(respond(rng, "ordinal" if self.ratings else "binary", level), columns=self.names)
