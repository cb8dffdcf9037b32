"""The result of a screen along an amount."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dif_widgets.stats.latent.trends.comparison import TrendComparison
from dif_widgets.stats.latent.trends.gaps import TrendGaps
from dif_widgets.stats.latent.trends.shapes import Shapes
from dif_widgets.workflows.screen.calibrated.distances import Distances
from dif_widgets.workflows.screen.calibrated.impact import COLUMNS
from dif_widgets.workflows.screen.calibrated.measurement import Measurement
from dif_widgets.workflows.screen.outcome import ScreenOutcome
from dif_widgets.workflows.screen.scores.scoring import Scoring

NO_SCORES = (
    "Along an amount there are no groups to give a flagged item parameters of their own, so people cannot be scored. "
    "Leave it out of `trends`, and compare its `bands` instead."
)


def trend_of(measured: Measurement, item_index: int) -> TrendGaps:
    assert isinstance(measured.comparison, TrendComparison)
    return measured.comparison.trends[measured.model_indices[item_index]]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TrendOutcome(ScreenOutcome):
    """The groups of its responses are the lower and the higher amounts, which only name the two directions."""

    shapes: Shapes

    @property
    def amount(self) -> str:
        return self.responses.columns[self.responses.groups.column].title

    @cached_property
    def trends(self) -> dict[str, TrendGaps]:
        """Return the gaps of each item that was tested, as the model scored it."""
        models = {measured.scale: measured for measured in self.measurements}
        tested = (finding.subject for finding in self.findings if finding.gaps)
        return {item: trend_of(models[self.scale_of(item)], self.index_of(item)) for item in tested}

    @cached_property
    def impact(self) -> pd.DataFrame:
        """Return no rows, as there is no group whose total could be set against another's."""
        return pd.DataFrame(columns=list(COLUMNS))

    @cached_property
    def distances(self) -> Distances:
        """Return none, as there are no groups to place against one another."""
        return Distances(responses=self.responses, scales=self.scales, measurements=())

    @cached_property
    def scoring(self) -> Scoring:
        return Scoring(problem=NO_SCORES)

    @cached_property
    def options(self) -> pd.DataFrame:
        return pd.DataFrame()

    @cached_property
    def course(self) -> pd.DataFrame:
        """Return the trait's mean and SD in each band of the amount, in everyone's SDs, for each scale that has one."""
        frames, weights = [], self.shapes.band_weights
        for model in (model for model in self.fitted.values() if model.comparison.clear_majority):
            fit = model.comparison.fit
            means = fit.means[1:] - np.average(fit.means[1:], weights=weights)
            spread = np.sqrt(np.average(means**2 + fit.sds[1:] ** 2, weights=weights))
            about = {"scale": model.measured.scale.name, "amount": self.shapes.band_amounts}
            sizes = np.bincount(self.shapes.bands)
            frames.append(pd.DataFrame(about | {"rows": sizes, "mean": means / spread, "sd": fit.sds[1:] / spread}))
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()
