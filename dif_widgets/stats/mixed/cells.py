"""One way to fit a binary, ordinal or continuous response, with or without random effects."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from dif_widgets.stats.arrays import Blocks, Floats, Ints, Keys, combine
from dif_widgets.stats.fit import Fit
from dif_widgets.stats.regression.linear import fit_linear, least_squares
from dif_widgets.stats.regression.logit import Trials, expand, fit_logit

from .linear import fit_linear_mixed
from .logit import fit_logit_mixed
from .quadrature import breaks_down, fit_by_quadrature
from .random_terms import RandomTerms


@dataclass(frozen=True, kw_only=True)
class Cells:
    """Respondents who share a cluster and every predictor, counted together. Likelihoods are those of the rows."""

    rows: Ints  # one respondent from each cell, for looking up its predictors
    clusters: Ints
    sizes: Floats
    response: Floats  # categories by cells for a logit model, else one score per cell

    @property
    def categorical(self) -> bool:
        return self.response.ndim == 2

    @cached_property
    def blocks(self) -> Blocks:
        return Blocks(self.clusters)

    @cached_property
    def _trials(self) -> Trials:
        return expand(self.response)

    @cached_property
    def _plain(self) -> list[tuple[Floats, Fit]]:
        return []

    def _single_level(self, terms: Floats, trials: Trials | None = None) -> Fit:
        """Kept, because mixed models start from it and the comparators need it again. So do larger models."""
        start = None
        for known, fit in self._plain:
            if np.array_equal(known, terms):
                return fit
            if fit.converged and np.array_equal(known, terms[: len(known)]):
                start = np.concatenate(
                    [fit.coef[: len(known)], np.zeros(len(terms) - len(known)), fit.coef[len(known) :]]
                )
        trials = trials or self._trials.with_terms(terms)
        self._plain.append((terms, fit := fit_logit(trials if start is None else replace(trials, start=start))))
        return fit

    def fit(self, terms: Floats, random_terms: Floats | None = None, after: Fit | None = None) -> Fit:
        """Terms are given per cell, without an intercept. `after` is a similar model to start from."""
        if random_terms is None:
            return self._single_level(terms) if self.categorical else fit_linear(terms, self.response)
        random = RandomTerms(random_terms, 0, after.random if after else None)
        if not self.categorical:
            return fit_linear_mixed(terms, self.response, random, self.blocks, influence=False)
        trials = self._trials.with_terms(terms)
        return fit_logit_mixed(trials, random, self.clusters, partial(self._single_level, terms, trials))

    def fit_for_sandwich(self, terms: Floats, random_terms: Floats, after: Fit | None = None, split: int = 0) -> Fit:
        """With each cluster's influence. Random terms before `split` are uncorrelated with the rest.

        A logit model is fitted by quadrature if `after` was, or if Laplace's approximation breaks down.
        """
        similar = after.random if after else None
        random = RandomTerms(random_terms, split, similar)
        if not self.categorical:
            return fit_linear_mixed(terms, self.response, random, self.blocks, influence=True)
        trials, near = self._trials.with_terms(terms), similar.fixed_part if similar else None
        plain = partial(self._single_level, terms, trials)
        if similar and similar.by_quadrature and near is not None:
            fit = fit_by_quadrature(trials, random, self.clusters, least_squares(trials.terms, near))
            return replace(fit, converged=fit.converged and plain().converged)
        fit = fit_logit_mixed(trials, random, self.clusters, plain, full_hessian=False, near=near)
        if breaks_down(fit, trials, random, self.clusters) and plain().converged:
            return fit_by_quadrature(trials, RandomTerms(random_terms, split), self.clusters, plain().coef)
        return fit

    def fit_unequal_odds(self, terms: Floats, free: Floats, random_terms: Floats) -> Fit:
        """The ordinal model in which the `free` terms may act differently at each cut."""
        trials = expand(self.response, free).with_terms(terms)
        plain = partial(fit_logit, trials)
        return fit_logit_mixed(trials, RandomTerms(random_terms), self.clusters, plain, full_hessian=False)


def collapse(
    response: Floats, categorical: bool, clusters: Ints, predictors: list[Keys], weights: Floats | None = None
) -> Cells:
    """A categorical response is coded 0, 1, 2...; a continuous one does not collapse and is only sorted."""
    if not categorical:
        order = np.argsort(clusters, kind="stable")
        return Cells(
            rows=order,
            clusters=clusters[order],
            sizes=np.ones(order.size) if weights is None else weights[order],
            response=response[order],
        )
    cell = combine(clusters, *predictors)
    count, categories = int(cell.max()) + 1, int(response.max()) + 1
    tally = np.bincount(response.astype(int) * count + cell, weights, minlength=categories * count)
    counts = tally.reshape(categories, count).astype(float)
    rows = np.empty(count, dtype=np.int64)
    rows[cell] = np.arange(cell.size)
    return Cells(rows=rows, clusters=clusters[rows], sizes=counts.sum(axis=0), response=counts)
