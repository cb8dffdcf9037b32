"""How far apart a screen's groups are, on the trait and item by item. Nothing is worked out until it is asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtri

from dif_widgets.data.responses import Responses
from dif_widgets.names import Level
from dif_widgets.options.fields import as_tuple
from dif_widgets.stats.latent.groups.invariance import invariance_models
from dif_widgets.stats.latent.groups.means import Placement, place_all, place_focal
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.thresholds import FEWEST_INDICATORS, MAX_JOINT_PARAMETERS
from dif_widgets.workflows.screen.item_sets import ItemSet

from .indicators import as_rating, sampling_design, sizes_of
from .measurement import Measurement

BY_ANCHORS, BY_ALL_ITEMS = "anchors", "all items"
MEANS = ("level", "name", "people", "mean", "sd", "ci_low", "ci_high", "mean_ignoring_dif", "link_error", "linked_by")
RELATIVE = ("item", "focal", "estimate", "ci_low", "ci_high", "measure")
INVARIANCE = ("model", "log_likelihood", "parameters", "aic", "bic", "statistic", "df", "p_value")


@dataclass(frozen=True, kw_only=True)
class ChangedComparison:
    """A comparison of two groups' means that ends differently if DIF is ignored. Each gap is first less second."""

    scale: ItemSet
    first: str
    second: str
    gap: float
    ignoring_dif: float
    margin: float  # a gap is clear if it is wider than this


@dataclass(frozen=True, kw_only=True, eq=False)
class Distances:
    responses: Responses
    scales: Sequence[ItemSet]
    measurements: Sequence[Measurement]

    @cached_property
    def placed(self) -> dict[ItemSet, list[tuple[Measurement, Placement]]]:
        """Return each scale's focal groups that have a model, with their places on it."""
        return {
            scale: list(self._place([own for own in self.measurements if own.scale == scale])) for scale in self.scales
        }

    def _place(self, measurements: Sequence[Measurement]) -> Iterator[tuple[Measurement, Placement]]:
        jointly: list[Placement] = []
        for code, measured in enumerate(measurements):
            if measured.unfit or not measured.comparison:
                continue
            sizes = sizes_of([measured.effect_scales[index] for index in measured.item_indices])
            if measured.joint:
                jointly = jointly or place_all(measured.joint, sizes)
            yield measured, jointly[code] if jointly else place_focal(measured.comparison, sizes, measured.tested)

    def _framed(self, rows: list[tuple[object, ...]], columns: Sequence[str]) -> pd.DataFrame:
        """Lay out rows that end in their scale, which is a column only where the screen has scales."""
        frame = pd.DataFrame(rows, columns=[*columns, "scale"])
        return frame if self.scales[0].name else frame.drop(columns="scale")

    @property
    def _reference_level(self) -> Level:
        responses = self.responses
        column = responses.columns[responses.groups.column]
        named, first = as_tuple(responses.spec.reference), responses.rows[responses.groups.codes.argmin()]
        return responses.groups.names[0] if len(named) > 1 else column.levels.values[column.levels.codes[first]]

    @cached_property
    def means(self) -> pd.DataFrame:
        """Return a row for each group and scale, with any reference first. A group with no model has no numbers."""
        groups, people = self.responses.groups, self.responses.headcounts()
        rows: list[tuple[object, ...]] = []
        for scale, placed in self.placed.items():
            if groups.has_reference:
                zeros = (0.0, 1.0, 0.0, 0.0, 0.0, 0.0)
                rows.append((self._reference_level, groups.names[0], people[0], *zeros, "", scale.name))
            found = {}
            for measured, own in placed:
                mean, low, high = own.mean.interval(self.responses.spec.alpha)
                linked_by = BY_ALL_ITEMS if measured.unsettled else BY_ANCHORS
                found[measured.contrast] = (mean, own.sd, low, high, own.ignoring_dif, own.link_sd, linked_by)
            rows += [
                (one.level, one.name, people[code], *found.get(one, (*[np.nan] * 6, "")), scale.name)
                for code, one in zip(groups.focal_codes, groups.contrasts, strict=True)
            ]
        return self._framed(rows, MEANS)

    @cached_property
    def changes(self) -> list[ChangedComparison]:
        """Return the comparisons of two groups that end differently if DIF is ignored.

        Both are judged by the same margin, so that only the move of the means can change an ending.
        """
        groups, found = self.responses.groups, []
        reach = -ndtri(self.responses.spec.alpha / 2)
        for scale, placed in self.placed.items():
            every = [
                (measured.contrast.name, own.mean.estimate, own.ignoring_dif, own.own_error) for measured, own in placed
            ]
            every += [(groups.names[0], 0.0, 0.0, 0.0)] * groups.has_reference
            for (first, *one), (second, *other) in combinations(every, 2):
                gap, ignoring, margin = one[0] - other[0], one[1] - other[1], reach * np.hypot(one[2], other[2])
                if np.sign(gap) * (abs(gap) > margin) != np.sign(ignoring) * (abs(ignoring) > margin):
                    found.append(
                        ChangedComparison(
                            scale=scale, first=first, second=second, gap=gap, ignoring_dif=ignoring, margin=margin
                        )
                    )
        return sorted(found, key=lambda one: -abs(one.gap - one.ignoring_dif))

    @property
    def comparisons(self) -> int:
        """Return how many comparisons of two groups there are."""
        counts = (len(placed) + self.responses.groups.has_reference for placed in self.placed.values())
        return sum(count * (count - 1) // 2 for count in counts)

    @cached_property
    def relative(self) -> pd.DataFrame:
        """Return each item's gap from the test as a whole, in standard units and with the sign of the answers given."""
        rows: list[tuple[object, ...]] = []
        for scale, placed in self.placed.items():
            for measured, own in placed:
                for index, item in enumerate(self.responses.items):
                    if item.name not in scale.items:
                        continue
                    units, gap = measured.effect_scales[index], (np.nan,) * 3
                    if not measured.obstacles[index] and index in measured.model_indices:
                        effect = own.relative[measured.model_indices[index]].average
                        gap = effect.times(-units.factor if item.turned else units.factor).interval(
                            self.responses.spec.alpha
                        )
                    rows.append((item.name, measured.contrast.level, *gap, units.measure, scale.name))
        return self._framed(rows, RELATIVE)

    @cached_property
    def independent(self) -> bool:
        """Say whether people count as a simple random sample, as a likelihood-ratio test takes them to be."""
        return sampling_design(self.responses) is None

    @cached_property
    def invariance(self) -> pd.DataFrame:
        """Return the configural, metric and scalar model of each scale, each tested against the one before it."""
        rows: list[tuple[object, ...]] = []
        for scale in self.scales:
            fitted = [own for own in self.measurements if own.scale == scale and own.comparison]
            indices = sorted({index for own in fitted for index in own.model_indices if index < len(own.obstacles)})
            if len(indices) < FEWEST_INDICATORS or not (comparison := fitted[0].comparison):
                continue
            answers = Answers([as_rating(self.responses.items[at]) for at in indices], self.responses.groups.codes + 1)
            if answers.widths.sum() > MAX_JOINT_PARAMETERS:
                continue
            models = invariance_models(answers, comparison.rating_model)
            for own, wider in zip(models, [None, *models], strict=False):
                test = own.against(wider) if wider else None
                tested = (
                    (test.statistic, test.df, test.p_value if self.independent else np.nan) if test else (np.nan,) * 3
                )
                rows.append((own.name, own.llf, own.parameters, own.aic, own.bic, *tested, scale.name))
        return self._framed(rows, INVARIANCE)
