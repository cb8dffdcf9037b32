"""Rosenbaum's bounds on the p-value of a Huber M-test, for sets with a single member of one group."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Blocks, Bools, Floats
from dif_widgets.thresholds import HUBER_TRIM

MAX_GAMMA = 100.0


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
        self.statistic, self.ranked = 0.0, []
        for (_, members), batch in zip(batches, differences, strict=True):
            in_focal = focal[members]
            one_focal = in_focal.sum(axis=1, keepdims=True) == 1
            scores = np.clip(batch / (scale * HUBER_TRIM), -1, 1).mean(axis=2) * np.where(one_focal, 1, -1)
            self.statistic += float(scores[in_focal == one_focal].sum())
            self.ranked.append(np.ascontiguousarray(np.sort(scores, axis=1).T))
        self._sums: dict[int, list[tuple[Floats, Floats]]] = {}

    def _one_sided(self, gamma: float, sign: int) -> float:
        """Return the one-sided bound, by the separable approximation.

        In each set, the bias favours whichever top scorers raise the mean most.
        """
        still_working()
        if sign not in self._sums:
            descending = [sign * ranked[::-sign] for ranked in self.ranked]
            self._sums[sign] = [(np.cumsum(scores, axis=0), np.cumsum(scores**2, axis=0)) for scores in descending]
        mean = variance = 0.0
        for first, second in self._sums[sign]:
            total = len(first) + (gamma - 1) * np.arange(1, len(first))[:, None]
            means = (first[-1] + (gamma - 1) * first[:-1]) / total
            squares = (second[-1] + (gamma - 1) * second[:-1]) / total
            worst = means.max(axis=0)
            mean += worst.sum()
            variance += (squares.max(axis=0, where=means >= worst - 1e-14, initial=0) - worst**2).sum()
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
