"""How far people's scores change."""

from collections.abc import Mapping

import altair as alt
import pandas as pd

from .style import COLOURS, WIDTH, Chart, finish, source, tooltips


def score_changes(histograms: Mapping[str, pd.DataFrame], title: str) -> Chart:
    """Draw each group's histogram above the next, on one axis of changes."""
    frame = pd.concat([own.assign(group=name, floor=0) for name, own in histograms.items()])
    bars = source(frame).mark_rect(color=COLOURS[0], stroke=COLOURS[0], fillOpacity=0.55, strokeWidth=0.8)
    bars = bars.encode(
        x=alt.X("from:Q", title=title, scale={"zero": True, "nice": False, "padding": 10}),
        x2="to:Q",
        y=alt.Y("height:Q", title="Share", axis={"format": "%", "tickCount": 3}),
        y2="floor:Q",
        tooltip=tooltips(group="Group", **{"from": "From#"}, to="To#", people="People#"),
    )
    panels = alt.Facet("group:N", sort=list(histograms))
    return finish(bars.properties(width=WIDTH - 20, height=65).facet(panels, columns=1).resolve_scale(y="independent"))
