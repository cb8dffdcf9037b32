"""Rosenbaum's bounds on the p-value of a Huber M-test, for sets with a single member of one group."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Blocks, Bools, Floats
from dif_widgets.thresholds import HUBER_TRIM

MAX_GAMMA = 100.0
# Favouring a score that equals the mean leaves the mean alone and lowers the variance, so rounding must not decide it.
TIED = 1e-13


class _WorstCases(NamedTuple):
    """Each set's scores when the bias favours its top few, and the range of Gamma - 1 in which that is the worst case.

    A set's scores add up to zero. Its a-th highest, q, is favoured as long as it exceeds the mean, which is while
    (Gamma - 1)(S - aq) < nq, for n members and a sum S of the top a.
    """

    # In place of trying every case at each Gamma, this saves a sixth of a full matching analysis that finds DIF.
    start: Floats
    end: Floats
    size: Floats
    favoured: Floats
    top_sum: Floats
    top_squares: Floats
    squares: Floats

    @classmethod
    def of(cls, scores: list[Floats]) -> "_WorstCases":
        """Gather the cases from matrices of scores that have a row for each set."""
        cases = []
        for batch in scores:
            ranked, size = -np.sort(-batch).T, batch.shape[1]
            favoured = np.arange(1, size + 1)[:, None]
            sums, squares = ranked.cumsum(axis=0), (ranked**2).cumsum(axis=0)
            ends = np.minimum.accumulate(size * (ranked - TIED) / np.maximum(sums - favoured * ranked, 1e-100))
            fields = ends[1:], ends[:-1], size, favoured[:-1], sums[:-1], squares[:-1], squares[-1]
            cases.append(np.array(np.broadcast_arrays(*fields))[:, ends[:-1] > 0])
        return cls(*np.hstack(cases))

    def moments(self, gamma: float) -> tuple[float, float]:
        """Return the statistic's mean and variance in the worst case."""
        extra = gamma - 1
        worst = np.flatnonzero((self.start <= extra) & (extra < self.end))
        total = self.size[worst] + extra * self.favoured[worst]
        means = extra * self.top_sum[worst] / total
        squares = (self.squares[worst] + extra * self.top_squares[worst]) / total
        return float(means.sum()), float((squares - means**2).sum())


class Bounds:
    """The bounds on a p-value under hidden bias.

    Gamma is how much hidden bias may multiply the odds that one member of a set, not another, is focal.
    """

    def __init__(self, response: Floats, focal: Bools, sets: Blocks) -> None:
        batches = sets.by_size()
        differences = [response[members][:, :, None] - response[members][:, None, :] for _, members in batches]
        apart = np.concatenate(
            [np.abs(batch[:, np.tri(batch.shape[1], k=-1, dtype=bool)]).ravel() for batch in differences]
        )
        # Coarse scores can tie in most pairs; the scale then comes from the pairs that differ.
        scale = np.median(apart) or (np.median(apart[apart > 0]) if apart.any() else 1)
        self.statistic, self._scores = 0.0, []
        for (_, members), batch in zip(batches, differences, strict=True):
            in_focal = focal[members]
            one_focal = in_focal.sum(axis=1, keepdims=True) == 1
            scores = np.clip(batch / (scale * HUBER_TRIM), -1, 1).mean(axis=2) * np.where(one_focal, 1, -1)
            self.statistic += float(scores[in_focal == one_focal].sum())
            self._scores.append(scores)
        self._cases: dict[int, _WorstCases] = {}

    def _one_sided(self, gamma: float, sign: int) -> float:
        """Return the one-sided bound, by the separable approximation.

        In each set, the bias favours whichever top scorers raise the mean most.
        """
        still_working()
        if sign not in self._cases:
            self._cases[sign] = _WorstCases.of([sign * scores for scores in self._scores])
        mean, variance = self._cases[sign].moments(gamma)
        return float(ndtr((mean - sign * self.statistic) / np.sqrt(variance))) if variance > 0 else 1.0

    def p_value(self, gamma: float, alternative: str) -> float:
        if alternative == "two-sided":
            return min(1.0, 2 * self._one_sided(gamma, 1 if self.statistic > 0 else -1))
        return self._one_sided(gamma, 1 if alternative == "greater" else -1)

    def critical_gamma(self, alpha: float, alternative: str) -> float | None:
        """Return the Gamma at which the bound reaches alpha.

        It is None if the bound starts above, and infinite if that is still below at MAX_GAMMA.
        """
        if self.p_value(1, alternative) >= alpha:
            return None
        if self.p_value(MAX_GAMMA, alternative) < alpha:
            return np.inf
        log_gamma = brentq(lambda at: self.p_value(np.exp(at), alternative) - alpha, 0, np.log(MAX_GAMMA), xtol=1e-4)
        return float(np.exp(log_gamma))
