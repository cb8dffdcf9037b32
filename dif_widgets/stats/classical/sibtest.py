"""SIBTEST (Shealy and Stout) and its crossing form, with Chalmers's asymptotic test."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.inference import ChiSquare, Effect
from dif_widgets.thresholds import SIBTEST_COMMON_SHARE, SIBTEST_MIN_PEOPLE

from .strata import Strata


@dataclass(frozen=True, kw_only=True)
class Sibtest:
    beta: Effect  # focal minus reference
    crossing: ChiSquare
    unsigned: float  # the gaps on both sides of the crossing point, added up
    rising: bool  # the gap is greater above that point than below it


def sibtest(strata: Strata, scores: Floats, reliabilities: Floats) -> Sibtest | None:
    """Run SIBTEST on two groups, by every observed matching score.

    Return None if no score has enough people of both, or a reliability is not positive.
    """
    people, means = strata.people, strata.means
    variances = (strata.squares - people * means**2) / np.maximum(people - 1, 1)
    usable = (people.min(axis=0) >= SIBTEST_MIN_PEOPLE) & (variances.min(axis=0) > 1e-12)
    usable[[0, -1]] = False
    if not usable.any() or not 1e-6 < reliabilities.min() <= reliabilities.max() < np.inf:
        return None
    # At one observed score the abler group has the higher true score. Each mean moves to the true score between them.
    centre = (people @ scores / people.sum(axis=1))[:, None]
    true = centre + reliabilities[:, None] * (scores - centre)
    filled = np.array([np.interp(scores, scores[n > 0], mean[n > 0]) for n, mean in zip(people, means, strict=True)])
    at = np.flatnonzero(usable)
    slopes = (filled[:, at + 1] - filled[:, at - 1]) / (true[:, at + 1] - true[:, at - 1])
    adjusted = means[:, at] + slopes * (true.mean(axis=0) - true)[:, at]
    weights = people.sum(axis=0)[at] / people[:, at].sum()
    gaps = adjusted[1] - adjusted[0]
    noise = weights**2 * (variances[:, at] / people[:, at]).sum(axis=0)

    above = scores[at] > _crossing_point(scores[at], gaps, people[:, at], people.sum(axis=1))
    sides = [side for side in (above, ~above) if side.any()]
    parts = np.array([weights[side] @ gaps[side] for side in sides])
    statistic = float((parts**2 / [noise[side].sum() for side in sides]).sum())
    crossing = ChiSquare(statistic, len(sides), float(chdtrc(len(sides), statistic)))
    beta = Effect(float(weights @ gaps), float(np.sqrt(noise.sum())))
    change = float(parts[0] - parts[1:].sum())
    return Sibtest(beta=beta, crossing=crossing, unsigned=abs(change), rising=change > 0)


def _crossing_point(scores: Floats, gaps: Floats, people: Floats, sizes: Floats) -> float:
    """Return the score at which a line through the gaps is zero (Li and Stout, 1996). `people` are groups by scores.

    The line rests on the scores that hold over 1% of each group. A very long test has none, and then all are used.
    """
    common = (people / sizes[:, None]).min(axis=0) > SIBTEST_COMMON_SHARE
    if common.sum() < 2:
        common = np.ones(scores.size, dtype=bool)
    if common.sum() < 2 or not gaps[common].any():
        return np.inf
    slope, intercept = np.polyfit(scores[common], gaps[common], 1, w=np.sqrt(people.max(axis=0)[common]))
    return float(-intercept / slope) if slope else np.inf
