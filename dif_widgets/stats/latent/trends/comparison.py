"""Testing every item along an amount, while the trait itself changes with it.

The steps are those of `dif.comparison`, on the joint model of `groups`. Each band of the amount is a group there, with
a distribution of its own, so the trait may follow any course. An item is an anchor in every band or in none.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.latent.dif.comparison import (
    ItemComparison,
    KnownParts,
    Sizes,
    every_part,
    first_anchors,
    free_gaps_of,
    majorities_without,
)
from dif_widgets.stats.latent.dif.consensus import FreeGaps
from dif_widgets.stats.latent.dif.estimates import Sampling
from dif_widgets.stats.latent.dif.predictions import predict
from dif_widgets.stats.latent.dif.stages import Stage, best_first_stage
from dif_widgets.stats.latent.groups.agreement import Agreement, agreement
from dif_widgets.stats.latent.groups.comparison import anchored, centred
from dif_widgets.stats.latent.groups.others import Samplings, each_alone
from dif_widgets.stats.latent.irt import diagnostics
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.correlations import Correlations
from dif_widgets.stats.latent.irt.form import RatingModel
from dif_widgets.stats.latent.irt.parts import NO_PART
from dif_widgets.stats.reuse import reusable
from dif_widgets.thresholds import ANCHOR_ALPHA, ANCHOR_ROUNDS, MIN_GROUP

from .gaps import TrendGaps, joined, trend_gaps
from .shapes import Shapes


class Misfit(NamedTuple):
    """What is left of an item's gap that neither the line nor the bend follows."""

    p_value: float
    span: float


@dataclass(frozen=True, kw_only=True)
class TrendComparison(ItemComparison):
    """Its `free_gaps` are the items' lines, and its `gaps` are empty: `trends` takes their place."""

    trends: list[TrendGaps]
    misfits: list[Misfit]  # empty where the bands are too few to show any
    line: Floats  # the weights that turn the bands' values into their line

    @property
    def difference(self) -> float:
        return float(self.line @ self.fit.means[1:])

    @property
    def df(self) -> float:
        return self.trends[0].estimates.df


@reusable
def compare_along(
    answers: Answers,
    correlations: Correlations,
    *,
    shapes: Shapes,
    samplings: Samplings,
    sizes: Sizes,
    voters: Bools,
    parts: KnownParts | None = None,
    given_anchors: bool = False,
    rating_model: RatingModel | None = None,
    guessing: bool | None = None,
    sampling: Sampling | None = None,
) -> TrendComparison:
    """Test the items along an amount, whose bands are the groups of `answers`, numbered from 1.

    `sampling` is everyone's, and `samplings` has each band's own.
    """
    tested = correlations.answered[1:] >= MIN_GROUP

    def free_shapes(stage: Stage) -> tuple[Agreement, FreeGaps, FreeGaps]:
        per_logit = sizes.per_logit(stage.fit)
        free = [
            free_gaps_of(own, replace(sizes, per_logit=lambda _: per_logit)) for own in each_alone(stage, samplings)
        ]
        agreed = agreement(free, tested, voters & tested)
        line, bend = (_contrast(free, agreed, tested, weights) for weights in shapes.contrasts)
        return agreed, line, bend

    first = plain = best_first_stage(answers, correlations, rating_model, guessing, None)
    (agreed, line, bend), implied = free_shapes(plain), diagnostics.implied_correlations(plain.fit)
    if parts and (numbers := every_part(parts, correlations, implied, [(line, voters)])).max() > NO_PART:
        first = plain.with_parts(numbers, correlations)
        agreed, line, bend = free_shapes(first)
    anchors, on_line, shifts = first_anchors(first.fit, line, voters, given_anchors)
    on_bend = bend.consensus(anchors.of_whole_test)
    if not given_anchors:
        anchors = replace(anchors, tied=anchors.tied & (on_bend.agreeing | (anchors.links > 0)))
    count, means = len(samplings), agreed.means + shapes.terms @ [on_line.difference, on_bend.difference]
    moved = [{part: shift * along for part, shift in shifts.items()} for along in shapes.terms[:, 0]]
    stage = anchored(centred(first, agreed.centres), [anchors] * count, means, moved)
    for round_number in range(1, ANCHOR_ROUNDS + 1):
        by_band = [predict(own.model.likelihood, own.fit) for own in each_alone(stage, samplings)]
        predictions = joined(by_band, shapes)
        trends = trend_gaps(predictions, shapes, shapes.terms, anchors, sizes.binary, sampling)
        widths = np.array([abs(own.span().estimate) * (own.test.p_value < ANCHOR_ALPHA) for own in trends])
        widths /= sizes.smallest
        following = anchors.revised(widths, voters, voters if round_number <= ANCHOR_ROUNDS // 2 else anchors.tied)
        if given_anchors or (following.tied == anchors.tied).all() or round_number == ANCHOR_ROUNDS:
            break
        anchors, stage = following, anchored(stage, [following] * count)
    misfits = []
    if (wiggles := shapes.wiggles) is not None:
        left = trend_gaps(predictions, shapes, wiggles, anchors, sizes.binary, sampling)
        misfits = [Misfit(own.test.p_value, float(np.ptp(wiggles @ own.estimates.coef))) for own in left]
    return TrendComparison(
        stage=stage,
        gaps=[],
        trends=trends,
        misfits=misfits,
        line=shapes.contrasts[0],
        linking=anchors,
        free_gaps=line,
        voters=voters,
        given_anchors=given_anchors,
        majorities=[True] if given_anchors else majorities_without(widths >= 1, voters, anchors, on_line),
        correlations=correlations,
        implied=implied,
    )


def _contrast(free: Sequence[FreeGaps], agreed: Agreement, tested: Bools, weights: Floats) -> FreeGaps:
    """Return a weighted sum of the bands' free gaps, less what the bands and the items agree on."""
    values = np.array([own.values for own in free]) - np.outer(agreed.means, free[0].slopes) - agreed.centres
    every = [own.gaps for own in free]
    blocks = np.tensordot(weights**2, [own.blocks for own in every], 1)
    cov = None if every[0].cov is None else np.tensordot(weights**2, np.array([own.cov for own in every]), 1)
    gaps = replace(every[0], values=(weights @ (values * tested))[:, None], blocks=blocks, cov=cov)
    return replace(free[0], gaps=gaps)
