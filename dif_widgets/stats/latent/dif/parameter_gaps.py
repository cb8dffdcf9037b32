"""Each item's gap between two groups, with its covariance, from one fit.

A free gap has its fitted value, which gives Wald's test. A tied one has the value after one Newton step with that item
alone set free, which gives the score test. So no item needs a fit of its own.
"""

import numpy as np

from dif_widgets.stats.arrays import Floats, Ints
from dif_widgets.stats.latent.irt.ascent import solver
from dif_widgets.stats.latent.irt.likelihood import DEGREE, Information
from dif_widgets.stats.latent.irt.model import Calibration, IrtFitter

from .estimates import Estimated, Sampling, at_least, own_blocks, with_blocks


class Gaps:
    def __init__(self, model: IrtFitter, fit: Calibration, sampling: Sampling | None) -> None:
        self.fit, self.sampling, form = fit, sampling, fit.form
        self.information: Information = model.likelihood.information(fit.parameters, DEGREE)
        wide = model.free.copy()
        wide[1, form.slopes] = wide[1, form.intercepts] = True
        self._wide = IrtFitter(model.likelihood, wide, weak_priors=True)
        self._curvature = self._wide.curvature(self.information.observed)
        self._gradient = self._wide.evaluate(fit.coded)[1][wide]
        self._slot = wide.cumsum().reshape(wide.shape) - 1
        self._free = model.free[wide]
        self._solve = solver(self._curvature[self._free][:, self._free])

    def slope_covariance(self) -> Floats:
        """Return the model's covariance of the items' average slopes."""
        units = (np.flatnonzero(self._free)[:, None] == self._slot[0, self.fit.form.slopes]) * 1.0
        return units.T @ self._solve(units)

    def estimate(self, positions: Ints) -> Estimated:
        """Estimate the gaps at `positions`, which are items by parameters.

        Those of one item are all free or all tied.
        """
        slots, free = self._slot[1, positions], self._free
        count, width = slots.shape
        is_tied = ~free[slots[:, 0]]
        # Each estimate is the fitted value plus a direction times the gradient. A tied gap's direction is that of its
        # efficient score, from which the free parameters are projected out, over that score's variance.
        directions = np.zeros((free.size, slots.size))
        directions[slots.ravel(), np.arange(slots.size)] = 1
        pushed = np.where(np.repeat(is_tied, width), -self._curvature[:, slots.ravel()], directions)
        directions[free] = self._solve(pushed[free])
        cov = directions.T @ self._curvature @ directions
        # Away from its own maximum, either estimate of a score's variance can come out far too small by chance.
        by_outer = own_blocks(directions.T @ self._wide.curvature(self.information.outer) @ directions, width)
        blocks = own_blocks(cov, width)
        unknown = ~is_tied & (np.linalg.eigvalsh(blocks)[:, 0] <= 0)
        blocks[is_tied | unknown] = at_least(blocks, by_outer)[is_tied | unknown]
        scaling = np.where(is_tied[:, None, None], np.linalg.pinv(blocks), np.eye(width))
        directions = _scaled(directions, scaling)
        cov = _scaled(_scaled(with_blocks(cov, blocks), scaling).T, scaling)
        values = self.fit.coded[1, positions] + (self._gradient @ directions).reshape(count, width)
        values[unknown] = np.nan
        if self.sampling is None:
            return Estimated(values=values, blocks=own_blocks(cov, width), cov=cov)
        # Binder's (1983) linearisation. It collapses where few people give an answer, so the model's is a floor.
        by_design = self.sampling.covariance(self._influence(directions))
        blocks = at_least(own_blocks(by_design, width), own_blocks(cov, width))
        return Estimated(values=values, blocks=blocks, cov=with_blocks(by_design, blocks), df=self.sampling.df)

    def _influence(self, directions: Floats) -> Floats:
        coded = np.zeros((*self._wide.free.shape, directions.shape[1]))
        coded[self._wide.free] = directions
        return self._wide.likelihood.influence(self.fit.parameters, np.tensordot(self._wide.coding, coded, 1))


def _scaled(matrix: Floats, blocks: Floats) -> Floats:
    """Multiply a matrix by a block-diagonal one."""
    by_item = matrix.reshape(len(matrix), len(blocks), -1).transpose(1, 0, 2)
    return (by_item @ blocks).transpose(1, 0, 2).reshape(matrix.shape)
