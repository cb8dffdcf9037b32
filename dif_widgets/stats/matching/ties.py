"""People with the same score are equally good partners, so a test should not depend on which of them was drawn."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Bools, Floats, Ints, combine, number

from .sets import UNMATCHED

# Equal backgrounds give scores that differ by rounding alone. Among a million others, hardly any two are this close.
SAME_SCORE = 1e-14


def pooled_sets(sets: Ints, score: Floats, focal: Bools, strata: Ints) -> Ints | None:
    """Return sets that hold everyone with the same score, matched or not, or None if no two scores are the same.

    A score that both groups have is a set by itself: no partner is nearer. One that only one group has joins the
    scores of its members' partners. Without ties, that would give back the matched sets.
    """
    still_working()
    ordered = np.sort(score)
    if (apart := np.diff(ordered) > SAME_SCORE).all():
        return None
    cell = combine(strata, np.searchsorted(ordered[1:][apart], score, side="right"))
    if (count := int(cell.max()) + 1) == cell.size:
        return None
    shared = (np.bincount(cell, focal) > 0) & (np.bincount(cell, ~focal) > 0)
    # Every set is a star, so each member is a partner of the one member of the other group.
    matched = np.flatnonzero(sets != UNMATCHED)
    hub_is_focal = np.bincount(sets[matched], focal[matched]) == 1
    hubs = matched[focal[matched] == hub_is_focal[sets[matched]]]
    hub = np.empty(hub_is_focal.size, dtype=np.int64)
    hub[sets[hubs]] = hubs
    links = np.stack([cell[matched], cell[hub[sets[matched]]]])
    links = links[:, ~shared[links].all(axis=0)]
    graph = sparse.coo_array((np.ones(links.shape[1]), tuple(links)), shape=(count, count))
    pooled = connected_components(graph, directed=False)[1].astype(np.int64)[cell]
    usable = ((np.bincount(pooled, focal) > 0) & (np.bincount(pooled, ~focal) > 0))[pooled]
    labels = np.full(cell.size, UNMATCHED)
    labels[usable] = number(pooled[usable])
    return labels
