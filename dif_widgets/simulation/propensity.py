"""Simulated designs for the propensity workflow."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit, logit

from dif_widgets.options import checks as check
from dif_widgets.options.fields import option
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Blocks
from dif_widgets.stats.calibrated.measurement import ComparedPeople
from dif_widgets.verdict.scales import ETS_DELTA, EffectScale
from dif_widgets.workflows.propensity.options import PropensitySpec
from dif_widgets.workflows.propensity.outcome import PropensityOutcome

from .answers import respond
from .design import NUMBER, POSITIVE, PROPER_SHARE, PowerCurve
from .own.series import power_curve
from .series import InventedSeries, reliabilities

TRAITS = 5  # of background
SLOPE = 1.5  # of the task on ability


@dataclass(frozen=True, kw_only=True)
class Exam(InventedSeries):
    """A task scored about 0 to 12, with an SD near 1.8. `gap` comes on top of what the background explains."""

    analysis_options = ("alpha", "reliability", "method", "max_ratio", "ratio", "caliper", "distance")

    people: int = option(check.whole(30), 1450)
    focal_share: float = option(PROPER_SHARE, 0.34)
    reliabilities: Sequence[float] = option(reliabilities, (0.7, 0.7, 0.7, 0.7))
    noise: float = option(POSITIVE, 0.9)
    focal_noise: float = option(POSITIVE, 1.0)
    shape: str = option(check.one_of("normal", "skewed", "ceiling", "binary"), "normal")
    background_effect: float = option(NUMBER, 0.0)
    ties: bool = option(check.flag, False)  # the background is yes/no traits, so that many people share a propensity

    @property
    def rows(self) -> int:
        return self.people

    @property
    def scale(self) -> EffectScale:
        return ETS_DELTA if self.shape == "binary" else EffectScale.of_spread(float(np.hypot(SLOPE, self.noise)))

    def spec(self, **options: Any) -> PropensitySpec:
        covariates = [f"background{number}" for number in range(TRAITS)]
        return PropensitySpec(item="task", focal=1, covariates=covariates, **self.shared_options | options)

    def draw(self, rng: Generator) -> pd.DataFrame:
        people, skewed = self.people, self.shape == "skewed"
        background = rng.normal(size=(TRAITS, people))
        if self.ties:
            background = np.sign(background)
        advantage = background.sum(axis=0) / np.sqrt(TRAITS)
        focal = rng.random(people) < expit(1.2 * logit(self.focal_share) - advantage)
        own = rng.gamma(2, np.sqrt(0.5), people) - np.sqrt(2) if skewed else rng.normal(size=people)
        ability = 0.5 * advantage + 0.87 * own * np.where(focal, self.focal_spread, 1) - self.gap * focal
        noise = rng.gamma(2, np.sqrt(0.5), people) - np.sqrt(2) if skewed else rng.normal(size=people)
        level = SLOPE * ability + focal * (self.dif + self.tilt * ability) + self.background_effect * advantage
        task = 6.5 + level + self.noise * noise * np.where(focal, self.focal_noise, 1)
        if self.shape == "ceiling":
            task = np.clip(np.round(2 * task + 6) / 2, 0, 12)
        if self.shape == "binary":
            task = respond(rng, Kind.BINARY, level)
        scores = self._scores(rng, ability, focal)
        covariates = {f"background{number}": values for number, values in enumerate(background)}
        task = self._with_holes(rng, task, scores["score0"], focal)
        return pd.DataFrame({"task": task, "group": focal * 1, **scores, **covariates})


def like(result: PropensityOutcome) -> PowerCurve:
    """Return a power curve in which everyone is matched again in each run, as the user's own spec says."""
    study = result.matching.study
    size = study.responses.size
    comparison = ComparedPeople(
        groups=study.responses.groups.indicators,
        controls=study.terms,
        blocks=Blocks(np.zeros(size, dtype=np.int64)),
        weights=np.ones(size),
        units=Blocks(np.arange(size)),
    )
    return power_curve(result, study.responses, comparison)
