"""What changes along an amount, such as age."""

import altair as alt
import pandas as pd

from .style import COLOURS, GREY, WIDTH, Chart, by_group, finish, guide, source, tooltips


def _along(amount: str) -> alt.X:
    return alt.X("amount:Q", title=amount, scale={"zero": False, "nice": False, "padding": 10})


def gap_along(curve: pd.DataFrame, dots: pd.DataFrame, amount: str, title: str) -> Chart:
    """Draw a gap as a line in a band. The curve has an estimate with its low and high ends, and each dot a gap."""
    base = source(curve).encode(x=_along(amount))
    tips = tooltips(amount="At#", estimate="Gap#", low="From#", high="To#")
    layers = [
        guide(y=[0]),
        base.mark_area(color=COLOURS[1], opacity=0.2).encode(y="low:Q", y2="high:Q"),
        base.mark_line(color=COLOURS[1], strokeWidth=2.2).encode(y=alt.Y("estimate:Q", title=title), tooltip=tips),
        source(dots).mark_point(color=GREY, filled=True, size=40, opacity=1).encode(x="amount:Q", y="gap:Q"),
    ]
    return finish(alt.layer(*layers).properties(width=WIDTH, height=190))


def course(means: pd.DataFrame, amount: str, title: str) -> Chart:
    """Draw each scale's mean along the amount."""
    scales = list(means["scale"].unique())
    base = source(means).encode(x=_along(amount), y=alt.Y("mean:Q", title=title))
    line, points = base.mark_line(color=COLOURS[0]), base.mark_point(color=COLOURS[0], filled=True, opacity=1)
    if len(scales) > 1:
        look = by_group(scales, "scale:N")
        line = line.encode(color=look["color"], strokeDash=look["strokeDash"])
        points = points.encode(color=look["color"], shape=look["shape"])
    points = points.encode(tooltip=tooltips(amount="At#", mean="Mean#", sd="SD#"))
    return finish(alt.layer(guide(y=[0]), line, points).properties(width=WIDTH, height=190))
