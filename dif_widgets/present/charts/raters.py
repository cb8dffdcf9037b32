"""The funnel of raters' gaps (Spiegelhalter, 2005)."""

from math import ceil

import altair as alt
import numpy as np
import pandas as pd
from scipy.special import ndtri

from .style import COLOURS, GREY, WIDTH, Chart, finish, guide, source, tooltips

MAX_DRAWN = 600
MAX_NAMED = 8


def funnel(rows: pd.DataFrame, title: str, levels: tuple[float, float], negligible: float) -> Chart:
    """Draw gaps by precision, or an even selection of very many. Rows have a label, an estimate, se and flagged."""
    rows = rows[rows["flagged"] | (np.arange(len(rows)) % ceil(len(rows) / MAX_DRAWN) == 0)]
    rows = rows.assign(precision=negligible / rows["se"])
    reach = [0.75 * rows["precision"].min(), 1.2 * rows["precision"].max()]
    edge = 1.15 * max(rows["estimate"].abs().max(), -ndtri(levels[1] / 2) * rows["se"].median(), negligible)
    x = alt.X(
        "precision:Q",
        title="Precision, which grows with the shared marks",
        scale={"domain": reach, "nice": False},
        axis={"labels": False, "ticks": False, "grid": False},
    )
    y = alt.Y("estimate:Q", title=title, scale={"domain": [-edge, edge], "nice": False}, axis={"grid": False})
    band = source(pd.DataFrame({"estimate": [-negligible], "top": [negligible]})).mark_rect(color=GREY, opacity=0.13)
    layers = [band.encode(y=y, y2="top:Q"), guide(y=[0])]
    along = np.geomspace(reach[0], reach[1], 40)
    for level, dash in zip(levels, ([4, 4], [1, 0]), strict=True):
        for side in (-1, 1):
            limit = pd.DataFrame({"precision": along, "estimate": side * ndtri(level / 2) * negligible / along})
            layers.append(
                source(limit).mark_line(color=GREY, strokeDash=dash, strokeWidth=1.2, clip=True).encode(x=x, y=y)
            )
    points = source(rows).mark_point(filled=True, size=60 if len(rows) < 100 else 25, opacity=0.85)
    layers.append(
        points.encode(
            x=x,
            y=y,
            color=alt.Color("flagged:N", scale={"domain": [False, True], "range": list(COLOURS[:2])}, legend=None),
            shape=alt.Shape("flagged:N", scale={"domain": [False, True], "range": ["circle", "diamond"]}, legend=None),
            tooltip=tooltips(label="Rater", estimate="Gap#", se="Standard error#"),
        )
    )
    names = source(rows[rows["flagged"]].head(MAX_NAMED)).mark_text(align="left", dx=8, fontSize=11, limit=110)
    return finish(alt.layer(*layers, names.encode(x=x, y=y, text="label:N")).properties(width=WIDTH - 40, height=190))
