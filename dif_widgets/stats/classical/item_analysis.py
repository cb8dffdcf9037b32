"""Classical item statistics that allow for weights, blanks and booklets."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats, Keys
from dif_widgets.stats.reliability import coefficient_alpha

TINY = 1e-12


def mean(values: Keys, weights: Floats) -> float:
    return float(values @ weights / total) if (total := weights.sum()) else np.nan


def correlation(first: Keys, second: Keys, weights: Floats) -> float:
    """Return the weighted correlation of two variables, or NaN if either is constant."""
    first, second = first - mean(first, weights), second - mean(second, weights)
    variances = mean(first**2, weights), mean(second**2, weights)
    return mean(first * second, weights) / np.sqrt(np.prod(variances)) if np.min(variances) > TINY else np.nan


def effective_size(weights: Floats) -> float:
    """Return Kish's effective sample size."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0


@dataclass(frozen=True, kw_only=True)
class ItemScores:
    """People's points on each item.

    Each answer counts as its distance from the item's mean, so people with different items can be compared. With no
    blanks, every statistic is the usual one.
    """

    points: list[Keys]  # for each item
    answered: list[Bools]
    weights: Floats

    def centred(self, item: int) -> Floats:
        """Return each person's points less the item's mean, and 0 where there is no answer."""
        points, answered = self.points[item], self.answered[item]
        return np.where(answered, points - mean(points, self.weights * answered), 0) if answered.any() else 0.0 * points

    @cached_property
    def _sums(self) -> Floats:
        """Return each person's number of answers, their centred sum, and their sum of squares."""
        sums = np.zeros((3, self.weights.size))
        for item, answered in enumerate(self.answered):
            centred = np.nan_to_num(self.centred(item))
            sums[0] += answered
            sums[1] += centred
            sums[2] += centred**2
        return sums

    def rest(self, item: int) -> tuple[Floats, Floats]:
        """Return each person's mean on the other items, and a weight that is 0 without this answer and another."""
        others = self._sums[0] - self.answered[item]
        rest = (self._sums[1] - np.nan_to_num(self.centred(item))) / np.maximum(others, 1)
        return rest, self.weights * (self.answered[item] & (others > 0))

    def item_rest(self, item: int) -> float:
        return correlation(self.points[item], *self.rest(item))

    @property
    def items_each(self) -> float:
        return mean(self._sums[0], self.weights)

    @property
    def alpha(self) -> float:
        """Return coefficient alpha at the average person's test length, from the mean variance and covariance."""
        counts, sums, squares = self._sums
        pairs = (counts * (counts - 1)) @ self.weights
        if not pairs or (length := round(self.items_each)) < 2:
            return np.nan
        variance = squares @ self.weights / (counts @ self.weights)
        covariance = (sums**2 - squares) @ self.weights / pairs
        total = length * variance + length * (length - 1) * covariance
        return float(coefficient_alpha(np.full(length, variance), total)) if total > TINY else np.nan
