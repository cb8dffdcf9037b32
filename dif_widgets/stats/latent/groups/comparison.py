"""Comparing every group with what the groups agree on.

The steps are those of `dif.comparison`, on one joint model. An item may be an anchor in one group and not in another,
and each group's answers to an item are tested against those of the other groups that are in line on it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.latent.dif.anchors import Anchors
from dif_widgets.stats.latent.dif.answer_gaps import AnswerGaps, answer_gaps
from dif_widgets.stats.latent.dif.comparison import (
    ItemComparison,
    KnownParts,
    Sizes,
    every_part,
    first_anchors,
    free_gaps_of,
    majorities,
    widest_significant,
)
from dif_widgets.stats.latent.dif.predictions import predict
from dif_widgets.stats.latent.dif.stages import Stage, best_first_stage, final_tolerance, fitter
from dif_widgets.stats.latent.irt import diagnostics
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.correlations import Correlations
from dif_widgets.stats.latent.irt.form import RatingModel
from dif_widgets.stats.latent.irt.parts import NO_PART
from dif_widgets.stats.reuse import reusable
from dif_widgets.thresholds import JOINT_ROUNDS, PEOPLE_TO_CHOOSE_MODELS

from .agreement import Agreement, agreement, in_line
from .others import Samplings, against_others, each_alone, others_parameters, widened


@dataclass(frozen=True, kw_only=True, eq=False)
class JointComparison:
    """The joint model, and each group's comparison. Arrays are groups by items, without the empty group 0."""

    stage: Stage
    by_group: list[ItemComparison]  # whose reference is the others that are in line, with the average group's trait
    tested: Bools
    in_line: Bools
    samplings: Samplings

    @cached_property
    def ability(self) -> Floats:
        """Return everyone's posterior mean."""
        return self.stage.model.likelihood.mean_traits(self.stage.fit.parameters)


@reusable
def compare_all(
    answers: Answers,
    correlations: Correlations,
    *,
    sizes: Sizes,
    tested: Bools,
    voters: Bools,
    samplings: Samplings,
    parts: KnownParts | None = None,
    given_anchors: bool = False,
    rating_model: RatingModel | None = None,
    guessing: bool | None = None,
) -> JointComparison:
    """Compare each of the groups, which are numbered from 1, with the others.

    `tested` says which groups have a say on each item, and `voters` which items may be anchors in each group.
    """

    def agreed_in(stage: Stage) -> Agreement:
        per_logit = sizes.per_logit(stage.fit)
        shared = replace(sizes, per_logit=lambda _: per_logit)
        return agreement([free_gaps_of(own, shared) for own in each_alone(stage, samplings)], tested, voters)

    first = plain = _first_stage(answers, correlations, rating_model, guessing)
    agreed, implied = agreed_in(plain), diagnostics.implied_correlations(plain.fit)
    evidence = list(zip(agreed.from_others, voters, strict=True))
    if parts and (numbers := every_part(parts, correlations, implied, evidence)).max() > NO_PART:
        first = plain.with_parts(numbers, correlations)
        agreed = agreed_in(first)
    found = [first_anchors(first.fit, *own, given_anchors) for own in zip(agreed.from_others, voters, strict=True)]
    anchors, agreeing = [own[0] for own in found], agreed.in_line
    stage = anchored(centred(first, agreed.centres), anchors, agreed.means, [own[2] for own in found])
    for round_number in range(1, JOINT_ROUNDS + 1):
        gaps = gaps_from_others(stage, anchors, agreeing, sizes.binary, samplings)
        if round_number == JOINT_ROUNDS:
            break
        widest = np.array([widest_significant(own, sizes.smallest) for own in gaps])
        agreeing = in_line(widest, tested)
        if not given_anchors:
            anchors = list(map(Anchors.revised, anchors, widest, voters, voters))
            stage = anchored(stage, anchors)
    stages = each_alone(stage, widened(samplings, answers, agreeing), others_parameters(stage.fit, agreeing))
    by_group = [
        ItemComparison(
            stage=stages[at],
            gaps=gaps[at],
            linking=anchors[at],
            free_gaps=agreed.from_others[at],
            voters=voters[at],
            given_anchors=given_anchors,
            majorities=[True]
            if given_anchors
            else majorities(gaps[at], sizes.smallest, voters[at], anchors[at], found[at][1]),
            correlations=correlations,
            implied=implied,
        )
        for at in range(len(stages))
    ]
    return JointComparison(stage=stage, by_group=by_group, tested=tested, in_line=agreeing, samplings=samplings)


def _first_stage(
    answers: Answers, correlations: Correlations, rating_model: RatingModel | None, guessing: bool | None
) -> Stage:
    """Fit with no anchors. The items' models, unless given, are chosen on as many of the largest groups as it takes."""
    sizes = answers.totals[:, -1]
    largest = np.argsort(-sizes, kind="stable")
    largest = largest[: max(2, np.searchsorted(sizes[largest].cumsum(), PEOPLE_TO_CHOOSE_MODELS) + 1)]
    if 2 * largest.size < sizes.size:
        some = answers.of_groups(largest.tolist())
        chosen = best_first_stage(some, Correlations.of(some), rating_model, guessing, None).fit.form
        rating_model, guessing = chosen.rating_model, chosen.guessing
    return best_first_stage(answers, correlations, rating_model, guessing, None)


def centred(first: Stage, centres: Floats) -> Stage:
    """Move what the groups' intercept gaps have in common to the shared intercepts."""
    coded, intercepts = first.fit.coded.copy(), first.fit.form.intercepts
    coded[0, intercepts] += centres
    coded[1:, intercepts] -= centres
    return replace(first, fit=replace(first.fit, coded=coded))


def anchored(
    joint: Stage,
    anchors: Sequence[Anchors],
    means: Floats | None = None,
    shifts: Sequence[dict[int, float]] | None = None,
) -> Stage:
    """Fit again with each group's anchors, after moving `means` and `shifts` from its items' gaps to its traits."""
    free, start = joint.model.free.copy(), joint.fit.coded.copy()
    for at, alone in enumerate(each_alone(joint, [None] * len(anchors))):
        moving = dict.fromkeys(anchors[at].moving, 0.0) if shifts is None else shifts[at]
        model, own = alone.anchoring(anchors[at].tied, 0 if means is None else means[at], moving)
        free[at + 1], start[at + 1] = model.free[1], own[1]
    model = fitter(joint.model.likelihood, free)
    return replace(joint, model=model, fit=model.fit(start, final_tolerance(model.form)))


def gaps_from_others(
    joint: Stage, anchors: Sequence[Anchors], agreeing: Bools, binary: Bools, samplings: Samplings
) -> list[list[AnswerGaps]]:
    """Return each group's gaps from the others that agree on each item."""
    predictions = [predict(own.model.likelihood, own.fit) for own in each_alone(joint, samplings)]
    samplings = widened(samplings, joint.fit.form.answers, agreeing)
    every = zip(against_others(predictions, agreeing), anchors, samplings, strict=True)
    return [answer_gaps(own, linking, binary, sampling) for own, linking, sampling in every]
