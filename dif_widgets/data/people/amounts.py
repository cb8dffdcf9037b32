"""A grouping that is an amount, such as age."""

import numpy as np

from dif_widgets.data.columns.column import Column
from dif_widgets.data.columns.levels import BLANK
from dif_widgets.errors import DataError, quoted
from dif_widgets.stats.arrays import Floats, Ints
from dif_widgets.stats.latent.trends.shapes import Shapes
from dif_widgets.thresholds import MIN_BAND

from .contrasts import TREND
from .groupings import GroupColumn


def shapes_of(column: Column, rows: Ints, weights: Floats | None = None) -> Shapes:
    """Return the shapes along these rows' amounts, none of which is blank."""
    shapes = Shapes(amounts=column.measure(rows), weights=np.ones(rows.size) if weights is None else weights)
    if not rows.size or not shapes.varies_enough:
        raise DataError(
            f"{quoted(column.name)} varies too little for a trend, which needs three ranges with {MIN_BAND} people in "
            "each, and no one value that nearly everyone has. Compare its groups in place of that (`trends`).",
            "trends",
        )
    return shapes


def halves(column: Column, rows: Ints) -> GroupColumn:
    """Return the lower and the higher amounts as two groups. They name the trend's sides, and no test compares them."""
    rows = rows[~column.absent[rows]]
    bands, codes = shapes_of(column, rows).bands, np.full(len(column.series), BLANK)
    codes[rows] = 2 * bands > bands.max()
    return GroupColumn(
        grouping=(column.name,),
        title=column.title,
        values=["lower", TREND],
        names=[f"{side} {column.title}" for side in ("lower", "higher")],
        codes=codes,
        made=False,
    )
