"""A screen's scores on each of its scales, and their place in the user's table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dif_widgets.data.columns.column import Column
from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.responses import Responses
from dif_widgets.errors import DataError, SpecError, did_you_mean, listing, quoted
from dif_widgets.names import fold
from dif_widgets.stats.arrays import Floats, Ints, combine
from dif_widgets.verdict.finding import Finding
from dif_widgets.workflows.screen.calibrated.bundles import BundleFinding
from dif_widgets.workflows.screen.calibrated.measurement import Measurement
from dif_widgets.workflows.screen.item_sets import ItemSet

from .scale import ScaleScores


@dataclass(frozen=True, kw_only=True, eq=False)
class Scoring:
    scales: Sequence[ScaleScores] = ()
    problem: str = ""  # why this kind of screen has none

    @classmethod
    def of(
        cls,
        responses: Responses,
        measurements: Sequence[Measurement],
        findings: Sequence[Finding],
        flagged_bundles: Sequence[BundleFinding],
        weights: Floats | None = None,
    ) -> "Scoring":
        """Prepare to score these people. The models are fitted with `weights`, or else with the survey's."""
        flagged: dict[Contrast, set[str | ItemSet]] = {measured.contrast: set() for measured in measurements}
        for finding in (finding for finding in findings if finding.flagged):
            flagged[finding.contrast].add(finding.subject)
        for whole in flagged_bundles:
            flagged[whole.finding.contrast].add(whole.bundle)
        if weights is None and responses.survey:
            weights = responses.survey.weights
        by_scale: dict[ItemSet, list[Measurement]] = {}
        for measured in measurements:
            by_scale.setdefault(measured.scale, []).append(measured)
        return cls(
            scales=[
                ScaleScores(scale=scale, responses=responses, weights=weights, measurements=own, flagged=flagged)
                for scale, own in by_scale.items()
            ]
        )

    def on(self, scale: str | None) -> ScaleScores:
        """Return the scores on the scale that has this name, or else holds this item."""
        if self.problem:
            raise DataError(self.problem)
        names = [own.scale.name for own in self.scales]
        if scale is None and len(names) == 1:
            return self.scales[0]
        if not names[0]:
            raise SpecError("This screen has only one scale, so leave `scale` out.", "scale")
        choice = f"Give `scale` one of {listing(map(quoted, names), last='or')}, or any item of the scale."
        if scale is None:
            how = "were found to measure" if self.scales[0].scale.found else "measure"
            raise SpecError(
                f"The items {how} {len(names)} different things, each with its own score. {choice}", "scale"
            )
        by_name = {fold(item): own for own in self.scales for item in own.scale.items}
        by_name |= {fold(own.scale.name): own for own in self.scales}
        if fold(scale) not in by_name:
            raise SpecError(f"The screen has no scale {quoted(scale)}.{did_you_mean(scale, names)} {choice}", "scale")
        return by_name[fold(scale)]

    def of_everyone(self, scale: str | None, dropped: Collection[str]) -> pd.DataFrame:
        """Return a row for each of the table's, once that has a row for each person, with NaN for those left out."""
        own = self.on(scale)
        return own.without(dropped).set_axis(own.responses.rows).reindex(range(len(own.responses.data)))


def rows_of_people(responses: Responses) -> Ints:
    """Return, for each row of the user's table, its position in the table that was analysed, or -1 for nobody."""
    spec, given, data = responses.spec, responses.given, responses.data
    if not spec.long:
        return np.arange(len(given))
    keys = []
    for name in (*spec.named("person"), *spec.named("occasion")):
        both = pd.concat([Column(table, name).series.astype(object) for table in (data, given)], ignore_index=True)
        keys.append(Column(pd.DataFrame({name: both.infer_objects()}), name).codes)
    people = combine(*keys)
    position = np.full(people.max() + 1, -1)
    position[people[: len(data)]] = np.arange(len(data))
    return position[people[len(data) :]]
