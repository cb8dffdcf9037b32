"""Work on many people, a batch at a time.

A batch's arrays stay in the processor's cache and their memory is used again. Whole ones would be fetched from the
system afresh each time, which at a million people takes as long as the arithmetic.
"""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from dif_widgets.progress import still_working

from .arrays import Floats

BATCH = 2**14
Rows = Floats | Sequence[Floats]  # a matrix, or its rows where putting them together would copy too much


def batches(size: int) -> Iterator[slice]:
    for start in range(0, size, BATCH):
        still_working()
        yield slice(start, min(start + BATCH, size))


def width(rows: Rows) -> int:
    return len(rows[0]) if len(rows) else 0


def columns(rows: Rows, batch: slice) -> Floats:
    return rows[:, batch] if isinstance(rows, np.ndarray) else np.array([row[batch] for row in rows])


def cross_products(rows: Rows, weights: Floats | None = None) -> Floats:
    """Return the weighted sum of products for each two rows."""
    if (size := width(rows)) > BATCH:
        parts = (
            cross_products(columns(rows, batch), None if weights is None else weights[batch]) for batch in batches(size)
        )
        return reduce(np.add, parts)
    matrix = np.asarray(rows)
    return (matrix if weights is None else matrix * weights).dot(matrix.T)


def combination(coef: Floats, rows: Sequence[Floats]) -> Floats:
    """Return the sum of the rows, each times its coefficient."""
    total = np.empty(width(rows))
    for batch in batches(total.size):
        total[batch] = coef @ columns(rows, batch)
    return total
