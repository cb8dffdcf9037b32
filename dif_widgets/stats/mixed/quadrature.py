"""Logit mixed models by adaptive Gauss-Hermite quadrature, for data on which Laplace's approximation breaks down.

It takes each cluster's effects to be about normal, given its answers. In a small cluster whose members all answer alike
they are bounded on one side only, and the approximation overstates the likelihood of a large variance. With many such
clusters, as with a rare answer in households, its maximum lies at SDs of many logits, and no gap can be detected.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import pairwise, product

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Blocks, Floats, Ints
from dif_widgets.stats.batches import BATCH
from dif_widgets.stats.fit import Fit, RandomEffects
from dif_widgets.stats.optimise import Optimum, descend, minimise
from dif_widgets.stats.regression.logit import Trials, sum_scores
from dif_widgets.thresholds import (
    LAPLACE_MAX_EXCESS,
    LAPLACE_MAX_VARIANCE,
    MAX_CLUSTER_SD,
    MAX_QUADRATURE_NODES,
    QUADRATURE_ACCURACY,
    QUADRATURE_POINTS,
)

from .laplace import INFEASIBLE, Laplace
from .random_terms import RandomTerms

MAX_ROUNDS = 20
STEPS_A_ROUND = 8
SETTLED = 0.1  # in standard errors: a round that moves the estimates less than this leaves the nodes where they belong


@cache
def _grid(count: int, size: int) -> tuple[Floats, Floats]:
    """Return the nodes, and their log weights over the standard normal density's kernel."""
    points, weights = hermegauss(count)
    which = np.array(list(product(range(count), repeat=size)))
    return points[which], (np.log(weights / weights.sum()) + points**2 / 2)[which].sum(axis=1)


class Quadrature:
    """The likelihood by adaptive quadrature.

    Each cluster's nodes are set by its mode and curvature at one point (Liu and Pierce, 1994), and then stay.
    """

    def __init__(self, laplace: Laplace, point: Floats, points: int = QUADRATURE_POINTS[0]) -> None:
        self.laplace, self.trials, self.blocks = laplace, laplace.trials, laplace.blocks
        self.state = laplace.state(*laplace.split(point))
        self.nodes, self.log_weights = _grid(points, laplace.random.size)
        self.z = laplace.random.values.take(self.trials.cells, axis=1)
        self.roots = np.linalg.cholesky(self.state.inverse)
        self.log_volumes = np.log(np.diagonal(self.roots, axis1=1, axis2=2)).sum(axis=1)

    def _nodes(self, coef: Floats, factor: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
        """Yield a few nodes at a time: which they are, their standardised effects, and the linear predictors there."""
        nodes, fixed = self.nodes, coef @ self.trials.terms
        count = max(BATCH // fixed.size, 1)
        for start in range(0, len(nodes), count):
            still_working()
            some = slice(start, start + count)
            effects = self.state.modes.T[:, None] + nodes[some] @ self.roots.transpose(1, 2, 0)
            spread = self.blocks.spread(np.tensordot(factor, effects, axes=1))
            yield some, effects, fixed + np.einsum("akn,an->kn", spread, self.z)

    def integrals(self, coef: Floats, factor: Floats) -> tuple[float, Floats]:
        """Return the log likelihood without the spacing term, and each node's share of each cluster's likelihood."""
        logs = self.log_weights[:, None] + self.log_volumes
        for some, effects, eta in self._nodes(coef, factor):
            logs[some] += self.blocks.sum(self.trials.log_likelihoods(eta)) - (effects**2).sum(axis=0) / 2
        # In place, since a fine rule on many clusters fills much memory.
        logs -= (largest := logs.max(axis=0))
        shares = np.exp(logs, out=logs)
        shares /= (totals := shares.sum(axis=0))
        return float((largest + np.log(totals)).sum()), shares

    def scores(self, coef: Floats, factor: Floats, shares: Floats) -> tuple[Floats, Floats]:
        """Return the derivatives for each trial's linear predictor, and each cluster's for the factor's entries."""
        per_trial, per_factor = np.zeros(self.z.shape[1]), np.zeros((*factor.shape, self.blocks.count))
        for some, effects, eta in self._nodes(coef, factor):
            residuals = self.trials.derivatives(eta)[1] * self.blocks.spread(shares[some])
            per_trial += residuals.sum(axis=0)
            per_factor += np.einsum("akj,bkj->abj", self.blocks.sum(self.z[:, None] * residuals), effects)
        return per_trial, per_factor[self.laplace.random.free]

    def objective(self, point: Floats) -> tuple[float, Floats]:
        if not self.laplace.feasible(point):
            return INFEASIBLE, np.zeros(point.size)
        coef, factor = self.laplace.split(point)
        spacing, slopes = self.trials.spacing.evaluate(coef)
        llf, shares = self.integrals(coef, factor)
        per_trial, per_factor = self.scores(coef, factor, shares)
        per_coef = self.trials.terms @ per_trial + self.trials.spacing.gradient(slopes)
        return -llf - spacing, -np.concatenate([per_coef, per_factor.sum(axis=1)])


def in_doubt(fit: Fit) -> bool:
    """Return whether the clusters' effects are so uncertain that Laplace's approximation may have broken down."""
    return bool(fit.random and np.einsum("jaa->j", fit.random.mode_covs).mean() >= LAPLACE_MAX_VARIANCE)


def breaks_down(fit: Fit, trials: Trials, random: RandomTerms, clusters: Ints) -> bool:
    """Return whether Laplace's approximation, which gave this fit, overstates its likelihood."""
    assert fit.random
    laplace = Laplace(trials, random, Blocks(clusters[trials.cells]))
    quadrature = Quadrature(laplace, np.concatenate([fit.coef, fit.random.factor[random.free]]))
    return quadrature.state.llf - quadrature.integrals(fit.coef, fit.random.factor)[0] > LAPLACE_MAX_EXCESS


def _settle(laplace: Laplace, point: Floats, points: int) -> tuple[Quadrature, Optimum]:
    """Place the nodes and maximise, in turn. They hold only near their own point, so no round goes far."""
    share, last = 1.0, np.zeros(point.size)
    for _ in range(MAX_ROUNDS):
        quadrature, curvature = Quadrature(laplace, point, points), laplace.rough_hessian(point)
        move = descend(quadrature.objective, point, curvature, STEPS_A_ROUND)[0] - point
        if move @ curvature @ move < SETTLED**2:
            return quadrature, minimise(quadrature.objective, point + move, curvature, searched=True)
        spread, change = (np.abs(laplace.split(vector)[1]).max() for vector in (point, move))
        if spread > MAX_CLUSTER_SD:
            break
        if move @ curvature @ last < 0:  # it overshot
            share /= 2
        point, last = point + min(share, (1 + spread / 2) / (change + 1e-12)) * move, move
    return quadrature, Optimum(point=point, cov=np.linalg.inv(curvature), converged=False)


def _maximise(laplace: Laplace, start: Floats) -> tuple[Quadrature, Optimum]:
    affordable = [points for points in QUADRATURE_POINTS if points**laplace.random.size <= MAX_QUADRATURE_NODES]
    for points, more in pairwise(affordable):
        quadrature, optimum = _settle(laplace, start, points)
        if optimum.converged:
            slope = Quadrature(laplace, optimum.point, more).objective(optimum.point)[1]
            if slope @ optimum.cov @ slope < QUADRATURE_ACCURACY**2:
                return quadrature, optimum
            start = optimum.point
    return quadrature, replace(optimum, converged=False)


def fit_by_quadrature(trials: Trials, random: RandomTerms, clusters: Ints, coef: Floats) -> Fit:
    """Fit a logit mixed model by quadrature, starting from `coef`.

    The fit has each cluster's influence, and standard errors from the full Hessian.
    """
    laplace, count = Laplace(trials, random, Blocks(clusters[trials.cells])), coef.size
    quadrature, optimum = _maximise(laplace, np.concatenate([coef, random.starting_factor[random.free]]))
    coef = optimum.point[:count]
    factor = random.snapped(optimum.point[count:], lambda trial: quadrature.integrals(coef, trial)[0])
    llf, shares = quadrature.integrals(coef, factor)
    per_trial, per_factor = quadrature.scores(coef, factor, shares)
    spacing, slopes = trials.spacing.evaluate(coef)
    scores = np.vstack([sum_scores(trials, trials.terms * per_trial, slopes, clusters), per_factor])
    state = laplace.state(coef, factor)
    effects = RandomEffects(
        cov=factor @ factor.T,
        factor=factor,
        modes=state.modes @ factor.T,
        mode_covs=state.mode_covs,
        fixed_part=coef @ trials.terms,
        by_quadrature=True,
    )
    return Fit(
        coef=coef,
        cov=optimum.cov[:count, :count],
        llf=llf + spacing,
        n_params=optimum.point.size,
        converged=optimum.converged,
        random=effects,
        influence=optimum.cov[:count] @ scores,
    )
