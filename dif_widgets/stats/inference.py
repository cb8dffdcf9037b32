"""Tests and intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy import special

from .arrays import Floats
from .fit import Fit


@dataclass(frozen=True)
class ChiSquare:
    statistic: float
    df: float
    p_value: float


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float

    def times(self, factor: float) -> "Interval":
        """Return the interval multiplied by a positive factor."""
        return Interval(self.estimate * factor, self.low * factor, self.high * factor)


@dataclass(frozen=True)
class Effect:
    """An estimate referred to Student's t; infinite degrees of freedom give the normal."""

    estimate: float
    se: float
    df: float = np.inf
    bias: float = 0.0  # how far off the estimate could be however many people there were; tests and intervals allow it

    @property
    def statistic(self) -> float:
        beyond = self.estimate - min(max(self.estimate, -self.bias), self.bias)
        return beyond / self.se if self.se > 0 else np.nan

    @property
    def p_value(self) -> float:
        return float(2 * special.stdtr(self.df, -abs(self.statistic)))

    @property
    def chi_square(self) -> ChiSquare:
        return ChiSquare(self.statistic**2, 1, self.p_value)

    def interval(self, alpha: float) -> Interval:
        margin = float(special.stdtrit(self.df, 1 - alpha / 2)) * self.se + self.bias
        return Interval(self.estimate, self.estimate - margin, self.estimate + margin)

    def times(self, factor: float) -> "Effect":
        return replace(self, estimate=self.estimate * factor, se=self.se * abs(factor), bias=self.bias * abs(factor))


@dataclass(frozen=True, kw_only=True)
class Estimates:
    """Named coefficients with one or more covariance estimates. Each test takes the most cautious of those."""

    names: Sequence[str]  # of the leading coefficients; any others are intercepts that nobody asks for
    coef: Floats
    covs: tuple[Floats, ...]
    df: float = np.inf

    def __getitem__(self, name: str) -> float:
        return float(self.coef[self.names.index(name)])

    def _part(self, names: Sequence[str]) -> tuple[Floats, list[Floats]]:
        where = np.array([self.names.index(name) for name in names])
        return self.coef[where], [cov[where[:, None], where] for cov in self.covs]

    def effect(self, name: str) -> Effect:
        index = self.names.index(name)
        return Effect(float(self.coef[index]), sqrt(max(*(cov[index, index] for cov in self.covs), 0)), self.df)

    def combination(self, weights: Mapping[str, float]) -> Effect:
        (estimate,), (error,) = self.predict({name: np.array([weight]) for name, weight in weights.items()})
        return Effect(float(estimate), float(error), self.df)

    def predict(self, profiles: Mapping[str, Floats]) -> tuple[Floats, Floats]:
        """Return several linear combinations at once, and their standard errors."""
        coef, covs = self._part(list(profiles))
        weights = np.array(list(profiles.values()))
        variances = np.max([(cov @ weights * weights).sum(axis=0) for cov in covs], axis=0)
        return coef @ weights, np.sqrt(np.maximum(variances, 0))

    def joint(self, names: Sequence[str]) -> ChiSquare:
        """Return Wald's test that all these coefficients are zero, by Hotelling's F."""
        (coef, covs), count = self._part(names), len(names)
        statistic = float(min(coef @ np.linalg.pinv(cov) @ coef for cov in covs))
        if np.isinf(self.df):
            return ChiSquare(statistic, count, float(special.chdtrc(count, statistic)))
        df = max(self.df - count + 1, 1)
        return ChiSquare(statistic, count, float(special.fdtrc(count, df, statistic * df / (self.df * count))))

    def times(self, factor: float) -> "Estimates":
        return replace(self, coef=self.coef * factor, covs=tuple(cov * factor**2 for cov in self.covs))

    def widened(self, variances: Mapping[str, float]) -> "Estimates":
        """Return the estimates with extra, independent variance on some coefficients."""
        extra = np.zeros(self.coef.size)
        extra[[self.names.index(name) for name in variances]] = list(variances.values())
        return replace(self, covs=tuple(cov + np.diag(extra) for cov in self.covs))


def likelihood_ratio(smaller: Fit, larger: Fit) -> ChiSquare:
    statistic = max(2 * (larger.llf - smaller.llf), 0.0)
    df = larger.n_params - smaller.n_params
    return ChiSquare(statistic, df, float(special.chdtrc(df, statistic)))


def variance_test(smaller: Fit, larger: Fit) -> ChiSquare:
    """Return the likelihood-ratio test of extra random effects, whose null value lies on the boundary."""
    test = likelihood_ratio(smaller, larger)
    fewer = float(special.chdtrc(test.df - 1, test.statistic)) if test.df > 1 else float(test.statistic < 1e-6)
    return replace(test, p_value=(test.p_value + fewer) / 2)


def independence_test(counts: Floats) -> ChiSquare:
    """Return Pearson's test that the rows and the columns of a table of counts are unrelated."""
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    statistic, df = float(((counts - expected) ** 2 / expected).sum()), (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return ChiSquare(statistic, df, float(special.chdtrc(df, statistic)))


def pooled_by_precision(estimates: Sequence[float], errors: Sequence[float]) -> Effect:
    """Return the inverse-variance weighted mean of independent estimates with these standard errors."""
    precisions = np.array(errors) ** -2.0
    return Effect(float(np.average(estimates, weights=precisions)), float(precisions.sum() ** -0.5))


def adjusted_p_values(p_values: Sequence[float], method: str) -> list[float]:
    """Return the p-values adjusted as one family, by a method of statsmodels' `multipletests`."""
    from statsmodels.stats.multitest import multipletests

    return multipletests(p_values, method=method)[1].tolist() if len(p_values) else []


def benjamini_hochberg(p_values: Sequence[float]) -> list[float]:
    """Return p-values adjusted for the false discovery rate (Benjamini and Hochberg, 1995)."""
    return adjusted_p_values(p_values, "fdr_bh")


def holm(p_values: Sequence[float]) -> list[float]:
    """Return Holm's (1979) adjusted p-values: the k-th smallest of m times m - k + 1, kept in order.

    statsmodels gives the same, but collects garbage on every call, which takes as long as a small analysis.
    """
    order = np.argsort(p_values)
    rising = np.maximum.accumulate(np.array(p_values)[order] * np.arange(order.size, 0, -1))
    return np.minimum(rising, 1)[np.argsort(order)].tolist()
