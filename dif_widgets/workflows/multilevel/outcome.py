"""The outcome of the multilevel workflow."""

from dataclasses import dataclass

from dif_widgets.stats.inference import ChiSquare
from dif_widgets.workflows.series.outcome import SeriesOutcome

from .clusters import ClusterDetails
from .options import MultilevelSpec

PUBLISHED = "multilevel"  # the series' rows in `result.tests`


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MultilevelOutcome(SeriesOutcome):
    spec: MultilevelSpec
    clusters: ClusterDetails
    proportional_odds: dict[str, ChiSquare | None]  # for "ability" and "group"; None where the check cannot be fitted
