"""Estimates with their intervals."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from .style import COLOURS, GREY, WIDTH, Chart, by_group, finish, guide, source, tooltips

BANDS = ("negligible", "moderate", "large")
ROW_HEIGHT = 26
TIGHT_ROW_HEIGHT = 16
MANY_ROWS = 10
PIXELS_PER_LETTER = 5.3
MAX_LABELLED = 30
MAX_DRAWN = 200


def _intervals(rows: pd.DataFrame, title: str, domain: list[float] | None = None) -> list[alt.Chart]:
    """Draw a point and a bar for each row: its label, estimate, ci_low, ci_high, and `main` if it is the verdict's."""
    scale = {"domain": domain, "nice": False} if domain else {"zero": True}
    base = source(rows).encode(
        y=alt.Y("label:N", sort=None, title=None),
        color=alt.Color("main:N", scale={"domain": [True, False], "range": [COLOURS[0], GREY]}, legend=None),
        tooltip=tooltips(label="Estimate of", estimate="Gap#", ci_low="From#", ci_high="To#"),
    )
    bars = base.mark_rule(strokeWidth=2.5, clip=True)
    points = base.mark_point(filled=True, size=90 if len(rows) < MANY_ROWS else 55, opacity=1)
    x = alt.X("ci_low:Q", title=title, scale=scale)
    return [guide(x=[0]), bars.encode(x=x, x2="ci_high:Q"), points.encode(x="estimate:Q")]


def _height(rows: pd.DataFrame) -> int:
    return len(rows) * (ROW_HEIGHT if len(rows) < MANY_ROWS else TIGHT_ROW_HEIGHT)


def forest(rows: pd.DataFrame, title: str) -> Chart:
    return finish(alt.layer(*_intervals(rows, title)).properties(width=WIDTH - 120, height=_height(rows)))


def _edge(rows: pd.DataFrame, bounds: tuple[float, float]) -> float:
    """Return how far an axis of sizes reaches on either side."""
    large = bounds[1]
    widest = min(np.abs(rows[["ci_low", "ci_high"]]).max(axis=None), 4 * max(large, rows["estimate"].abs().max()))
    return float(max(1.5 * large, 1.05 * widest))


def _zones(edge: float, bounds: tuple[float, float], bands: Sequence[str]) -> pd.DataFrame:
    """Return the ranges of size, from large on one side, through negligible, to large on the other."""
    moderate, large = bounds
    cuts = np.array([-edge, -large, -moderate, moderate, large, edge])
    zones = {"from": cuts[:-1], "to": cuts[1:], "middle": (cuts[:-1] + cuts[1:]) / 2}
    return pd.DataFrame(zones | {"name": [bands[2], bands[1], *bands], "shade": [0.2, 0.09, 0, 0.09, 0.2]})


def _shading(zones: pd.DataFrame) -> alt.Chart:
    return source(zones).mark_rect(color=COLOURS[1]).encode(opacity=alt.Opacity("shade:Q", scale=None))


def against_bands(rows: pd.DataFrame, title: str, bounds: tuple[float, float], bands: Sequence[str] = BANDS) -> Chart:
    """Draw intervals on top of the ranges that count as negligible, moderate and large."""
    edge = _edge(rows, bounds)
    zones = _zones(edge, bounds, bands)
    room = (zones["to"] - zones["from"]) / (2 * edge) * (WIDTH - 60) / PIXELS_PER_LETTER
    zones["name"] = zones["name"].where(zones["name"].str.len() < room, zones["name"].str.partition(":")[0])
    roomy = zones[zones["name"].str.len() < room]
    labels = source(roomy).mark_text(baseline="bottom", dy=-3, fontSize=11)
    layers = [
        _shading(zones).encode(x="from:Q", x2="to:Q"),
        labels.encode(x="middle:Q", y=alt.YValue(0), text="name:N"),
        *_intervals(rows, title, [-edge, edge]),
    ]
    return finish(alt.layer(*layers).properties(width=WIDTH - 60, height=_height(rows) + 12))


def by_reliability(
    rows: pd.DataFrame, title: str, bounds: tuple[float, float], marked: float | None, trait: str
) -> Chart:
    """Draw the gap against reliability. Rows have a focal group's name, a reliability, estimate, ci_low and ci_high."""
    edge = _edge(rows, bounds)
    look = by_group(list(rows["focal"].unique()), "focal:N")
    zones = _zones(edge, bounds, BANDS)
    x = alt.X(
        "reliability:Q",
        title=f"Reliability of the {trait} score",
        scale={"zero": False, "nice": False},
        axis={"format": ".2f", "grid": False},
    )
    y = alt.Y("estimate:Q", title=title, scale={"domain": [-edge, edge], "nice": False}, axis={"grid": False})
    curves = source(rows).encode(x=x, color=look["color"])
    tips = tooltips(reliability="Reliability#", estimate="Gap#", ci_low="From#", ci_high="To#")
    names = source(zones[zones["to"] - zones["from"] > edge / 9]).mark_text(align="left", dx=6, fontSize=11)
    layers = [
        _shading(zones).encode(y="from:Q", y2="to:Q"),
        names.encode(y="middle:Q", x=alt.XValue(WIDTH - 90), text="name:N"),
        guide(y=[0]),
        curves.mark_area(opacity=0.22, clip=True).encode(y="ci_low:Q", y2="ci_high:Q"),
        curves.mark_line(strokeWidth=2.2, clip=True).encode(y=y, strokeDash=look["strokeDash"], tooltip=tips),
    ]
    if marked is not None:
        layers.append(guide(dashed=True, x=[marked]))
    return finish(alt.layer(*layers).properties(width=WIDTH - 90, height=150))


def caterpillar(clusters: pd.DataFrame, title: str, noun: str = "Cluster") -> Chart:
    """Draw the clusters in order of their estimate, or an even selection of very many."""
    ranked = clusters.sort_values("estimate", kind="stable").assign(rank=np.arange(1, len(clusters) + 1))
    ranked = ranked.iloc[np.unique(np.linspace(0, len(ranked) - 1, MAX_DRAWN).round().astype(int))]
    tips = tooltips(cluster=noun, people="People#", estimate="Estimate#", ci_low="From#", ci_high="To#")
    base = source(ranked[["cluster", "people", "estimate", "ci_low", "ci_high", "rank"]]).encode(tooltip=tips)
    if len(ranked) <= MAX_LABELLED:
        base = base.encode(y=alt.Y("cluster:N", sort=None, title=None))
        bars = base.mark_rule(color=COLOURS[0], strokeWidth=2).encode(x=alt.X("ci_low:Q", title=title), x2="ci_high:Q")
        points = base.mark_point(color=COLOURS[0], filled=True, size=55, opacity=1).encode(x="estimate:Q")
        return finish(alt.layer(guide(x=[0]), bars, points).properties(width=WIDTH - 100, height=18 * len(ranked)))
    scale = {"domain": [0, len(clusters) + 1], "nice": False}
    base = base.encode(x=alt.X("rank:Q", title=f"{noun}s, from lowest to highest", scale=scale, axis={"grid": False}))
    bars = base.mark_rule(color=COLOURS[0], opacity=0.45).encode(y=alt.Y("ci_low:Q", title=title), y2="ci_high:Q")
    points = base.mark_point(color=COLOURS[0], filled=True, size=22, opacity=1).encode(y="estimate:Q")
    return finish(alt.layer(guide(y=[0]), bars, points).properties(width=WIDTH, height=230))
