"""Each item's scale, which way it runs, and which columns are no items. An audit settles that once for everyone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from dif_widgets.data.responses import Responses
from dif_widgets.stats.arrays import Bools, Ints
from dif_widgets.stats.latent.irt.correlations import Correlations, majority_sign
from dif_widgets.thresholds import ANCHOR_ALPHA, DOUBTFUL_LOADING, UNRELATED_LOADING
from dif_widgets.workflows.screen.item_sets import ItemSet
from dif_widgets.workflows.screen.prepare import indicators, point_ranges


@dataclass(frozen=True, kw_only=True)
class Directions:
    """Which indicators are reversed, weak or set aside. Each array covers the items, and then the ability scores."""

    turned: Bools  # they run against the rest, and are reversed
    weak: Bools  # they hardly measure the trait. They are tested, but are never anchors.
    unrelated: Bools  # weak ones that are set aside: an ability score, or a column unlike the items, such as an ID
    scales: Sequence[ItemSet] = ()

    @classmethod
    def joined(cls, scales: Sequence[ItemSet], each: Sequence["Directions"]) -> "Directions":
        """Join the directions that were read within each scale."""
        turned, weak, unrelated = np.any([[own.turned, own.weak, own.unrelated] for own in each], axis=0)
        return cls(turned=turned, weak=weak, unrelated=unrelated, scales=scales)

    @classmethod
    def none(cls, count: int) -> "Directions":
        nothing = np.zeros(count, dtype=bool)
        return cls(turned=nothing, weak=nothing, unrelated=nothing)

    @classmethod
    def of(cls, responses: Responses, item_indices: Ints, correlations: Correlations) -> "Directions":
        """Read the directions from the one-factor loadings of the items and scores at `item_indices`."""
        every = indicators(responses)
        loadings, people = np.zeros(len(every)), np.ones(len(every))
        loadings[item_indices], people[item_indices] = correlations.loadings, correlations.answered.sum(axis=0)
        modelled = np.isin(np.arange(len(every)), item_indices)
        is_score = np.arange(len(every)) >= len(responses.items)

        by_chance = np.abs(loadings) < np.minimum(-ndtri(ANCHOR_ALPHA / 2) / np.sqrt(people), DOUBTFUL_LOADING)
        weak = modelled & (by_chance | (np.abs(loadings) < UNRELATED_LOADING))
        ranges = point_ranges(every)
        wider = ranges > ranges[modelled & ~weak & ~is_score].max(initial=0)
        unlike = wider & (by_chance | [not one.categorical for one in every])

        signs = np.sign(loadings) * ~weak * majority_sign(loadings * ~weak)
        if is_score.any():  # the scores say which way is up. If they are evenly split, they follow the items.
            signs *= is_score * (-1 if signs[is_score].sum() < 0 else 1)
        keyed = np.array([one.keyed for one in every])
        return cls(turned=(signs < 0) & ~keyed, weak=weak, unrelated=weak & (is_score | unlike))
