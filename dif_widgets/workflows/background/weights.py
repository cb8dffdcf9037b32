"""A full matching as weights, which give the reference group the focal group's background."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dif_widgets.data.people.ledger import Loss
from dif_widgets.data.responses import Responses
from dif_widgets.stats.arrays import Floats, Ints, combine
from dif_widgets.stats.calibrated.survey import SurveyDesign
from dif_widgets.stats.matching.sets import UNMATCHED, focal_weights
from dif_widgets.thresholds import MERGED_WIDTH
from dif_widgets.workflows.propensity.matched_sets import Matching, refuse_too_few


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Weighting(Matching):
    """A matching in which sets with nearly the same propensity score share their weights.

    Whether a person has one partner or five is largely chance, which would only add noise to every gap.
    """

    @cached_property
    def other(self) -> str:
        """Return no second matching to compare with, since a screen has only full matching."""
        return ""

    @cached_property
    def merged(self) -> Ints:
        """Return the sets, with those joined whose mean logits lie in one narrow band of one stratum."""
        study, sets = self.study, self.sets if self.pooled is None else self.pooled
        if study.spec.distance != "propensity":
            return sets
        matched, merged = sets != UNMATCHED, sets.copy()
        means = np.bincount(sets[matched], study.logit[matched]) / np.bincount(sets[matched])
        bands = np.floor(means / (MERGED_WIDTH * (study.logit.std() or 1))).astype(np.int64)
        merged[matched] = combine(study.strata[matched], bands[sets[matched]])
        return merged

    @cached_property
    def row_weights(self) -> Floats:
        return focal_weights(self.merged, self.study.focal, self.study.weights)

    @property
    def effective_sizes(self) -> Floats:
        """Return how many unweighted people the reference and the focal group are worth (Kish, 1965)."""
        sums, squares = (np.bincount(self.study.focal, self.row_weights**power) for power in (1, 2))
        return sums**2 / squares

    def weighted(self) -> Responses:
        """Return the matched people's responses, with the weights in their sampling design."""
        responses, weights = self.study.responses, self.row_weights
        everyone = np.arange(responses.size)
        plain = SurveyDesign(weights=weights, units=everyone, stratum_of_unit=np.zeros_like(everyone))
        design = replace(responses.survey, weights=weights) if responses.survey else plain
        matched = replace(responses, survey=design).keep(np.flatnonzero(weights > 0), Loss.UNMATCHED, "Not matched")
        refuse_too_few(matched)
        return matched
