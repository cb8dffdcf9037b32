"""Purification: taking flagged items out of the matching score and testing again, until nothing changes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dif_widgets.data.notes import Note, Topic
from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.thresholds import MAX_PURIFICATIONS, MIN_MATCHING_ITEMS

PROBLEMS = {
    "cycle": "Purification went round in a circle, so every item flagged within it was kept out of the matching score.",
    "limit": f"Purification had not settled after {MAX_PURIFICATIONS} rounds, so its last matching score was used.",
    "exhausted": "Purification left too few unflagged items to match on, so the whole score was used.",
}


@dataclass(frozen=True, kw_only=True)
class Purification:
    rounds: list[tuple[Bools, Bools]]  # each round's anchors, and the items that it flagged
    anchors: Bools
    ending: str

    @property
    def notes(self) -> list[Note]:
        return [Note(PROBLEMS[self.ending], Topic.PURIFICATION, serious=True)] if self.ending in PROBLEMS else []


def purify(candidates: Bools, flag: Callable[[Bools], Floats]) -> Purification:
    """Purify the anchors. Given some anchors, `flag` says how bad each item is, with 0 for one that is not flagged."""
    rounds, anchors = [], candidates
    for number in range(1, MAX_PURIFICATIONS + 1):
        badness = flag(anchors) * 1.0
        rounds.append((anchors, badness > 0))
        following, ending = candidates & ~rounds[-1][1], "settled"
        seen = [at for at, (earlier, _) in enumerate(rounds) if (earlier == following).all()]
        if seen and seen[0] < len(rounds) - 1:
            following = np.logical_and.reduce([earlier for earlier, _ in rounds[seen[0] :]])
            ending = "cycle"
        if following.sum() < MIN_MATCHING_ITEMS:
            if seen or anchors.sum() <= MIN_MATCHING_ITEMS or number == MAX_PURIFICATIONS:
                return Purification(rounds=rounds, anchors=candidates, ending="exhausted")
            # A few very unfair items can make all the others look bad, so only the worst quarter goes.
            following = anchors.copy()
            following[np.argsort(-badness * anchors, kind="stable")[: max(anchors.sum() // 4, 1)]] = False
        if seen:
            return Purification(rounds=rounds, anchors=following, ending=ending)
        anchors = following
    return Purification(rounds=rounds, anchors=anchors, ending="limit")
