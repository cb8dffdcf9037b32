"""Comparing two groups on every item, with no anchors needed.

1. Fit shared slopes with a free intercept gap for every item, and each group's own shape of trait.
2. Fit again with partial credit, and with guessing, and keep each if it is better.
3. Take as anchors the items that agree on the groups' difference.
4. Tie the anchors, free the others, and test every item. Repeat until the anchors settle.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from dif_widgets.stats.arrays import Bools, Floats

from . import checks
from .anchors import Consensus, consensus
from .answers import Answers
from .correlations import Correlations, majority_sign
from .estimates import ItemGaps, Sampling
from .form import RatingModel
from .items import Guessing, PartialCredit
from .model import Calibration
from .stages import Stage, first_stage

MAX_ROUNDS = 6


@dataclass(frozen=True, kw_only=True)
class Criteria:
    """The choices that decide a comparison. `verdict.thresholds` gives each its value and its reason."""

    anchor_alpha: float  # an item leaves the anchors if its gap is significant at this level,
    anchor_tolerance: float  # and is also over this share of the smallest gap that matters
    consensus_reach: float  # in standard errors: where an item stops supporting a difference between the groups
    majority: float  # more than this share of the items must agree,
    rival: float  # and no other difference may have this much of their support
    guessing_gain: float  # in penalised log likelihood
    partial_credit_gain: float = np.inf  # likewise, for it to replace the graded model
    unrelated_loading: float  # below this correlation with the trait, an item does not measure it,
    doubtful_loading: float  # nor below this one if chance could explain it


@dataclass(frozen=True, kw_only=True)
class Comparison:
    fit: Calibration
    gaps: ItemGaps  # they mean nothing if there are no anchors
    anchors: Bools
    clear_majority: bool
    guessing: bool
    rating_model: RatingModel
    directions: Floats  # 1 for an item that runs with most of the others, -1 for one that runs against them
    unrelated: Bools  # items that do not measure the trait. They are never anchors.
    loadings: Floats
    dimensions: checks.Dimensions
    reliabilities: Floats


def compare(
    answers: Answers,
    *,
    criteria: Criteria,
    smallest: Callable[[Calibration], Floats],
    comparable: Bools,
    anchors: Bools | None = None,
    rating_model: RatingModel = "graded",
    guessing: bool | None = None,
    sampling: Sampling | None = None,
) -> Comparison:
    """Group 0 is the reference and group 1 the focal group.

    `smallest` gives each item's smallest gap that matters, on its own scale. An item that is not `comparable` helps
    to measure people, but has no say on the groups' difference. `anchors` and `guessing` are found unless given.
    """
    correlations = Correlations.of(answers)
    gain = {None: criteria.guessing_gain, True: -np.inf, False: np.inf}[guessing]
    stage = first_stage(answers, correlations, None, rating_model, gain, sampling, criteria.partial_credit_gain)
    loadings = checks.loadings(stage.fit)
    dimensions = checks.dimensions(stage.fit, correlations)
    unrelated = _unrelated(stage, loadings, correlations.answered.sum(axis=0), criteria)
    voters = (comparable if anchors is None else comparable & anchors) & ~unrelated
    bounds = smallest(stage.fit)
    free_gaps = stage.gaps.estimate(stage.fit.form.intercepts[:, None])
    tolerances = criteria.anchor_tolerance * bounds
    agreed = consensus(free_gaps, stage.fit.slopes, voters, tolerances, criteria.consensus_reach)
    if anchors is not None:
        anchors = voters
        stage = stage.anchored(voters, agreed.difference)
        clear = True
    else:
        anchors, stage = _settle(stage, agreed, voters, tolerances, criteria.anchor_alpha)
        differing = (stage.tests.p_values < criteria.anchor_alpha) & (np.abs(stage.tests.shifts) >= bounds)
        clear = (voters & ~differing).sum() > criteria.majority * voters.sum() and agreed.rival < criteria.rival
    signs = np.where(loadings < 0, -1.0, 1.0)
    return Comparison(
        fit=stage.fit,
        gaps=stage.tests,
        anchors=anchors,
        clear_majority=bool(clear),
        guessing=Guessing in map(type, stage.fit.form.models),
        rating_model="partial_credit" if PartialCredit in map(type, stage.fit.form.models) else rating_model,
        directions=signs * majority_sign(np.where(unrelated, 0, loadings)),
        unrelated=unrelated,
        loadings=loadings,
        dimensions=dimensions,
        reliabilities=checks.reliabilities(stage.model.likelihood, stage.fit),
    )


def _unrelated(stage: Stage, loadings: Floats, people: Floats, criteria: Criteria) -> Bools:
    """An item that runs one way in each group has an average slope near zero too, but that is DIF."""
    tail = criteria.anchor_alpha / 2
    within_chance = np.minimum(-ndtri(tail) / np.sqrt(people), criteria.doubtful_loading)
    weak = np.abs(loadings) < np.maximum(within_chance, criteria.unrelated_loading)
    if not weak.any():
        return weak
    tilts = stage.gaps.estimate(stage.fit.form.slopes[:, None])
    return weak & ~(tilts.values[:, 0] ** 2 > ndtri(tail / weak.size) ** 2 * tilts.blocks[:, 0, 0])


def _settle(stage: Stage, agreed: Consensus, voters: Bools, tolerances: Floats, alpha: float) -> tuple[Bools, Stage]:
    """Refits until the anchors are those that the tests pick. Items return only after the first round, so it ends."""
    anchors = agreed.agreeing
    stage = stage.anchored(agreed.agreeing, agreed.difference)
    rounds = 1
    while True:
        tests = stage.tests
        following = voters & ((tests.p_values >= alpha) | (np.hypot(tests.shifts, tests.tilts) < tolerances))
        if rounds > 1:
            following &= anchors
        if (following == anchors).all() or rounds == MAX_ROUNDS or following.sum() < 2:
            return anchors, stage
        anchors, stage, rounds = following, stage.anchored(following), rounds + 1
