"""A simulated test that the same people take more than once."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.random import Generator

from dif_widgets.options import checks as check
from dif_widgets.options.base import Spec
from dif_widgets.options.fields import option
from dif_widgets.progress import Progress
from dif_widgets.simulation.design import NUMBER, SHARE, Score
from dif_widgets.verdict.vocabulary import CALIBRATED
from dif_widgets.workflows.dispatch import fit_unchecked
from dif_widgets.workflows.screen.options import ScreenSpec
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .base import PlainTest


@dataclass(frozen=True, kw_only=True)
class Waves(PlainTest):
    """The studied items have `dif` on the last occasion against the first or, `by` group, for half the people."""

    methods: ClassVar[dict[str, str]] = {CALIBRATED: "Verdict", "mh": "Mantel-Haenszel, with rows as people"}

    occasions: int = option(check.whole(2), 2)
    by: str = option(check.one_of("occasion", "group"), "occasion")
    growth: float = option(NUMBER, 0.5)  # from the first occasion to the last, in SDs
    gap: float = option(NUMBER, 0.0)  # how much lower the focal group's ability is
    stability: float = option(SHARE, 0.75)  # the correlation of a person's ability between occasions
    # The SD, in logits, of a person's lasting ease with an item.
    knack: float = option(check.number(lambda value: 0 <= value <= 5, "from 0 to 5"), 0.8)
    lost: float = option(SHARE, 0.2)  # the share who miss each later occasion

    @property
    def rows(self) -> int:
        return self.people * self.occasions

    @property
    def has_one_gap(self) -> bool:
        """Say whether `dif` is the gap that is estimated. People's lasting knacks for an item dilute it."""
        return super().has_one_gap and not (self.dif and self.knack)

    def draw(self, rng: Generator) -> pd.DataFrame:
        wave, person = np.divmod(np.arange(self.rows), self.people)
        elapsed, focal = wave / (self.occasions - 1), person % 2
        ability = self.stability**0.5 * rng.normal(size=self.people)[person]
        ability += (1 - self.stability) ** 0.5 * rng.normal(size=self.rows)
        ability += self.growth * (elapsed - 0.5) - self.gap * (focal - 0.5)
        knacks = rng.normal(0, self.knack, (self.people, self.items))[person]
        data = self.answers(rng, ability, elapsed if self.by == "occasion" else focal * 1.0, knacks)
        present = (wave == 0) | (rng.random(self.rows) >= self.lost)
        return data.assign(person=person, occasion=wave + 1, group=focal)[present]

    def spec(self, **options: Any) -> Spec:
        focal, reference = (self.occasions, 1) if self.by == "occasion" else (1, 0)
        roles: dict[str, Any] = {"person": "person", "occasion": "occasion", "group": self.by, "methods": ["mh"]}
        return ScreenSpec(items=self.names, focal=focal, reference=reference, **roles, **options)

    def analyse(self, spec: Spec, data: pd.DataFrame, progress: Progress) -> list[Score]:
        outcome = fit_unchecked(spec, data, progress)
        assert isinstance(outcome, ScreenOutcome)
        return [self._score(CALIBRATED, outcome.findings), self._score("mh", outcome.by_method["mh"])]
