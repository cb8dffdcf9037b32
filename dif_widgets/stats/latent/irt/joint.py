"""One item response model of many groups, none of which is the reference.

Group 0 has no people. Its parameters are those that the groups share, and every other row of coded parameters is one
group's gap from them. Two groups meet only in the shared parameters, so the information is a block for each group and
a border. It is solved group by group, through the Schur complement of the blocks.
"""

import numpy as np

from dif_widgets.stats.arrays import Floats

from .ascent import Solver, solver
from .model import IrtFitter, damped


class JointFitter(IrtFitter):
    """A fitter whose time is linear in the groups.

    The search keeps the sum of the groups' gaps in the trait's location and spread as it starts, which fixes the scale
    and treats the groups alike.
    """

    def guide(self, parameters: Floats) -> Solver:
        shared, fixing = self.free[0], self.form.trait_positions[:2]
        fixing = fixing[self.free[1:, fixing].all(axis=0)]
        merge = np.eye(self.slots[: shared.sum()].max(initial=-1) + 1)[self.slots[: shared.sum()]]
        count = merge.shape[1]
        # The border holds the shared slots, and after them a Lagrange multiplier for each sum that is kept.
        corner, taken = np.diag(self.prior_precision[0, shared]), np.zeros((count + fixing.size,) * 2)
        blocks = []
        for group, likelihood in enumerate(self.likelihood.by_group, start=1):
            outer, own = likelihood.outer(parameters[[0, group]])[1], np.flatnonzero(self.free[group])
            solve = solver(damped(outer[np.ix_(own, own)] + np.diag(self.prior_precision[group, own])))
            border = np.hstack([outer[np.ix_(own, shared)] @ merge, own[:, None] == fixing])
            blocks.append((solve, solve(border)))
            corner = corner + outer[np.ix_(shared, shared)]
            taken += border.T @ blocks[-1][1]
        complement = -taken
        complement[:count, :count] += damped(merge.T @ corner @ merge)
        inverse = np.linalg.inv(complement)
        ends = count + self.free[1:].sum(axis=1).cumsum()

        def solve_all(vector: Floats) -> Floats:
            pieces = list(zip(blocks, np.split(vector, [count, *ends[:-1]])[1:], strict=True))
            left = np.pad(vector[:count], (0, fixing.size)) - sum(own @ through for (_, through), own in pieces)
            common = inverse @ left
            return np.concatenate(
                [common[:count], *(solve(own) - through @ common for (solve, through), own in pieces)]
            )

        return solve_all
