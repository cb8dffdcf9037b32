"""Coding an item as binary, ordinal or continuous."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..codebook import Level
from ..errors import DataError, listing, quoted
from ..stats.arrays import Floats, Ints
from .columns import Column
from .missing_codes import refuse_undeclared
from .specs import MultilevelDIF, Spec, as_tuple

MAX_ORDINAL = 10
MAX_DECLARED_ORDINAL = 30


@dataclass(frozen=True)
class Item:
    name: str
    title: str
    kind: str
    values: Floats  # scores, or categories numbered from 0; a binary item's target is 1
    categories: tuple[str, ...] = ()

    @property
    def categorical(self) -> bool:
        return self.kind != "continuous"

    def take(self, rows: Ints) -> "Item":
        return replace(self, values=self.values[rows])


def code_item(spec: Spec, column: Column, rows: Ints, valid: Sequence[Level]) -> Item:
    named = (*valid, *as_tuple(spec.target), *spec.other, *getattr(spec, "order", ()))
    refuse_undeclared(column, rows, named, short_scale=True)
    distinct = np.unique(column.numbers[rows]) if column.stored_as_numbers else column.present(rows)
    if distinct.size < 2:
        raise DataError(f"Everyone has the same value of {quoted(column.name)}: {column.found(rows)}.", "item")
    kind = spec.kind or _kind(spec, column, rows, distinct.size)
    if kind == "continuous":
        return Item(column.name, column.title, kind, column.measure(rows))
    ranked = _binary(spec, column, rows) if kind == "binary" else _ordinal(spec, column, rows)
    category = np.zeros(len(column.levels.values))
    for number, places in enumerate(ranked):
        category[places] = number
    levels = [[column.levels.values[place] for place in places] for places in ranked]
    names = (listing((column.label(level) or str(level) for level in pooled), 3, "or") for pooled in levels)
    return Item(column.name, column.title, kind, category[column.levels.codes[rows]], tuple(names))


def _kind(spec: Spec, column: Column, rows: Ints, count: int) -> str:
    if spec.target is not None or (count == 2 and not getattr(spec, "order", ())):
        return "binary"
    if not isinstance(spec, MultilevelDIF):
        return "continuous"
    if spec.order or (count <= MAX_ORDINAL and (column.ordered or not (np.abs(column.numbers[rows]) % 1 > 0).any())):
        return "ordinal"
    return "continuous"


def _binary(spec: Spec, column: Column, rows: Ints) -> list[list[int]]:
    present, found = column.present(rows).tolist(), f"{quoted(column.name)} has the values {column.found(rows)}."
    if spec.target is None:
        if sorted(column.level_numbers[present]) != [0, 1]:
            raise DataError(f"{found} Say which is the answer of interest (`target`).", "target")
        return [[place] for place in sorted(present, key=column.level_numbers.__getitem__)]
    target = [place for value in as_tuple(spec.target) for place in column.require(value, rows, "target")]
    other = [place for value in spec.other for place in column.places(value)]
    if set(target) & set(other):
        raise DataError(f"An answer to {quoted(column.name)} cannot be both `target` and `other`.", "other")
    rest = [place for place in present if place not in target]
    if not rest:
        raise DataError(f"{found} All are marked as the answer of interest, so there is nothing to compare.", "target")
    if (len(rest) > 1 or other) and not set(rest) <= set(other):
        fix = "Mark every value besides the target as another answer (`other`) or as missing (`missing`)."
        raise DataError(f"{found} {fix}", "target")
    return [rest, target]


def _ordinal(spec: Spec, column: Column, rows: Ints) -> list[list[int]]:
    present, found = column.present(rows).tolist(), f"{quoted(column.name)} has the values {column.found(rows)}."
    if len(present) > MAX_DECLARED_ORDINAL:
        raise DataError(f"{found} An ordinal item can have at most {MAX_DECLARED_ORDINAL}.", "kind")
    if order := getattr(spec, "order", ()):
        ranked = [place for value in order for place in column.places(value) if place in present]
        if sorted(ranked) != present:
            raise DataError(
                f"{found} Each needs one place in `order`, or to be marked as missing (`missing`).", "order"
            )
        return [[place] for place in ranked]
    if not column.ordered and not np.isfinite(column.level_numbers[present]).all():
        fix = (
            "For a yes/no analysis, mark the answer of interest (`target`) and the other answers (`other`). "
            "For a rating scale, put them in order (`order`). Mark anything else as missing (`missing`)."
        )
        raise DataError(f"{found} {fix}", "target")
    return [[place] for place in present]
