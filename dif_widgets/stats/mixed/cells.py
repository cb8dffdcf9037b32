"""One way to fit a binary, ordinal or continuous response, with or without random effects."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from dif_widgets.stats.arrays import Blocks, Floats, Ints, Keys, combine
from dif_widgets.stats.fit import Fit
from dif_widgets.stats.regression.linear import fit_linear, least_squares
from dif_widgets.stats.regression.logit import Trials, expand, fit_logit
from dif_widgets.stats.reuse import reusable
from dif_widgets.thresholds import MAX_QUADRATURE_TERMS

from .linear import fit_linear_mixed
from .logit import fit_logit_mixed
from .quadrature import breaks_down, fit_by_quadrature, in_doubt
from .random_terms import RandomTerms


@dataclass(frozen=True, kw_only=True)
class Cells:
    """Respondents who share a cluster and every predictor, counted together. Likelihoods are those of the rows."""

    rows: Ints  # one respondent from each cell, for looking up its predictors
    clusters: Ints
    sizes: Floats
    response: Floats  # categories by cells for a logit model, else one score per cell
    by_quadrature: bool = False  # in `fit_for_sandwich`, in place of Laplace's approximation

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
        """Fit the logit model with no random effects.

        The fit is kept, because the comparators need it again, and mixed models and those with more terms start from
        it.
        """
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

    @reusable
    def fit(self, terms: Floats, random_terms: Floats | None = None, after: Fit | None = None) -> Fit:
        """Fit the response on these terms.

        Terms are given per cell, without an intercept. `after` is a similar model to start from.
        """
        if random_terms is None:
            return self._single_level(terms) if self.categorical else fit_linear(terms, self.response)
        random = RandomTerms(random_terms, 0, after.random if after else None)
        if not self.categorical:
            return fit_linear_mixed(terms, self.response, random, self.blocks, influence=False)
        trials = self._trials.with_terms(terms)
        return fit_logit_mixed(trials, random, self.clusters, partial(self._single_level, terms, trials))

    @reusable
    def fit_for_sandwich(self, terms: Floats, random_terms: Floats, after: Fit | None = None, split: int = 0) -> Fit:
        """Fit a mixed model, with each cluster's influence.

        Random terms before `split` are uncorrelated with the rest.
        """
        previous = after.random if after else None
        if self.by_quadrature and previous and not previous.by_quadrature:
            previous = None
        random = RandomTerms(random_terms, split, previous)
        if not self.categorical:
            return fit_linear_mixed(terms, self.response, random, self.blocks, influence=True)
        trials, near = self._trials.with_terms(terms), previous.fixed_part if previous else None
        plain = partial(self._single_level, terms, trials)
        if not self.by_quadrature:
            return fit_logit_mixed(trials, random, self.clusters, plain, full_hessian=False, near=near)
        if not plain().converged:  # separated data, which no model with random effects fits either
            return plain()
        start = plain().coef if near is None else least_squares(trials.terms, near)
        return fit_by_quadrature(trials, random, self.clusters, start)

    def need_quadrature(self, terms: Floats, random_terms: Floats, fit: Fit) -> bool:
        """Return whether Laplace's approximation broke down in the fit that `fit_for_sandwich` made of these terms."""
        if self.by_quadrature or not self.categorical or len(random_terms) > MAX_QUADRATURE_TERMS or not in_doubt(fit):
            return False
        return breaks_down(fit, self._trials.with_terms(terms), RandomTerms(random_terms), self.clusters)

    @reusable
    def fit_unequal_odds(self, terms: Floats, free: Floats, random_terms: Floats) -> Fit:
        """Fit the ordinal model in which the `free` terms may act differently at each cut."""
        trials = expand(self.response, free).with_terms(terms)
        plain = partial(fit_logit, trials)
        return fit_logit_mixed(trials, RandomTerms(random_terms), self.clusters, plain, full_hessian=False)


def collapse(
    response: Floats, categorical: bool, clusters: Ints, predictors: list[Keys], weights: Floats | None = None
) -> Cells:
    """Count the respondents into cells.

    A categorical response is coded 0, 1, 2...; a continuous one does not collapse and is only sorted.
    """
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
    flat = np.bincount(response.astype(int) * count + cell, weights, minlength=categories * count)
    counts = flat.reshape(categories, count).astype(float)
    rows = np.empty(count, dtype=np.int64)
    rows[cell] = np.arange(cell.size)
    return Cells(rows=rows, clusters=clusters[rows], sizes=counts.sum(axis=0), response=counts)
