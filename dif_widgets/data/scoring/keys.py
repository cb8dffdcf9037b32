"""One item's answer key, and the scores that it gives."""

from dataclasses import dataclass

import numpy as np

from dif_widgets.data.columns.levels import BLANK
from dif_widgets.errors import listing
from dif_widgets.names import Level
from dif_widgets.options.kinds import Kind
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Bools, Floats, Ints

from .items import Item
from .multiple_marks import Options


@dataclass(frozen=True, kw_only=True)
class Key:
    """One item's key, matched to the levels of its column."""

    options: Options
    answers: dict[Level, float]  # with their points
    points: Floats  # for each level
    named: Bools  # the levels that the key speaks of, if only to give them no points

    @property
    def right(self) -> Bools:
        """Return which levels earn points."""
        return self.points > 0

    @property
    def name(self) -> str:
        if len(worths := np.unique(self.points[self.right])) < 2:
            unseen = (str(answer) for answer, points in self.answers.items() if points)
            return self._names(self.right) or listing(unseen, 4, "or")
        return "; ".join(f"{self._names(self.points == worth)} = {worth:g}" for worth in worths[::-1])

    def _names(self, levels: Bools) -> str:
        return listing(dict.fromkeys(map(self.options.name, np.flatnonzero(levels).tolist())), 4, "or")

    @property
    def correct(self) -> Bools:
        """Return which rows of the data earn full points."""
        return np.append(self.points == max(self.answers.values()), False).take(self.options.column.codes)

    def score(self, rows: Ints) -> Item:
        still_working()
        column = self.options.column
        given = (column.counts(rows) > 0) & ~column.marked_missing
        worth = np.unique(self.points[given]) if given.any() else np.zeros(1)
        category = np.append(np.searchsorted(worth, self.points), 0).astype(np.int8)  # the last is for BLANK
        return Item(
            name=column.name,
            title=column.title,
            kind=Kind.ORDINAL if worth.size > 2 else Kind.BINARY,
            values=category.take(column.codes[rows]),
            answered=~column.absent[rows],
            categories=tuple(self._names(self.points == own) if own else "another answer" for own in worth),
            worth=worth,
            keyed=True,
        )


def chosen(key: Key, rows: Ints) -> tuple[Ints, list[str]]:
    """Return each row's response as an index, or BLANK, and the responses' names. The right ones come first, as one."""
    options = key.options
    wrong = {
        options.responses[at]: options.name(at) for at in np.flatnonzero(~key.right & (options.counts > 0)).tolist()
    }
    indices = {response: index for index, response in enumerate(wrong, start=1)}
    by_level = np.array([*(indices.get(response, 0) for response in options.responses), BLANK])
    return by_level[options.column.codes[rows]], [key.name, *wrong.values()]
