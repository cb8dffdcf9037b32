"""The classical description of every item in every group. Only aggregates leave this module."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, product
from typing import Any

import numpy as np
import pandas as pd

from dif_widgets.data.disclosure import MIN_SHOWN
from dif_widgets.data.responses import Responses
from dif_widgets.data.scoring.blanks import Unanswered
from dif_widgets.data.scoring.items import Item
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Bools, Floats, Keys
from dif_widgets.stats.classical.item_analysis import ItemScores, correlation, mean

from .item_sets import ItemSet

ITEM_COLUMNS = ["item", "level", "key", "people", "measure", "mean", "item_rest", "skipped", "not_reached"]
GROUP_COLUMNS = ["level", "people", "items_each", "mean_total", "skipped", "not_reached", "reliability"]
SHARE, POINTS = "share", "points"


def item_scores(responses: Responses, counted: Bools | None = None) -> ItemScores:
    """Return the items' scores, in which one that is not `counted` is as if nobody had answered it."""
    counted = np.ones(len(responses.items), dtype=bool) if counted is None else counted
    return ItemScores(
        points=[item.points for item in responses.items],
        answered=[item.answered & kept for item, kept in zip(responses.items, counted, strict=True)],
        weights=responses.weights,
    )


def _as_reported(item: Item) -> tuple[str, Keys]:
    """Return an item's measure and values. A binary item counts as right or wrong, whatever it is worth."""
    if item.kind != Kind.BINARY:
        return POINTS, item.points
    if item.varies:
        return SHARE, item.values
    # Only a key can say whether the one answer that everyone gave is right.
    return SHARE, np.full(item.values.size, float(item.worth.any()) if item.keyed else np.nan)


def _share(part: Bools, whole: Bools, weights: Floats) -> float:
    return mean(part, weights * whole) if whole.sum() >= MIN_SHOWN else np.nan


class _Group:
    """One group's answers to a scale's `members`. Their blanks are None if it is not known who was shown what."""

    def __init__(
        self, everyone: Responses, code: int, members: Bools, counted: Bools, unanswered: Unanswered | None
    ) -> None:
        on_scale = replace(everyone, items=tuple(compress(everyone.items, members)))
        self.responses = own = on_scale.take(np.flatnonzero(everyone.groups.codes == code))
        self.name = everyone.groups.names[code]
        self.counted = counted[members]
        self.weights = own.weights
        self.scores = item_scores(own, self.counted)
        cells = np.ix_(np.flatnonzero(members), own.rows)
        self.blanks = unanswered and (unanswered.skipped[cells], unanswered.not_reached[cells])

    def _shown(self, index: int) -> Bools:
        assert self.blanks
        return self.responses.items[index].answered | self.blanks[0][index] | self.blanks[1][index]

    def items(self) -> Iterator[dict[str, Any]]:
        for index, item in enumerate(self.responses.items):
            measure, values = _as_reported(item)
            key = self.responses.keys.get(item.name)
            row: dict[str, Any] = {"item": item.name, "level": self.name, "key": key.name if key else ""}
            row |= {"people": int(item.answered.sum()), "measure": measure}
            if row["people"] >= MIN_SHOWN:
                rest, weights = self.scores.rest(index)
                row["mean"] = mean(values, self.weights * item.answered)
                if np.count_nonzero(weights) >= MIN_SHOWN:
                    row["item_rest"] = correlation(item.points, rest, weights)
            if self.blanks:
                shares = (_share(kind[index], self._shown(index), self.weights) for kind in self.blanks)
                row |= zip(("skipped", "not_reached"), shares, strict=True)
            yield row

    def whole_test(self) -> dict[str, Any]:
        row: dict[str, Any] = {"level": self.name, "people": self.responses.size}
        if self.responses.size < MIN_SHOWN:
            return row
        totals = sum(item.points.astype(float) for item in compress(self.responses.items, self.counted))
        row |= {"items_each": self.scores.items_each, "reliability": self.scores.alpha}
        row["mean_total"] = mean(totals + np.zeros(self.responses.size), self.weights)
        if self.blanks:
            shown = sum(self._shown(index) @ self.weights for index in range(self.counted.size))
            row |= zip(
                ("skipped", "not_reached"),
                (kind.sum(axis=0) @ self.weights / shown for kind in self.blanks),
                strict=True,
            )
        return row


class ItemAnalysis:
    """Tables of the items and of each scale, whose score is its `counted` items. They use any survey weights."""

    def __init__(self, responses: Responses, counted: Bools, scales: Sequence[ItemSet]) -> None:
        unanswered = Unanswered.of(responses.spec, responses.columns)
        self.booklets = unanswered.booklets if unanswered else None
        names, tests = [item.name for item in responses.items], []
        items: list[dict[str, Any]] = []
        for scale, code in product(scales, range(len(responses.groups.names))):
            group = _Group(responses, code, scale.among(names), counted, unanswered)
            items += group.items()
            tests.append({"scale": scale.name} | group.whole_test())
        self.items = pd.DataFrame(sorted(items, key=lambda row: names.index(row["item"])), columns=ITEM_COLUMNS)
        self.groups = pd.DataFrame(tests, columns=GROUP_COLUMNS + ["scale"] * bool(scales[0].name))
