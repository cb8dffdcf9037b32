"""Finding what many groups agree on: the groups that agree on each item, and the items that agree in each group.

With every intercept free, a group's gap on an item is

    gap[g, j] = slope[j] * mean[g] + centre[j] + DIF[g, j]

and DIF is an outlier in both its row and its column. So the two are estimated in turn, as in Tukey's median polish: an
item's centre by the groups' median, and a group's mean by the consensus of its items.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats, weighted_median
from dif_widgets.stats.latent.dif.consensus import FreeGaps
from dif_widgets.stats.latent.dif.predictions import TINY
from dif_widgets.thresholds import AGREEING_REACH, ANCHOR_TOLERANCE, CONSENSUS_REACH

SWEEPS = 2


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """Arrays are groups by items, or have one of those axes."""

    means: Floats  # which add up to 0
    centres: Floats
    in_line: Bools  # the group agrees with the others on the item, so it is among those that they are set against
    from_others: list[FreeGaps]  # each group's gaps from the others that are in line


def in_line(distances: Floats, tested: Bools) -> Bools:
    """Say which groups agree on each item, from their significant gaps as shares of the smallest that matters.

    The closer half always does, and so does any group that is not appreciably further off. Two equal camps then both
    stay, as nothing says which is right.
    """
    ranked = np.sort(np.where(tested, distances, np.inf), axis=0)
    closer_half = np.take_along_axis(ranked, tested.sum(axis=0, keepdims=True) // 2, axis=0)
    return tested & (distances < closer_half + ANCHOR_TOLERANCE)


def shares_of_others(weights: Floats) -> Floats:
    """Return each group's weight as a share of the weights of all but one group: left out by groups by items."""
    others = weights * (1 - np.eye(len(weights)))[..., None]
    return others / (others.sum(axis=1, keepdims=True) + TINY)


def agreement(free: Sequence[FreeGaps], tested: Bools, voters: Bools) -> Agreement:
    """Return what the groups agree on, from each one's gaps from the shared intercepts."""
    slopes, smallest = free[0].slopes, free[0].tolerances / ANCHOR_TOLERANCE
    values = np.array([own.gaps.values[:, 0] for own in free])
    tested, values = tested & np.isfinite(values), np.nan_to_num(values)
    variances = np.where(tested, [own.gaps.blocks[:, 0, 0] for own in free], np.inf)
    # Groups that are measured well have an equal say, however large they are.
    votes = 1 / (variances + smallest**2)
    # A median's variance is pi / 2 times a mean's.
    of_median = np.pi / 2 * (votes**2 * np.where(tested, variances, 0)).sum(axis=0) / (votes.sum(axis=0) ** 2 + TINY)
    by_chance = AGREEING_REACH * CONSENSUS_REACH * np.sqrt(variances + of_median)
    means = weighted_median(values / np.where(slopes == 0, TINY, slopes), (voters & tested) * slopes**2 + TINY, axis=1)
    for _ in range(SWEEPS):
        residuals = values - np.outer(means, slopes)
        distances = np.abs(residuals - weighted_median(residuals, votes + TINY, axis=0))
        agreeing = in_line(distances * (distances > by_chance) / smallest, tested)
        shares = shares_of_others(agreeing / variances)
        others, errors = (shares * residuals).sum(axis=1), (shares**2 * np.where(tested, variances, 0)).sum(axis=1)
        from_others = list(map(_less, free, others, errors))
        found = np.array([own.consensus(among).difference for own, among in zip(from_others, voters, strict=True)])
        # All the groups move at once, so each goes only its part of the way to the others.
        means = means + (1 - 1 / len(free)) * (found - means)
    means -= means.mean()
    centres = weighted_median(values - np.outer(means, slopes), votes * agreeing + TINY, axis=0)
    return Agreement(means=means, centres=centres, in_line=agreeing, from_others=from_others)


def _less(free: FreeGaps, values: Floats, variances: Floats) -> FreeGaps:
    """Return the gaps less some independent estimates."""
    gaps = free.gaps
    cov = None if gaps.cov is None else gaps.cov + np.diag(variances)
    less = replace(gaps, values=gaps.values - values[:, None], blocks=gaps.blocks + variances[:, None, None], cov=cov)
    return replace(free, gaps=less)
