"""Optimal matching on several coordinates. People with the same ones are matched together, as one kind."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from dif_widgets.stats.arrays import Floats, Ints, combine, number

from .assignment import assign
from .graph import MAX_DISTANCES, Side, check_size, transport

DECIMALS = 9  # to which people must agree to be alike
# Pairs are found faster person by person, unless kinds make the matrix this many times smaller.
WORTH_POOLING = 4


@dataclass(frozen=True, kw_only=True)
class Kinds:
    """People who are alike, in the order of their first members."""

    members: Ints  # sorted by kind
    counts: Ints

    @classmethod
    def of(cls, people: Ints, score: Floats, coordinates: Floats) -> "Kinds":
        codes = combine(*np.round(np.vstack([score[people], coordinates[:, people]]), DECIMALS))
        codes = number(np.unique(codes, return_index=True)[1][codes])
        return cls(members=people[np.argsort(codes, kind="stable")], counts=np.bincount(codes))

    @property
    def starts(self) -> Ints:
        return np.cumsum(self.counts) - self.counts

    def dealt(self, kinds: Ints) -> Ints:
        """Return a person for each link.

        A kind's links go to its members in turn, so none has two until all have one.
        """
        order = np.argsort(kinds, kind="stable")
        turn = np.empty(kinds.size, dtype=np.int64)
        turn[order] = np.arange(kinds.size) - np.searchsorted(kinds[order], kinds[order])
        return self.members[self.starts[kinds] + turn % self.counts[kinds]]


def match_in_space(
    anchors: Ints, others: Ints, score: Floats, coordinates: Floats, *, full: bool, limit: int, caliper: float
) -> Ints:
    """Return the anchor's and the other end of every link. The caliper is on the score."""

    def distances(rows: Ints, columns: Ints) -> Floats:
        apart = cdist(coordinates.T[rows], coordinates.T[columns])
        if np.isfinite(caliper):
            apart[np.abs(score[rows, None] - score[columns]) > caliper] = np.inf
        return apart

    rows = Kinds.of(anchors, score, coordinates)
    columns = Kinds.of(others, score, coordinates)
    by_kind = rows.counts.size * columns.counts.size
    by_person = anchors.size * others.size
    check_size(by_kind * (1 if full else limit))
    if not full and by_person < WORTH_POOLING * by_kind and by_person * limit <= MAX_DISTANCES:
        first, second = assign(distances(anchors, others), limit)
        return np.stack([anchors[first], others[second]])
    if full:
        sides = [Side(counts=kinds.counts, cap=limit, first_priority=1) for kinds in (rows, columns)]
    else:
        sides = [
            Side(counts=rows.counts, cap=limit, first_priority=2, later_priority=1),
            Side(counts=columns.counts, cap=1, first_priority=0),
        ]
    first, second = transport(distances(rows.members[rows.starts], columns.members[columns.starts]), *sides)
    return np.stack([rows.dealt(first), columns.dealt(second)])
