"""The two shapes that a gap may follow along an amount, and the bands in which people are counted.

Together the shapes are a natural cubic spline with knots at the 10th, 50th and 90th percentiles (Harrell, 2015). The
line rises by 1 between the outer knots. The bend is 0 at both and reaches 1 in between, and beyond them it is straight.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import CubicSpline

from dif_widgets.stats.arrays import Floats, Ints, number
from dif_widgets.thresholds import AMOUNT_BANDS, AMOUNT_KNOTS, AMOUNT_TAIL, MIN_BAND, PEOPLE_PER_AMOUNT_BAND

GRID = 41


def bands_of(amounts: Floats, most: int = AMOUNT_BANDS) -> Ints:
    """Number bands of about equal size from 0. Ties stay together, and a band that is too small joins a neighbour."""
    count, distinct = np.clip(amounts.size // PEOPLE_PER_AMOUNT_BAND, 3, most), number(amounts)
    sizes = np.bincount(distinct)
    bands = number(((sizes.cumsum() - sizes / 2) / amounts.size * count).astype(int))[distinct]
    while (sizes := np.bincount(bands)).size > 1 and sizes.min() < MIN_BAND:
        bands = bands - (bands >= max(int(sizes.argmin()), 1))
    return bands


@dataclass(frozen=True, kw_only=True)
class Shapes:
    amounts: Floats  # each person's
    weights: Floats

    def _percentiles(self, shares: tuple[float, ...]) -> Floats:
        return np.quantile(self.amounts, shares, weights=self.weights, method="inverted_cdf")

    @cached_property
    def knots(self) -> Floats:
        low, middle, high = self._percentiles(AMOUNT_KNOTS)
        return np.array([low, middle if low < middle < high else (low + high) / 2, high])

    @cached_property
    def bands(self) -> Ints:
        return bands_of(self.amounts)

    @property
    def varies_enough(self) -> bool:
        """Say whether the amounts can tell a line from a bend."""
        return bool(self.bands.max() >= 2 and self.knots[0] < self.knots[2])

    @property
    def grid(self) -> Floats:
        """Return evenly spaced amounts between the outer knots, over which a gap is sized."""
        return np.linspace(self.knots[0], self.knots[2], GRID)

    @cached_property
    def _limited(self) -> Floats:
        """Return the amounts with the outermost drawn in, lest a few people decide the line."""
        return np.clip(self.amounts, *self._percentiles((AMOUNT_TAIL, 1 - AMOUNT_TAIL)))

    def _uncentred(self, amounts: Floats) -> Floats:
        low, middle, high = self.knots
        line = (amounts - low) / (high - low)
        spline, inner = (
            CubicSpline([0, (middle - low) / (high - low), 1], [0, 1, 0], bc_type="natural"),
            line.clip(0, 1),
        )
        bend = (spline(inner) + spline(inner, 1) * (line - inner)) / spline(np.linspace(0, 1, GRID)).max()
        return np.stack([line, bend], axis=-1)

    @cached_property
    def _centre(self) -> Floats:
        return np.average(self._uncentred(self._limited), axis=0, weights=self.weights)

    def at(self, amounts: Floats) -> Floats:
        """Return the line and the bend along a last axis, each less its average over the people."""
        return self._uncentred(amounts) - self._centre

    @cached_property
    def band_weights(self) -> Floats:
        return np.bincount(self.bands, self.weights).astype(float)

    def _band_means(self, values: Floats) -> Floats:
        return np.bincount(self.bands, values * self.weights) / self.band_weights

    @cached_property
    def band_amounts(self) -> Floats:
        return self._band_means(self._limited)

    @cached_property
    def terms(self) -> Floats:
        """Return each band's average line and bend, as bands by 2."""
        return np.column_stack([self._band_means(own) for own in self.at(self._limited).T])

    @cached_property
    def wiggles(self) -> Floats | None:
        """Return a cubic and a quartic in the bands' order, less all that the line and the bend can follow.

        They are bands by 2, and are None unless there are the five bands that this takes.
        """
        if (count := len(self.terms)) < 5:
            return None
        powers, root = np.linspace(-1, 1, count)[:, None] ** [0, 3, 4], np.sqrt(self.band_weights)[:, None]
        wiggles = np.linalg.qr(root * np.hstack([self.terms, powers]))[0][:, 3:] / root
        return wiggles / np.ptp(wiggles, axis=0)

    @cached_property
    def contrasts(self) -> Floats:
        """Return what turns a value for each band into its line and its bend by least squares, as 2 by bands."""
        weighted = self.terms.T * self.band_weights
        return np.linalg.solve(weighted @ self.terms, weighted)
