"""Tests and intervals."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from .arrays import Floats
from .fit import Fit


@dataclass(frozen=True)
class ChiSquare:
    statistic: float
    df: float
    p_value: float


@dataclass(frozen=True)
class Effect:
    """An estimate referred to Student's t; infinite degrees of freedom give the normal."""

    estimate: float
    se: float
    df: float = np.inf

    @property
    def statistic(self) -> float:
        return self.estimate / self.se if self.se > 0 else np.nan

    @property
    def p_value(self) -> float:
        return float(2 * special.stdtr(self.df, -abs(self.statistic)))

    @property
    def chi_square(self) -> ChiSquare:
        return ChiSquare(self.statistic**2, 1, self.p_value)

    def interval(self, alpha: float) -> tuple[float, float]:
        margin = float(special.stdtrit(self.df, 1 - alpha / 2)) * self.se
        return self.estimate - margin, self.estimate + margin

    def times(self, factor: float) -> "Effect":
        return replace(self, estimate=self.estimate * factor, se=self.se * abs(factor))


@dataclass(frozen=True)
class Estimates:
    """Coefficients with one or more covariance estimates. Each test takes the most cautious of them."""

    coef: Floats
    covs: tuple[Floats, ...]
    df: float = np.inf

    def effect(self, weights: dict[int, float]) -> Effect:
        """A linear combination, given as position: weight."""
        where, amount = list(weights), np.array(list(weights.values()))
        variance = max(amount @ cov[np.ix_(where, where)] @ amount for cov in self.covs)
        return Effect(float(amount @ self.coef[where]), float(np.sqrt(max(variance, 0))), self.df)

    def joint(self, positions: range) -> ChiSquare:
        """Wald test that all these coefficients are zero, by Hotelling's F."""
        where, count = list(positions), len(positions)
        coef = self.coef[where]
        statistic = float(min(coef @ np.linalg.pinv(cov[np.ix_(where, where)]) @ coef for cov in self.covs))
        if np.isinf(self.df):
            return ChiSquare(statistic, count, float(special.chdtrc(count, statistic)))
        df = max(self.df - count + 1, 1)
        return ChiSquare(statistic, count, float(special.fdtrc(count, df, statistic * df / (self.df * count))))

    def widened(self, variances: Floats) -> "Estimates":
        """With extra, independent variance on the leading coefficients."""
        extra = np.diag(np.pad(variances, (0, self.coef.size - variances.size)))
        return replace(self, covs=tuple(cov + extra for cov in self.covs))


def likelihood_ratio(smaller: Fit, larger: Fit) -> ChiSquare:
    statistic, df = max(2 * (larger.llf - smaller.llf), 0.0), larger.n_params - smaller.n_params
    return ChiSquare(statistic, df, float(special.chdtrc(df, statistic)))


def variance_test(smaller: Fit, larger: Fit) -> ChiSquare:
    """Likelihood-ratio test of extra random effects, whose null value lies on the boundary."""
    test = likelihood_ratio(smaller, larger)
    fewer = float(special.chdtrc(test.df - 1, test.statistic)) if test.df > 1 else float(test.statistic < 1e-6)
    return replace(test, p_value=(test.p_value + fewer) / 2)
