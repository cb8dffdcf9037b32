"""What the multilevel workflow learns about single clusters."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from dif_widgets.data.disclosure import shown
from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.errors import quoted
from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.inference import ChiSquare
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.workflows.models.nested import Model, Series

from .calibrated import ClusterGaps
from .prepare import MultilevelStudy

ESTIMATE_COLUMNS = ["estimate", "se", "ci_low", "ci_high"]


@dataclass(frozen=True, kw_only=True)
class ClusterDetails:
    study: MultilevelStudy
    series: Series
    gaps: dict[Contrast, ClusterGaps]  # of the focal groups that were compared within clusters

    @property
    def levels(self) -> pd.DataFrame:
        """Return how far each cluster lies from the average one, for a reference member of average ability."""
        random = self.series.fits[Model.UNIFORM].random
        assert random
        return _by_cluster(self.study, random.modes[:, 0], np.sqrt(random.mode_covs[:, 0, 0])).reset_index(drop=True)

    @property
    def dif(self) -> pd.DataFrame:
        """Return the group effect in each cluster that holds enough of both groups, shrunk towards the average."""
        tables = []
        for contrast, one in self.gaps.items():
            table = _by_cluster(one.study, one.variation.effects, one.variation.errors)
            smaller_side = one.study.members[[0, one.study.responses.groups.code_of(contrast)]].min(axis=0)
            # That study may hold fewer people, and must not name a cluster that the whole one pools.
            allowed = shown(smaller_side)[table.index] & table["cluster"].isin(self.study.cluster_names)
            tables.append(table[allowed].assign(focal=contrast.level))
        if not tables:
            return pd.DataFrame(columns=["cluster", "people", *ESTIMATE_COLUMNS, "focal"])
        return pd.concat(tables, ignore_index=True)

    @property
    def test(self) -> ChiSquare | None:
        """Return the test of whether the gaps vary over the clusters."""
        return next((one.variation.test for one in self.gaps.values()), None)

    @property
    def varies(self) -> bool:
        return bool(self.test and self.test.p_value < self.study.spec.alpha)

    @property
    def moderators(self) -> pd.DataFrame:
        """Return the change in DIF per unit of each cluster covariate."""
        rows = []
        for contrast, one in self.gaps.items():
            traits = one.study.terms.cluster_covariates
            for trait, scaled in zip(traits, one.variation.moderators, strict=True):
                effect = scaled.times(trait.parts[trait.factors])
                _, low, high = effect.interval(self.study.spec.alpha)
                rows.append((contrast.level, trait.name, effect.estimate, effect.se, low, high, effect.p_value))
        return pd.DataFrame(rows, columns=["focal", "covariate", *ESTIMATE_COLUMNS, "p_value"])

    @property
    def notes(self) -> list[Note]:
        if not self.varies:
            return []
        scale = EffectScale.of(self.study.item)
        spread = max(one.variation.spread for one in self.gaps.values())
        # Two SDs either side of the average hold most clusters.
        matters = 2 * spread * scale.factor >= scale.bounds[0]
        text = (
            f"The gap between the groups differs from one cluster of {quoted(self.study.spec.cluster)} to another. "
            "The verdict is about the average, and single clusters may show "
            + ("DIF that matters." if matters else "a somewhat different gap.")
        )
        return [Note(text, Topic.VARIATION, serious=matters)]


def _by_cluster(study: MultilevelStudy, estimate: Floats, error: Floats) -> pd.DataFrame:
    margin = ndtri(1 - study.spec.alpha / 2) * error
    columns = {"cluster": study.cluster_names, "people": study.clusters.sizes, "estimate": estimate}
    table = pd.DataFrame(columns | {"se": error, "ci_low": estimate - margin, "ci_high": estimate + margin})
    return table.dropna(subset="cluster")
