"""How the answer depends on ability in each group."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from dif_widgets.errors import quoted
from dif_widgets.options.kinds import Kind
from dif_widgets.workflows.series.curves import Curves

from .style import COLOURS, WIDTH, Chart, by_group, finish, guide, source, tooltips


def _named(frame: pd.DataFrame, groups: Sequence[str]) -> pd.DataFrame:
    return frame.assign(group=[groups[code] for code in frame["group"]])


def item_curves(curves: Curves, groups: Sequence[str], ability: str) -> Chart:
    item, share = curves.item, curves.item.kind == Kind.BINARY
    answer = f"Average step (0 is {quoted(item.categories[0])})" if item.categorical else item.title
    answer = f"Share answering {quoted(item.categories[1])}" if len(item.categories) == 2 else answer
    return expected_scores(curves.fitted(), curves.observed(), groups, ability, answer, share)


def expected_scores(
    fitted: pd.DataFrame, observed: pd.DataFrame | None, groups: Sequence[str], ability: str, answer: str, share: bool
) -> Chart:
    """Draw a line for each group, with any band that `fitted` has, and observed averages as points."""
    look = by_group(groups)
    x = alt.X("ability:Q", title=ability, scale={"zero": False, "nice": False, "padding": 10})
    y = alt.Y("expected:Q", title=answer, scale={"domain": [0, 1]} if share else {"zero": False})
    model = source(_named(fitted, groups)).encode(x=x, color=look["color"])
    lines = model.mark_line(strokeWidth=2.2).encode(y=y.axis(format="%") if share else y, strokeDash=look["strokeDash"])
    layers = [model.mark_area(opacity=0.16).encode(y="low:Q", y2="high:Q"), lines] if "low" in fitted else [lines]
    if observed is not None:
        points = source(_named(observed, groups)).mark_point(filled=True, size=50, opacity=0.8)
        tips = tooltips(group="Group", ability=f"{ability}#", observed="Observed#", people="People#")
        layers.append(points.encode(x=x, y="observed:Q", color=look["color"], shape=look["shape"], tooltip=tips))
    return finish(alt.layer(*layers).properties(width=WIDTH, height=250))


def gap_by_ability(gaps: pd.DataFrame, ability: str, title: str) -> Chart:
    """Draw the gap as a line in a band. Rows have an ability, an estimate, and its low and high ends."""
    base = source(gaps).encode(x=alt.X("ability:Q", title=ability, scale={"zero": False, "nice": False, "padding": 10}))
    tips = tooltips(ability=f"{ability}#", estimate="Gap#", low="From#", high="To#")
    band = base.mark_area(color=COLOURS[1], opacity=0.2).encode(y="low:Q", y2="high:Q")
    line = base.mark_line(color=COLOURS[1], strokeWidth=2.2).encode(y=alt.Y("estimate:Q", title=title), tooltip=tips)
    return finish(alt.layer(guide(y=[0]), band, line).properties(width=WIDTH, height=150))


def category_curves(curves: Curves, groups: Sequence[str], ability: str) -> Chart:
    names, look = curves.item.categories, by_group(groups)
    frame = _named(curves.by_category(), groups)
    frame["category"] = [f"Answer {names[code]}" for code in frame["category"]]
    lines = source(frame).mark_line(strokeWidth=2).properties(width=150, height=100)
    lines = lines.encode(
        x=alt.X(
            "ability:Q", title=ability, scale={"zero": False, "nice": False}, axis={"tickCount": 4, "titleLimit": 160}
        ),
        y=alt.Y("chance:Q", title="Chance", axis={"format": "%", "tickCount": 4}),
        color=look["color"],
        strokeDash=look["strokeDash"],
        tooltip=tooltips(group="Group", ability=f"{ability}#", chance="Chance#"),
    )
    return finish(lines.facet(alt.Facet("category:N", sort=list(frame["category"].unique())), columns=3))


def distributions(shares: pd.DataFrame, groups: Sequence[str], score: str) -> Chart:
    look = by_group(groups)
    base = source(_named(shares, groups)).encode(
        x=alt.X("score:Q", title=score, scale={"zero": False, "nice": False, "padding": 10}),
        y=alt.Y("share:Q", title="Share of the group", axis={"format": "%"}),
        color=look["color"],
    )
    points = base.mark_point(filled=True, size=30, opacity=1)
    points = points.encode(shape=look["shape"], tooltip=tooltips(group="Group", score="Score#", share="Share#"))
    return finish(
        alt.layer(base.mark_line().encode(strokeDash=look["strokeDash"]), points).properties(width=WIDTH, height=170)
    )


def sensitivity(table: pd.DataFrame, alpha: float, trait: str) -> Chart:
    names = {"p_value": f"Adjusted for {trait}", "p_value_raw": "Raw score"}
    frame = table.rename(columns=names).melt("gamma", var_name="score", value_name="p")
    look = by_group(list(names.values()), "score:N")
    ticks = {"values": sorted({0, alpha, 0.25, 0.5, 1}), "format": ".3~f"}
    base = source(frame).encode(
        x=alt.X("gamma:Q", title="Hidden bias (Gamma)", scale={"zero": False, "nice": False, "padding": 10}),
        y=alt.Y("p:Q", title="Largest possible p-value", scale={"type": "sqrt", "domain": [0, 1]}, axis=ticks),
        color=look["color"],
    )
    lines = base.mark_line().encode(strokeDash=look["strokeDash"])
    points = base.mark_point(filled=True, size=36, opacity=1)
    points = points.encode(shape=look["shape"], tooltip=tooltips(score="Score", gamma="Gamma#", p="p-value#"))
    return finish(alt.layer(lines, points, guide(dashed=True, y=[alpha])).properties(width=WIDTH, height=200))
