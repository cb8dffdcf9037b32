"""Which rows are dropped, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from dif_widgets.data.columns.column import Column
from dif_widgets.data.shapes.persons import repeated_rows
from dif_widgets.errors import listing
from dif_widgets.options.base import Spec
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Bools, Ints

from .groups import EXCLUDED, Groups


class Loss(StrEnum):
    """Why people are dropped, as it ends the sentence “they were left out, because they…”."""

    KEY = "held the key"
    REPEAT = "were counted already"
    INCOMPLETE = "had missing answers"
    NO_GROUP = "were in neither group"
    NO_WEIGHT = "had a survey weight of zero"
    RARE_TASK = "took a task that hardly anyone else did"
    UNMATCHED = "had no match"
    FOREGONE = "had a background at which everyone gave the same answer"


@dataclass(frozen=True, kw_only=True)
class Drop:
    cause: Loss
    reason: str  # in full, for the ledger
    column: str
    rows: int
    by_group: tuple[int, ...]  # leaves out the rows that belong to no group


def complete_rows(spec: Spec, columns: dict[str, Column], groups: Groups) -> tuple[Ints, tuple[Drop, ...]]:
    """Return the rows that can be analysed. Each of the others is counted once, under the first reason that applies."""
    keep, drops = np.ones(groups.codes.size, dtype=bool), []
    for cause, reason, column, unusable in _reasons(spec, columns, groups):
        lost = groups.codes[keep & unusable]
        if lost.size:
            by_group = np.bincount(lost[lost != EXCLUDED], minlength=len(groups.names))
            drops.append(
                Drop(cause=cause, reason=reason, column=column, rows=lost.size, by_group=tuple(by_group.tolist()))
            )
            keep &= ~unusable
    return np.flatnonzero(keep), tuple(drops)


def _reasons(spec: Spec, columns: dict[str, Column], groups: Groups) -> Iterator[tuple[Loss, str, str, Bools]]:
    required = {column for name, role in spec.roles().items() if not role.may_be_blank for column in spec.named(name)}
    required -= set(spec.named("group")) - {groups.column}  # a blank in one grouping leaves the person in the others
    if row := getattr(spec, "key_row", None):
        yield Loss.KEY, "The row with the key", "", np.arange(groups.codes.size) == row - 1
    if spec.person is not None:
        yield Loss.REPEAT, "Repeats an earlier row of the same person", spec.person, repeated_rows(spec, columns)
    for name, column in columns.items():
        if name in required and column.absent.any():
            declared = listing(column.describe(code) for code, _ in column.entry.get("missing", ()))
            blank = f"Blank, or declared missing in the file ({declared})" if declared else "Blank"
            yield Loss.INCOMPLETE, blank, name, column.blank
            yield Loss.INCOMPLETE, f"Marked as missing ({listing(map(str, column.missing))})", name, column.absent
        if name == groups.column:
            yield Loss.NO_GROUP, "In neither group", name, groups.codes == EXCLUDED
        if name in spec.named("weights"):
            yield Loss.NO_WEIGHT, "Weight of zero", name, column.numbers == 0
    silent = np.ones(groups.codes.size, dtype=bool)
    for name in spec.examined:
        still_working()
        silent &= columns[name].absent
    yield Loss.INCOMPLETE, "Answered no item", "", silent


def causes(drops: Sequence[Drop]) -> str:
    return listing((cause for cause in Loss if any(drop.cause == cause for drop in drops)), last="or")


def ledger(rows: int, drops: Sequence[Drop]) -> pd.DataFrame:
    steps = [("In the data", "", 0), *((drop.reason, drop.column, drop.rows) for drop in drops), ("Analysed", "", 0)]
    table = pd.DataFrame(steps, columns=["reason", "column", "dropped"])
    return table.assign(rows=rows - table["dropped"].cumsum())
