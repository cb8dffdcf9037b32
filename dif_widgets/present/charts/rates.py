"""Simulated rates with their Monte Carlo error."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from .style import GREY, WIDTH, Chart, by_group, finish, source, tooltips


def by_condition(
    frame: pd.DataFrame, methods: Sequence[str], axis: str, title: str, guides: Sequence[float], share: bool
) -> Chart:
    """Draw each method's rate by condition. Rows have x, panel, method, value, low and high."""
    look, panels = by_group(methods, "method:N"), frame["panel"].nunique()
    numeric = pd.api.types.is_numeric_dtype(frame["x"])
    if numeric:
        x = alt.X("x:Q", title=axis, scale={"zero": False, "padding": 14})
    else:
        x = alt.X("x:N", title=axis, sort=None, axis={"labelAngle": 0})
    y = alt.Y("value:Q", title=title)
    if share:
        y = y.scale(domain=[0, 1]).axis(format="%")
    base = alt.Chart().encode(x=x, color=look["color"])
    layers = [
        base.mark_point(filled=True, size=55, opacity=1).encode(
            y=y, shape=look["shape"], tooltip=tooltips(method="Method", value="Value#", low="From#", high="To#")
        ),
        base.mark_rule().encode(y="low:Q", y2="high:Q"),
        *([base.mark_line().encode(y=y, strokeDash=look["strokeDash"])] if numeric else []),
        *(alt.Chart().mark_rule(color=GREY, strokeDash=[4, 4], opacity=0.3).encode(y=alt.YDatum(at)) for at in guides),
    ]
    chart = alt.layer(*layers, data=source(frame).data).properties(width=WIDTH // min(panels or 1, 2) - 20, height=200)
    if panels > 1:
        return finish(chart.facet(alt.Facet("panel:N", sort=list(frame["panel"].unique())), columns=2))
    return finish(chart)
