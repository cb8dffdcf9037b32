"""R's .RData and .rds files, with the labels that haven leaves on columns."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from rdata.parser import RObject, RObjectType

from dif_widgets.data.columns.codebook import Entry
from dif_widgets.data.columns.levels import EXACT
from dif_widgets.errors import listing, quoted

from .labelled import describe
from .numbers import compact
from .r_objects import attribute, is_vector, load, pairs, values
from .request import FileTable, Request

NA_INTEGER64 = -(2**63)
# A larger table is not converted whole for a preview.
PREVIEW_CELLS = 5_000_000


@dataclass(frozen=True, kw_only=True)
class Stored:
    """A column that is not yet converted: a vector, or one stretch of a matrix."""

    name: str
    node: RObject
    start: int = 0
    rows: int = 0
    label: str | None = None


def read_r(request: Request) -> FileTable:
    objects = load(request.path)
    tables = _by_short_name(dict(found for name, node in objects.items() for found in _tables(name, node)))
    # A matrix, or a model's copy of its data, does not make the choice ambiguous.
    frames = [name for name, node in tables.items() if _is_frame(node)]
    likeliest = [name for name in frames if name in objects] or frames or list(tables)
    chosen = request.choose(likeliest if request.sheet is None and len(likeliest) == 1 else list(tables), "data frame")
    everything = list(_columns("", tables[chosen]))
    stored = [column for column in everything if is_vector(column.node)]
    rows = stored[0].rows if stored else 0
    wanted = [stored[index] for index in request.select([column.name for column in stored], rows)]
    whole = request.rows is None or rows * len(wanted) <= PREVIEW_CELLS
    converted = [_convert(column, None if whole else request.rows) for column in wanted]
    frame = pd.DataFrame(dict(enumerate(series for series, _ in converted)), copy=False)
    frame.columns = [column.name for column in wanted]
    entries = {column.name: entry for column, (_, entry) in zip(wanted, converted, strict=True)}
    assumed = [f"data frame {quoted(chosen)}"]
    if lists := [quoted(column.name) for column in everything if not is_vector(column.node)]:
        assumed.append(f"without {listing(lists, 3)}, whose cells are not single numbers or words")
    return FileTable(frame, entries, whole=whole, sheets=list(tables), assumed=assumed)


def _is_frame(node: RObject) -> bool:
    return node.info.type == RObjectType.VEC and "data.frame" in attribute(node, "class")


def _members(node: RObject) -> Iterator[tuple[str, RObject]]:
    names = attribute(node, "names") or [""] * len(node.value)
    for index, (name, member) in enumerate(zip(names, node.value, strict=True), start=1):
        yield name or str(index), member


def _matrix_names(node: RObject) -> list[str | None]:
    names = pairs(node.attributes).get("dimnames")
    return values(names.value[1]).tolist() if names and len(names.value) == 2 and is_vector(names.value[1]) else []


def _tables(path: str, node: RObject) -> Iterator[tuple[str, RObject]]:
    """Yield the data frames and matrices with column names, also inside lists, under paths such as study$data."""
    if _is_frame(node) or (is_vector(node) and _matrix_names(node)):
        yield path, node
    elif node.info.type == RObjectType.VEC:
        for name, member in _members(node):
            yield from _tables(f"{path}${name}", member)


def _by_short_name(tables: dict[str, RObject]) -> dict[str, RObject]:
    """Name each table by the last part of its path, unless two share that."""
    short = {path: path.rpartition("$")[2] for path in tables}
    uses = Counter(short.values())
    return {short[path] if uses[short[path]] == 1 else path: node for path, node in tables.items()}


def _columns(name: str, node: RObject, label: str | None = None) -> Iterator[Stored]:
    """Yield an object's columns. A matrix or data frame inside a column gives several, named as R prints them."""
    prefix = f"{name}." if name else ""
    if _is_frame(node):
        # The foreign package keeps variable labels on the frame; haven keeps them on each column.
        labels = attribute(node, "var.labels") or attribute(node, "variable.labels")
        for index, (part, member) in enumerate(_members(node)):
            yield from _columns(prefix + part, member, labels[index] if len(labels) == len(node.value) else None)
    elif not is_vector(node):
        yield Stored(name=name, node=node)
    else:
        rows, *others = attribute(node, "dim") or [len(node.value)]
        if name and prod(others) == 1:  # also as scale() leaves a column
            yield Stored(name=name, node=node, rows=rows, label=label)
        else:
            for index, column in enumerate(_matrix_names(node) or [None] * prod(others)):
                yield Stored(name=f"{prefix}{column or index + 1}", node=node, start=index * rows, rows=rows)


def _convert(column: Stored, most_rows: int | None) -> tuple[pd.Series, Entry]:
    node, classes = column.node, attribute(column.node, "class")
    cells: Any = values(node, slice(column.start, column.start + min(column.rows, most_rows or column.rows)))
    if "factor" in classes:
        levels = pd.Index(attribute(node, "levels"), dtype="str")
        named = levels.take(np.nan_to_num(cells).astype(int) - 1, fill_value=np.nan) if levels.size else cells * np.nan
        cells = pd.Categorical(named, levels.dropna().unique(), "ordered" in classes)
    elif "integer64" in classes:
        cells = _integer64(cells.view(np.int64))
    elif node.info.type == RObjectType.STR:
        cells = pd.array(cells, dtype="str")
    missing = [(code, code) for code in attribute(node, "na_values")]
    if declared_range := attribute(node, "na_range"):
        missing.append((declared_range[0], declared_range[1]))
    label = next(iter(attribute(node, "label")), column.label)
    series = pd.Series(cells, name=column.name, copy=False)
    return describe(series, label if isinstance(label, str) else None, _value_labels(node), missing)


def _integer64(whole: np.ndarray) -> Any:
    """Return the integers that bit64 keeps in the bits of doubles. IDs that a float would round become text."""
    blank = whole == NA_INTEGER64
    if (np.abs(whole[~blank]) >= EXACT).any():
        return pd.array(np.where(blank, None, whole.astype(str).astype(object)), dtype="str")  # type: ignore[call-overload]
    return compact(np.where(blank, np.nan, whole))


def _value_labels(node: RObject) -> dict[Any, str]:
    attributes = pairs(node.attributes)
    codes = attributes.get("labels") or attributes.get("value.labels")
    if codes is None or not is_vector(codes):
        return {}
    return dict(zip(values(codes).tolist(), attribute(codes, "names"), strict=False))
