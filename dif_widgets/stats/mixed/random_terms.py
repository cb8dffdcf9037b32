"""The random part of a mixed model. Its covariance is searched for through a lower-triangular factor."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.fit import RandomEffects
from dif_widgets.stats.optimise import snapped


@dataclass(frozen=True)
class RandomTerms:
    values: Floats
    split: int = 0  # effects before this one are uncorrelated with those from it on
    previous: RandomEffects | None = None  # a similar model's, to start from

    @property
    def size(self) -> int:
        return len(self.values)

    @cached_property
    def free(self) -> Bools:
        free = np.tri(self.size, dtype=bool)
        free[self.split :, : self.split] = False
        return free

    @cached_property
    def entries(self) -> tuple[Ints, ...]:
        """The row and the column of each free entry."""
        return np.nonzero(self.free)

    def factor(self, entries: Floats) -> Floats:
        factor = np.zeros((self.size, self.size))
        factor[self.free] = entries
        return factor

    def starting_factor(self) -> Floats:
        """Kept clear of the saddle point at zero."""
        factor = np.diag([0.5] + [0.2] * (self.size - 1))
        if self.previous is not None:
            shared = min(self.size, len(self.previous.factor))
            factor[:shared, :shared] = self.previous.factor[:shared, :shared]
        np.fill_diagonal(factor, np.where(np.abs(np.diag(factor)) < 0.05, 0.05, np.diag(factor)))
        return factor * self.free

    def starting_modes(self, blocks: int) -> Floats:
        """Standardised by the starting factor."""
        effects = np.zeros((blocks, self.size))
        if self.previous is None:
            return effects
        shared = min(self.size, len(self.previous.factor))
        effects[:, :shared] = self.previous.modes[:, :shared]
        return effects @ np.linalg.inv(self.starting_factor()).T

    def curvature(self, information: Floats, factor: Floats, inverse: Floats) -> Floats:
        """Rough second derivatives for the factor's entries, from each block's information about its effects."""
        left = information - information @ factor @ inverse @ factor.T @ information
        return np.diag(np.einsum("jkk->k", left)[self.entries[0]] + 1e-6)

    def snapped(self, entries: Floats, llf: Callable[[Floats], float]) -> Floats:
        """The factor, with the small entries that the likelihood cannot tell from zero made exactly zero."""
        return self.factor(snapped(entries, lambda trial: llf(self.factor(trial)), small=5e-3, same=1e-6))
