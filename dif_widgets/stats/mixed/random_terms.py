"""The random part of a mixed model. Its covariance is searched for through a lower-triangular factor."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.linalg import lapack

from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.fit import RandomEffects
from dif_widgets.stats.optimise import snapped

# As in lme4, an entry this small is zero.
SINGULAR = 1e-4
# Nearer to zero than this, the gradient can be small whether or not a variance should grow.
NEAR_ZERO = 0.05


@cache
def _layout(size: int, split: int) -> tuple[Bools, Floats]:
    """Return which of the factor's entries are free, and an indicator matrix for each of those."""
    free = np.tri(size, dtype=bool)
    free[split:, :split] = False
    return free, np.eye(size**2)[free.ravel()].reshape(-1, size, size)


@dataclass(frozen=True)
class RandomTerms:
    values: Floats
    split: int = 0  # effects before this one are uncorrelated with those from it on
    previous: RandomEffects | None = None  # a similar model's, to start from

    @property
    def size(self) -> int:
        return len(self.values)

    @cached_property
    def prior_precision(self) -> Floats:
        """Return the precision of the standardised effects before any answer is seen, which is the identity."""
        return np.eye(self.size)

    @property
    def uncorrelated(self) -> bool:
        return len(self.by_entry) == self.size

    @cached_property
    def free(self) -> Bools:
        return _layout(self.size, self.split)[0]

    @cached_property
    def by_entry(self) -> Floats:
        """Return the factor's derivative for each free entry."""
        return _layout(self.size, self.split)[1]

    @cached_property
    def _flat_by_entry(self) -> Floats:
        return self.by_entry.reshape(len(self.by_entry), -1)

    def factor(self, entries: Floats) -> Floats:
        return entries.dot(self._flat_by_entry).reshape(self.size, self.size)

    def changes(self, factor: Floats) -> Floats:
        """Return the derivative of the covariance, flattened, for each free entry."""
        half = self.by_entry.dot(factor.T)
        return (half + half.transpose(0, 2, 1)).reshape(len(half), -1)

    def second_changes(self, weights: Floats) -> Floats:
        """Return half the second derivatives of a weighted sum of the covariances, for each two free entries."""
        return (weights @ self.by_entry).reshape(len(self.by_entry), -1).dot(self._flat_by_entry.T)

    @cached_property
    def starting_factor(self) -> Floats:
        """Return the factor to start from, kept clear of the saddle point at zero."""
        factor = 0.2 * np.eye(self.size)
        factor[0, 0] = 0.5
        if self.previous is not None:
            shared = min(self.size, len(self.previous.factor))
            factor[:shared, :shared] = self.previous.factor[:shared, :shared]
        for term in range(self.size):
            if abs(factor[term, term]) < NEAR_ZERO:
                factor[term, term] = NEAR_ZERO
        return factor * self.free

    def starting_modes(self, blocks: int) -> Floats:
        """Return the modes to start from, standardised by the starting factor."""
        effects = np.zeros((blocks, self.size))
        if self.previous is None:
            return effects
        shared = min(self.size, len(self.previous.factor))
        effects[:, :shared] = self.previous.modes[:, :shared]
        return effects.dot(lapack.dtrtri(self.starting_factor, lower=True)[0].T)

    def curvature(self, information: Floats, factor: Floats, inverse: Floats) -> Floats:
        """Return rough second derivatives for the factor's entries, from each block's information about its effects."""
        left = information - information @ factor @ inverse @ factor.T @ information
        return np.diag(np.einsum("jkk->k", left)[self.free.nonzero()[0]] + 1e-6)

    def snapped(self, entries: Floats, llf: Callable[[Floats], float]) -> Floats:
        """Return the factor, with the small entries that the likelihood cannot tell from zero made exactly zero."""
        entries = np.where(np.abs(entries) < SINGULAR, 0, entries)
        return self.factor(snapped(entries, lambda trial: llf(self.factor(trial)), small=5e-3, same=1e-6))
