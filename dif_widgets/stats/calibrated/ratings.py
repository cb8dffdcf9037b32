"""Ability from a set of ratings, by the item response model that the screen uses.

Ratings with a floor or a ceiling measure some people far better than others, so no one reliability can correct their
sum. The model gives each person their own distribution of true ability instead.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from dif_widgets.stats.arrays import Floats, Ints, Keys
from dif_widgets.stats.inference import ChiSquare
from dif_widgets.stats.latent.dif.stages import tied_stage
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.background import Traits
from dif_widgets.stats.latent.irt.blocks import ItemAnswers
from dif_widgets.stats.mixed.cells import collapse
from dif_widgets.stats.regression.linear import independent, least_squares
from dif_widgets.stats.reuse import reusable

from .measurement import ComparedPeople, TrueAbility, allowing_for_error

# Each round refits the item's curve on the abilities from the last. The slope moves by under 2% in the third.
ROUNDS = 3


@dataclass(frozen=True, kw_only=True)
class Rated:
    truth: TrueAbility
    reliability: float
    noise: Floats  # each group's share of error among comparable people


def _answers(ratings: Floats, groups: Ints, weights: Floats) -> Answers:
    return Answers([ItemAnswers(points=rating) for rating in ratings], groups, weights)


def _codes(comparison: ComparedPeople) -> Ints:
    return comparison.members.argmax(axis=0)


@reusable
def rating_tests(ratings: Floats, comparison: ComparedPeople) -> list[ChiSquare | None]:
    """Test each rating for DIF, with the rest as anchors.

    Of several focal groups, the worst counts, by Bonferroni's rule.
    """
    codes, by_group = _codes(comparison), []
    for focal in range(1, len(comparison.members)):
        pair = np.select([codes == 0, codes == focal], [0, 1], -1)
        if np.ptp(ratings[:, pair >= 0], axis=1).all():
            by_group.append(tied_stage(_answers(ratings, pair, comparison.weights)).tests)
    tests: list[ChiSquare | None] = []
    for rating in range(len(ratings)):
        found = [test for gaps in by_group if np.isfinite((test := gaps.joint(rating)).p_value)]
        worst = max(found, key=lambda test: test.statistic, default=None)
        tests.append(worst and replace(worst, p_value=min(worst.p_value * len(found), 1)))
    return tests


def _background(traits: Traits, comparison: ComparedPeople) -> Floats:
    """Return the terms of the latent regression.

    Whatever the test compares people on must also inform their ability, or its share of the error would remain.
    """
    blocks = comparison.blocks
    known = np.vstack([comparison.groups, comparison.controls])
    (own,) = traits.expect(traits.nodes[None])
    others = (blocks.spread(blocks.sum(own)) - own) / blocks.spread(np.maximum(blocks.sizes - 1, 1))
    terms = np.vstack([known, blocks.spread(blocks.mean(known))])
    terms = np.vstack([np.ones(own.size), terms[independent(terms)]])
    # Blocks cannot have a negative variance. Where the terms already account for them, the mean of the other members
    # only runs against a person's own ratings, and would give those away.
    unexplained = own - least_squares(terms, own, comparison.weights) @ terms
    alike = blocks.count > 1 and (unexplained * comparison.weights) @ others > 0
    return np.vstack([terms, others]) if alike else terms


def _on_the_items_scale(
    traits: Traits, tilts: Floats, ability: Floats, answers: Keys, comparison: ComparedPeople
) -> tuple[Floats, float]:
    """Return, for a logit model, the ability whose log odds are those of each person's expected chance.

    The mean would not do, because a curve's average depends on the spread too. Also gives the share of a true shift in
    log odds that shows through that spread, which is Σ E[p (1 − p)] / Σ E[p] (1 − E[p]) over the people.
    """
    middle = np.abs(np.cumsum(np.bincount(answers))[:-1] / answers.size - 0.5).argmin()
    upper = answers > middle
    everyone = np.zeros(answers.size, dtype=np.int64)
    shown = 1.0
    for _ in range(ROUNDS):
        cells = collapse(upper * 1.0, True, everyone, [np.arange(answers.size)], comparison.weights)
        fit = cells.fit(np.vstack([ability, comparison.groups])[:, cells.rows])
        slope, *_, intercept = fit.coef
        if not fit.converged or abs(slope) < 1e-3:
            break
        curve = expit(intercept + slope * traits.nodes)
        chance, variance = traits.expect(np.stack([curve, curve * (1 - curve)]), tilts)
        ability = (logit(chance.clip(1e-12, 1 - 1e-12)) - intercept) / slope
        shown = float(variance @ comparison.weights / ((chance * (1 - chance)) @ comparison.weights))
    return ability, shown


@reusable
def from_ratings(ratings: Floats, answers: Keys | None, comparison: ComparedPeople) -> Rated | None:
    """Estimate true ability from ratings, or return None if the model does not converge.

    `answers` are those to a categorical item. Ability has the direction and about the scale of the ratings'
    standardised sum.
    """
    fit = tied_stage(_answers(ratings, _codes(comparison), comparison.weights)).fit
    if not fit.converged:
        return None
    traits = Traits.of(fit)
    tilts = traits.regress(_background(traits, comparison))
    mean, square = traits.expect(np.stack([traits.nodes, traits.nodes**2]), tilts)
    ability, shown = (mean, 1.0) if answers is None else _on_the_items_scale(traits, tilts, mean, answers, comparison)

    members = comparison.members * comparison.weights
    unknown = members @ (square - mean**2) / members.sum(axis=1)
    gaps, residuals = comparison.regress(mean)
    true_variances = members @ residuals**2 / members.sum(axis=1) * mean.size / comparison.df + unknown
    total = np.cov(mean, aweights=comparison.weights) + np.average(square - mean**2, weights=comparison.weights)
    reliability = float(np.cov(mean, aweights=comparison.weights) / total)
    noise = unknown / true_variances
    factor = np.sqrt(reliability / total) * np.sign(np.cov(mean, ratings.sum(axis=0))[0, 1] or 1)
    values = (ability - np.average(mean, weights=comparison.weights)) * factor
    truth = allowing_for_error(values, gaps * factor, noise, true_variances * factor**2 / (1 - noise), comparison)
    return Rated(truth=replace(truth, attenuation=shown), reliability=reliability, noise=noise)
