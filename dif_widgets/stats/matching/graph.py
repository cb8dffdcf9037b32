"""Optimal matching on a distance matrix, for Mahalanobis distances.

An infinite distance forbids a link. As many people as possible are matched, then the total distance is least.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from dif_widgets.progress import awaited, still_working
from dif_widgets.stats.arrays import Bools, Floats, Ints

FIRST_CANDIDATES = 8
MAX_DISTANCES = 25_000_000


class TooManyDistancesError(Exception):
    def __init__(self, needed: int) -> None:
        self.needed = needed


def check_size(distances: int) -> None:
    if distances > MAX_DISTANCES:
        raise TooManyDistancesError(distances)


@dataclass(frozen=True, kw_only=True)
class Side:
    """One group, as kinds of people who are alike. Priorities are whole numbers, and outweigh any distance."""

    counts: Ints  # people of each kind
    cap: int  # the most partners for one person
    first_priority: int  # of a person's first partner
    later_priority: int = 0


def transport(distances: Floats, rows: Side, columns: Side) -> Ints:
    """Return the row's and the column's kind for every link, by the transportation problem.

    The linear programme starts from each kind's nearest candidates. Its dual prices then show which
    other links could lower the cost; when none can, the solution is optimal for the whole matrix.
    """
    allowed = np.isfinite(distances)
    if not allowed.any():
        return np.empty((2, 0), dtype=np.int64)
    # The small constant makes a link between two people who both have others strictly wasteful.
    costs = distances / (distances.max(where=allowed, initial=0) or 1) + 1e-6
    candidates = _lowest(costs) & allowed
    while True:
        still_working()
        links = np.argwhere(candidates).T
        flow, prices = awaited(partial(_solve, costs[candidates], links, rows, columns))
        savings = costs - prices[: len(costs), None] - prices[len(costs) :]
        savings[candidates] = 0
        better = savings < -1e-7
        if not better.any():
            return links.repeat(np.round(flow).astype(np.int64), axis=1)
        candidates |= _lowest(savings) & better


def _lowest(values: Floats) -> Bools:
    """Return which entries are among the few smallest of their row or their column."""
    marked = np.zeros(values.shape, dtype=bool)
    for axis in (0, 1):
        count = min(FIRST_CANDIDATES, values.shape[axis])
        nearest = np.argpartition(values, count - 1, axis=axis).take(np.arange(count), axis=axis)
        np.put_along_axis(marked, nearest, True, axis=axis)
    return marked


def _solve(costs: Floats, links: Ints, rows: Side, columns: Side) -> tuple[Floats, Floats]:
    """Solve the linear programme for the links' flows and the dual prices.

    For each kind, links + first partners missing - later partners = its number of people.
    """
    counts = np.r_[rows.counts, columns.counts]
    sizes = [rows.counts.size, columns.counts.size]
    cap, first, later = np.repeat(
        [(side.cap, side.first_priority, side.later_priority) for side in (rows, columns)], sizes, axis=0
    ).T
    entries = np.r_[links[0], links[1] + rows.counts.size], np.tile(np.arange(costs.size), 2)
    ends = sparse.csc_array((np.ones(2 * costs.size), entries), shape=(counts.size, costs.size))
    upper = np.r_[np.full(costs.size + counts.size, np.inf), counts * (cap - 1)]
    solved = linprog(
        np.r_[costs, first * counts.size, -later * counts.size],
        A_eq=sparse.hstack([ends, sparse.eye_array(counts.size), -sparse.eye_array(counts.size)]),
        b_eq=counts,
        bounds=np.column_stack([np.zeros(upper.size), upper]),
        method="highs-ds",
    )
    return solved.x[: costs.size], solved.eqlin.marginals
