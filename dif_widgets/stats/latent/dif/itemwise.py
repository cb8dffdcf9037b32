"""Fits and tests for many hundreds of items or raters, whose whole information matrix would be too large.

Only each item's own block is kept. The search still reaches the joint maximum. An item's standard errors then take the
other items and the trait's distribution as known, which matters little when they are many.
"""

from collections.abc import Iterator

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.latent.irt.ascent import Solver
from dif_widgets.stats.latent.irt.blocks import Block
from dif_widgets.stats.latent.irt.likelihood import DEGREE, Information
from dif_widgets.stats.latent.irt.model import DAMPING, RIDGE, Calibration, IrtFitter

from .estimates import Estimated, Sampling, at_least, own_blocks


class ItemwiseFitter(IrtFitter):
    """A fitter that keeps only each item's own information.

    Blocks are padded to one width, with the trait as the last item.
    """

    def padded(self, values: Floats) -> Floats:
        """Rearrange values from groups by positions, to items by (groups times width)."""
        form = self.form
        found = np.zeros((form.sizes.size, len(values), form.sizes.max()))
        found[form.item_of, :, form.offsets] = values.T
        return found.reshape(form.sizes.size, -1)

    def item_scores(
        self, parameters: Floats, degree: int = 0, counts: Floats | None = None
    ) -> Iterator[tuple[Block, Ints, Floats]]:
        """Yield the scores of `Likelihood.scores`, arranged by degree, item, parameter and person."""
        form = self.form
        for block, positions, projections in self.likelihood.scores(form.tables(parameters), degree, counts):
            items, local = np.unique(form.item_of[positions], return_inverse=True)
            found = np.zeros((degree + 1, items.size, form.sizes.max(), block.people.size))
            found[:, local, form.offsets[positions]] = projections
            yield block, items, found

    def block_information(self, parameters: Floats, degree: int) -> Information:
        """Return the information about each item's coded parameters, free or not, with the priors."""
        form, tables = self.form, self.form.tables(parameters)
        counts = np.zeros_like(tables.log)
        outer, observed = np.zeros((2, len(parameters), form.sizes.size, form.sizes.max(), form.sizes.max()))
        for block, items, scores in self.item_scores(parameters, degree, counts):
            products = scores @ scores.mT
            outer[block.group, items] += products[0]
            observed[block.group, items] -= products[1:].sum(axis=0)
        rows, columns, complete = self.likelihood.complete_information(parameters, tables, counts)
        observed[:, form.item_of[rows], form.offsets[rows], form.offsets[columns]] += complete
        prior = self.padded(self.prior_precision)[:, None] * np.eye(len(parameters) * form.sizes.max())

        def coded(own: Floats) -> Floats:
            return np.einsum("ga,gb,gjkl->jakbl", self.coding, self.coding, own).reshape(prior.shape) + prior

        return Information(observed=coded((observed + observed.mT) / 2), outer=coded(outer))

    def guide(self, parameters: Floats) -> Solver:
        outer = self.block_information(parameters, 0).outer
        identity = np.eye(outer.shape[1])
        inverse = restricted_inverse(outer + identity * (DAMPING + RIDGE * outer), self.padded(self.free * 1.0) > 0)
        members = np.bincount(self.slots)

        def solve(vector: Floats) -> Floats:
            gradient = np.zeros(self.free.shape)
            gradient[self.free] = (vector / members)[self.slots]
            step = (inverse @ self.padded(gradient)[:, :, None]).reshape(len(inverse), len(gradient), -1)
            own = step[self.form.item_of[self.positions], self.rows, self.form.offsets[self.positions]]
            return np.bincount(self.slots, own) / members

        return solve


def restricted_inverse(blocks: Floats, free: Bools) -> Floats:
    """Invert each block's free rows and columns, and leave zeros elsewhere."""
    both = free[:, :, None] & free[:, None]
    return np.linalg.inv(np.where(both, blocks, np.eye(free.shape[1]))) * both


class ItemwiseGaps:
    """Each item's gaps, as `Gaps` gives them, by one Newton step in all of that item's parameters."""

    information = None  # it cannot guide a later search

    def __init__(self, model: ItemwiseFitter, fit: Calibration, sampling: Sampling | None) -> None:
        self.model, self.fit, self.sampling = model, fit, sampling
        self._blocks = model.block_information(fit.parameters, DEGREE)
        self._gradient = model.padded(model.evaluate(fit.coded)[1])[:-1, :, None]

    def _inverse(self, free: Bools) -> Floats:
        """Return the inverse information about each item's free parameters.

        The larger of the two estimates of the information is used for a tied item, as in `Gaps`.
        """
        chosen = self.model.padded(free * 1.0)[:-1] > 0
        both = chosen[:, :, None] & chosen[:, None]
        identity = np.eye(chosen.shape[1])
        observed, outer = (np.where(both, own[:-1], identity) for own in (self._blocks.observed, self._blocks.outer))
        doubtful = (chosen != (self.model.padded(self.model.free * 1.0)[:-1] > 0)).any(axis=1)
        doubtful |= np.linalg.eigvalsh(observed)[:, 0] <= 0
        return restricted_inverse(np.where(doubtful[:, None, None], at_least(observed, outer), observed), chosen)

    def slope_covariance(self) -> Floats:
        return np.diag(self._inverse(self.model.free)[:, 0, 0])

    def estimate(self, positions: Ints) -> Estimated:
        form, free = self.fit.form, self.model.free.copy()
        free[1, positions] = True
        wanted = form.sizes.max() + form.offsets[positions[0]]
        directions = self._inverse(free)[:, wanted]
        values = self.fit.coded[1, positions] + (directions @ self._gradient)[:, :, 0]
        blocks = directions[:, :, wanted]
        if self.sampling is None:
            return Estimated(values=values, blocks=blocks)
        by_group = np.einsum("ga,jwak->gjwk", self.model.coding, directions.reshape(*values.shape, len(free), -1))
        influence = np.zeros((*values.shape, form.answers.groups.size))
        for block, items, (scores,) in self.model.item_scores(self.fit.parameters):
            pulls = by_group[block.group, items[:-1]] @ scores[:-1] * np.sqrt(block.weights)
            influence[np.ix_(items[:-1], np.arange(wanted.size), block.people)] = pulls
        by_design = own_blocks(self.sampling.covariance(influence.reshape(values.size, -1)), wanted.size)
        return Estimated(values=values, blocks=at_least(by_design, blocks), df=self.sampling.df)
