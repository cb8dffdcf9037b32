"""A model's named terms, and the way back from their scaled values to the data's own units."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.fit import Fit

from .model_fit import INTERCEPT, ModelFit

__all__ = ["INTERCEPT", "ModelFit", "Term", "design", "summarise"]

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
    cov = change @ fit.cov @ change.T if fit.converged else np.full((len(names), len(names)), np.nan)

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
        cov=cov,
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
