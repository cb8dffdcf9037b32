"""Exact optimal matching on one score, in one pass and without a distance matrix.

With everyone on a line, a matching is a flow from one group to the other, and its cost is the sum over gaps of the
gap's length times the net flow across it. The least cost so far is a convex function of the current flow, and each of
its slopes is an offer: one more link that a group could send onwards.

An offer has a place p, and costs x - p to someone at x. A person's spare links are offers at their own place. Taking an
offer leaves one from the taker's group at its mirror image, 2x - p, which is the price of undoing the link. Offers that
still lie ahead are worth taking, and their number is the cheapest flow. New offers only ever come next to the best or
to the current place, so two stacks and a queue keep them all in order.
"""

from collections import deque
from itertools import repeat
from math import inf

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.batches import batches

Bounds = tuple[int, int]  # the fewest and the most partners that one person may have
Offers = deque[tuple[float, int]]  # rising places, each with its number of offers

# Whole-number places keep the arithmetic exact. Each gap is one tick longer than it is, far below the
# scores' precision, so that tied people pair with their neighbours and every set is a star.
RESOLUTION = 2**36
TICKS = 2**20
# Someone who needs a partner and has no offer takes this one, whose mirror image stays ahead until it is taken.
NO_OFFER = (-inf, 1)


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
    lapses = None
    if reach is not None:
        lapses = _lapses(np.stack([-least, most]), _flow_limits(position, most * focal, -least * ~focal, reach))
    places = position * TICKS + np.arange(position.size)
    cheapest = _cheapest_flows(places, focal, (reference_bounds, focal_bounds), lapses)
    partners = np.abs(_trace_back(cheapest, least, most))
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


def _lapses(added: Ints, limits: Ints) -> Ints:
    """Return how many of each group's offers lapse after each person, as no more than `limits` may stay."""
    in_all = np.maximum.accumulate(np.maximum(added.cumsum(axis=1) - limits, 0), axis=1)
    return np.diff(in_all, prepend=0)


def _cheapest_flows(places: Ints, focal: Bools, bounds: tuple[Bounds, Bounds], lapses: Ints | None) -> Ints:
    """Return, for each person, the lowest of the cheapest flows arriving from the left.

    `bounds` and `lapses` have the reference group first. Flows from the focal group are positive.
    """
    behind: tuple[Offers, Offers] = deque(), deque()
    ahead: deque[float] = deque()
    owner = 0  # the group whose offers lie ahead
    flows = np.empty_like(places)
    for batch in batches(places.size):
        lapsing = repeat(None) if lapses is None else zip(*lapses[:, batch].tolist(), strict=True)
        found = []
        for here, group, lapsed in zip(places[batch].tolist(), (focal[batch] * 1).tolist(), lapsing, strict=False):
            # An offer at this very place costs nothing, and counts as ahead only where that lowers the flow.
            while ahead and ahead[0] < here + owner:
                behind[owner].append((ahead.popleft(), 1))
            found.append(len(ahead) if owner else -len(ahead))
            own, other = behind[group], behind[1 - group]
            (fewest, most), links = bounds[group], 0
            if owner != group:
                while ahead and links < most:
                    own.append((2 * here - ahead.pop(), 1))
                    links += 1
                if links > fewest:  # the links that this person could give up again
                    other.append((here, links - fewest))
            while links < fewest:
                place, count = other.pop() if other else NO_OFFER
                if count > 1:
                    other.append((place, count - 1))
                ahead.append(2 * here - place)
                owner = group
                links += 1
            if links < most:
                own.append((here, most - links))
            if lapsed:
                _drop_worst(behind[0], ahead, lapsed[0])
                _drop_worst(behind[1], ahead, lapsed[1])
        flows[batch] = found
    return flows


def _drop_worst(behind: Offers, ahead: deque[float], lapsed: int) -> None:
    """Drop a group's costliest offers: those furthest behind, and when none is left, those least far ahead."""
    while lapsed > 0:
        place, count = behind.popleft() if behind else (ahead.popleft(), 1)
        if count > lapsed:
            behind.appendleft((place, count - lapsed))
        if place > -inf:
            lapsed -= count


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
