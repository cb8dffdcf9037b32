"""What the items' gaps do to the focal group's test scores, for each person on the items that they answered.

Each focal person's expected score is compared with that of a reference person with the same trait and the same items,
and averaged over their posterior. The signed and unsigned averages are differential test functioning, as in Chalmers,
Counsell and Flora (2016). Intervals come from the gaps' covariance, by the delta method.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.inference import Effect
from dif_widgets.stats.latent.irt.form import Form
from dif_widgets.stats.latent.irt.likelihood import Likelihood
from dif_widgets.stats.latent.irt.model import Calibration

from .estimates import ItemGaps

DIFFERENCE_STEP = 1e-6


def _by_intercept(form: Form, parameters: Floats, traits: Floats) -> Floats:
    """Return how the expected points grow with the intercept, as items by traits, averaged over the groups' curves."""
    nudged = parameters.copy()
    nudged[:, form.intercepts] += DIFFERENCE_STEP
    before, after = (np.mean([form.moments(own, traits)[0] for own in both], axis=0) for both in (parameters, nudged))
    return (after - before) / DIFFERENCE_STEP


def points_per_unit(fit: Calibration) -> Floats:
    """Return what a gap of 1 in each item's intercept is worth in points, on average over the groups."""
    return _by_intercept(fit.form, fit.parameters, fit.form.trait.nodes) @ fit.shares.mean(axis=0)


def log_odds_per_unit(fit: Calibration) -> Floats:
    """Return what a gap of 1 in a binary item's intercept is worth in log odds. It is 1 unless people guess."""
    nodes, shares = fit.form.trait.nodes, fit.shares.mean(axis=0)
    variances = np.mean([fit.form.moments(own, nodes)[1] for own in fit.parameters], axis=0) @ shares
    worth = np.array([np.ptp(points) for points in fit.form.answers.points])
    return points_per_unit(fit) * worth / np.maximum(variances, 1e-12)


@dataclass(frozen=True, kw_only=True)
class Impact:
    signed: Effect  # in points; positive favours the focal group
    unsigned: Effect
    by_item: Floats  # each item's part in the signed difference
    items_each: float  # how many of the counted items the average focal person answered
    pass_change: Effect | None  # in the share of the focal group that passes


@dataclass(frozen=True, kw_only=True)
class ScoreCurves:
    """Both groups' expected scores. Only the `differing` items' gaps count; the others are the same in both groups."""

    fit: Calibration
    gaps: ItemGaps
    differing: Bools

    @cached_property
    def parameters(self) -> Floats:
        """Return the reference and the focal group's parameters.

        An anchor's estimated gap is split evenly between them.
        """
        form, coded = self.fit.form, self.fit.coded.copy()
        lines = np.where(self.differing[:, None], np.nan_to_num(self.gaps.lines.values), 0)
        coded[1, form.slopes], coded[1, form.intercepts] = lines.T
        return coded[0] + np.outer([-0.5, 0.5], coded[1])

    def expected(self, traits: Floats) -> Floats:
        """Return the expected points, as groups by items by `traits`."""
        return np.array([self.fit.form.moments(own, traits)[0] for own in self.parameters])

    def total_gaps(self, weights: Floats, traits: Floats) -> list[Effect]:
        """Return the gap, focal minus reference, in a weighted sum of the items at each of `traits`."""
        reference, focal = weights @ self.expected(traits)
        slopes = weights * _by_intercept(self.fit.form, self.parameters, traits).T
        return [
            self._effect(gap, slope * trait, slope)
            for gap, slope, trait in zip(focal - reference, slopes, traits, strict=True)
        ]

    def _effect(self, value: float, by_slope: Floats, by_intercept: Floats) -> Effect:
        gradient = np.column_stack([by_slope, by_intercept]) * self.differing[:, None]
        variance = float(np.vdot(gradient, self.gaps.lines.cov_times(gradient)))
        return Effect(float(value), float(np.sqrt(max(variance, 0))), self.gaps.lines.df)

    def impact(self, counted: Bools, cut: float | None = None) -> Impact:
        """Return what the `counted` items' gaps do to the focal group's scores.

        Passing means a total above `cut`; given the trait, a total is taken to be normal.
        """
        form, nodes = self.fit.form, self.fit.form.trait.nodes
        (reference, fair_variance), (focal, variance) = (form.moments(own, nodes) for own in self.parameters)
        # For the signed, the unsigned and the passing measure: its sum, and its derivatives by each item's curve.
        sums, by_curve, people = np.zeros(3), np.zeros((3, *reference.shape)), 0.0
        for block, _, posterior, _ in Likelihood(form).posteriors(form.tables(self.fit.parameters), group=1):
            asked = form.answers.scored(block)[0] * counted[block.items, None]
            weights = posterior * block.weights
            gap = (focal - reference)[block.items].T @ asked
            measures = [(gap, weights), (np.abs(gap), weights * np.sign(gap))]
            if cut is not None:
                margin = reference[block.items].T @ asked - cut
                fair_sd, sd = (np.sqrt(own[block.items].T @ asked + 1e-12) for own in (fair_variance, variance))
                density = np.exp(-np.minimum(((margin + gap) / sd) ** 2 / 2, 40)) / np.sqrt(2 * np.pi) / sd
                measures.append((ndtr((margin + gap) / sd) - ndtr(margin / fair_sd), weights * density))
            for at, (values, slopes) in enumerate(measures):
                sums[at] += np.vdot(values, weights)
                by_curve[at, block.items] += asked @ slopes.T
            people += block.weights.sum()
        by_intercept = by_curve / people * _by_intercept(form, self.parameters, nodes)
        signed, unsigned, passing = map(self._effect, sums / people, by_intercept @ nodes, by_intercept.sum(axis=2))
        return Impact(
            signed=signed,
            unsigned=unsigned,
            by_item=(by_curve[0] * (focal - reference)).sum(axis=1) / people,
            items_each=float(by_curve[0].sum() / people),
            pass_change=None if cut is None else passing,
        )
