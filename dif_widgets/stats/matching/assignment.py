"""Optimal pairs, or 1:k sets, on a distance matrix. An infinite distance forbids a link."""

from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

from dif_widgets.progress import awaited, still_working
from dif_widgets.stats.arrays import Floats, Ints

# These only steer the search. Prices pay for themselves in a large matrix whose sides are about equally long.
LARGE, MOST_UNEVEN = 1000, 1.6
SOFTNESS = (0.1, 0.02)  # as shares of the median distance
SCALINGS = 20


def assign(distances: Floats, ratio: int) -> Ints:
    """Link each row to at most `ratio` columns. Every row gets a first partner before any gets a second."""
    allowed, (count, others) = np.isfinite(distances), distances.shape
    reward = (distances.max(where=allowed, initial=0) + 1e-9) * (min(count, others) * ratio + 1)
    rewards = np.repeat([2 * reward, *[reward] * (ratio - 1)], count)[:, None]
    shorter, longer = sorted([count * ratio, others])
    if shorter < LARGE or longer > MOST_UNEVEN * shorter:
        costs = np.tile(distances, (ratio, 1)) - rewards
        costs[np.isinf(costs)] = 0
    else:
        # Squared off with partners who stand for none, a constant added to a row or a column changes nothing.
        costs = np.zeros((longer, longer))
        costs[: rewards.size, :others] = np.where(np.tile(allowed, (ratio, 1)), np.tile(distances, (ratio, 1)), rewards)
        costs[: rewards.size, others:] = rewards - rewards.min()
        costs -= _prices(costs, float(np.median(distances[allowed])) if allowed.any() else 0.0)
    rows, columns = awaited(partial(linear_sum_assignment, costs))
    links = np.stack([rows % count, columns])[:, (rows < rewards.size) & (columns < others)]
    return links[:, allowed[links[0], links[1]]]


def _prices(costs: Floats, typical: float) -> Floats:
    """Return the columns' rough dual prices, by Sinkhorn's scaling of the softened problem (Cuturi, 2013).

    Without them, where one group lies to a side of the other, the solver moves most pairs to fit in each new one.
    """
    prices = np.zeros(len(costs))
    for softness in np.multiply(SOFTNESS, typical or 1):
        still_working()
        appeal = (prices - costs) / softness
        appeal -= appeal.max(axis=1, keepdims=True)
        np.exp(np.maximum(appeal, -50, out=appeal), out=appeal)
        scales = np.ones(len(costs))
        for _ in range(SCALINGS):
            still_working()
            scales = 1 / (1 / (appeal @ scales) @ appeal)
        prices += softness * np.log(scales)
    return np.round(prices * 1024) / 1024  # so that the last digits of a sum break no tie
