"""Exact optimal matching on one score, without a distance matrix.

With everyone on a line, a matching is a flow from one group to the other, and its cost is the sum over
gaps of the gap's length times the net flow across it. The least cost so far is a convex, piecewise
linear function of the current flow. Two heaps hold its kinks on either side of the minimum.
"""

from bisect import bisect
from heapq import heappop, heappush
from itertools import repeat

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.batches import batches

Bounds = tuple[int, int]  # the fewest and the most partners that one person may have
Kinks = list[tuple[int, int]]  # a heap of places, each with its change of slope

# Whole-number gaps keep the arithmetic exact. Each is one tick longer than it is, far below the
# scores' precision, so that tied people pair with their neighbours and every set is a star.
RESOLUTION = 2**36
TICKS = 2**20
WALL = 2**100


def positions(score: Floats) -> Ints:
    """Turn scores in [0, 1] into whole-number positions on the line."""
    return np.round(score * RESOLUTION).astype(np.int64)


def match_on_line(
    position: Ints, focal: Bools, focal_bounds: Bounds, reference_bounds: Bounds, reach: int | None = None
) -> Ints:
    """Return the focal and the reference end of every link, both rising. People are sorted by position.

    `reach` limits the flow to what links of that length could carry. That keeps every link within it if one group's
    number of partners is fixed; otherwise the caller must check.
    """
    least = np.where(focal, focal_bounds[0], -reference_bounds[1])
    most = np.where(focal, focal_bounds[1], -reference_bounds[0])
    gaps = np.diff(position, append=position[-1]) * TICKS + 1
    limits = None if reach is None else _flow_limits(position, most * focal, -least * ~focal, reach)
    partners = np.abs(_trace_back(_cheapest_flows(least, most, gaps, limits), least, most))
    return np.stack([np.flatnonzero(members).repeat(partners[members]) for members in (focal, ~focal)])


def _flow_limits(position: Ints, supply: Ints, demand: Ints, reach: int) -> Ints:
    """Return the most that can cross the gap after each person, leftwards and rightwards."""
    after = np.arange(1, position.size + 1)
    first = np.searchsorted(position, np.r_[position[1:], position[-1]] - reach)
    last = np.searchsorted(position, position + reach, side="right")
    supplied, demanded = (np.r_[0, np.cumsum(amounts)] for amounts in (supply, demand))
    leftwards = np.minimum(demanded[after] - demanded[first], supplied[last] - supplied[after])
    rightwards = np.minimum(supplied[after] - supplied[first], demanded[last] - demanded[after])
    return np.stack([leftwards, rightwards])


def _cheapest_flows(least: Ints, most: Ints, gaps: Ints, limits: Ints | None) -> Ints:
    """Return, for each person, a cheapest flow arriving from the left."""
    # The left heap is mirrored, so both pop the kink nearest the minimum. Their kinks stay put, and the place that
    # stands for no flow moves instead.
    left, right = [(0, WALL)], [(0, WALL)]
    no_flow = np.stack([least, -most]).cumsum(axis=1)
    furthest = np.maximum.accumulate(no_flow[:, ::-1], axis=1)[:, ::-1]
    nearest, kept = np.empty_like(least), 0
    for batch in batches(least.size):
        if len(left) + len(right) > 2 * kept:
            kept = _prune(left, int(furthest[0, batch.start])) + _prune(right, int(furthest[1, batch.start]))
        walls = repeat(None) if limits is None else zip(*(no_flow[:, batch] + limits[:, batch]).tolist(), strict=True)
        places = []
        for on_left, on_right, gap, wall in zip(*no_flow[:, batch].tolist(), gaps[batch].tolist(), walls, strict=False):
            places.append(left[0][0])
            width = -on_left - on_right
            if left[0][0] < on_left:
                _add_kink(left, right, on_left, width, gap)
            elif right[0][0] < on_right:
                _add_kink(right, left, on_right, width, gap)
            else:
                heappush(left, (on_left, gap))
                heappush(right, (on_right, gap))
            if wall:
                _add_wall(left, right, wall[0], width)
                _add_wall(right, left, wall[1], width)
        nearest[batch] = places
    return no_flow[0] - least - nearest


def _prune(heap: Kinks, furthest: int) -> int:
    """Drop the kinks that can no longer matter, and count the rest.

    The minimum only moves towards the place of no flow, which will never again lie beyond `furthest`.
    """
    heap.sort()
    del heap[bisect(heap, (furthest + 1,)) + 1 :]
    return len(heap)


def _add_kink(near: Kinks, far: Kinks, zero: int, width: int, gap: int) -> None:
    """Add gap * |flow| when zero flow lies on the `near` side; the minimum moves towards it."""
    heappush(near, (zero, 2 * gap))
    while True:
        place, slope = near[0]
        if slope > gap:
            near[0] = place, slope - gap
            _merge(far, -place - width, gap)
            return
        heappop(near)
        _merge(far, -place - width, slope)
        gap -= slope
        if not gap:
            return


def _add_wall(near: Kinks, far: Kinks, place: int, width: int) -> None:
    """Forbid flows beyond a place on the `near` side. If the minimum lay beyond it, it moves to the wall."""
    _merge(near, place, WALL)
    mirrored, slope = -place - width, 0
    while far[0][0] < mirrored:
        slope += heappop(far)[1]
    if slope:
        _merge(far, mirrored, slope)


def _merge(heap: Kinks, place: int, slope: int) -> None:
    if heap[0][0] == place:
        heap[0] = place, heap[0][1] + slope
    else:
        heappush(heap, (place, slope))


def _trace_back(cheapest: Ints, least: Ints, most: Ints) -> Ints:
    """Return each person's net supply, given that no flow leaves the right end."""
    backwards = np.stack([cheapest, least, most])[:, ::-1]
    flow, supplies = 0, []
    for batch in batches(least.size):
        for best, low, high in zip(*backwards[:, batch].tolist(), strict=True):
            supply = flow - best
            supply = low if supply < low else high if supply > high else supply
            supplies.append(supply)
            flow -= supply
    return np.array(supplies)[::-1]
