"""The linear mixed model that a logit one resembles near given weights (Breslow and Clayton, 1993).

It needs only sums for each block, so it is a cheap guide for the search. The likelihood is still Laplace's.
"""

from typing import NamedTuple

import numpy as np

from dif_widgets.stats.arrays import Floats, invert, matvec, transform
from dif_widgets.stats.optimise import newton_step

from .random_terms import RandomTerms

# Of a variance in one step. At exactly zero it could never grow again.
LEAST_GROWTH = 0.01


class State(NamedTuple):
    """The likelihood's pieces near the blocks' modes."""

    coef: Floats
    factor: Floats
    modes: Floats
    llf: float  # without the spacing term
    chance: Floats
    residuals: Floats
    weights: Floats
    totals: Floats  # residuals summed against each random term
    information: Floats
    inverse: Floats
    mode_covs: Floats
    mode_slopes: Floats  # of the log likelihood. They would be zero at exact modes
    mode_distance: float  # from those, in squared standard errors


class WorkingModel(NamedTuple):
    """The working linear model, with fixed terms X, random terms Z, weights W and the effects' covariance LL'."""

    random: RandomTerms
    state: State  # which gives W, and Z'WZ for each block
    gram: Floats  # X'WX
    cross: Floats  # Z'WX, for each block

    def fixed_information(self, mode_covs: Floats) -> Floats:
        """Return the coefficients' information with the variances held fixed."""
        count = len(self.gram)
        return self.gram - self.cross.reshape(-1, count).T.dot((mode_covs @ self.cross).reshape(-1, count))

    def _marginal(self) -> tuple[Floats, Floats]:
        """Return, for each block, whose responses have covariance V, what turns Z'W into Z'V⁻¹, and then Z'V⁻¹Z."""
        kept = self.random.prior_precision - self.state.information @ self.state.mode_covs
        return kept, kept @ self.state.information

    def hessian(self) -> Floats:
        """Return the negative log likelihood's Hessian, by coefficients and then factor entries (Harville, 1977).

        While a variance should grow, the likelihood is closer to quadratic in it than in its root, so the curvature
        that the root adds is left out. At a maximum that changes nothing.
        """
        state, count, size = self.state, len(self.gram), self.random.size
        blocks, totals = len(state.totals), state.totals
        kept, marginal = self._marginal()
        squares = totals[:, :, None] * totals[:, None]
        changes = self.random.changes(state.factor)
        cross = totals.T.dot((kept @ self.cross).reshape(blocks, -1)).reshape(size**2, count)
        products = marginal.reshape(blocks, -1).T.dot((squares - marginal / 2).reshape(blocks, -1))
        products = products.reshape(size, size, size, size).transpose(3, 0, 1, 2).reshape(size**2, -1)
        slopes = (marginal - squares).sum(axis=0)  # twice the derivatives for LL'
        np.fill_diagonal(slopes, np.maximum(slopes.diagonal(), 0))

        hessian = np.empty((count + len(changes), count + len(changes)))
        hessian[:count, :count] = self.fixed_information(state.mode_covs)
        hessian[count:, :count] = changes.dot(cross)
        hessian[:count, count:] = hessian[count:, :count].T
        hessian[count:, count:] = changes.dot(products).dot(changes.T) + self.random.second_changes(slopes)
        return hessian

    def scoring_step(self, gradient: Floats) -> Floats:
        """Return a Fisher scoring step for uncorrelated effects: the coefficients, then each variance given those."""
        state, count = self.state, len(self.gram)
        step = newton_step(self.fixed_information(state.mode_covs), gradient[:count])[0]
        kept, marginal = self._marginal()
        own = marginal.diagonal(axis1=1, axis2=2)
        # The residuals' totals at exact modes, and what the coefficients' step takes from them.
        totals = state.totals - matvec(state.information, matvec(state.inverse, state.mode_slopes).dot(state.factor.T))
        taken = matvec(kept, self.cross.dot(step))
        sds = state.factor.diagonal()
        slopes = np.vecdot(taken.T, (taken - 2 * totals).T) - gradient[count:] / sds
        growth = 1 + slopes / np.vecdot(own.T, own.T) / sds**2
        return np.concatenate([step, sds * (np.sqrt(np.maximum(growth, LEAST_GROWTH)) - 1)])

    def at(self, coef: Floats, factor: Floats) -> tuple[Floats, Floats]:
        """Return the standardised modes that this model predicts under other parameters, and their covariances."""
        state = self.state
        pull = state.totals + matvec(state.information, state.modes.dot(state.factor.T))
        pull -= self.cross.reshape(-1, coef.size).dot(coef - state.coef).reshape(pull.shape)
        inverse = invert(self.random.prior_precision + transform(state.information, factor.T))[0]
        return matvec(inverse, pull.dot(factor)), inverse
