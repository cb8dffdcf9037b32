"""A fitted crossed model, and what its linear and logit searches share."""

from dataclasses import dataclass

import numpy as np

from dif_widgets.stats.arrays import Floats, Ints, transform
from dif_widgets.stats.fit import Fit, RandomEffects

from .links import Crossing
from .posterior import Posterior, Spread, entries

CLEAR_OF_ZERO = 0.1  # a search must not start on the saddle point that every variance has at zero
SMALL, SAME_LIKELIHOOD = 0.02, 1e-5  # for setting a root's entries to zero


@dataclass(frozen=True, kw_only=True)
class CrossedFit:
    fit: Fit  # its random effects are the units'
    people: RandomEffects
    units: RandomEffects
    posterior: Posterior
    variance: float  # of a standardised effect: the residual variance, or 1 in a logit model

    def centred_intercepts(self, pools: Ints) -> tuple[Floats, Floats]:
        """Return each unit's intercept less its pool's mean, and the posterior SD of that.

        No person links two pools.
        """
        sizes, row = np.bincount(pools)[pools], self.units.factor[0]
        means = np.r_[np.zeros(len(self.people.modes)), np.outer(1 / sizes, row).ravel()]
        with_mean = self.variance * self.posterior.by_level(self.posterior.solve(means))[1] @ row

        def pool_mean(values: Floats) -> Floats:
            return np.bincount(pools, values)[pools] / sizes

        variances = self.units.mode_covs[:, 0, 0] - 2 * with_mean + pool_mean(with_mean)
        return self.units.modes[:, 0] - pool_mean(self.units.modes[:, 0]), np.sqrt(np.maximum(variances, 0))


def random_effects(posterior: Posterior, spread: Spread, modes: Floats, variance: float) -> list[RandomEffects]:
    """Return the people's and the units' random effects."""
    return [
        RandomEffects(
            cov=variance * root @ root.T, factor=root, modes=own @ root.T, mode_covs=variance * transform(blocks, root)
        )
        for root, own, blocks in zip(posterior.roots, posterior.by_level(modes), spread.blocks, strict=True)
    ]


def starting_roots(crossing: Crossing, sds: tuple[float, float], after: CrossedFit | None) -> Floats:
    """Return the roots' starting entries, from the people's and the units' rough SDs or from a similar model."""
    people = np.array([[sds[0]]])
    units = CLEAR_OF_ZERO * np.eye(crossing.units.width)
    units[0, 0] = sds[1]
    if after:
        shared = min(len(units), len(after.units.factor))
        people = after.people.factor.copy()
        units[:shared, :shared] = after.units.factor[:shared, :shared]
    for root in (people, units):
        np.fill_diagonal(root, np.where(np.abs(np.diag(root)) < CLEAR_OF_ZERO, CLEAR_OF_ZERO, np.diag(root)))
    return entries(people, units)
