"""A full matching as weights, which give the reference group the focal group's background."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dif_widgets.data.people.ledger import Loss
from dif_widgets.data.responses import Responses
from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.calibrated.survey import SurveyDesign
from dif_widgets.stats.matching.sets import focal_weights
from dif_widgets.workflows.propensity.matched_sets import Matching, refuse_too_few


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Weighting(Matching):
    """People with the same propensity score share one weight, since which of them was drawn as a partner is chance."""

    @cached_property
    def other(self) -> str:
        return ""

    @cached_property
    def row_weights(self) -> Floats:
        return focal_weights(self.sets if self.pooled is None else self.pooled, self.study.focal, self.study.weights)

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
