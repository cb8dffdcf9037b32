"""A simulated test whose items may drift with age, while ability does too."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.random import Generator

from dif_widgets.options import checks as check
from dif_widgets.options.base import Spec
from dif_widgets.options.fields import option
from dif_widgets.progress import Progress
from dif_widgets.simulation.design import NUMBER, Score
from dif_widgets.verdict.vocabulary import CALIBRATED
from dif_widgets.workflows.dispatch import fit_unchecked
from dif_widgets.workflows.screen.options import ScreenSpec
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .base import PlainTest

# A position is 0 at the 10th percentile and 1 at the 90th. Between those, each course has a range of 1.
COURSES = {
    "line": lambda position: position,
    "bend": lambda position: 1 - (2 * position - 1) ** 2,
    "step": lambda position: 1.0 * (position > 0.5),
    "wave": lambda position: np.sin(3 * np.pi * position) / 2,
}


@dataclass(frozen=True, kw_only=True)
class Ages(PlainTest):
    """`dif` is how far the studied items' gap runs between the 10th and the 90th percentile of age."""

    methods: ClassVar[dict[str, str]] = {CALIBRATED: "Verdict", "mh": "Mantel-Haenszel, split at the median"}

    course: str = option(check.one_of(*COURSES), "line")
    gap: float = option(NUMBER, 1.0)  # how much lower ability is at the 90th percentile, in SDs; it falls in a curve
    skewed: bool = option(check.flag, False)  # the ages, as incomes are

    @property
    def has_one_gap(self) -> bool:
        """Say whether `dif` is the gap that is estimated. A spline only approaches a step or a wave."""
        return super().has_one_gap and not (self.dif and self.course in ("step", "wave"))

    def draw(self, rng: Generator) -> pd.DataFrame:
        age = (18 + rng.lognormal(2, 0.7, self.people) if self.skewed else rng.uniform(18, 80, self.people)).round()
        low, high = np.quantile(age, [0.1, 0.9])
        position = (age - low) / (high - low)
        ability, exposure = -self.gap * np.clip(position, 0, 1.2) ** 2, COURSES[self.course](position.clip(-0.5, 1.5))
        return self.answers(rng, rng.normal(ability - ability.mean()), exposure - exposure.mean()).assign(age=age)

    def spec(self, **options: Any) -> Spec:
        return ScreenSpec(items=self.names, group=["age"], trends=["age"], **options)

    def analyse(self, spec: Spec, data: pd.DataFrame, progress: Progress) -> list[Score]:
        split: dict[str, Any] = spec.options() | {"group": "older", "focal": True, "trends": (), "methods": ["mh"]}
        halves = fit_unchecked(ScreenSpec(**split), data.assign(older=data["age"] > data["age"].median()), progress)
        assert isinstance(halves, ScreenOutcome)
        along = fit_unchecked(spec, data, progress)
        return [self._score(CALIBRATED, along.findings), self._score("mh", halves.by_method["mh"])]
