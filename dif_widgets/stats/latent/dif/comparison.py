"""Comparing two groups on every item, with no anchors needed.

1. Fit shared slopes with a free intercept gap for every item, and each group's own shape of trait.
2. Unless they are given, try partial credit and a floor for guessing, and keep each if it is clearly better.
3. Give each part of the test, given or found, a trait of its own.
4. Take as anchors the items that agree on the groups' difference. A part that moves as a whole has its own.
5. Tie the anchors, free the others, and test every item's answers against what the model predicts for them. Repeat
   until the anchors settle.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.inference import benjamini_hochberg
from dif_widgets.stats.latent.irt import diagnostics
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.correlations import Correlations
from dif_widgets.stats.latent.irt.form import RatingModel
from dif_widgets.stats.latent.irt.model import Calibration
from dif_widgets.stats.latent.irt.parts import NO_PART
from dif_widgets.stats.latent.structure.parts import find_parts
from dif_widgets.stats.reuse import reusable
from dif_widgets.thresholds import (
    ANCHOR_ALPHA,
    ANCHOR_ROUNDS,
    ANCHOR_TOLERANCE,
    FEWEST_IN_PART,
    MAJORITY,
    RIVAL,
    SMALLEST_LOG_ODDS,
)

from .anchors import Anchors, found_anchors
from .answer_gaps import AnswerGaps, answer_gaps
from .consensus import Consensus, FreeGaps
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
class KnownParts:
    """What is known of a test's parts before it is fitted."""

    known: Ints  # each item's part, numbered from 0, or NO_PART
    search: bool  # for more, among the items that are in none
    turned: Bools  # the items that are worded the other way round


@dataclass(frozen=True, kw_only=True)
class ItemComparison:
    stage: Stage
    gaps: list[AnswerGaps]
    linking: Anchors
    free_gaps: FreeGaps
    voters: Bools
    given_anchors: bool
    majorities: list[bool]  # for each link: a clear majority of its items agrees on the groups' difference
    correlations: Correlations
    implied: Floats  # the correlations that a model of one trait gives

    @property
    def anchors(self) -> Bools:
        return self.linking.tied

    @property
    def df(self) -> float:
        """Return the degrees of freedom of the items' tests."""
        return self.gaps[0].average.df

    @property
    def clear_majority(self) -> bool:
        return self.majorities[0]

    @property
    def difference(self) -> float:
        """Return how much higher the focal group's general trait is."""
        return float(self.fit.means[1] - self.fit.means[0])

    @cached_property
    def anchor_sd(self) -> float:
        """Return the error that choosing the anchors adds to the groups' difference in the trait."""
        return 0.0 if self.given_anchors else self.free_gaps.anchor_sd(self.voters, self.linking.of_whole_test)

    @cached_property
    def dimensions(self) -> diagnostics.Dimensions:
        return diagnostics.dimensions(self.correlations, self.implied, np.sign(self.fit.slopes))

    @cached_property
    def ability(self) -> Floats:
        """Return each person's posterior mean."""
        return self.stage.model.likelihood.mean_traits(self.fit.parameters)

    @property
    def fit(self) -> Calibration:
        return self.stage.fit

    @property
    def guessing(self) -> bool:
        return self.fit.form.guessing

    @property
    def rating_model(self) -> RatingModel:
        return self.fit.form.rating_model


@reusable
def compare(
    answers: Answers,
    correlations: Correlations,
    *,
    sizes: Sizes,
    voters: Bools,
    parts: KnownParts | None = None,
    given_anchors: bool = False,
    rating_model: RatingModel | None = None,
    guessing: bool | None = None,
    sampling: Sampling | None = None,
) -> ItemComparison:
    """Compare group 1, the focal group, with group 0 on categorical items.

    Every item helps to measure people, but only the `voters`, the items that may be anchors, inform the groups'
    difference. With `given_anchors` they are all anchors; otherwise the anchors are found among them.
    """
    first = plain = best_first_stage(answers, correlations, rating_model, guessing, sampling)
    implied = diagnostics.implied_correlations(plain.fit)
    evidence = ((free_gaps_of(stage, sizes), voters) for stage in [plain])
    if parts and (numbers := every_part(parts, correlations, implied, evidence)).max() > NO_PART:
        first = plain.with_parts(numbers, correlations)
    free_gaps = free_gaps_of(first, sizes)
    anchors, agreed, shifts = first_anchors(first.fit, free_gaps, voters, given_anchors)
    stage = first.anchored(anchors.tied, first.gaps.information, agreed.difference, shifts)
    for round_number in range(1, ANCHOR_ROUNDS + 1):
        gaps = answer_gaps(predict(stage.model.likelihood, stage.fit), anchors, sizes.binary, sampling)
        # Items may return to the anchors only in the early rounds, so that the rounds end.
        eligible = voters if round_number <= ANCHOR_ROUNDS // 2 else anchors.tied
        following = anchors.revised(widest_significant(gaps, sizes.smallest), voters, eligible)
        if given_anchors or (following.tied == anchors.tied).all() or round_number == ANCHOR_ROUNDS:
            break
        anchors = following
        stage = stage.anchored(anchors.tied, first.gaps.information, shifts=dict.fromkeys(shifts, 0))
    return ItemComparison(
        stage=stage,
        gaps=gaps,
        linking=anchors,
        free_gaps=free_gaps,
        voters=voters,
        given_anchors=given_anchors,
        majorities=[True] if given_anchors else majorities(gaps, sizes.smallest, voters, anchors, agreed),
        correlations=correlations,
        implied=implied,
    )


def first_anchors(
    fit: Calibration, free_gaps: FreeGaps, voters: Bools, given: bool
) -> tuple[Anchors, Consensus, dict[int, float]]:
    """Return the anchors to begin with, what they agree on, and how far the trait of each moving part shifts."""
    if given:
        return Anchors.given(voters), free_gaps.consensus(voters), {}
    anchors, agreed = found_anchors(free_gaps, fit.form.parts, voters)
    loadings = fit.form.part_traits(fit.coded[0]).loadings
    shifts = {part: loadings[part] * (own.difference - agreed.difference) for part, own in anchors.moving.items()}
    return anchors, agreed, shifts


def majorities(
    gaps: Sequence[AnswerGaps], smallest: Floats, voters: Bools, anchors: Anchors, agreed: Consensus
) -> list[bool]:
    """Say, for each link, whether a clear majority of its voters agrees on the groups' difference."""
    differing = [
        own.average.p_value < ANCHOR_ALPHA and abs(own.average.estimate) >= least
        for own, least in zip(gaps, smallest, strict=True)
    ]
    return majorities_without(np.array(differing), voters, anchors, agreed)


def majorities_without(differing: Bools, voters: Bools, anchors: Anchors, agreed: Consensus) -> list[bool]:
    """Say, for each link, whether a clear majority of its voters is left without the differing ones.

    The test's own link also needs that of all the voters, or setting a part aside could make a majority of a few.
    """

    def most_agree(items: Bools) -> bool:
        return bool((items & ~differing).sum() > MAJORITY * items.sum())

    of_test, *of_parts = (
        most_agree(voters & (anchors.links == link)) and own.rival < RIVAL
        for link, own in enumerate([agreed, *anchors.moving.values()])
    )
    return [of_test and most_agree(voters), *of_parts]


def free_gaps_of(first: Stage, sizes: Sizes) -> FreeGaps:
    return FreeGaps(
        gaps=first.gaps.estimate(first.fit.form.intercepts[:, None]),
        slopes=first.fit.general_slopes,
        tolerances=ANCHOR_TOLERANCE * sizes.smallest / sizes.per_logit(first.fit),
    )


def every_part(
    parts: KnownParts, correlations: Correlations, implied: Floats, groups: Iterable[tuple[FreeGaps, Bools]]
) -> Ints:
    """Return each item's part: the known ones, then those that the residuals show, and last the reversed items.

    A group that tends to agree moves all the reversed items as one, even if its members hardly differ in that. `groups`
    yields each focal group's gaps and voters, and is read only if some items are reversed.
    """
    numbers = parts.known.copy()
    if parts.search:
        for members in find_parts(correlations, implied, numbers):
            numbers[members] = numbers.max() + 1
    turned = parts.turned & (numbers == NO_PART)
    moves = (found_anchors(gaps, np.where(turned, 0, NO_PART), voters)[0].moving for gaps, voters in groups)
    if turned.sum() >= FEWEST_IN_PART and any(moves):
        numbers[turned] = numbers.max() + 1
    return numbers


def widest_significant(gaps: Sequence[AnswerGaps], smallest: Floats) -> Floats:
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
