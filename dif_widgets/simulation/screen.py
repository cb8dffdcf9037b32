"""A simulated test to screen."""

from dataclasses import dataclass
from itertools import compress
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.random import Generator

from dif_widgets.errors import SpecError
from dif_widgets.options import checks as check
from dif_widgets.options.base import Spec
from dif_widgets.options.fields import option
from dif_widgets.progress import Progress
from dif_widgets.stats.arrays import Ints
from dif_widgets.verdict.vocabulary import CALIBRATED
from dif_widgets.workflows.dispatch import fit_unchecked
from dif_widgets.workflows.screen.options import ScreenSpec
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .answers import respond
from .design import NUMBER, PROPER_SHARE, SHARE, Score
from .screening import NumberedTest

SCHOOLS = 40


@dataclass(frozen=True, kw_only=True)
class Quiz(NumberedTest):
    """A test with varied items. The first few have `dif` and `tilt`, and the next few `others_dif`, all in logits."""

    methods: ClassVar[dict[str, str]] = {CALIBRATED: "Verdict", "mh": "Classical Mantel-Haenszel test"}

    focal_share: float = option(PROPER_SHARE, 0.4)
    gap: float = option(NUMBER, 1.0)  # how much lower the focal group's ability is, in SDs
    others: int = option(check.whole(0), 0)
    others_dif: float = option(NUMBER, -0.7)
    guessing: float = option(SHARE, 0.0)
    skewed: bool = option(check.flag, False)
    skipped: float = option(SHARE, 0.0)
    booklets: int = option(check.whole(1), 1)  # each holds two neighbouring blocks of items, out of this many
    cluster_spread: float = option(SHARE, 0.0)  # the SD of each item's easiness over schools
    parts: int = option(check.whole(0), 0)  # strands or passages, which follow the other items
    part_items: int = option(check.whole(2), 6)  # in each
    part_spread: float = option(check.number(lambda value: value >= 0, "0 or more"), 0.6)  # SD of its own trait
    part_gap: float = option(NUMBER, 0.0)  # how much lower the focal group is in the last part's own trait
    parts_as: str | None = option(check.optional(check.one_of("scales", "bundles")), None)  # or left to be found

    def __post_init__(self) -> None:
        if self.studied + self.others > self.items:
            raise SpecError(f"`studied` and `others` add up to more than the {self.items} items.", "studied")
        if self.parts * self.part_items > self.items:
            raise SpecError(f"`parts` times `part_items` is more than the {self.items} items.", "parts")
        if not self.parts and (self.part_gap or self.parts_as):
            raise SpecError("`part_gap` and `parts_as` need some `parts`.", "parts")

    @property
    def part_of(self) -> Ints:
        """Return each item's part, numbered from 0, or -1 for an item that is in none."""
        return np.maximum((np.arange(self.items) - self.items) // self.part_items + self.parts, -1)

    @property
    def has_one_gap(self) -> bool:
        """Say whether `dif` is the gap that is estimated. A rating's is estimated in points, and not in logits."""
        return not (self.tilt or (self.dif and (self.ratings or self.part_of[0] >= 0)))

    def draw(self, rng: Generator) -> pd.DataFrame:
        school = rng.integers(SCHOOLS, size=self.people)
        count, index = self.items, np.arange(self.items)
        uneven = np.linspace(-1, 1, SCHOOLS)[school] * min(self.focal_share, 1 - self.focal_share)
        focal = rng.random(self.people) < self.focal_share + (0.9 * uneven if self.cluster_spread else 0)
        ability = (rng.gamma(4, size=self.people) - 4) / 2 if self.skewed else rng.normal(size=self.people)
        ability = (ability - self.gap * focal)[:, None]
        traits = ability
        if self.parts:
            own = rng.normal(0, self.part_spread, (self.people, self.parts))
            own[:, -1] -= self.part_gap * focal
            traits = ability + own[:, self.part_of] * (self.part_of >= 0)
        level = rng.uniform(0.8, 2.2, count) * (traits - rng.uniform(-1.8, 1.2, count))
        others = np.where(index < self.studied + self.others, self.others_dif, 0)
        level += focal[:, None] * np.where(self.is_studied, self.dif + self.tilt * (ability + self.gap / 2), others)
        level += rng.normal(0, self.cluster_spread, (SCHOOLS, count))[school]
        answers = respond(rng, "ordinal" if self.ratings else "binary", level)
        data = pd.DataFrame(np.maximum(answers, rng.random(level.shape) < self.guessing), columns=self.names)
        unasked = (index - rng.integers(self.booklets, size=(self.people, 1))) % self.booklets > 1
        if (blank := unasked | (rng.random(level.shape) < self.skipped)).any():
            data = pd.DataFrame(np.where(blank, np.nan, data), columns=self.names)
        return data.assign(group=focal * 1, school=school)

    def spec(self, **options: Any) -> Spec:
        cluster = "school" if self.cluster_spread else None
        if self.parts_as:
            named = {f"Part {part + 1}": list(compress(self.names, self.part_of == part)) for part in range(self.parts)}
            options = {self.parts_as: named} | options
        return ScreenSpec(items=self.names, group="group", focal=1, methods=["mh"], cluster=cluster, **options)

    def analyse(self, spec: Spec, data: pd.DataFrame, progress: Progress) -> list[Score]:
        outcome = fit_unchecked(spec, data, progress)
        assert isinstance(outcome, ScreenOutcome)
        return [self._score(CALIBRATED, outcome.findings), self._score("mh", outcome.by_method["mh"])]
