"""The result of a screen."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.errors import SpecError, did_you_mean, quoted
from dif_widgets.names import fold
from dif_widgets.stats.arrays import Bools
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import CALIBRATED
from dif_widgets.workflows.models.crossed import CrossedModelFit
from dif_widgets.workflows.outcome import Outcome

from .calibrated.bundles import BundleFinding
from .calibrated.directions import Directions
from .calibrated.distances import Distances
from .calibrated.fitted import FittedModel
from .calibrated.impact import COLUMNS, PASS_COLUMNS, impact_row
from .calibrated.measurement import Measurement
from .calibrated.pooling import pooled_gaps
from .calibrated.skipping import Skipping
from .calibrated.stayers import among_stayers
from .classical.matching_score import MatchingScore
from .classical.purification import Purification
from .classical.random_items import RandomItems
from .distractors import option_table
from .item_analysis import ItemAnalysis
from .item_sets import ItemSet
from .options import ScreenSpec
from .scores.scoring import Scoring


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ScreenOutcome(Outcome):
    spec: ScreenSpec
    directions: Directions
    measurements: Sequence[Measurement]  # for each focal group, and within that for each scale
    bundles: Sequence[BundleFinding]
    scored: Bools  # the items that make up the test's score
    matching_scores: Sequence[MatchingScore]  # of the classical methods, for each scale
    by_method: Mapping[str, Sequence[Finding]]  # what the rule says on each method's evidence, the calibrated first
    purifications: Sequence[Purification]  # for each scale, if any
    random_items: RandomItems | None
    skipping: Skipping

    @property
    def scales(self) -> Sequence[ItemSet]:
        return self.directions.scales

    @property
    def unrelated(self) -> Bools:
        """Return which items, and after them which ability scores, were set aside."""
        return self.directions.unrelated

    @property
    def models(self) -> dict[str, CrossedModelFit]:
        return {"crossed": self.random_items.explained.summary} if self.random_items else {}

    @cached_property
    def worst_first(self) -> list[Finding]:
        """Return the findings, with the signs of the answers given, from the most harmful down."""
        return sorted(map(self.as_answered, self.findings), key=lambda finding: finding.concern, reverse=True)

    @property
    def used_scores(self) -> list[str]:
        """Return the names of the ability scores that were not set aside."""
        return list(compress(self.responses.scores, ~self.unrelated[len(self.spec.items) :]))

    def flagged_items(self, contrast: Contrast | None = None) -> list[str]:
        """Return the names of the items that are flagged under this contrast, or under any."""
        return list(
            dict.fromkeys(one.subject for one in self.findings if one.flagged and contrast in (None, one.contrast))
        )

    def index_of(self, item: str) -> int:
        if item in self.spec.items:
            return self.spec.items.index(item)
        if fold(item) not in (names := [fold(name) for name in self.spec.items]):
            raise SpecError(f"The screen has no item {quoted(item)}.{did_you_mean(item, self.spec.items)}")
        return names.index(fold(item))

    @property
    def has_scales(self) -> bool:
        return bool(self.scales[0].name)

    def scale_of(self, item: str) -> ItemSet:
        return next(scale for scale in self.scales if item in scale.items)

    @cached_property
    def flagged_bundles(self) -> list[BundleFinding]:
        """Return the bundles and parts that are findings, from the most harmful down."""
        return sorted((one for one in self.bundles if one.flagged), key=lambda one: -one.finding.harm)

    @cached_property
    def fitted(self) -> dict[tuple[Contrast, ItemSet], FittedModel]:
        """Return each contrast's converged model of each scale. A gap counts in it if flagged, or else significant.

        Counting every item outside the anchors would add up gaps that were picked for being large by chance.
        """
        real = {(one.subject, one.contrast) for one in self.by_method[CALIBRATED] if one.detectable}
        real |= {(one.subject, one.contrast) for one in self.findings if one.flagged}
        shifted = {(one.bundle, one.finding.contrast) for one in self.bundles if one.finding.detectable}
        names, models = [*self.spec.items, *self.responses.scores], {}
        for measured in self.measurements:
            if (found := measured.comparison) and found.fit.converged:
                differing = [(names[index], measured.contrast) in real for index in measured.item_indices]
                differing += [(part, measured.contrast) in shifted for part in measured.parts]
                model = FittedModel(measured=measured, comparison=found, differing=np.array(differing))
                models[measured.contrast, measured.scale] = model
        return models

    def model_of(self, finding: Finding) -> FittedModel | None:
        """Return the model in which a finding's item was tested."""
        return self.fitted.get((finding.contrast, self.scale_of(finding.subject)))

    def counted_in(self, scale: ItemSet) -> Bools:
        """Return which items make up a scale's score."""
        return self.scored & scale.among(self.spec.items)

    @cached_property
    def scoring(self) -> Scoring:
        return Scoring.of(self.responses, self.measurements, self.findings, self.flagged_bundles)

    @cached_property
    def item_analysis(self) -> ItemAnalysis:
        return ItemAnalysis(self.responses, self.scored, self.scales)

    @cached_property
    def distances(self) -> Distances:
        return Distances(responses=self.responses, scales=self.scales, measurements=self.measurements)

    @cached_property
    def stayers(self) -> Distances | None:
        """Return how far apart the occasions are among the people who answered on all, unless that is everyone."""
        return among_stayers(self.spec, self.responses, self.directions)

    @cached_property
    def pooled(self) -> pd.DataFrame:
        return pooled_gaps([self.as_answered(one) for one in self.by_method[CALIBRATED]])

    @cached_property
    def options(self) -> pd.DataFrame:
        return option_table(list(self.fitted.values()) if self.responses.keys else [], self.spec.alpha)

    @cached_property
    def impact(self) -> pd.DataFrame:
        return self._impact(self.scored, self.spec.cut_score)

    def impact_without(self, dropped: Collection[str]) -> pd.DataFrame:
        """Return the effect on scores without these items. It has no pass rates, as the cut would have to move."""
        return self._impact(
            self.scored & ~np.isin(np.arange(self.scored.size), list(map(self.index_of, dropped))), None
        )

    def _impact(self, counted: Bools, cut: float | None) -> pd.DataFrame:
        """Return a row for each focal group and scale, in points per person on the items that they answered."""
        rows = []
        for measured in self.measurements:
            model = self.fitted.get((measured.contrast, measured.scale))
            curves = model.curves if model and model.comparison.clear_majority else None
            own = counted & measured.scale.among(self.spec.items)
            flagged = sum(own[self.index_of(item)] for item in self.flagged_items(measured.contrast))
            about = {"focal": measured.contrast.level, "scale": measured.scale.name, "flagged": int(flagged)}
            rows.append(about | impact_row(measured, curves, own, cut, self.spec.alpha))
        columns = [*COLUMNS, *(() if cut is None else PASS_COLUMNS), *(["scale"] if self.has_scales else [])]
        return pd.DataFrame(rows, columns=columns)
