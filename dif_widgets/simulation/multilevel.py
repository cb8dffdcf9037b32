"""Simulated designs for the multilevel workflow."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit, logit

from dif_widgets.errors import SpecError
from dif_widgets.options import checks as check
from dif_widgets.options.fields import option
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Keys
from dif_widgets.stats.fit import LOGIT_VARIANCE
from dif_widgets.verdict.scales import ETS_DELTA, EffectScale
from dif_widgets.workflows.multilevel.calibrated import comparison_of
from dif_widgets.workflows.multilevel.options import MultilevelSpec
from dif_widgets.workflows.multilevel.outcome import MultilevelOutcome

from .answers import respond
from .design import NUMBER, PROPER_SHARE, SHARE, PowerCurve
from .own.series import power_curve
from .series import InventedSeries

CLUSTER_SD = 0.5  # unless `icc` is given


def _sizes(name: str, value: Any) -> int | tuple[int, ...]:
    return (
        tuple(check.whole(1)(name, one) for one in value) if isinstance(value, tuple) else check.whole(2)(name, value)
    )


@dataclass(frozen=True, kw_only=True)
class Survey(InventedSeries):
    """A question asked in clusters. Effects are in logits, or for a continuous item in SDs of its noise."""

    analysis_options = ("alpha", "reliability")

    clusters: int = option(check.whole(2), 30)
    size: int | tuple[int, ...] = option(_sizes, 200)  # of every cluster, or of each
    kind: str = option(check.one_of(*Kind), "binary")
    icc: float | None = option(SHARE, None)
    level: float = option(NUMBER, 0.0)
    slope: float = option(NUMBER, 1.0)
    focal_share: float = option(PROPER_SHARE, 0.5)
    dif_spread: float = option(NUMBER, 0.0)
    tilt_spread: float = option(NUMBER, 0.0)
    sorting: float = option(NUMBER, 0.0)  # puts more focal members in the clusters with a higher level
    guessing: float = option(SHARE, 0.0)
    uneven: bool = option(check.flag, False)
    between: bool = option(check.flag, False)
    focal_groups: int = option(check.whole(1), 1)
    weighted: bool = option(check.flag, False)
    floor: bool = option(check.flag, False)  # the ability scores are ratings that most people answer with 0
    summed: bool = option(check.flag, False)  # the analysis gets only their total

    def __post_init__(self) -> None:
        if isinstance(self.size, tuple) and len(self.size) != self.clusters:
            raise SpecError("A tuple gives `size` for each cluster; use a list to vary it.", "size")

    @property
    def rows(self) -> int:
        return int(np.broadcast_to(self.size, self.clusters).sum())

    @property
    def _cluster_sd(self) -> float:
        within = 1.0 if self.kind == Kind.CONTINUOUS else LOGIT_VARIANCE
        return CLUSTER_SD if self.icc is None else float(np.sqrt(within * self.icc / (1 - self.icc)))

    @property
    def scale(self) -> EffectScale:
        if self.kind != Kind.CONTINUOUS:
            return ETS_DELTA
        return EffectScale.of_spread(float(np.sqrt(1 + self._cluster_sd**2 + self.slope**2)))

    @property
    def has_one_gap(self) -> bool:
        """Say whether the gap is the same at every ability. Guessing shrinks it in logits, by more at low ability."""
        return not (self.tilt or (self.guessing and self.dif))

    def spec(self, **options: Any) -> MultilevelSpec:
        if self.weighted:
            options = {"weights": "weight", "psu": "unit", "strata": "stratum"} | options
        if self.summed:
            options = {"ability": "total"} | options
        focal = range(1, self.focal_groups + 1)
        return MultilevelSpec(item="answer", focal=focal, cluster="cluster", **self.shared_options | options)

    def _clusters(self, rng: Generator) -> Keys:
        sizes = np.broadcast_to(self.size, self.clusters)
        if self.uneven:
            sizes = np.maximum(rng.lognormal(np.log(sizes) - 0.72, 1.2), 5).astype(int)
        return np.repeat(np.arange(self.clusters), sizes)

    def draw(self, rng: Generator) -> pd.DataFrame:
        cluster = self._clusters(rng)
        level, own_dif, own_tilt = rng.normal(size=(3, self.clusters))[:, cluster]
        lean = self.sorting * level + logit(self.focal_share) + np.log(self.focal_groups)
        focal = cluster % 2 == 1 if self.between else rng.random(cluster.size) < expit(lean)
        ability = rng.normal(size=cluster.size) * np.where(focal, self.focal_spread, 1) - self.gap * focal
        if tuple(self.reliabilities) == (1.0,):  # an exact score comes in steps, as a questionnaire's does
            ability = np.round(ability * 3) / 3
        effect = self.dif + self.dif_spread * own_dif + (self.tilt + self.tilt_spread * own_tilt) * ability
        unit = cluster % 15 * 4 + rng.integers(4, size=cluster.size)
        if self.weighted:
            effect = effect + rng.normal(0, 0.3, unit.max() + 1)[unit]
        answer = respond(rng, self.kind, self.level + self._cluster_sd * level + self.slope * ability + focal * effect)
        if self.guessing:
            answer = np.where(rng.random(cluster.size) < self.guessing, 1, answer)
        scores = self._scores(rng, ability, focal)
        if self.floor:
            scores = {name: np.digitize(score, (0.3, 1.1, 1.9, 2.5)) * 1.0 for name, score in scores.items()}
        if self.summed:
            scores["total"] = np.sum(list(scores.values()), axis=0)
        group = focal * rng.integers(1, self.focal_groups + 1, cluster.size)
        answer = self._with_holes(rng, answer, scores["score0"], focal)
        data = pd.DataFrame({"answer": answer, "group": group, "cluster": cluster, **scores})
        if self.weighted:
            return data.assign(weight=rng.lognormal(0, 0.6, cluster.size), unit=unit, stratum=cluster % 15)
        return data


def like(result: MultilevelOutcome) -> PowerCurve:
    study = result.clusters.study
    gaps = result.clusters.gaps.get(result.findings[0].contrast)
    return power_curve(result, study.responses, comparison_of(study), gaps.variation.spread if gaps else 0.0)
