"""Binary and cumulative logit likelihoods on counts, and their single-level fit.

With cut points u > v, sigmoid(u) - sigmoid(v) = sigmoid(u) * (1 - sigmoid(v)) * (1 - exp(v - u)).
An ordinal answer is therefore a success at the cut below it, a failure at the cut above it, and a
spacing term that no cluster effect touches. A binary item is the case of one cut.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, log_expit, logit

from dif_widgets.stats.arrays import Blocks, Floats, Ints, combine
from dif_widgets.stats.batches import cross_products
from dif_widgets.stats.fit import Fit
from dif_widgets.stats.newton import Iterate, maximise
from dif_widgets.stats.optimise import newton_step
from dif_widgets.stats.reuse import reusable

LARGEST_EXPONENT = 700.0


@dataclass(frozen=True, kw_only=True)
class Spacing:
    """The likelihood's term for answers in the middle categories.

    Each such answer lies in a gap between two cuts. Most cells share the same few gaps, which are worked out once.
    """

    gap_terms: Floats  # terms by distinct gaps
    gap_of: Ints  # for each count
    counts: Floats
    cells: Ints

    @cached_property
    def terms(self) -> Floats:
        """Return the terms of each count's gap."""
        return self.gap_terms.take(self.gap_of, axis=1)

    @cached_property
    def _totals(self) -> Floats:
        return self._by_gap(self.counts)

    def _by_gap(self, values: Floats) -> Floats:
        return np.bincount(self.gap_of, values, self.gap_terms.shape[1]).astype(float, copy=False)

    def in_order(self, coef: Floats) -> bool:
        """Return whether the cut points are in order."""
        return not self.counts.size or bool((coef @ self.gap_terms > 0).all())

    def evaluate(self, coef: Floats) -> tuple[float, Floats]:
        """Return the spacing term's log likelihood, and its derivative for each count's gap."""
        if not self.counts.size:
            return 0.0, self.counts
        gaps = coef @ self.gap_terms
        if (gaps <= 0).any():
            return -np.inf, np.zeros(self.counts.size)
        shares = -np.expm1(-gaps)
        return float(self._totals @ np.log(shares)), self.counts * (1 / shares - 1).take(self.gap_of)

    def gradient(self, slopes: Floats) -> Floats:
        return self.gap_terms @ self._by_gap(slopes)

    def information(self, slopes: Floats) -> Floats:
        return (self.gap_terms * self._by_gap(slopes * (1 + slopes / self.counts))) @ self.gap_terms.T


@dataclass(frozen=True, kw_only=True)
class Trials:
    """Binomial observations, one for each cell and cut."""

    terms: Floats
    successes: Floats
    totals: Floats
    cells: Ints
    spacing: Spacing
    start: Floats

    def with_terms(self, terms: Floats) -> "Trials":
        """Return the trials with more terms before the present ones.

        They are given per cell, and act alike at every cut.
        """
        spacing, design = self.spacing, np.empty((len(terms) + len(self.terms), self.cells.size))
        np.take(terms, self.cells, axis=1, out=design[: len(terms)], mode="clip")  # the default mode would copy
        design[len(terms) :] = self.terms
        unspaced = np.zeros((len(terms), spacing.gap_terms.shape[1]))
        return replace(
            self,
            terms=design,
            spacing=replace(spacing, gap_terms=np.concatenate([unspaced, spacing.gap_terms])),
            start=np.concatenate([np.zeros(len(terms)), self.start]),
        )

    @cached_property
    def failures(self) -> Floats:
        return self.totals - self.successes

    def log_likelihood(self, eta: Floats, chance: Floats | None = None) -> float:
        """Return the log likelihood, by log(1 - p) = log(p) - eta.

        It is quicker given the probabilities from `derivatives`.
        """
        return float(self.totals.dot(_log_chances(eta, chance)) - self.failures.dot(eta))

    def log_likelihoods(self, eta: Floats) -> Floats:
        """Return each trial's log likelihood."""
        return self.totals * _log_chances(eta) - self.failures * eta

    def derivatives(self, eta: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each trial's probability, residual and weight."""
        chance = expit(eta)
        expected = self.totals * chance
        return chance, self.successes - expected, expected - expected * chance


def _log_chances(eta: Floats, chance: Floats | None = None) -> Floats:
    # In place of `log_expit` alone, this saves 14% of a multilevel fit on a continuous score, with 44,000 people.
    return np.log(expit(eta) if chance is None else chance) if eta.min() > -LARGEST_EXPONENT else log_expit(eta)


def expand(counts: Floats, free: Floats | None = None) -> Trials:
    """Turn counts (categories by cells) into binomial trials, with an intercept for each cut.

    Terms in `free` get an effect of their own at each cut after the first.
    """
    cuts = np.eye(len(counts) - 1)

    def at(cell: Ints, cut: Ints) -> Floats:
        own = [] if free is None else [term[cell] * cuts[1:, cut] for term in free]
        return np.concatenate([*own, cuts.take(cut, axis=1)])

    totals = counts[:-1] + counts[1:]
    cell, cut = np.nonzero(totals.T)
    middle, below = np.nonzero(counts[1:-1].T)
    gap_of = combine(below, *(() if free is None else free[:, middle])) if middle.size else middle
    one = np.empty(gap_of.max(initial=-1) + 1, dtype=np.int64)  # of the counts in each gap
    one[gap_of] = np.arange(gap_of.size)
    gap_terms = at(middle[one], below[one]) - at(middle[one], below[one] + 1)
    spacing = Spacing(gap_terms=gap_terms, gap_of=gap_of, counts=counts[below + 1, middle], cells=middle)
    design = at(cell, cut)
    above = 1 - np.cumsum(counts.sum(axis=1))[:-1] / counts.sum()
    start = np.concatenate([np.zeros(len(design) - len(cuts)), logit(above.clip(1e-12, 1 - 1e-12))])
    return Trials(
        terms=design,
        successes=counts[cut + 1, cell],
        totals=totals[cut, cell],
        cells=cell,
        spacing=spacing,
        start=start,
    )


@reusable
def fit_logit(trials: Trials, absorbed: Blocks | None = None, influence: bool = False) -> Fit:
    """Fit a logit model by Newton's method.

    `absorbed` gives each block of trials an intercept, in place of the last cut's.
    """
    if absorbed:
        spacing = replace(trials.spacing, gap_terms=trials.spacing.gap_terms[:-1])
        trials = replace(trials, terms=trials.terms[:-1], spacing=spacing, start=trials.start[:-1])
    spacing, count = trials.spacing, trials.start.size

    def evaluate(point: Floats) -> Iterate[tuple[Floats, Floats, Floats, Floats]]:
        coef, eta = point[:count], point[:count] @ trials.terms
        if absorbed:
            eta += absorbed.spread(point[count:])
        chance, residuals, weights = trials.derivatives(eta)
        weights += 1e-300
        terms = absorbed.centre(trials.terms, weights) if absorbed else trials.terms
        information, gradient = cross_products(terms, weights), terms.dot(residuals)
        spacing_llf, slopes = spacing.evaluate(coef)
        if slopes.size:
            information += spacing.information(slopes)
            gradient += spacing.gradient(slopes)
        # A trace of ridge keeps a separated model's information invertible.
        information += 1e-14 * (information.trace() + 1e-200) * np.eye(count)
        step = newton_step(information, -gradient)[0]
        move = step.dot(terms)
        if absorbed:
            shifts = absorbed.sum(residuals) / absorbed.sum(weights)
            move += absorbed.spread(shifts)
            step = np.append(step, shifts - absorbed.mean(step.dot(trials.terms), weights))
        llf = trials.log_likelihood(eta, chance) + spacing_llf
        return Iterate(llf, step, np.abs(move).max(), (information, terms, residuals, slopes))

    point, last, converged = maximise(evaluate, np.append(trials.start, np.zeros(absorbed.count if absorbed else 0)))
    information, terms, residuals, slopes = last.parts
    cov, pull = np.linalg.inv(information), None
    if influence:
        pull = cov @ sum_scores(trials, terms * residuals, slopes, np.arange(trials.cells[-1] + 1))
    return Fit(coef=point[:count], cov=cov, llf=last.llf, n_params=count, converged=converged, influence=pull)


def sum_scores(trials: Trials, scores: Floats, slopes: Floats, unit_of_cell: Ints) -> Floats:
    """Return the trials' scores and the spacing term's, added up for each unit. Units rise with the cells."""
    sums = np.zeros((len(scores), unit_of_cell[trials.cells[-1]] + 1))
    for cells, values in ((trials.cells, scores), (trials.spacing.cells, trials.spacing.terms * slopes)):
        if cells.size:
            units = unit_of_cell[cells]
            blocks = Blocks(units)
            sums[:, units[blocks.starts]] += blocks.sum(values)
    return sums


def category_chances(intercepts: Floats, eta: Floats) -> Floats:
    """Return the probability of each category (rows) at each linear predictor."""
    above = expit(intercepts[:, None] + eta)
    return -np.diff(above, axis=0, prepend=1, append=0)
