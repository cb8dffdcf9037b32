"""Finding separate scales: sets of items that hardly correlate with one another.

Two sets' traits correlate as their items do across the sets, over the geometric mean of how they do within each. That
is the heterotrait-monotrait ratio (Henseler, Ringle and Sarstedt, 2015).
"""

from math import prod

import numpy as np
from scipy.cluster.hierarchy import ClusterNode, linkage, to_tree
from scipy.spatial.distance import squareform

from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.latent.irt.correlations import Correlations, leading
from dif_widgets.stats.latent.irt.diagnostics import without_twins
from dif_widgets.thresholds import FEWEST_IN_PART, LEAST_SCALE_RELIABILITY, ONE_SIDED_Z, SEPARATE_SCALES

from .parts import beyond_chance


def find_scales(correlations: Correlations) -> list[Bools]:
    """Return each scale's members, which is one set of all the items unless some hardly correlate with the rest."""
    count, seen = len(correlations.matrix), correlations.together > 0
    if count < 2 * FEWEST_IN_PART or not seen.any():
        return [np.ones(count, dtype=bool)]
    closeness = np.where(seen, np.abs(correlations.matrix), np.abs(correlations.matrix[seen]).mean())
    cores = np.array(_split(to_tree(linkage(squareform(1 - closeness, checks=False), "average")), correlations))
    # Linkage strands weak items, so each goes to the scale in which it has its closest neighbours.
    neighbours = [np.sort(np.abs(correlations.matrix) * core)[:, -FEWEST_IN_PART:].sum(axis=1) for core in cores]
    nearest = np.argmax(neighbours, axis=0)
    return sorted((nearest == number for number in np.unique(nearest)), key=np.argmax)


def _split(node: ClusterNode, correlations: Correlations) -> list[Bools]:
    """Split a cluster at its first fork into two scales, for as long as those hardly correlate."""
    every = np.arange(len(correlations.matrix))
    whole = np.isin(every, node.pre_order())
    while node.count >= 2 * FEWEST_IN_PART:
        smaller, node = sorted([node.left, node.right], key=lambda branch: branch.count)
        sides = [np.isin(every, branch.pre_order()) for branch in (smaller, node)]
        if not _is_a_scale(correlations, sides[0]):
            continue
        if _is_a_scale(correlations, sides[1]) and _hardly_correlate(correlations, *sides):
            return [*_split(smaller, correlations), *_split(node, correlations)]
        break
    return [whole]


def _signs(correlations: Correlations, members: Bools) -> Floats:
    """Return the signs that turn a set's items the same way, with 0 for the other items."""
    signs = np.zeros(members.size)
    signs[members] = np.where(leading(correlations.matrix[np.ix_(members, members)])[1] < 0, -1, 1)
    return signs


def _mean(correlations: Correlations, first: Floats, second: Floats) -> tuple[float, float]:
    """Return the mean correlation between two sets of items, given by their signs, and the pairs' total of people."""
    people = max(float(np.abs(first) @ correlations.together @ np.abs(second)), 1e-12)
    return float(first @ (correlations.matrix * correlations.together) @ second) / people, people


def _is_a_scale(correlations: Correlations, members: Bools) -> bool:
    """Say whether a set's items correlate beyond chance, and enough for their total to be of some use."""
    if (size := members.sum()) < FEWEST_IN_PART:
        return False
    signs, pairs = _signs(correlations, members), np.ix_(members, members)
    aligned = np.zeros_like(correlations.matrix)
    aligned[pairs] = without_twins(correlations.matrix[pairs], signs[members])
    mean = np.average(aligned[pairs], weights=correlations.together[pairs] + 1e-12)
    reliable = size * mean >= LEAST_SCALE_RELIABILITY * (1 + (size - 1) * mean)
    return bool(
        reliable and beyond_chance(aligned * np.sqrt(correlations.together), correlations.together > 0, members)
    )


def _hardly_correlate(correlations: Correlations, first: Bools, second: Bools) -> bool:
    """Say whether two sets' traits are shown to correlate less than SEPARATE_SCALES."""
    signs = [_signs(correlations, members) for members in (first, second)]
    across, people = _mean(correlations, *signs)
    within = max(prod(_mean(correlations, own, own)[0] for own in signs), 0)
    # Within a set the items share their trait, so the pairs count for little more than the people who answered them.
    error = np.sqrt(1 / people + within / max(correlations.together[np.ix_(first, second)].max(), 1e-12))
    return bool(abs(across) + ONE_SIDED_Z * error < SEPARATE_SCALES * np.sqrt(within))
