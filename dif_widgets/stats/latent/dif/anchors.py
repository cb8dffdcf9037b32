"""Which items put the groups on one scale, and which parts of the test move as a whole.

A part moves as a whole if most of its items, and at least three, depart from the rest the same way, and the gap that
they share is significant. They are then compared with one another, so that what they share is charged to none of them.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.inference import Effect
from dif_widgets.stats.latent.irt.parts import NO_PART
from dif_widgets.thresholds import ANCHOR_ALPHA, ANCHOR_TOLERANCE, FEWEST_IN_PART

from .consensus import Consensus, FreeGaps


@dataclass(frozen=True, kw_only=True)
class Anchors:
    tied: Bools
    links: Ints  # for each item, 0 if it is compared with the whole test, or from 1 up in the order of `moving`
    moving: dict[int, Consensus] = field(default_factory=dict)  # by part: what its own items agree on

    @classmethod
    def given(cls, tied: Bools) -> "Anchors":
        return cls(tied=tied, links=np.zeros(tied.size, dtype=np.int64))

    @property
    def of_whole_test(self) -> Bools:
        return self.tied & (self.links == 0)

    def revised(self, widths: Floats, voters: Bools, eligible: Bools) -> "Anchors":
        """Return the anchors that are left, given each item's widest significant gap in moderate sizes.

        A link is the whole test or one moving part, and each keeps its closer half.
        """
        tied = eligible & (widths < ANCHOR_TOLERANCE)
        for linked in (self.links == link for link in range(len(self.moving) + 1)):
            # Most items are assumed fair, so the closer half always stays. A smaller camp makes the rest look worse.
            closer_half = np.sort(widths[eligible & linked])[: (voters & linked).sum() // 2 + 1].max(initial=0)
            tied |= eligible & linked & (widths <= closer_half)
        return replace(self, tied=tied)


def _typical(gaps: FreeGaps, members: Bools) -> Bools:
    """Return the members that agree on the groups' difference, or all of them if those are no majority."""
    agreeing = gaps.consensus(members).agreeing
    return agreeing if 2 * agreeing.sum() > members.sum() else members


def shared_gap(gaps: FreeGaps, members: Bools, others: Bools) -> Effect:
    """Return how much higher the focal group's trait is by what a part's items agree on than by some other items."""
    return gaps.effect(gaps.weights(_typical(gaps, members)) - gaps.weights(others))


def found_anchors(gaps: FreeGaps, parts: Ints, voters: Bools) -> tuple[Anchors, Consensus]:
    """Return the anchors, with the consensus of the items that are in no moving part.

    Parts are set free one at a time, the clearest first. One that holds most of the remaining items cannot move.
    """
    moving: dict[int, Consensus] = {}
    links, tied = np.zeros(parts.size, dtype=np.int64), np.zeros(parts.size, dtype=bool)
    if parts.max() > NO_PART:
        voters = voters & np.isfinite(gaps.gaps.values[:, 0])
        typical = np.any([_typical(gaps, voters & (parts == part)) for part in np.unique(parts)], axis=0)
        while (mover := _clearest_mover(gaps, parts, links == 0, voters, typical)) != NO_PART:
            moving[mover] = own = gaps.consensus(voters & (parts == mover))
            links[parts == mover] = len(moving)
            tied |= own.agreeing
    agreed = gaps.consensus(voters & (links == 0))
    return Anchors(tied=tied | agreed.agreeing, links=links, moving=moving), agreed


def _clearest_mover(gaps: FreeGaps, parts: Ints, staying: Bools, voters: Bools, typical: Bools) -> int:
    """Return the part among the `staying` items that most clearly moves as a whole, or NO_PART."""
    clearness = {NO_PART: 0.0}
    for part in np.unique(parts[staying & (parts != NO_PART)]).tolist():
        members, others = voters & (parts == part), typical & staying & (parts != part)
        if min(members.sum(), others.sum()) < FEWEST_IN_PART or 2 * (parts == part).sum() > staying.sum():
            continue
        shared = gaps.effect(gaps.weights(members & typical) - gaps.weights(others))
        # Each gap less what the others' difference in the trait explains, positive where the focal trait is higher.
        departures = (gaps.values - gaps.slopes * (gaps.weights(others) @ gaps.values)) * np.sign(gaps.slopes)
        departing = (members & (departures * np.sign(shared.estimate) > gaps.tolerances)).sum()
        if shared.p_value < ANCHOR_ALPHA and departing >= max(FEWEST_IN_PART, members.sum() // 2 + 1):
            # Against the parts that have moved too, so that of the last two the more central stays.
            clearness[part] = abs(shared_gap(gaps, members, typical & (parts != part)).statistic)
    return max(clearness, key=lambda part: clearness[part])
