"""Everyone's scores on one scale."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.responses import Responses
from dif_widgets.errors import DataError
from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.scoring.estimates import scores_by
from dif_widgets.stats.latent.scoring.models import ScoringModels, scoring_models
from dif_widgets.stats.threads import one_thread
from dif_widgets.workflows.screen.calibrated.indicators import as_rating
from dif_widgets.workflows.screen.calibrated.measurement import NOT_CONVERGED, Measurement
from dif_widgets.workflows.screen.item_sets import ItemSet, part_numbers
from dif_widgets.workflows.screen.prepare import indicators

COLUMNS = ("theta", "se", "theta_ignoring_dif")


@dataclass(frozen=True, kw_only=True, eq=False)
class ScaleScores:
    """The scores of the people in `responses`, in their order.

    An external ability score and a dropped item help to put the groups on one scale, but count in nobody's score.
    """

    scale: ItemSet
    responses: Responses
    weights: Floats | None  # for the fit; someone with a weight of 0 is still scored
    measurements: Sequence[Measurement]  # of this scale, for each focal group in turn
    flagged: Mapping[Contrast, Collection[str | ItemSet]]  # items by name, and parts

    @cached_property
    def doubts(self) -> list[str]:
        """Return, for each group, why DIF cannot be allowed for in its scores, or an empty string."""
        reasons = [measured.unfit or measured.unsettled for measured in self.measurements]
        return ["", *reasons] if self.responses.groups.has_reference else reasons

    @property
    def problem(self) -> str:
        """Return why nobody can be scored, or an empty string."""
        if all(reasons := self.doubts[-len(self.measurements) :]):
            return reasons[0]
        return "" if self.models.converged else NOT_CONVERGED

    @property
    def allows_for_dif(self) -> bool:
        """Say whether anything in this scale is flagged for a group that can be scored."""
        own = {*self.scale.items, *(part for measured in self.measurements for part in measured.parts)}
        return any(own.intersection(self.flagged[measured.contrast]) for measured in self._settled)

    @property
    def _settled(self) -> list[Measurement]:
        return [measured for measured in self.measurements if not (measured.unfit or measured.unsettled)]

    @cached_property
    def _modelled(self) -> list[int]:
        return sorted({index for measured in self.measurements for index in measured.item_indices.tolist()})

    @cached_property
    def _names(self) -> list[str]:
        names = [*(item.name for item in self.responses.items), *self.responses.scores]
        return [names[index] for index in self._modelled]

    def _own_items(self, measured: Measurement) -> Bools:
        if measured.unsettled:  # any item but its anchors may be unfair, and must not move the others' parameters
            return ~measured.anchors[self._modelled]
        return np.array([name in self.flagged[measured.contrast] for name in self._names])

    @cached_property
    @one_thread()
    def models(self) -> ScoringModels:
        every, groups = indicators(self.responses), self.responses.groups
        codes = groups.codes if groups.has_reference else groups.codes + 1
        largest = max(self._settled, key=lambda measured: measured.responses.size)
        assert largest.comparison
        parts, numbers = part_numbers(largest.parts, self._names)
        own_parts = [[part in self.flagged[measured.contrast] for part in parts] for measured in self.measurements]
        return scoring_models(
            Answers([as_rating(every[index]) for index in self._modelled], codes, self.weights),
            like=largest.comparison.fit,
            parts=numbers,
            own_items=np.array([self._own_items(measured) for measured in self.measurements]),
            own_parts=np.array(own_parts, dtype=bool),
        )

    @one_thread()
    def without(self, dropped: Collection[str] = ()) -> pd.DataFrame:
        """Return a row for each person, from the items that are not dropped."""
        where = f" on {self.scale.described}" if self.scale.name else ""
        if self.problem:
            raise DataError(f"People cannot be scored{where}. {self.problem}")
        counted = np.array([name in self.scale.items and name not in dropped for name in self._names])
        if not counted.any():
            raise DataError(f"Every item{where} is dropped, so nothing is left to score.", "decisions")
        ignoring, allowing = self.models.ignoring_dif, self.models.allowing_for_dif
        plain = scores_by(ignoring, counted)
        fair = plain.copy() if allowing is ignoring else scores_by(allowing, counted)
        fair[:, np.array(list(map(bool, self.doubts)))[self.responses.groups.codes]] = np.nan
        return pd.DataFrame(dict(zip(COLUMNS, [*fair, plain[0]], strict=True)))
