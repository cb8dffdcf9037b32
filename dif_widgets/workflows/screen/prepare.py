"""Preparing a screen: everyone who answered any item, and the scores that measure them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from dif_widgets.data.notes import Note
from dif_widgets.data.responses import Responses
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import DataError, counted
from dif_widgets.names import fold
from dif_widgets.options.kinds import Kind
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Bools, Floats, Keys
from dif_widgets.verdict.loss import loss_notes
from dif_widgets.verdict.obstacles import obstacle, obstacle_among

from .miskeyed import key_cautions
from .options import ScreenSpec

IS_THE_TOTAL = "This column is the sum of the other items, so it is no item itself."


@dataclass(frozen=True, kw_only=True)
class ScreenStudy:
    spec: ScreenSpec
    responses: Responses
    notes: Sequence[Note]

    @property
    def items(self) -> tuple[Item, ...]:
        return self.responses.items

    @cached_property
    def given_anchors(self) -> Bools | None:
        if self.spec.anchor is None:
            return None
        return np.isin([fold(name) for name in self.spec.items], [fold(name) for name in self.spec.anchor])

    def anchors_among(self, members: Bools) -> Bools | None:
        """Return the given anchors of the scale with these members, or None if its anchors are to be found."""
        given = self.given_anchors
        return given & members if given is not None and (given & members).any() else None

    @cached_property
    def usable(self) -> Bools:
        """Say of each item whether its answers vary. A total that was chosen along with its parts is not usable."""
        usable = np.array([item.varies for item in self.items])
        if usable.sum() > 2:
            widest = int(np.argmax([np.ptp(item.points) for item in self.items]))
            others = np.arange(usable.size) != widest
            usable[widest] = not np.allclose(self.items[widest].points, total(self.items, others))
        return usable

    def obstacles(self, responses: Responses) -> list[str]:
        """Return why each item cannot be compared between these two groups, or an empty string where it can."""
        return self._unless_total(obstacle(item, responses.groups, 1) for item in responses.items)

    def own_obstacles(self, code: int) -> list[str]:
        """Return why each item cannot be tested in one group, whatever it is set against."""
        groups = self.responses.groups
        name, rows = groups.names[code], np.flatnonzero(groups.codes == code)
        return self._unless_total(obstacle_among(item, {name: rows[item.answered[rows]]}) for item in self.items)

    def _unless_total(self, reasons: Iterable[str]) -> list[str]:
        every = zip(reasons, self.items, self.usable, strict=True)
        return [IS_THE_TOTAL if item.varies and not usable else reason for reason, item, usable in every]

    def pair(self, focal_code: int) -> Responses:
        """Return the responses of the reference group and the focal group of this code."""
        return self.responses if len(self.responses.groups.names) == 2 else self.responses.of_groups([focal_code])[0]

    def reversing(self, turned: Bools) -> "ScreenStudy":
        """Return the study with some indicators reversed. `turned` covers the items, and then the ability scores."""
        responses = self.responses
        items = tuple(item.reversed() if turn else item for item, turn in zip(self.items, turned, strict=False))
        scores = zip(responses.scores.items(), turned[len(items) :], strict=True)
        mirrored = {name: -score if turn else score for (name, score), turn in scores}
        return replace(self, responses=replace(responses, items=items, scores=mirrored))


def indicators(responses: Responses) -> list[Item]:
    """Return all that measures the trait: the items, and after them any ability scores."""
    everyone = np.ones(responses.size, dtype=bool)
    scores = (
        Item(name=name, title=responses.columns[name].title, kind=Kind.CONTINUOUS, values=score, answered=everyone)
        for name, score in responses.scores.items()
    )
    return [*responses.items, *scores]


def point_ranges(items: Sequence[Item]) -> Floats:
    """Return how far apart each item's lowest and highest given points lie."""
    return np.array([np.ptp(item.points[item.answered]) if item.answered.any() else 0 for item in items], dtype=float)


def total(items: Sequence[Item], included: Bools) -> Keys:
    """Return each person's points on the included items that they answered."""
    return sum((item.points for item in compress(items, included)), start=np.zeros(items[0].values.size, np.int32))


def prepare(spec: ScreenSpec, responses: Responses) -> ScreenStudy:
    notes = [*responses.notes, *loss_notes(responses), *key_cautions(responses)]
    still_working()
    study = ScreenStudy(spec=spec, responses=responses, notes=notes)
    if spec.guessing and not any(len(item.categories) == 2 for item in responses.items):
        raise DataError(
            "`guessing` is for items that are right or wrong, and there are none. Leave it out.", "guessing"
        )
    if spec.ability is None and study.usable.sum() < 2:
        varying = counted(int(study.usable.sum()), "item")
        raise DataError(f"The answers differ on only {varying}, which is too few to compare people on.", "items")
    if spec.ability is None and study.given_anchors is not None and not (study.given_anchors & study.usable).any():
        raise DataError("Everyone gave the same answer to every anchor, so the anchors measure nothing.", "anchor")
    return study
