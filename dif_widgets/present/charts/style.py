"""The look that all charts share, and how they are drawn without a network."""

from collections.abc import Iterable, Sequence
from typing import Any

import altair as alt
import pandas as pd

from .renderer import to_svg, to_svgs

Chart = alt.Chart | alt.LayerChart | alt.FacetChart

WIDTH = 520
# Okabe and Ito's colours, told apart with any colour vision. Dashes and shapes do the same in grey.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31", "#7b68c8", "#7a828c")
DASHES = ([1, 0], [7, 4], [2, 3], [9, 3, 2, 3], [12, 4], [4, 4], [1, 5], [6, 2], [3, 8])
SHAPES = (
    "circle",
    "triangle",
    "square",
    "diamond",
    "cross",
    "triangle-down",
    "triangle-left",
    "triangle-right",
    "wedge",
)
GREY = "#7a828c"
LABEL_WIDTH = 220
LEGEND_LETTERS = 75  # that fit a chart's width
# Long labels often differ only at the end, so they lose their middle.
_SHORTENED = "length(datum.label) > 40 ? slice(datum.label, 0, 16) + '…' + slice(datum.label, -23) : datum.label"
_TEXT = {
    "labelFontSize": 12,
    "titleFontSize": 12,
    "labelColor": "#39434f",
    "titleColor": "#1d2733",
    "titleFontWeight": 400,
}
_CONFIG = {
    # Laid out for Arial; the PDF's own font is narrower, so its labels fit too.
    "font": "Arial, Helvetica, Source Sans Pro, Liberation Sans, Noto Sans CJK JP, sans-serif",
    "view": {"stroke": None},
    "aria": False,
    "text": {"color": _TEXT["labelColor"]},
    "axis": _TEXT
    | {"gridColor": GREY, "gridOpacity": 0.18, "domainColor": GREY, "tickColor": GREY, "titleLimit": WIDTH},
    "axisY": {"titleLimit": 250},
    "axisQuantitative": {"tickCount": 7},
    "axisYDiscrete": {"labelLimit": 0, "labelExpr": _SHORTENED, "ticks": False, "domain": False, "labelPadding": 8},
    "legend": _TEXT | {"orient": "top", "title": None, "labelLimit": WIDTH, "symbolOpacity": 1},
    "header": _TEXT | {"labelFontWeight": 700, "title": None, "labelLimit": LABEL_WIDTH},
}
_MARK = "dif_widgets"
# A picture cannot see the notebook's colours, but is told whether they are dark. Inverted, it keeps its hues.
# The JupyterLab extension knows our pictures by the id, and keeps them within the notebook's width.
_IN_A_NOTEBOOK = (
    '<style id="dif-chart">'
    "@media (prefers-color-scheme: dark) { :root { filter: invert(0.93) hue-rotate(180deg) } }"
    "</style>"
)


def source(frame: pd.DataFrame) -> alt.Chart:
    """Return an empty chart of these rows. They go in a tuple, as Altair copies a list whenever it layers charts."""
    names = frame.columns.tolist()
    cells = frame.to_numpy(dtype=object, copy=True)
    cells[pd.isna(cells)] = None
    return alt.Chart({"values": tuple(dict(zip(names, row, strict=True)) for row in cells.tolist())})


def by_group(names: Sequence[str], field: str = "group:N", colours: Sequence[str] = COLOURS) -> dict[str, Any]:
    """Return colour, dash and shape channels for the same field."""

    def scale(values: Sequence[Any]) -> dict[str, Any]:
        return {"domain": list(names), "range": list(values[: len(names)])}

    entry = max(map(len, names)) + 5  # in letters, with its symbol
    columns = max(1, min(len(names), LEGEND_LETTERS // entry))
    return {
        "color": alt.Color(field, scale=scale(colours), legend={"columns": columns}),
        "strokeDash": alt.StrokeDash(field, scale=scale(DASHES)),
        "shape": alt.Shape(field, scale=scale(SHAPES)),
    }


def tooltips(**fields: str) -> list[alt.Tooltip]:
    """Return a tooltip for each field=title. Fields whose title ends in # are numbers."""
    return [
        alt.Tooltip(f"{field}:Q", title=title[:-1], format=",.4~r")
        if title[-1] == "#"
        else alt.Tooltip(f"{field}:N", title=title)
        for field, title in fields.items()
    ]


def guide(dashed: bool = False, **position: Sequence[float]) -> alt.Chart:
    """Draw reference lines, at x=[...] or y=[...]."""
    ((channel, values),) = position.items()
    line = source(pd.DataFrame({"at": values})).mark_rule(color=GREY, strokeDash=[4, 4] if dashed else [1, 0])
    return line.encode(**{channel: "at:Q"})


def finish(chart: Chart) -> Chart:
    """Give a chart the shared look directly, as `properties` would check it against Vega-Lite's schema every time."""
    chart.config, chart.usermeta, chart.padding = _CONFIG, {_MARK: True}, 6
    return chart


def as_spec(chart: Chart) -> dict[str, Any]:
    return chart.to_dict(validate=False)


def as_svgs(charts: Iterable[Chart]) -> list[str]:
    return to_svgs(map(as_spec, charts))


def show_offline() -> None:
    """Have our charts shown as pictures, as Altair's default loads scripts from the internet. Others are left alone."""
    if alt.renderers.active != "default" or not (default := alt.renderers.get()):
        return

    def render(spec: dict[str, Any], **options: Any) -> Any:
        if _MARK not in spec.get("usermeta", {}):
            return default(spec, **options)
        return {"image/svg+xml": to_svg(spec).replace("</svg>", f"{_IN_A_NOTEBOOK}</svg>")}

    alt.renderers.register(_MARK, render)
    alt.renderers.enable(_MARK)
