"""The record that every model fit returns."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats

LOGIT_VARIANCE = np.pi**2 / 3


@dataclass(frozen=True, kw_only=True)
class RandomEffects:
    cov: Floats
    factor: Floats  # the optimiser's lower-triangular parameters, kept for warm starts
    modes: Floats  # blocks by effects
    mode_covs: Floats
    fixed_part: Floats | None = None  # of a logit model's linear predictor, also for warm starts
    by_quadrature: bool = False  # and not by Laplace's approximation

    @property
    def singular(self) -> bool:
        return bool((np.diag(self.factor) == 0).any())


@dataclass(frozen=True, kw_only=True)
class Fit:
    """A fitted model. The coefficients of the caller's terms come first, then the intercepts."""

    coef: Floats
    cov: Floats
    llf: float
    n_params: int
    converged: bool
    scale: float = LOGIT_VARIANCE
    random: RandomEffects | None = None
    influence: Floats | None = None  # each independent unit's pull on the coefficients

    @property
    def robust_cov(self) -> Floats:
        """Return the sandwich covariance, which trusts only that the units are independent."""
        assert self.influence is not None
        units = self.influence.shape[1]
        return self.influence @ self.influence.T * units / max(units - 1, 1)
