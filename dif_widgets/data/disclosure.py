"""The one rule on exposure: no output names or describes fewer than five people, even by subtraction from a total.

A small cluster is analysed but never named: its counts are pooled and its estimates left out. A cluster with few of
either group shows neither its own gap nor its counts by group, and one with few of an answer, or with only one answer,
shows no counts by answer. A rare level of a covariate is pooled in the model, and a rare option with other wrong
answers. A thin band of a histogram is widened, and a thin point beside a curve is left out.
"""

import numpy as np
import pandas as pd

from dif_widgets.errors import counted
from dif_widgets.stats.arrays import Bools, Floats, Ints

# The customary minimum cell size of statistical offices.
MIN_SHOWN = 5


def shown(sizes: Ints, least: float = MIN_SHOWN) -> Bools:
    """Return which units of these sizes may stand alone. While the rest are too few together, the smallest joins."""
    order, least = np.argsort(sizes, kind="stable"), max(least, MIN_SHOWN)
    hidden = np.count_nonzero(sizes < least)
    if sizes[order[:hidden]].any():
        hidden = max(hidden, np.count_nonzero(np.cumsum(sizes[order]) < least) + 1)
    alone = np.ones(sizes.size, dtype=bool)
    alone[order[:hidden]] = False
    return alone


def breakdowns_shown(counts: Ints, of_answers: bool) -> Bools:
    """Return which rows of a table of counts may show their cells, beside the table's totals.

    Every cell must be empty or hold enough people. A row of answers must not be unanimous either, which would tell
    what each of its people answered. The hidden rows can be summed by subtraction, so the smallest rows join them
    until their sum passes too.
    """

    def passes(rows: Ints) -> Bools:
        unanimous = np.count_nonzero(rows, axis=-1) == 1
        return ((rows == 0) | (rows >= MIN_SHOWN)).all(axis=-1) & ~(unanimous & of_answers)

    visible = passes(counts)
    hidden = counts[~visible].sum(axis=0)
    for row in np.argsort(counts.sum(axis=1), kind="stable"):
        if visible[row] and not passes(hidden):
            visible[row], hidden = False, hidden + counts[row]
    return visible


def pooled_counts(counts: pd.DataFrame, alone: Bools, unit: str) -> pd.DataFrame:
    """Return a table of counts, whose first column names the units, with one last row for all that do not stand alone.

    A sum that takes in a hidden count is hidden too.
    """
    if alone.all():
        return counts
    name, others = counts.columns[0], counts[~alone]
    sums = others.drop(columns=name).sum(skipna=False)
    pool = {name: counted(len(others), f"other {unit}" if alone.any() else unit), **sums}
    return pd.concat([counts[alone], pd.DataFrame([pool]).astype(counts.dtypes)], ignore_index=True)


def band_edges(values: Floats, edges: Floats) -> Floats:
    """Return those of a histogram's edges that leave each band empty or with enough people; none if too few in all."""
    counts, kept, held = np.histogram(values, edges)[0], [], 0
    for index, count in enumerate(counts):
        if count and not held and index not in kept:
            kept.append(index)
        held += count
        if held >= MIN_SHOWN and not 0 < counts[index + 1 :].sum() < MIN_SHOWN:
            kept.append(index + 1)
            held = 0
    return edges[kept if kept[1:] else []]


def histogram(values: Floats, edges: Floats, weights: Floats | None = None) -> pd.DataFrame:
    """Return a row for each band of `band_edges` that holds anyone: `from`, `to`, `people`, `share` and `height`.

    `height` is the share for each step of the given edges, which must be even, so that a wider band is no taller.
    """
    if weights is not None:
        values, weights = values[weights > 0], weights[weights > 0]
    if not (bands := band_edges(values, edges)).size:
        return pd.DataFrame(columns=["from", "to", "people", "share", "height"], dtype=float)
    people = np.histogram(values, bands)[0]
    mass = np.histogram(values, bands, weights=weights)[0]
    share = mass / mass.sum()
    columns = {"from": bands[:-1], "to": bands[1:], "people": people, "share": share}
    return pd.DataFrame(columns | {"height": share * (edges[1] - edges[0]) / np.diff(bands)})[people > 0]
