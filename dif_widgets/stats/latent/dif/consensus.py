"""Finding the items that agree about how far apart the groups are.

With every intercept free, each item's gap over its slope estimates the groups' difference in the trait. Fair items
agree on it, and biased ones are outliers. So the difference is taken to be their redescending M-estimate, by Tukey's
bisquare, as in Halpin's "Differential item functioning via robust scaling".
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.inference import Effect
from dif_widgets.thresholds import (
    AGREEING_REACH,
    ANCHOR_DRAWS,
    CONSENSUS_REACH,
)

from .estimates import Estimated

CANDIDATES = 801
CANDIDATES_IN_A_DRAW = 81


@dataclass(frozen=True, kw_only=True)
class Consensus:
    difference: float  # to add to the focal group's trait
    agreeing: Bools
    rival: float  # the best support for any other difference among the remaining items, as a share of this one's


@dataclass(frozen=True, kw_only=True)
class FreeGaps:
    """Every item's intercept gap, from a model in which those are all free."""

    gaps: Estimated
    slopes: Floats  # on the general trait
    tolerances: Floats  # the gaps that an anchor may have

    @cached_property
    def values(self) -> Floats:
        return np.nan_to_num(self.gaps.values[:, 0])

    def weights(self, items: Bools) -> Floats:
        """Return the weights that turn the gaps into the difference in the trait that these items show."""
        weights = np.where(items, self.slopes / self.gaps.blocks[:, 0, 0], 0)
        return weights / (self.slopes @ weights)

    def effect(self, weights: Floats) -> Effect:
        variance = float(weights @ self.gaps.cov_times(weights[:, None])[:, 0])
        return Effect(float(weights @ self.values), float(np.sqrt(max(variance, 0))), self.gaps.df)

    def consensus(self, voters: Bools) -> Consensus:
        """Return the difference between the groups that has the most support among the voting items."""
        voters = voters & np.isfinite(self.gaps.values[:, 0])
        if not voters.any():
            return Consensus(difference=0.0, agreeing=voters, rival=1.0)
        values, slopes = self.values[voters], self.slopes[voters]
        candidates = _candidates(values, slopes, CANDIDATES)
        distances = np.abs(values - candidates[:, None] * slopes) / self._reaches(voters)
        support = _support(distances)
        best = int(support.sum(axis=1).argmax())
        agreeing = np.zeros(voters.size, dtype=bool)
        agreeing[voters] = _agreeing(distances[best])
        rival = support[:, ~agreeing[voters]].sum(axis=1).max() / max(support[best].sum(), 1e-12)
        return Consensus(difference=float(candidates[best]), agreeing=agreeing, rival=float(rival))

    def anchor_sd(self, voters: Bools, anchors: Bools) -> float:
        """Return the error that choosing these anchors adds to the groups' difference, by a parametric bootstrap.

        In each draw of the gaps, the difference by the items that then agree is set against that by the anchors. A
        rival set of items makes that far from normal, so this is the SD of the normal that has the same 95% range.
        """
        voters = voters & np.isfinite(self.gaps.values[:, 0])
        values, slopes, reaches = self.values[voters], self.slopes[voters], self._reaches(voters)
        weights, candidates = self.weights(voters)[voters], _candidates(values, slopes, CANDIDATES_IN_A_DRAW)
        by_anchors, errors = self.weights(anchors & voters)[voters], []
        # An estimate's distance from the anchors already holds one error, so that is taken out before another is drawn.
        apart = values - slopes * (by_anchors @ values)
        values = values - apart + np.sign(apart) * np.sqrt(np.maximum(apart**2 - self._variances(voters), 0))
        for noise in self._noise(voters):
            # The noise that all the gaps share is no part of their disagreement, and would leave the candidates.
            drawn = values + noise - slopes * (weights @ noise)
            distances = np.abs(drawn - candidates[:, None] * slopes) / reaches
            chosen = weights * _agreeing(distances[_support(distances).sum(axis=1).argmax()])
            errors.append((chosen / (chosen @ slopes) - by_anchors) @ drawn)
        return float(np.quantile(np.abs(errors), 0.95) / ndtri(0.975))

    def _noise(self, items: Bools) -> Floats:
        """Draw errors of these items' gaps. They go by the rank of each gap, so the items' order does not matter."""
        ranks = self.values[items].argsort().argsort()
        normal = np.random.default_rng(0).standard_normal((ANCHOR_DRAWS, ranks.size))[:, ranks]
        if self.gaps.cov is None:
            return normal * np.sqrt(self.gaps.blocks[items, 0, 0])
        sizes, axes = np.linalg.eigh(self.gaps.cov[np.ix_(items, items)])
        return normal @ (axes * np.sqrt(np.maximum(sizes, 0))) @ axes.T

    def _variances(self, voters: Bools) -> Floats:
        """Return the variance of each voter's gap about the voters' mean, as an error that all share is no dissent."""
        weights, slopes = self.weights(voters), self.slopes
        with_mean = self.gaps.cov_times(weights[:, None])[:, 0]
        variances = self.gaps.blocks[:, 0, 0] - 2 * slopes * with_mean + slopes**2 * (weights @ with_mean)
        return np.maximum(variances, 0)[voters]

    def _reaches(self, voters: Bools) -> Floats:
        """Return where each voter's support falls to zero: at CONSENSUS_REACH errors, or twice its tolerance."""
        return np.maximum(CONSENSUS_REACH * np.sqrt(self._variances(voters)), 2 * self.tolerances[voters])


def _candidates(values: Floats, slopes: Floats, count: int) -> Floats:
    suggested = np.clip(values / np.where(slopes == 0, 1e-9, slopes), -4, 4)
    return np.linspace(suggested.min(), suggested.max(), count)


def _support(distances: Floats) -> Floats:
    inside = 1 - np.minimum(distances, 1) ** 2
    return inside * inside * inside


def _agreeing(distances: Floats) -> Bools:
    return distances < max(AGREEING_REACH, distances.min() + 1e-9)
