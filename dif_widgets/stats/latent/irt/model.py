"""A model says which parameters are free, and is fitted to give a calibration.

Parameters are coded as an array with a row for each group: first the groups' average, then each later group's gap from
the first. A gap that is not free stays where it starts, so an item with gaps of 0 is tied across the groups. The
average trait is held at the standard normal, which fixes the scale and treats the groups alike. Where no group is the
reference, the first row holds what the groups share, and the gaps are from that.
"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.thresholds import (
    INTERCEPT_GAP_SD,
    INTERCEPT_SD,
    OWN_SHARE_GAP_SD,
    OWN_SHARE_PRIOR,
    SHAPE_SD,
    SLOPE_GAP_SD,
    SLOPE_SD,
)

from .answers import Answers
from .ascent import Solver, ascend, is_positive, solver
from .form import Form
from .likelihood import Information, Likelihood
from .parts import OWN_SHARE, SHIFT, SPREAD

# These steer the search and do not move the maximum. Damping shortens steps in directions that the data hardly fix.
DAMPING, RIDGE, SAFE_SHARE = 4.0, 0.002, 0.002
ROUGH_GAIN = 5.0  # in log likelihood. A sample's own maximum is further than this from everyone's.


@dataclass(frozen=True, kw_only=True)
class Calibration:
    form: Form
    coded: Floats
    value: float  # the log likelihood, less any penalty from the priors
    converged: bool

    @cached_property
    def parameters(self) -> Floats:
        """Return each group's own parameters, as groups by positions."""
        return coding(self.form.answers) @ self.coded

    @cached_property
    def shares(self) -> Floats:
        """Return the trait's distribution, as groups by nodes."""
        return self.form.shares(self.parameters)

    @property
    def means(self) -> Floats:
        return self.shares @ self.form.trait.nodes

    @property
    def sds(self) -> Floats:
        return np.sqrt(self.shares @ self.form.trait.nodes**2 - self.means**2)

    @property
    def slopes(self) -> Floats:
        """Return each item's slope, averaged over the groups."""
        return self.coded[0, self.form.slopes]

    @property
    def general_slopes(self) -> Floats:
        """Return each item's slope on the general trait, which for an item of a part acts through the part's trait."""
        return self.slopes * np.r_[self.form.part_traits(self.coded[0]).loadings, 1][self.form.parts]


def coding(answers: Answers) -> Floats:
    """Return the matrix that turns the coded parameters into each group's own."""
    matrix = np.eye(answers.group_count) - answers.has_reference / answers.group_count
    matrix[:, 0] = 1
    return matrix


def tied(form: Form) -> Bools:
    """Return which parameters are free when every item is the same in all groups, and each group's trait is its own."""
    free = np.zeros((form.answers.group_count, form.size), dtype=bool)
    free[0], free[0, form.trait_positions[:2]], free[1:, form.trait_positions] = True, False, True
    free[0, form.part_positions] = False
    free[:, form.part_positions[:, OWN_SHARE]] = True
    return free


def priors(form: Form, weak: bool) -> tuple[Floats, Floats]:
    """Return each coded parameter's prior mean and precision.

    Guessing always has its prior, which the data seldom replace.
    """
    groups = form.answers.group_count
    mean = np.zeros((groups, form.size))
    sd = np.full((groups, form.size), np.inf)
    for batch in form.batches:
        if weak or batch.model.extras > batch.model.features - 2:
            mean[0, batch.positions[:, 2:]], sd[0, batch.positions[:, 2:]] = batch.model.extra_prior
    if weak:
        sd[0, form.slopes], sd[0, form.intercepts] = SLOPE_SD, INTERCEPT_SD
        sd[1:, form.slopes], sd[1:, form.intercepts] = SLOPE_GAP_SD, INTERCEPT_GAP_SD
        sd[1:, form.trait_positions[:2]] = INTERCEPT_SD
        shares = form.part_positions[:, OWN_SHARE]
        (mean[0, shares], sd[0, shares]), sd[1:, shares] = OWN_SHARE_PRIOR, OWN_SHARE_GAP_SD
        sd[1:, form.part_positions[:, [SHIFT, SPREAD]]] = INTERCEPT_GAP_SD, SLOPE_GAP_SD
    shape = form.trait_positions[2:]
    sd[0, shape] = SHAPE_SD / np.sqrt(groups)
    sd[1:, shape] = SHAPE_SD * np.sqrt(2)
    return mean, sd**-2.0


def damped(curvature: Floats) -> Floats:
    return curvature + np.diag(DAMPING + RIDGE * np.diag(curvature))


class IrtFitter:
    """An item response model with a given set of free parameters.

    Without `weak_priors` this is maximum likelihood. The positions in `equal` share one value and one prior.
    """

    def __init__(self, likelihood: Likelihood, free: Bools, *, weak_priors: bool, equal: Ints | None = None) -> None:
        self.likelihood, self.form, self.free = likelihood, likelihood.form, free
        self.coding = coding(self.form.answers)
        self.prior_mean, self.prior_precision = priors(self.form, weak_priors)
        self.rows, self.positions = np.nonzero(free)
        # Each free parameter has a slot in the vector that is searched. Equal ones share theirs.
        labels = np.flatnonzero(free)
        if equal is not None and equal.size:
            labels[np.isin(labels, equal)] = equal[0]
            self.prior_precision[0, equal] /= equal.size
        self.slots = np.unique(labels, return_inverse=True)[1]

    def evaluate(self, coded: Floats, likelihood: Likelihood | None = None) -> tuple[float, Floats]:
        """Return the penalised log likelihood and its gradient by every coded parameter, free or not."""
        llf, gradient = (likelihood or self.likelihood).evaluate(self.coding @ coded)
        pull = self.prior_precision * (coded - self.prior_mean)
        return llf - float((pull * (coded - self.prior_mean)).sum()) / 2, self.coding.T @ gradient - pull

    def curvature(self, information: Floats) -> Floats:
        """Return the information about the slots, from each group's about its own parameters."""
        matrix = np.diag(self.prior_precision[self.free])
        for own, codes in zip(information, self.coding[:, self.rows], strict=True):
            matrix += own[self.positions][:, self.positions] * codes * codes[:, None]
        if self.slots.max() + 1 == self.slots.size:
            return matrix
        merge = np.eye(self.slots.max() + 1)[self.slots]
        return merge.T @ matrix @ merge

    def guide(self, parameters: Floats) -> Solver:
        """Return the solver that guides the search.

        Far from a maximum, the cross-product of scores is a safer guide than the Hessian.
        """
        return self._damped(self.likelihood.rough.outer(parameters))

    def _damped(self, outer: Floats) -> Solver:
        return solver(damped(self.curvature(outer)))

    def _guide_near(self, information: Information) -> Solver:
        """Return the solver for use near a maximum, where the observed information is better if safely positive."""
        observed = self.curvature(information.observed)
        safe = is_positive(observed - SAFE_SHARE * np.diag(np.diag(observed)))
        return solver(observed) if safe else self._damped(information.outer)

    def covariance(self, information: Information, positions: Ints) -> Floats:
        """Return the covariance of each group's own parameters at these positions, one group after another."""
        chosen = self.coding[:, None, self.rows] * (self.positions == positions[:, None])
        by_slot = np.zeros((self.slots.max() + 1, len(self.coding) * positions.size))
        np.add.at(by_slot, self.slots, chosen.reshape(-1, self.slots.size).T)
        return by_slot.T @ solver(self.curvature(information.observed))(by_slot)

    def fit(
        self, start: Floats, tolerance: float, information: Information | None = None, to_beat: float = -np.inf
    ) -> Calibration:
        """Maximise the penalised likelihood from `start`.

        `information` from a similar fit guides the search. It gives up once the value `to_beat` is out of reach.
        """

        def unpack(point: Floats) -> Floats:
            coded = start.copy()
            coded[self.free] = point[self.slots]
            return coded

        def objective(point: Floats, likelihood: Likelihood | None = None) -> tuple[float, Floats]:
            value, gradient = self.evaluate(unpack(point), likelihood)
            return value, np.bincount(self.slots, gradient[self.free]).astype(float, copy=False)

        def measure(point: Floats) -> Solver:
            return self.guide(self.coding @ unpack(point))

        first: Floats = np.bincount(self.slots, start[self.free]) / np.bincount(self.slots)
        guide = None if information is None else self._guide_near(information)
        if guide is None and (rough := self.likelihood.rough) is not self.likelihood:
            first = ascend(partial(objective, likelihood=rough), first, measure, ROUGH_GAIN).point
        found = ascend(objective, first, measure, tolerance, guide, to_beat)
        return Calibration(form=self.form, coded=unpack(found.point), value=found.value, converged=found.converged)
