"""The items of a file with a row for each answer: which spellings are one item, and the order of the items.

Names that differ only in punctuation or leading zeros are one item if nobody answered both. The order comes from each
person's rows. If those disagree or are sorted by name they show none, and the wizard asks for it before it leaves items
not reached as missing.
"""

import re
from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter

import numpy as np
import pandas as pd

from dif_widgets.data.columns.levels import Levels
from dif_widgets.names import fold
from dif_widgets.stats.arrays import Ints

# Words, and numbers without their leading zeros. Those after a decimal point count.
_NAME_PARTS = re.compile(r"[^\W\d_]+|(?<=\d\.)\d+|[1-9]\d*|0(?!\d)")


def spellings_of_items(names: Levels, answerers: Callable[[int], Ints]) -> list[list[int]]:
    """Return each item's levels, commonest first. “Q3” and “Q03” are one item, unless someone answered both."""
    alike: dict[tuple[str, ...], list[int]] = {}
    for index, value in enumerate(names.values):
        alike.setdefault(tuple(_NAME_PARTS.findall(fold(value))), []).append(index)
    items = []
    for indices in alike.values():
        people = [np.unique(answerers(index)) for index in indices] if indices[1:] else []
        if people and np.unique(np.concatenate(people)).size == sum(map(len, people)):
            items.append(sorted(indices, key=lambda index: -names.counts[index]))
        else:
            items += [[index] for index in indices]
    return items


def order_of_rows(names: list[str], items: Ints, people: Ints) -> list[str] | None:
    """Return the names in an order that every person's rows follow.

    Return None if there is no such order, or if the rows are merely sorted by name.
    """
    by_person, count = np.argsort(people, kind="stable"), len(names)
    items, people = items[by_person].astype(np.int64), people[by_person]
    follows = (people[1:] == people[:-1]) & (items[1:] != items[:-1])
    earlier: dict[str, list[str]] = {name: [] for name in names}
    for pair in pd.unique(items[:-1][follows] * count + items[1:][follows]).tolist():
        earlier[names[pair % count]].append(names[pair // count])
    if all(fold(first) < fold(second) for second in names for first in earlier[second]):
        return None
    try:
        return list(TopologicalSorter(earlier).static_order())
    except CycleError:
        return None
