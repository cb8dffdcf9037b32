"""Comparing two groups on every item, with no anchors needed.

1. Fit shared slopes with a free intercept gap for every item, and each group's own shape of trait.
2. Unless they are given, try partial credit and a floor for guessing, and keep each if it is clearly better.
3. Take as anchors the items that agree on the groups' difference.
4. Tie the anchors, free the others, and test every item's answers against what the model predicts for them. Repeat
   until the anchors settle.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.inference import benjamini_hochberg
from dif_widgets.stats.latent.irt import diagnostics as checks
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.correlations import Correlations
from dif_widgets.stats.latent.irt.form import RatingModel
from dif_widgets.stats.latent.irt.items import Guessing, PartialCredit
from dif_widgets.stats.latent.irt.model import Calibration
from dif_widgets.thresholds import (
    ANCHOR_ALPHA,
    ANCHOR_ROUNDS,
    ANCHOR_TOLERANCE,
    MAJORITY,
    RIVAL,
    SMALLEST_LOG_ODDS,
)

from .answer_gaps import AnswerGaps, answer_gaps
from .consensus import consensus
from .estimates import Sampling
from .predictions import predict
from .stages import Stage, best_first_stage


@dataclass(frozen=True, kw_only=True)
class Sizes:
    """How each item's gap is measured."""

    binary: Bools  # in log odds, and otherwise in points
    smallest: Floats  # that matters, in those units
    per_logit: Callable[[Calibration], Floats]  # what a gap of 1 in the model's intercept is worth in them


@dataclass(frozen=True, kw_only=True)
class ItemComparison:
    stage: Stage
    gaps: list[AnswerGaps]
    ability: Floats  # each person's posterior mean
    anchors: Bools
    clear_majority: bool
    dimensions: checks.Dimensions

    @property
    def fit(self) -> Calibration:
        return self.stage.fit

    @property
    def guessing(self) -> bool:
        return Guessing in map(type, self.fit.form.models)

    @property
    def rating_model(self) -> RatingModel:
        return "partial_credit" if PartialCredit in map(type, self.fit.form.models) else "graded"


def compare(
    answers: Answers,
    correlations: Correlations,
    *,
    sizes: Sizes,
    voters: Bools,
    given_anchors: bool = False,
    rating_model: RatingModel | None = None,
    guessing: bool | None = None,
    sampling: Sampling | None = None,
) -> ItemComparison:
    """Compare group 1, the focal group, with group 0 on categorical items.

    Every item helps to measure people, but only the `voters`, the items that may be anchors, inform the groups'
    difference. With `given_anchors` they are all anchors; otherwise the anchors are found among them.
    """
    first = best_first_stage(answers, correlations, rating_model, guessing, sampling)
    tolerances = ANCHOR_TOLERANCE * sizes.smallest / sizes.per_logit(first.fit)
    free_gaps = first.gaps.estimate(first.fit.form.intercepts[:, None])
    agreed = consensus(free_gaps, first.fit.slopes, voters, tolerances)
    anchors = voters if given_anchors else agreed.agreeing
    stage = first.anchored(anchors, first.gaps.information, agreed.difference)
    for round_number in range(1, ANCHOR_ROUNDS + 1):
        predictions = predict(stage.model.likelihood, stage.fit)
        gaps = answer_gaps(predictions, anchors, sizes.binary, sampling)
        widest = _widest_significant(gaps, sizes.smallest)
        # Items may return to the anchors only in the early rounds, so that the rounds end.
        eligible = voters if round_number <= ANCHOR_ROUNDS // 2 else anchors
        # Most items are assumed fair, so the closer half always stays. A smaller camp would make the rest look worse.
        closer_half = np.sort(widest[eligible])[: voters.sum() // 2 + 1].max(initial=0)
        following = eligible & ((widest < ANCHOR_TOLERANCE) | (widest <= closer_half))
        if given_anchors or (following == anchors).all() or round_number == ANCHOR_ROUNDS:
            break
        anchors, stage = following, stage.anchored(following, first.gaps.information)
    differing = [
        own.average.p_value < ANCHOR_ALPHA and abs(own.average.estimate) >= smallest
        for own, smallest in zip(gaps, sizes.smallest, strict=True)
    ]
    majority = (voters & ~np.array(differing)).sum() > MAJORITY * voters.sum()
    return ItemComparison(
        stage=stage,
        gaps=gaps,
        ability=predictions.ability,
        anchors=anchors,
        clear_majority=given_anchors or bool(majority and agreed.rival < RIVAL),
        dimensions=checks.dimensions(first.fit, correlations),
    )


def _widest_significant(gaps: Sequence[AnswerGaps], smallest: Floats) -> Floats:
    """Return each item's widest gap whose test is significant, as a share of the smallest gap that matters.

    The tests of slopes and steps are adjusted, since a chance finding there would cost a good anchor for nothing.
    """
    widest = np.array([abs(own.average.estimate) * (own.average.p_value < ANCHOR_ALPHA) for own in gaps])
    widest /= smallest
    shapes = []
    for item, own in enumerate(gaps):
        ends = max(abs(own.low.estimate), abs(own.high.estimate))
        shapes.append((item, own.change.p_value, ends / smallest[item]))
        if own.steps_differ:
            steps = max(abs(step.estimate) for step in own.steps.values())
            shapes.append((item, own.steps_differ.p_value, steps / SMALLEST_LOG_ODDS))
    adjusted = benjamini_hochberg([p_value for _, p_value, _ in shapes])
    for (item, _, size), p_value in zip(shapes, adjusted, strict=True):
        if p_value < ANCHOR_ALPHA:
            widest[item] = max(widest[item], size)
    return widest
