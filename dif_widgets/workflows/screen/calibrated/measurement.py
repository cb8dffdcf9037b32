"""The record of one contrast's model of one scale, and the reasons why it may test nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.responses import Responses
from dif_widgets.stats.arrays import Bools, Ints
from dif_widgets.stats.latent.dif.answer_gaps import AnswerGaps
from dif_widgets.stats.latent.dif.comparison import ItemComparison
from dif_widgets.stats.latent.groups.comparison import JointComparison
from dif_widgets.thresholds import FEWEST_IN_PART
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.workflows.screen.item_sets import ItemSet

UNRELATED = (
    "Its values are hardly related to what the rest measure, and are unlike the items' answers, so it was set aside. "
    "Check that it is an item of this test."
)
NO_LINK = "No item that measures the trait could be compared in both groups, so their scales cannot be linked."
NO_OTHER_GROUP = "It could be tested in no other group, so there is nothing to compare it with."
ELSEWHERE = "It belongs to another scale."
NOT_CONVERGED = "The item response model did not converge."
NO_MAJORITY = (
    "No clear majority of the items agrees on how far apart the groups are, so the data cannot show which items are "
    "the fair ones. Anchor items that experts trust, or a fair external score, would settle it."
)
TOO_FEW_UNITS = "The design has too few clusters or sampling units to estimate a standard error."


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """One contrast's item response model of one scale, with the test of every item.

    An item index counts the spec's items, and after them any ability scores. A model index counts only those that
    entered the model, as the arrays of `comparison` do.
    """

    contrast: Contrast
    scale: ItemSet
    responses: Responses  # of these two groups, or of everyone with the other groups as the reference
    obstacles: list[str]  # for each item
    effect_scales: list[EffectScale]  # by item index
    item_indices: Ints  # of the model's items
    comparison: ItemComparison | None
    problem: str = ""  # why there is no comparison
    parts: Sequence[ItemSet] = ()  # in the model's order
    unsettled_parts: Mapping[ItemSet, str] = field(default_factory=dict)  # why some can have no verdict
    joint: JointComparison | None = None  # of which the comparison is one group's share, where none is the reference

    @cached_property
    def tested(self) -> Bools:
        """Return which of the model's items have no obstacle. An ability score never has one."""
        return ~np.isin(self.item_indices, np.flatnonzero(list(map(bool, self.obstacles))))

    @property
    def unfit(self) -> str:
        """Return why the model can test nothing, or an empty string."""
        return self.problem or ("" if self.comparison and self.comparison.fit.converged else NOT_CONVERGED)

    @property
    def unsettled(self) -> str:
        """Return why no test can settle which items are fair, or an empty string."""
        return NO_MAJORITY if self.comparison and not self.comparison.clear_majority else ""

    def leeway(self, number: int) -> float:
        """Return the gap, in the general trait, that this part could show if it is fair and is itself that trait.

        Two strands show only their correlation r. If the groups differ by d on one, they may fairly differ by anything
        from d r to d / r on the other (Kelley's paradox). More strands decide it, and so does naming a bundle.
        """
        assert self.comparison
        fit, others = self.comparison.fit, [part for place, part in enumerate(self.parts) if place != number]
        alone = all(len(part.items) < FEWEST_IN_PART for part in others)
        if not (alone and self.parts[number].found and number in self.comparison.linking.moving):
            return 0.0
        return self.comparison.difference * (fit.form.part_traits(fit.coded[0]).correlations[number] ** -2 - 1)

    @cached_property
    def model_indices(self) -> dict[int, int]:
        """Return the model index of each item and score in the model, by item index."""
        return {item_index: model_index for model_index, item_index in enumerate(self.item_indices.tolist())}

    @cached_property
    def anchors(self) -> Bools:
        """Return whether each item and ability score is an anchor, by item index."""
        return np.isin(
            np.arange(len(self.effect_scales)), self.item_indices[self.comparison.anchors] if self.comparison else []
        )

    @cached_property
    def gaps(self) -> dict[int, AnswerGaps]:
        """Return the gaps of the items in the model, by item index."""
        return dict(zip(self.item_indices.tolist(), self.comparison.gaps, strict=True)) if self.comparison else {}
