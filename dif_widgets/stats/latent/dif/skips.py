"""The test of whether equally able members of two groups leave an item blank equally often."""

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.inference import Effect

from .estimates import Sampling
from .predictions import TINY


def skip_gap(blank: Bools, cells: Ints, weights: Floats, sampling: Sampling | None) -> Effect:
    """Return the focal less the reference group's share of blanks, as in Dorans, Schmitt and Bleistein (1992).

    A cell is twice a person's band of ability, plus their group. Bands have Mantel and Haenszel's weights, and someone
    who was not shown the item has a weight of 0.
    """
    size = (cells.max() // 2 + 1) * 2
    people, blanks, squares = (
        np.bincount(cells, own, size).reshape(-1, 2) + TINY for own in (weights, weights * blank, weights**2)
    )
    overlap = people.prod(axis=1) / people.sum(axis=1)
    factors = overlap[:, None] / overlap.sum() * [-1, 1] / people
    pooled = blanks.sum(axis=1) / people.sum(axis=1)
    variance = float(pooled * (1 - pooled) @ (factors**2 * squares).sum(axis=1))
    if sampling:
        influence = factors.ravel()[cells] * weights * (blank - (blanks / people).ravel()[cells])
        variance = max(variance, float(sampling.covariance(influence[None])[0, 0]))
    return Effect(float((factors * blanks).sum()), np.sqrt(variance), sampling.df if sampling else np.inf)
