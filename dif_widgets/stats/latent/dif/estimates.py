"""Estimates of the items' gaps between two groups, and the tests that they give."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, fdtrc

from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.inference import ChiSquare


@dataclass(frozen=True, kw_only=True)
class Sampling:
    """How people were sampled: by a survey design, or in clusters."""

    covariance: Callable[[Floats], Floats]  # of the totals of each row, given a column for each person
    df: float


@dataclass(frozen=True, kw_only=True)
class Estimated:
    values: Floats  # items by parameters; NaN where the fit cannot tell
    blocks: Floats  # each item's covariance
    cov: Floats | None = None  # of all the values, flattened; None where the items are taken as independent
    df: float = np.inf

    def cov_times(self, weights: Floats) -> Floats:
        """Multiply the covariance by `weights`. They and the product are shaped as the values."""
        if self.cov is None:
            return np.einsum("jkl,jl->jk", self.blocks, weights)
        return (self.cov @ weights.ravel()).reshape(weights.shape)


def own_blocks(cov: Floats, width: int) -> Floats:
    """Return each item's block on the diagonal of a covariance matrix."""
    count = len(cov) // width
    return np.einsum("jkjl->jkl", cov.reshape(count, width, count, width)).copy()


def with_blocks(cov: Floats, blocks: Floats) -> Floats:
    cov, items = np.array(cov, order="C"), np.arange(len(blocks))
    cov.reshape(*blocks.shape[:2], *blocks.shape[:2])[items, :, items] = blocks
    return cov


def at_least(blocks: Floats, floors: Floats) -> Floats:
    """Raise each covariance to its floor in the directions where it falls short. An indefinite floor is ignored."""
    sizes, axes = np.linalg.eigh(floors)
    root = axes * np.sqrt(np.maximum(sizes, 1e-12))[:, None]
    inverse = np.linalg.inv(root)
    ratios, turn = np.linalg.eigh(inverse @ blocks @ inverse.mT)
    raised = (root @ turn * np.maximum(ratios, 1)[:, None]) @ (root @ turn).mT
    return np.where(sizes[:, :1, None] > 0, raised, blocks)


@dataclass(frozen=True, kw_only=True)
class ItemGaps:
    """Each item's gap, focal minus reference, on its own scale: logits, or SDs of a continuous answer.

    The gap is a line in the trait. `shift` is its height at `pivot`, where it is measured best; that is also the
    estimate when the slopes are held equal. `tilt` is its change over one SD of the trait. The two are uncorrelated.
    """

    lines: Estimated  # each item's slope and intercept
    trait_sd: float

    @cached_property
    def _covs(self) -> Floats:
        return np.where(np.isnan(self.lines.values[:, :1, None]), np.nan, self.lines.blocks)

    @cached_property
    def pivot(self) -> Floats:
        return -self._covs[:, 0, 1] / self._covs[:, 0, 0]

    @cached_property
    def shifts(self) -> Floats:
        return self.lines.values[:, 1] + self.lines.values[:, 0] * self.pivot

    @cached_property
    def shift_ses(self) -> Floats:
        return np.sqrt(self._covs[:, 1, 1] + self._covs[:, 0, 1] * self.pivot)

    @cached_property
    def tilts(self) -> Floats:
        return self.lines.values[:, 0] * self.trait_sd

    @cached_property
    def tilt_ses(self) -> Floats:
        return np.sqrt(self._covs[:, 0, 0]) * self.trait_sd

    @cached_property
    def statistics(self) -> Floats:
        return (self.shifts / self.shift_ses) ** 2 + (self.tilts / self.tilt_ses) ** 2

    @cached_property
    def p_values(self) -> Floats:
        """Return each item's p-value for a shift and a tilt that are both zero; under a design, by Hotelling's F."""
        if np.isinf(df := self.lines.df):
            return chdtrc(2, self.statistics)
        return fdtrc(2, max(df - 1, 1), self.statistics * max(df - 1, 1) / (2 * df))

    def joint(self, item: int) -> ChiSquare:
        return ChiSquare(float(self.statistics[item]), 2, float(self.p_values[item]))
