"""What the items' gaps do to the focal group's test scores, for each person on the items that they answered.

Each focal person's expected score is compared with that of a reference person with the same trait and the same items,
and averaged over their posterior. The signed and unsigned averages are differential test functioning, as in Chalmers,
Counsell and Flora (2016). Intervals come from the gaps' covariance, by the delta method, and from the
error of choosing the anchors, which moves every item's gap at once.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.special import ndtr

from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.inference import Effect
from dif_widgets.stats.latent.irt.form import Form
from dif_widgets.stats.latent.irt.model import Calibration, coding
from dif_widgets.stats.latent.irt.parted_likelihood import likelihood_of
from dif_widgets.stats.latent.irt.parts import NO_PART

from .estimates import ItemGaps

DIFFERENCE_STEP = 1e-6
FLATTENING = (16 * 3**0.5 / (15 * np.pi)) ** 2  # of a logistic curve, by a normal variance of 1


def _by_intercept(form: Form, parameters: Floats, traits: Floats) -> Floats:
    """Return how the expected points grow with the intercept, as items by traits, averaged over the groups' curves."""
    nudged = parameters.copy()
    nudged[:, form.intercepts] += DIFFERENCE_STEP
    before, after = (np.mean([form.moments(own, traits)[0] for own in both], axis=0) for both in (parameters, nudged))
    return (after - before) / DIFFERENCE_STEP


def points_per_unit(fit: Calibration) -> Floats:
    """Return what a gap of 1 in each item's intercept is worth in points, on average over the groups."""
    return _by_intercept(fit.form, fit.parameters, fit.form.trait.nodes) @ fit.shares.mean(axis=0)


def given_the_total(fit: Calibration) -> Floats:
    """Return the share of each item's gap in log odds that shows among people who are equal on the whole test.

    That is ETS's scale. For an item of a part, such people still differ in the part's trait, which flattens its curve
    (Zeger, Liang and Albert, 1988).
    """
    parts, count = fit.form.parts, fit.form.part_count
    if not count:
        return np.ones(parts.size)
    loadings = np.r_[fit.form.part_traits(fit.coded[0]).correlations, 1]
    among_traits = np.outer(loadings, loadings) + np.diag(1 - loadings**2)
    weights = np.bincount(parts % (count + 1), fit.slopes * points_per_unit(fit), count + 1)
    left = 1 - (among_traits @ weights) ** 2 / (weights @ among_traits @ weights)
    return 1 / np.sqrt(1 + FLATTENING * fit.slopes**2 * left[parts] * (parts != NO_PART))


def log_odds_per_unit(fit: Calibration) -> Floats:
    """Return what a gap of 1 in a binary item's intercept is worth in log odds. Guessing and parts lessen it."""
    nodes, shares = fit.form.trait.nodes, fit.shares.mean(axis=0)
    variances = np.mean([fit.form.moments(own, nodes)[1] for own in fit.parameters], axis=0) @ shares
    worth = np.array([np.ptp(points) for points in fit.form.answers.points])
    return points_per_unit(fit) * given_the_total(fit) * worth / np.maximum(variances, 1e-12)


@dataclass(frozen=True, kw_only=True)
class Impact:
    signed: Effect  # in points; positive favours the focal group
    unsigned: Effect
    by_item: Floats  # each item's part in the signed difference
    items_each: float  # how many of the counted items the average focal person answered
    pass_change: Effect | None  # in the share of the focal group that passes


@dataclass(frozen=True, kw_only=True)
class ScoreCurves:
    """Both groups' expected scores by the general trait. Only the `differing` gaps count, and others are taken as 0."""

    fit: Calibration
    gaps: ItemGaps  # of the items, and then of the `moving` parts
    differing: Bools  # in the same order
    moving: Ints
    leeway: Floats  # how much of each one's shift may be fair, for all that the data can show
    anchor_sd: float

    @cached_property
    def _reach(self) -> Floats:
        """Return what each gap adds to each item's intercept. A part's shift reaches its items through their slopes."""
        shared = (self.fit.form.parts == self.moving[:, None]) * self.fit.slopes
        return np.vstack([np.eye(self.fit.slopes.size), shared]) * self.differing[:, None]

    @cached_property
    def parameters(self) -> Floats:
        """Return the reference and the focal group's parameters.

        An anchor's estimated gap is split evenly between them.
        """
        form, coded, lines = self.fit.form, self.fit.coded.copy(), np.nan_to_num(self.gaps.lines.values)
        coded[1, form.slopes] = (lines[:, 0] * self.differing)[: form.slopes.size]
        lines[form.slopes.size :, 1] -= self.leeway / 2
        coded[1, form.intercepts] = lines[:, 1] @ self._reach
        return coding(form.answers) @ coded

    @cached_property
    def _kernels(self) -> Floats:
        return self.fit.form.part_traits(self.fit.coded[0]).kernels()

    def _by_general_trait(self, curves: Floats) -> Floats:
        """Average curves, as items by nodes, over each part's own trait."""
        curves = curves.copy()
        for part, kernel in enumerate(self._kernels):
            members = self.fit.form.parts == part
            curves[members] = curves[members] @ kernel.T
        return curves

    @cached_property
    def _moments(self) -> Floats:
        """Return the points' mean, their variance given all traits, and the SD that a part's own trait adds.

        The array runs over groups, those three, items and nodes.
        """
        found = []
        for own in self.parameters:
            mean, variance = self.fit.form.moments(own, self.fit.form.trait.nodes)
            average, square, variance = map(self._by_general_trait, (mean, mean**2, variance))
            found.append([average, variance, np.sqrt(np.maximum(square - average**2, 0))])
        return np.array(found)

    @cached_property
    def _derivatives(self) -> Floats:
        """Return how the expected points grow with the slope and with the intercept, each as items by nodes."""
        nodes = self.fit.form.trait.nodes
        by_intercept = _by_intercept(self.fit.form, self.parameters, nodes)
        return np.array([self._by_general_trait(by_intercept * nodes), self._by_general_trait(by_intercept)])

    def _at(self, values: Floats, traits: Floats) -> Floats:
        return CubicSpline(self.fit.form.trait.nodes, values, axis=-1)(traits)

    def expected(self, traits: Floats) -> Floats:
        """Return the expected points, as groups by items by `traits`."""
        return self._at(self._moments[:, 0], traits)

    def total_gaps(self, weights: Floats, traits: Floats) -> list[Effect]:
        """Return the gap, focal minus reference, in a weighted sum of the items at each of `traits`."""
        reference, focal = weights @ self.expected(traits)
        by_slope, by_intercept = weights * self._at(self._derivatives, traits).mT
        return list(map(self._effect, focal - reference, by_slope, by_intercept))

    def _effect(self, value: float, by_slope: Floats, by_intercept: Floats) -> Effect:
        by_own_slope = np.pad(by_slope, (0, self.moving.size)) * self.differing
        gradient = np.column_stack([by_own_slope, self._reach @ by_intercept])
        variance = float(np.vdot(gradient, self.gaps.lines.cov_times(gradient)))
        variance = max(variance, 0) + (self.anchor_sd * self.fit.general_slopes @ by_intercept) ** 2
        bias = np.abs(gradient[by_slope.size :, 1] * self.leeway / 2).sum()
        return Effect(float(value), float(np.sqrt(variance)), self.gaps.lines.df, float(bias))

    def _total_sd(self, group: int, items: Ints, asked: Floats) -> Floats:
        """Return the SD of each person's total, as nodes by people. A part's items rise and fall with its trait."""
        _, variance, shared = self._moments[group][:, items]
        total = variance.T @ asked + 1e-12
        for members in self.fit.form.parts[items] == np.arange(self.fit.form.part_count)[:, None]:
            total += (shared[members].T @ asked[members]) ** 2
        return np.sqrt(total)

    def impact(self, counted: Bools, cut: float | None = None) -> Impact:
        """Return what the `counted` items' gaps do to the focal group's scores.

        Passing means a total above `cut`; given the trait, a total is taken to be normal.
        """
        form, (reference, focal) = self.fit.form, self._moments[:, 0]
        # For the signed, the unsigned and the passing measure: its sum, and its derivatives by each item's curve.
        sums, by_curve, people = np.zeros(3), np.zeros((3, *reference.shape)), 0.0
        for block, _, posterior, _ in likelihood_of(form).posteriors(form.tables(self.fit.parameters), group=1):
            asked = form.answers.scored(block)[0] * counted[block.items, None]
            weights = posterior * block.weights
            gap = (focal - reference)[block.items].T @ asked
            measures = [(gap, weights), (np.abs(gap), weights * np.sign(gap))]
            if cut is not None:
                margin = reference[block.items].T @ asked - cut
                fair_sd, sd = (self._total_sd(group, block.items, asked) for group in (0, 1))
                density = np.exp(-np.minimum(((margin + gap) / sd) ** 2 / 2, 40)) / np.sqrt(2 * np.pi) / sd
                measures.append((ndtr((margin + gap) / sd) - ndtr(margin / fair_sd), weights * density))
            for at, (values, slopes) in enumerate(measures):
                sums[at] += np.vdot(values, weights)
                by_curve[at, block.items] += asked @ slopes.T
            people += block.weights.sum()
        by_slope, by_intercept = np.einsum("mjq,pjq->pmj", by_curve / people, self._derivatives)
        signed, unsigned, passing = map(self._effect, sums / people, by_slope, by_intercept)
        return Impact(
            signed=signed,
            unsigned=unsigned,
            by_item=(by_curve[0] * (focal - reference)).sum(axis=1) / people,
            items_each=float(by_curve[0].sum() / people),
            pass_change=None if cut is None else passing,
        )
