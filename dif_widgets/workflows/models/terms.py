"""Fitted models as users see them: named terms, in the data's own units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import stdtr

from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.fit import Fit

INTERCEPT = "intercept"
Factors = tuple[str, ...]  # the variables multiplied together; none is the intercept


@dataclass(frozen=True)
class Term:
    """A well-scaled predictor, and how it is made up of the user's variables."""

    factors: Factors
    values: Floats
    parts: dict[Factors, float]

    @property
    def name(self) -> str:
        return ":".join(self.factors) or INTERCEPT

    @classmethod
    def plain(cls, name: str, values: Floats) -> "Term":
        return cls((name,), values, {(name,): 1.0})

    @classmethod
    def intercept(cls, size: int) -> "Term":
        return cls((), np.ones(size), {(): 1.0})

    @classmethod
    def standardised(cls, name: str, values: Floats, weights: Floats | None = None) -> "Term":
        centre = float(np.average(values, weights=weights))
        spread = float(np.average((values - centre) ** 2, weights=weights)) ** 0.5 or 1.0
        return cls((name,), (values - centre) / spread, {(name,): 1 / spread, (): -centre / spread})

    def scaled(self, values: Floats) -> Floats:
        """Put values of a single variable on this term's scale."""
        return values * self.parts[self.factors] + self.parts.get((), 0)

    def __mul__(self, other: "Term") -> "Term":
        parts = {a + b: x * y for (a, x), (b, y) in product(self.parts.items(), other.parts.items())}
        return Term(self.factors + other.factors, self.values * other.values, parts)


def design(terms: Sequence[Term], size: int) -> Floats:
    return np.array([term.values for term in terms]).reshape(len(terms), size)


@dataclass(frozen=True, kw_only=True, repr=False)
class ModelFit:
    """One fitted model. Standard errors and p-values are Wald's; `scale` is the residual variance."""

    names: Sequence[str]
    coef: Floats
    errors: Floats
    random_names: Sequence[str]
    random_cov: Floats
    scale: float
    llf: float
    n_params: int
    nobs: int
    icc: float
    r2_marginal: float
    r2_conditional: float
    converged: bool
    singular: bool
    df: float = np.inf  # of the p-values

    counts = "people"  # what `nobs` counts

    @cached_property
    def params(self) -> pd.Series:
        return pd.Series(self.coef, self.names)

    @cached_property
    def bse(self) -> pd.Series:
        return pd.Series(self.errors, self.names)

    @cached_property
    def pvalues(self) -> pd.Series:
        statistics = self.coef / np.where(self.errors > 0, self.errors, np.nan)
        return pd.Series(2 * stdtr(self.df, -np.abs(statistics)), self.names)

    @cached_property
    def cov_re(self) -> pd.DataFrame:
        return pd.DataFrame(self.random_cov, self.random_names, self.random_names)

    @property
    def deviance(self) -> float:
        return -2 * self.llf

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.n_params

    @property
    def bic(self) -> float:
        return self.deviance + self.n_params * float(np.log(self.nobs))

    def __repr__(self) -> str:
        table = pd.DataFrame({"estimate": self.params, "se": self.bse, "p_value": self.pvalues})
        facts = [f"log likelihood {self.llf:.2f}", f"{self.nobs:,} {self.counts}"]
        if not self.converged:
            facts.append("did not converge")
        if self.singular:
            facts.append("singular")
        return f"{table}\n{', '.join(facts)}"


def _unscaling(terms: Sequence[Term]) -> Floats:
    """Return the matrix that maps coefficients of the terms to those of the user's variables."""
    parts = [[term.parts.get(row.factors, 0.0) for term in terms] for row in terms]
    return np.array(parts).reshape(len(terms), len(terms))


def summarise(
    fit: Fit, terms: Sequence[Term], sizes: Floats, intercepts: Sequence[str], random_terms: Sequence[Term] = ()
) -> ModelFit:
    """Return a fit in the user's own units, with its ICC and Nakagawa's R² values.

    `intercepts` names the fit's last coefficients. Several are an ordinal model's cuts, given as thresholds.
    """
    count, names = len(terms), [*intercepts, *(term.name for term in terms)]
    change = np.zeros((len(names), fit.coef.size))
    change[len(intercepts) :, :count] = _unscaling(terms)
    own = np.eye(len(intercepts), fit.coef.size, count)
    own[:, :count] = [term.parts.get((), 0.0) for term in terms]
    change[: len(intercepts)] = -own if len(intercepts) > 1 else own
    errors = (
        np.sqrt(np.maximum(np.vecdot(change @ fit.cov, change), 0)) if fit.converged else np.full(len(names), np.nan)
    )

    people, predicted = sizes.sum(), fit.coef[:count] @ design(terms, sizes.size)
    fixed = float((predicted - predicted @ sizes / people) ** 2 @ sizes / (people - 1))
    between = 0.0
    cov_re: Floats = np.empty((0, 0))
    if fit.random:
        z, unscale = design(random_terms, sizes.size), _unscaling(random_terms)
        between = float(np.vdot((z * sizes) @ z.T, fit.random.cov) / people)
        cov_re = unscale @ fit.random.cov @ unscale.T
    total = fixed + between + fit.scale
    return ModelFit(
        names=names,
        coef=change @ fit.coef,
        errors=errors,
        random_names=[term.name for term in random_terms],
        random_cov=cov_re,
        scale=fit.scale,
        llf=fit.llf,
        n_params=fit.n_params,
        nobs=round(people),
        icc=between / (between + fit.scale) if fit.random else np.nan,
        r2_marginal=fixed / total,
        r2_conditional=(fixed + between) / total,
        converged=fit.converged,
        singular=bool(fit.random and fit.random.singular),
    )
