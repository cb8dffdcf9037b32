"""The linear mixed model that a logit one resembles near given weights (Breslow and Clayton, 1993).

It needs only sums for each block, so it is a cheap guide for the search. The likelihood is still Laplace's.
"""

from dataclasses import dataclass

import numpy as np

from dif_widgets.stats.arrays import Floats, invert, transform

from .random_terms import RandomTerms


@dataclass(frozen=True, kw_only=True)
class WorkingModel:
    """With fixed terms X, random terms Z, weights W, and the random effects' covariance LL'."""

    random: RandomTerms
    gram: Floats  # X'WX
    cross: Floats  # Z'WX, for each block
    information: Floats  # Z'WZ, for each block

    def _inverse(self, factor: Floats) -> Floats:
        return invert(np.eye(len(factor)) + transform(self.information, factor.T))[0]

    def fixed_information(self, mode_covs: Floats) -> Floats:
        """The coefficients' information with the variances held fixed."""
        count = len(self.gram)
        return self.gram - self.cross.reshape(-1, count).T @ (mode_covs @ self.cross).reshape(-1, count)

    def hessian(self, factor: Floats, totals: Floats) -> Floats:
        """Of the negative log likelihood, for the coefficients and then the factor's entries (Harville, 1977).

        `totals` are each block's residuals at its mode, summed against Z.
        """
        rows, columns = self.random.entries
        count = len(self.gram)
        size = len(factor)
        mode_covs = transform(self._inverse(factor), factor)
        kept = np.eye(size) - self.information @ mode_covs
        marginal = kept @ self.information  # Z'V⁻¹Z, where V is the covariance of the block's responses
        changes = np.eye(size)[rows, :, None] * factor.T[columns, None, :]
        changes = changes + changes.transpose(0, 2, 1)  # in LL', for each entry of L
        moved = (totals @ changes).transpose(1, 2, 0)
        flat_moved = moved.reshape(-1, rows.size)
        flat_marginal = marginal.reshape(-1, size * size)
        products = (flat_marginal.T @ flat_marginal).reshape(size, size, size, size)

        hessian = np.empty((count + rows.size, count + rows.size))
        hessian[:count, :count] = self.fixed_information(mode_covs)
        hessian[count:, :count] = flat_moved.T @ (kept @ self.cross).reshape(-1, count)
        hessian[:count, count:] = hessian[count:, :count].T
        hessian[count:, count:] = (
            flat_moved.T @ (marginal @ moved).reshape(-1, rows.size)
            - np.einsum("abcd,ibc,jda->ij", products, changes, changes) / 2
            + (marginal.sum(axis=0) - totals.T @ totals)[rows[:, None], rows] * (columns[:, None] == columns)
        )
        return hessian

    def modes_after(self, change: Floats, factor: Floats, effects: Floats, totals: Floats) -> Floats:
        """The standardised modes under a new factor and a change in the coefficients, from the old effects."""
        pull = totals + np.einsum("jkl,jl->jk", self.information, effects) - self.cross @ change
        return np.einsum("jkl,jl->jk", self._inverse(factor), pull @ factor)
