"""Exact optimal matching on one score within a caliper, without a distance matrix.

Where one group outnumbers the partners within its reach, every largest matching gives those partners wholly to it
(Dulmage and Mendelsohn, 1958). Such stretches are matched by themselves. It is then known how many partners each
person may have, and only the distance is left to minimise.
"""

from dataclasses import dataclass

import numpy as np

from dif_widgets.stats.arrays import Bools, Ints

from .corridor import shortest_cover
from .line import Bounds, match_on_line


@dataclass(frozen=True, kw_only=True)
class Line:
    """People sorted by position. Links have the anchor's end first."""

    position: Ints
    anchor: Bools
    reach: int  # the longest link allowed

    def crowded(self, included: Bools, seekers: Bools, wanted: int, offered: int) -> Bools:
        """Return the stretches in which `seekers` cannot all have `wanted` partners, if each partner takes `offered`.

        Seekers in turn take the first places within reach, which fills as many as possible. One who goes short
        competes with those before, back to the last who had first choice (Hall's condition).
        """
        own = np.flatnonzero(included & seekers)
        others = np.flatnonzero(included & ~seekers)
        first = np.searchsorted(self.position[others], self.position[own] - self.reach).tolist()
        last = np.searchsorted(self.position[others], self.position[own] + self.reach, side="right").tolist()
        stretches, taken, start = {}, 0, 0
        for seeker, (low, high) in enumerate(zip(first, last, strict=True)):
            if taken <= low * offered:
                taken, start = low * offered, seeker
            taken += wanted
            if taken > high * offered:
                taken, stretches[start] = high * offered, seeker
        crowded = np.zeros(included.size, dtype=bool)
        for start, end in stretches.items():
            crowded[own[start : end + 1]] = crowded[others[first[start] : last[end]]] = True
        return crowded

    def links(self, included: Bools, anchor_bounds: Bounds, other_bounds: Bounds) -> Ints:
        people = np.flatnonzero(included)
        if not people.size:
            return np.empty((2, 0), dtype=np.int64)
        return people[
            match_on_line(self.position[people], self.anchor[people], anchor_bounds, other_bounds, self.reach)
        ]


def assign_within(line: Line, ratio: int) -> Ints:
    """Link each anchor to at most `ratio` partners. Every anchor gets a first partner before any gets a second."""
    scarce = line.crowded(np.ones(line.anchor.size, dtype=bool), line.anchor, 1, 1)
    short = line.crowded(~scarce, line.anchor, ratio, 1)
    return np.hstack(
        [
            line.links(scarce, (0, 1), (1, 1)),
            line.links(short, (1, ratio), (1, 1)),
            line.links(~scarce & ~short, (ratio, ratio), (0, 1)),
        ]
    )


def cover_within(line: Line, cap: int) -> Ints:
    """Return the links of a full matching: one to `cap` each, for as many people as possible."""
    many_anchors = line.crowded(np.ones(line.anchor.size, dtype=bool), line.anchor, 1, cap)
    many_others = line.crowded(~many_anchors, ~line.anchor, 1, cap)
    rest = line.links(~many_anchors & ~many_others, (1, cap), (1, cap))
    if (np.ptp(line.position[rest], axis=0) > line.reach).any():
        rest = shortest_cover(line.position, rest, cap, line.reach)
    return np.hstack([line.links(many_anchors, (0, 1), (cap, cap)), line.links(many_others, (cap, cap), (0, 1)), rest])
