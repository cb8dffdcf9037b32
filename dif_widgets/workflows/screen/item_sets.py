"""A test's scales, within which items are compared, and its parts, whose items have more in common than the trait."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from dif_widgets.errors import listing, quoted
from dif_widgets.names import fold
from dif_widgets.options.parts import ItemSets
from dif_widgets.stats.arrays import Bools, Ints
from dif_widgets.stats.latent.irt.parts import NO_PART

OTHER_ITEMS = "Other items"
ALL_NAMED, FIRST_NAMED = 6, 3  # a found set's name lists all its items if they are so few, or else its first


@dataclass(frozen=True, kw_only=True)
class ItemSet:
    """A scale or a part. The only scale of an undivided test has no name."""

    name: str
    items: tuple[str, ...]
    found: bool = False  # in the data, and not named by the user

    @classmethod
    def found_among(cls, items: Sequence[str], members: Bools) -> "ItemSet":
        """Return a set that is named after its members."""
        own = tuple(compress(items, members))
        return cls(name=listing(own, ALL_NAMED if len(own) <= ALL_NAMED else FIRST_NAMED), items=own, found=True)

    @property
    def described(self) -> str:
        """Return its name as it stands in a sentence."""
        return f"the set of {self.name}" if self.found else quoted(self.name)

    def among(self, names: Sequence[str]) -> Bools:
        return np.isin(names, self.items)


def given_sets(items: Sequence[str], sets: ItemSets) -> list[ItemSet]:
    """Return the user's sets, with their items spelled and ordered as in the screen."""
    wanted = {name: set(map(fold, members)) for name, members in sets.items()}
    return [
        ItemSet(name=name, items=tuple(item for item in items if fold(item) in own)) for name, own in wanted.items()
    ]


def given_scales(items: Sequence[str], scales: ItemSets) -> list[ItemSet]:
    """Return the user's scales, and one more of any items that they leave out."""
    named = given_sets(items, scales)
    placed = {item for scale in named for item in scale.items}
    name = "" if not named else OTHER_ITEMS if OTHER_ITEMS not in scales else "Items in no scale"
    rest = tuple(item for item in items if item not in placed)
    return [*named, ItemSet(name=name, items=rest)] if rest else named


def part_numbers(parts: Sequence[ItemSet], names: Sequence[str]) -> tuple[list[ItemSet], Ints]:
    """Return the parts that have at least two of these items, and each item's number among those."""
    present = [part for part in parts if part.among(names).sum() > 1]
    numbers = np.full(len(names), NO_PART)
    for number, part in enumerate(present):
        numbers[part.among(names)] = number
    return present, numbers
