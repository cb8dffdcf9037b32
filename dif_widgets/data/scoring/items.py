"""An item's answers, coded."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Bools, Floats, Ints, Keys

INT8_LIMIT = 64  # so that a difference between two points fits in a byte too


@dataclass(frozen=True, kw_only=True)
class Item:
    name: str
    title: str
    kind: Kind
    values: Keys  # scores, or categories numbered from 0, with a binary item's target as 1; 0 where unanswered
    answered: Bools
    categories: tuple[str, ...] = ()
    worth: Floats = field(default_factory=lambda: np.empty(0))  # each category's points
    keyed: bool = False  # scored from an answer key
    mirror: float | None = None  # if it was reversed: this, less its points, is the answer that was given

    @property
    def turned(self) -> bool:
        return self.mirror is not None

    @property
    def categorical(self) -> bool:
        return self.kind != Kind.CONTINUOUS

    @property
    def varies(self) -> bool:
        return len(self.categories) != 1

    @cached_property
    def points(self) -> Keys:
        """Return what each answer adds to a total. Whole points take a byte, as a screen holds every item at once."""
        if not self.categorical or np.array_equal(self.worth, np.arange(self.worth.size)):
            return self.values
        small = np.abs(self.worth).max() < INT8_LIMIT and not (self.worth % 1).any()
        return self.worth.astype(np.int8 if small else float)[self.values] * self.answered

    def take(self, rows: Ints | slice) -> "Item":
        """Return the item in these rows. If ordinal, it loses the answers that none gave, which have no threshold."""
        taken = replace(self, values=self.values[rows], answered=self.answered[rows])
        if self.kind != Kind.ORDINAL:
            return taken
        given = np.bincount(taken.values[taken.answered], minlength=len(self.categories)) > 0
        if given.all() or not given.any():
            return taken
        renumbered = np.maximum(np.cumsum(given) - 1, 0).astype(np.int8)
        categories = tuple(self.categories[at] for at in np.flatnonzero(given))
        return replace(taken, values=renumbered[taken.values], categories=categories, worth=self.worth[given])

    def reversed(self) -> "Item":
        """Return the item scored the other way round, over the same range."""
        given = self.values[self.answered]
        low, high = (0, len(self.categories) - 1) if self.categorical else (given.min(), given.max())
        worth = self.worth[0] + self.worth[-1] - self.worth[::-1] if self.categorical else self.worth
        values = np.where(self.answered, low + high - self.values, 0).astype(self.values.dtype)
        mirror = float(self.worth[0] + self.worth[-1] if self.categorical else low + high)
        return replace(self, values=values, categories=self.categories[::-1], worth=worth, mirror=mirror)
