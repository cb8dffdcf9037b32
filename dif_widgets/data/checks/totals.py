"""Spotting a spreadsheet's rows of totals, which are no people."""

import numpy as np

from dif_widgets.data.columns.column import Column, row_numbers
from dif_widgets.errors import DataError, listing, quoted
from dif_widgets.options.base import Spec
from dif_widgets.stats.arrays import Bools, Ints, combine

MIN_SUMMED = 3  # one of fewer rows too easily equals the others' sum
MAX_COLUMNS = 5
MIN_EVIDENCE = 12  # rows summed, times columns that add up
MAX_ROWS = 100_000  # a larger file is no spreadsheet with subtotals, and its totals would be wild values


def refuse_totals(spec: Spec, columns: dict[str, Column], rows: Ints) -> None:
    """Stop at a row that equals the sum of the other rows of its group or cluster, in each score that is a number.

    In one small cluster that can be chance. A spreadsheet has it in most of them.
    """
    scores = [columns[name] for name in (*spec.named("ability"), *spec.examined) if columns[name].stored_as_numbers]
    scores = scores[:MAX_COLUMNS]
    if not scores or len(scores[0].series) > MAX_ROWS:
        return
    groupings = [columns[name].codes for name in dict.fromkeys(spec.named("group"))]
    partitions = list(map(combine, groupings))
    for name in spec.named("cluster"):
        partitions += [combine(columns[name].codes), *(combine(group, columns[name].codes) for group in groupings)]
    for cells in partitions:
        totals = _totals(scores, cells)
        if not totals.any():
            continue
        for column in scores:
            totals &= ~column.holds(spec.codes("valid", column.name))
        if (found := rows[totals[rows]]).size:
            values = listing((f"{value:.10g}" for value in scores[0].numbers[found]), 3)
            raise DataError(
                f"The data hold totals as well as people: in {row_numbers(found)}, {quoted(scores[0].name)} is "
                f"{values}, the sum of the other rows of that group or cluster. Remove the totals, or mark those "
                "values as missing (`missing`) or as real (`valid`).",
                "missing",
            )


def _totals(scores: list[Column], cells: Ints) -> Bools:
    """Return the rows that hold half of their cell's sum, and so equal the sum of its other rows."""
    summed = np.bincount(cells) - 1
    totals = summed[cells] >= MIN_SUMMED
    several = np.zeros(cells.size, dtype=bool)
    for column in scores:
        values = np.where(np.isfinite(column.numbers), column.numbers, 0)
        halves = np.bincount(cells, values)[cells] / 2
        totals &= np.abs(values - halves) <= 1e-6 * np.abs(halves)
        if not totals.any():
            return totals
        # Among zeros, two equal values are each the sum of the rest.
        several |= np.bincount(cells, np.abs(values) > 0)[cells] > MIN_SUMMED
    totals &= several
    in_most = 2 * np.unique(cells[totals]).size >= np.count_nonzero(summed >= MIN_SUMMED)
    return totals & in_most & (summed[cells[totals]].sum() * len(scores) >= MIN_EVIDENCE)
