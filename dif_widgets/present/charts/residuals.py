"""The heat map of the correlations that one trait leaves unexplained."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from dif_widgets.stats.arrays import Floats

from .style import COLOURS, Chart, finish, source, tooltips

SIDE, LARGEST_CELL = 420, 26
LEAST_REACH = 0.1  # of the colours, so that mere noise stays pale


def heat_map(names: Sequence[str], residuals: Floats, outlined: Sequence[tuple[int, int]]) -> Chart:
    """Draw the residuals of every pair of items. Each of `outlined` is where a part starts and ends."""
    count, cell = len(names), min(SIDE / len(names), LARGEST_CELL)
    rows, columns = np.nonzero(residuals * (1 - np.eye(count)))
    labels, values = np.array(names), residuals[rows, columns].round(3)
    cells = pd.DataFrame({"row": labels[rows], "column": labels[columns], "residual": values})
    reach = max(float(np.quantile(np.abs(values), 0.98)), LEAST_REACH)
    axis = {"labelFontSize": min(cell, 11), "labelLimit": 90, "ticks": False, "domain": False, "labelPadding": 3}
    colours = {
        "domain": [-reach, 0, reach],
        "range": [COLOURS[0], "white", COLOURS[1]],
        "clamp": True,
        "interpolate": "rgb",
    }
    tiles = (
        source(cells)
        .mark_rect()
        .encode(
            x=alt.X("column:N", title=None, scale={"domain": list(names)}, axis=axis),
            y=alt.Y("row:N", title=None, scale={"domain": list(names)}, axis=axis | {"labelExpr": "datum.label"}),
            color=alt.Color("residual:Q", scale=colours, legend={"title": "Residual correlation", "tickCount": 3}),
            tooltip=tooltips(row="Item", column="And", residual="Residual correlation#"),
        )
    )
    edges = pd.DataFrame(np.reshape(outlined, (-1, 2)) * cell, columns=["start", "end"])
    boxes = source(edges).mark_rect(filled=False, stroke="#1d2733", strokeWidth=1.5)
    boxes = boxes.encode(x=alt.X("start:Q", scale=None), x2="end:Q", y=alt.Y("start:Q", scale=None), y2="end:Q")
    return finish(alt.layer(tiles, boxes).properties(width=count * cell, height=count * cell))
