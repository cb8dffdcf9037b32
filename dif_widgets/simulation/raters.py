"""A simulated panel of raters."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from dif_widgets.errors import SpecError
from dif_widgets.options import checks as check
from dif_widgets.options.base import Spec
from dif_widgets.options.fields import option
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Floats, Ints
from dif_widgets.verdict.scales import EffectScale

from .design import NUMBER, POSITIVE, PROPER_SHARE, SHARE
from .marking import RaterDesign

NOT_NEGATIVE = check.number(lambda value: 0 <= value < np.inf, "zero or more")
GRADES = {Kind.BINARY: [-0.6], Kind.ORDINAL: [-1.8, -0.8, 0.2, 1.2]}


@dataclass(frozen=True, kw_only=True)
class Panel(RaterDesign):
    """A panel whose first few raters have `dif` and `tilt`. Amounts are in SDs of script quality, before grading."""

    people: int = option(check.whole(30), 2400)
    raters: int = option(check.whole(2), 20)
    marks_each: int = option(check.whole(2), 2)  # raters for each person
    tasks: int = option(check.whole(1), 1)
    studied: int = option(check.whole(1), 2)
    focal_share: float = option(PROPER_SHARE, 0.45)
    gap: float = option(NUMBER, 0.8)  # how much weaker the focal group's scripts are
    noise: float = option(POSITIVE, 0.5)
    severity: float = option(NOT_NEGATIVE, 0.5)  # its SD over raters
    scale_spread: float = option(SHARE, 0.0)  # raters' slopes lie within this of 1
    sorting: float = option(NUMBER, 0.0)  # how much more of the focal group the harsh raters see, in logits
    pools: int = option(check.whole(1), 1)
    shape: str = option(check.one_of("normal", "skewed", "ceiling", Kind.ORDINAL, Kind.BINARY), "normal")
    # Partners at random; or fixed neighbours, with each pair marking a school whose groups differ in its own way.
    allocation: str = option(check.one_of("random", "schools"), "random")

    def __post_init__(self) -> None:
        if self.marks_each * self.pools > self.raters:
            raise SpecError(f"{self.raters} raters are too few for `marks_each` in each of the `pools`.", "raters")
        if self.studied > self.raters:
            raise SpecError(f"`studied` is more than the {self.raters} raters.", "studied")

    @property
    def rows(self) -> int:
        return self.people * self.marks_each * self.tasks

    @property
    def studied_items(self) -> list[str]:
        return [str(rater) for rater in range(self.studied)]

    @property
    def scale(self) -> EffectScale:
        between_groups = self.gap**2 * self.focal_share * (1 - self.focal_share)
        return EffectScale.of_spread(float(np.sqrt(1 + between_groups + self.severity**2 + self.noise**2)))

    @property
    def has_one_gap(self) -> bool:
        return not self.tilt and (self.shape in ("normal", "skewed") or not self.dif)

    def spec(self, **options: Any) -> Spec:
        return super().spec(task="task" if self.tasks > 1 else None, **options)

    def _allocate(self, rng: Generator, focal: Floats, severity: Floats, first: Ints) -> Ints:
        """Return each person's raters. Rater r is in pool r mod `pools`, and `first` decides a person's pool."""
        if self.allocation == "schools":
            seat, pool = np.divmod(first[:, None], self.pools)
            pool_size = np.bincount(np.arange(self.raters) % self.pools)[pool]
            return pool + (seat + np.arange(self.marks_each)) % pool_size * self.pools
        leaning = rng.gumbel(size=(self.people, self.raters)) + self.sorting * (focal[:, None] - 0.5) * severity
        elsewhere = np.arange(self.raters) % self.pools != first[:, None] % self.pools
        return np.argsort(np.where(elsewhere, -np.inf, leaning))[:, -self.marks_each :]

    def draw(self, rng: Generator) -> pd.DataFrame:
        people, focal = self.people, (rng.random(self.people) < self.focal_share) * 1
        severity = self.severity * rng.normal(size=self.raters)
        first = rng.integers(self.raters, size=people)
        raters = self._allocate(rng, focal * 1.0, severity, first)[:, :, None]
        quality = (rng.gamma(2, size=people) - 2) / np.sqrt(2) if self.shape == "skewed" else rng.normal(size=people)
        if self.allocation == "schools":
            quality = 0.87 * quality + 0.5 * rng.normal(size=(self.raters, 2))[first, focal]
        # A person's scripts differ a little, and a rater's impression of one carries over to the others.
        quality = 0.92 * quality[:, None, None] + 0.39 * rng.normal(size=(people, 1, self.tasks))
        quality -= self.gap * focal[:, None, None]
        errors = (rng.normal(size=raters.shape) + rng.normal(size=(*raters.shape[:2], self.tasks))) / np.sqrt(2)
        marks = rng.uniform(1 - self.scale_spread, 1 + self.scale_spread, self.raters)[raters] * quality
        marks += (raters < self.studied) * focal[:, None, None] * (self.dif + self.tilt * (quality + self.gap / 2))
        marks += self.noise * errors - severity[raters]
        if self.shape in GRADES:
            marks = np.digitize(marks, GRADES[Kind(self.shape)])
        elif self.shape == "ceiling":
            marks = np.minimum(marks, 0.5)
        person, marking, task = np.indices(marks.shape).reshape(3, -1)
        columns = {"person": person, "group": focal[person], "rater": raters[person, marking, 0], "task": task}
        return pd.DataFrame(columns | {"mark": marks.ravel()})
