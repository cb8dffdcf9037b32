"""Finding the items that agree about how far apart the groups are.

With every intercept free, each item's gap over its slope estimates the groups' difference in the trait. Fair items
agree on it, and biased ones are outliers. So the difference is taken to be their redescending M-estimate, by Tukey's
bisquare, as in Halpin's "Differential item functioning via robust scaling".
"""

from dataclasses import dataclass

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.thresholds import (
    AGREEING_REACH,
    CONSENSUS_REACH,
)

from .estimates import Estimated

CANDIDATES = 801


@dataclass(frozen=True, kw_only=True)
class Consensus:
    difference: float  # to add to the focal group's trait
    agreeing: Bools
    rival: float  # the best support for any other difference among the remaining items, as a share of this one's


def consensus(gaps: Estimated, slopes: Floats, voters: Bools, tolerances: Floats) -> Consensus:
    """Return the difference between the groups that has the most support among the voting items.

    An item's support falls to zero at CONSENSUS_REACH standard errors or twice its tolerance, whichever is further.
    """
    voters = voters & np.isfinite(gaps.values[:, 0])
    if not voters.any():
        return Consensus(difference=0.0, agreeing=voters, rival=1.0)
    # Chance differences in the groups' mean trait move all the gaps together, and are no part of their disagreement.
    variances = gaps.blocks[:, 0, 0]
    weights = np.where(voters, slopes / variances, 0)
    weights /= slopes @ weights
    with_mean = gaps.cov_times(weights[:, None])[:, 0]
    ses = np.sqrt(np.maximum(variances - 2 * slopes * with_mean + slopes**2 * (weights @ with_mean), 0))
    values = gaps.values[voters, 0]
    slopes = slopes[voters]
    widths = np.maximum(CONSENSUS_REACH * ses, 2 * tolerances)[voters]
    suggested = np.clip(values / np.where(slopes == 0, 1e-9, slopes), -4, 4)
    candidates = np.linspace(suggested.min(), suggested.max(), CANDIDATES)
    distances = np.abs(values - candidates[:, None] * slopes) / widths
    support = (1 - np.minimum(distances, 1) ** 2) ** 3
    best = int(support.sum(axis=1).argmax())
    agreeing = np.zeros(voters.size, dtype=bool)
    agreeing[voters] = distances[best] < np.maximum(AGREEING_REACH, distances[best].min() + 1e-9)
    rival = support[:, ~agreeing[voters]].sum(axis=1).max() / max(support[best].sum(), 1e-12)
    return Consensus(difference=float(candidates[best]), agreeing=agreeing, rival=float(rival))
