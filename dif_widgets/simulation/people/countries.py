"""A simulated test taken by many groups, each of which has biased items of its own."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.random import Generator

from dif_widgets.errors import SpecError
from dif_widgets.options import checks as check
from dif_widgets.options.base import Spec
from dif_widgets.options.fields import option
from dif_widgets.options.groupings import ALL
from dif_widgets.progress import Progress
from dif_widgets.simulation.design import NUMBER, Score
from dif_widgets.verdict.vocabulary import CALIBRATED
from dif_widgets.workflows.dispatch import fit_unchecked
from dif_widgets.workflows.screen.options import ScreenSpec
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .base import PlainTest

STUDIED_GROUP = 1  # group 0 serves the other methods as their reference


@dataclass(frozen=True, kw_only=True)
class Countries(PlainTest):
    """One group has `dif` on the studied items. Every group has `others` biased items, all for it or all against."""

    methods: ClassVar[dict[str, str]] = {
        CALIBRATED: "Verdict",
        "reference": "Calibrated test, against one group",
        "mh": "Mantel-Haenszel, against one group",
    }

    groups: int = option(check.whole(2), 12)
    people: int = option(check.whole(30), 1000)  # in each group
    focal_people: int | None = option(check.whole(30), None)  # in the studied group, if not as many
    others: int = option(check.whole(0), 2)
    others_dif: float = option(NUMBER, 1.0)
    spread: float = option(NUMBER, 0.4)  # the SD of the groups' mean abilities

    def __post_init__(self) -> None:
        if self.studied + self.others > self.items:
            raise SpecError(f"`studied` and `others` add up to more than the {self.items} items.", "studied")
        if self.groups > (most := ScreenSpec.max_focal_groups + 1):
            raise SpecError(f"At most {most} groups can be compared.", "groups")

    @property
    def sizes(self) -> list[int]:
        return [self.focal_people or self.people if at == STUDIED_GROUP else self.people for at in range(self.groups)]

    @property
    def rows(self) -> int:
        return sum(self.sizes)

    def draw(self, rng: Generator) -> pd.DataFrame:
        group, luck = np.repeat(range(self.groups), self.sizes), rng.random((self.groups, self.items))
        luck[STUDIED_GROUP] += self.is_studied  # so that its own biased items are never the studied ones
        shifts = self.others_dif * rng.choice([-1, 1], (self.groups, 1)) * (luck.argsort().argsort() < self.others)
        ability = rng.normal(self.spread * rng.normal(size=self.groups)[group])
        return self.answers(rng, ability, (group == STUDIED_GROUP) * 1.0, shifts[group]).assign(group=group)

    def spec(self, **options: Any) -> Spec:
        return ScreenSpec(items=self.names, group="group", focal=list(range(self.groups)), compare=ALL, **options)

    def analyse(self, spec: Spec, data: pd.DataFrame, progress: Progress) -> list[Score]:
        assert isinstance(spec, ScreenSpec)
        pair = replace(spec, compare="reference", focal=STUDIED_GROUP, reference=0, methods=["mh"])
        together, alone = (fit_unchecked(own, data, progress) for own in (spec, pair))
        assert isinstance(alone, ScreenOutcome)
        studied = [finding for finding in together.findings if finding.contrast.level == STUDIED_GROUP]
        return list(map(self._score, self.methods, [studied, alone.findings, alone.by_method["mh"]]))
