"""The test of whether equally able members of two groups leave an item blank equally often."""

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.inference import Effect

from .estimates import Sampling
from .predictions import TINY


def skip_counts(blank: Bools, cells: Ints, weights: Floats, size: int) -> Floats:
    """Return each cell's people, blanks and squared weights, as three rows."""
    return np.array([np.bincount(cells, own, size) for own in (weights, weights * blank, weights**2)])


def skip_gap(
    blank: Bools, cells: Ints, weights: Floats, sampling: Sampling | None, everyone: Floats | None = None
) -> Effect:
    """Return the focal less the reference group's share of blanks, as in Dorans, Schmitt and Bleistein (1992).

    A cell is twice a person's band of ability, plus their group. Bands have Mantel and Haenszel's weights, and someone
    who was not shown the item has a weight of 0. Given the counts of `everyone` by band, the people are the focal group
    alone, and the reference is everyone else.
    """
    bands = cells.max() // 2 + 1 if everyone is None else everyone.shape[1]
    counts = skip_counts(blank, cells, weights, 2 * bands).reshape(3, bands, 2)
    if everyone is not None:
        counts[..., 0] = np.maximum(everyone - counts[..., 1], 0)
    people, blanks, squares = counts + TINY
    overlap = people.prod(axis=1) / people.sum(axis=1)
    factors = overlap[:, None] / overlap.sum() * [-1, 1] / people
    pooled = blanks.sum(axis=1) / people.sum(axis=1)
    variance = float(pooled * (1 - pooled) @ (factors**2 * squares).sum(axis=1))
    if sampling:
        influence = factors.ravel()[cells] * weights * (blank - (blanks / people).ravel()[cells])
        variance = max(variance, float(sampling.covariance(influence[None])[0, 0]))
    return Effect(float((factors * blanks).sum()), np.sqrt(variance), sampling.df if sampling else np.inf)
