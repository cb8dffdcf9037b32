"""Full matching within a caliper, when everyone can be matched but both groups' numbers of partners are free.

Links need never cross, so a matching is a path through a grid: at (i, j), the first i of one group and the first j of
the other have their sets, and each step adds a set. The shortest path is sought in a corridor around a nearly right
one. The cost is L-convex in the running counts of links (Murota, 2003), so a path that is the shortest in its own
corridor is the shortest of all.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Floats, Ints

from .graph import check_size

WIDTH = 3  # people on either side; enough for every path whose running counts differ by one
PER_LINK = 2.0**-6  # below any real distance, so that tied people form small sets


def shortest_cover(position: Ints, links: Ints, cap: int, reach: int) -> Ints:
    """Return the links of the shortest full matching within `reach`.

    `links` rise, and hold everyone who is to be matched. Some may be longer than `reach`.
    """
    (rows, i), (columns, j) = (np.unique(ends, return_inverse=True) for ends in links)
    path, width, best = np.stack([i, j]), WIDTH, np.inf
    while True:
        still_working()
        length, found = _shortest_path(position[rows], position[columns], path, width, cap, reach)
        if np.isinf(length):
            width *= 2
        elif length < best:
            path, best = found, length
        else:
            return np.stack([rows[path[0]], columns[path[1]]])


def _shortest_path(rows: Ints, columns: Ints, around: Ints, width: int, cap: int, reach: int) -> tuple[float, Ints]:
    """Return the length and the links of the corridor's shortest path, given each group's positions."""
    steps = np.arange(rows.size + 1)
    low = (around[1, np.searchsorted(around[0], (steps - width).clip(0))] - width).clip(0)
    high = (around[1, np.searchsorted(around[0], steps + width, side="right") - 1] + width).clip(None, columns.size)
    sizes = high - low + 1
    check_size(4 * int(sizes.sum()))
    origin = np.cumsum(sizes) - sizes - low  # point (i, j) is numbered origin[i] + j
    i = steps.repeat(sizes)
    j = np.arange(i.size) - origin[i]

    sets: list[tuple[Ints, Ints, Floats]] = []  # from, to and the distance within
    for down, across in ((1, 0), (0, 1)):  # which group the set has several of
        start = np.flatnonzero((i < rows.size) & (j < columns.size))
        total = np.zeros(start.size)
        for extra in range(cap):
            row, column = i[start] + extra * down, j[start] + extra * across
            apart = np.abs(rows.take(row, mode="clip") - columns.take(column, mode="clip"))
            usable = (row < rows.size) & (apart <= reach)
            usable &= column < high.take(row + 1, mode="clip")
            start, row, column, total = (part[usable] for part in (start, row, column, total + apart + PER_LINK))
            inside = column + 1 >= low[row + 1]
            if extra or down:  # a pair is listed once
                sets.append((start[inside], (origin[row + 1] + column + 1)[inside], total[inside]))
                check_size(sum(costs.size for *_, costs in sets))
            if down:  # the set has left the corridor for good
                start, total = start[inside], total[inside]
            if not start.size:
                break
    source, target, cost = map(np.concatenate, zip(*sets, strict=True))
    graph = sparse.csr_array((cost, (source, target)), shape=(i.size, i.size))
    lengths, previous = dijkstra(graph, indices=0, return_predecessors=True)

    points = [i.size - 1]
    while previous[points[-1]] >= 0:
        points.append(previous[points[-1]])
    return float(lengths[-1]), _links(np.stack([i, j])[:, points[::-1]])


def _links(corners: Ints) -> Ints:
    """Turn the points of a path into links. In each set, one group's member stays while the other's advance."""
    members = np.diff(corners)
    sizes = members.max(axis=0, initial=0)
    turn = np.arange(sizes.sum()) - (np.cumsum(sizes) - sizes).repeat(sizes)
    return corners[:, :-1].repeat(sizes, axis=1) + turn * (members > 1).repeat(sizes, axis=1)
