"""Charts of many groups."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from .style import COLOURS, GREY, WIDTH, Chart, finish, guide, source, tooltips

ALLOWING, IGNORING = "Allowing for DIF", "Ignoring DIF"
MANY_ROWS = 15
MARKS = {"lower": "triangle-down", "higher": "triangle-up", "both ways": "diamond", "undecided": "circle"}
FULL_COLOUR = 3  # in smallest gaps that matter
_SHORT = "length(datum.label) > 22 ? slice(datum.label, 0, 8) + '…' + slice(datum.label, -13) : datum.label"


def _row_height(count: int, roomy: int) -> int:
    return roomy if count <= MANY_ROWS else 11 if count > 2 * MANY_ROWS else 15


def means(rows: pd.DataFrame, title: str) -> Chart:
    """Draw each row's name with its mean, ci_low, ci_high and mean_ignoring_dif."""
    height = _row_height(len(rows), 26)
    axis = {"labelFontSize": min(height - 1, 12), "grid": True}
    tips = tooltips(name="Group", mean="Mean#", ci_low="From#", ci_high="To#", mean_ignoring_dif=f"{IGNORING}#")
    base = source(rows).encode(y=alt.Y("name:N", sort=None, title=None, axis=axis), tooltip=tips)
    kinds = [ALLOWING, IGNORING]

    def points(field: str, kind: str) -> alt.Chart:
        return (
            base.transform_calculate(kind=repr(kind))
            .mark_point(filled=True, size=4 * height, opacity=1)
            .encode(
                x=f"{field}:Q",
                color=alt.Color("kind:N", scale={"domain": kinds, "range": list(COLOURS[:2])}),
                shape=alt.Shape("kind:N", scale={"domain": kinds, "range": ["circle", "diamond"]}),
            )
        )

    bars = base.mark_rule(color=COLOURS[0], strokeWidth=2).encode(x=alt.X("ci_low:Q", title=title), x2="ci_high:Q")
    layers = [guide(x=[0]), bars, points("mean_ignoring_dif", IGNORING), points("mean", ALLOWING)]
    return finish(alt.layer(*layers).properties(width=WIDTH - 120, height=height * len(rows)))


def grid(cells: pd.DataFrame, items: Sequence[str], groups: Sequence[str], title: str) -> Chart:
    """Draw a row for each group and a column for each item.

    A cell has an item, a group, a `gap` in smallest gaps that matter (none if it is grey), a `mark` and a `verdict`.
    """
    width, height = min(26, (WIDTH - 60) // len(items)), _row_height(len(groups), 20)
    above = {"orient": "top", "labelAngle": -90, "labelExpr": _SHORT, "labelFontSize": min(width - 1, 12)}
    base = source(cells).encode(
        x=alt.X("item:N", scale={"domain": list(items)}, title=None, axis=above | {"ticks": False, "domain": False}),
        y=alt.Y(
            "group:N",
            scale={"domain": list(groups)},
            title=None,
            axis={"labelExpr": _SHORT, "labelFontSize": min(height - 1, 12)},
        ),
        tooltip=tooltips(item="Item", group="Group", verdict="Verdict", size="Gap"),
    )
    shades = {
        "domain": [-FULL_COLOUR, 0, FULL_COLOUR],
        "range": ["#e8762b", "#f7f7f7", "#3a95cf"],
        "clamp": True,
        "interpolate": "lab",
    }
    key = {"title": title, "orient": "bottom", "titleLimit": WIDTH, "gradientLength": 200, "values": [-3, -1, 0, 1, 3]}
    tiles = base.mark_rect(stroke="white", strokeWidth=1)
    marked = base.transform_filter("datum.mark != ''").mark_point(filled=True, color="#1d2733", opacity=1)
    layers = [
        tiles.transform_filter("datum.gap == null").encode(color=alt.value(GREY), opacity=alt.value(0.45)),
        tiles.transform_filter("datum.gap != null").encode(color=alt.Color("gap:Q", scale=shades, legend=key)),
        marked.encode(
            shape=alt.Shape("mark:N", scale={"domain": list(MARKS), "range": list(MARKS.values())}, legend=None),
            size=alt.condition("datum.mark == 'undecided'", alt.value(7), alt.value(0.4 * min(width, height) ** 2)),
        ),
    ]
    return finish(alt.layer(*layers).properties(width=width * len(items), height=height * len(groups)))
