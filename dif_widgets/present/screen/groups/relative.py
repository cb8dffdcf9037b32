"""What can still be said where no majority of the items agrees: each item's gap relative to the test as a whole."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from dif_widgets.errors import listing, quoted
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Notice, Text
from dif_widgets.present.document.numbers import confidence, span
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.screen.wording import baseline
from dif_widgets.present.wording.direction import takes_no_side
from dif_widgets.present.wording.sizes import MEASURES, size_text
from dif_widgets.present.wording.terms import several_groups
from dif_widgets.workflows.screen.calibrated.distances import BY_ALL_ITEMS
from dif_widgets.workflows.screen.calibrated.measurement import Measurement
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .grid import CELL, MAX_ITEMS, grid_figures
from .means import ASSUMED, how_far, on_scale

MAX_NAMED = 3
MAX_GROUPS_TOLD = 4  # on the first page
MAX_ROWS = 120  # printed
NOT_A_VERDICT = (
    "A relative gap is no verdict. An item can look hard for a group because it is unfair to them, or because the "
    "other items favour them."
)


def unsettled(result: ScreenOutcome) -> list[Measurement]:
    """Return the models of groups in which no clear majority of the items agrees."""
    return [measured for measured in result.distances.measurements if measured.unsettled and not measured.unfit]


def which_scale(result: ScreenOutcome) -> str:
    """Return a sentence, with a space before it, on the scale of the gaps that have no verdict. It may be empty."""
    if not (models := unsettled(result)):
        return ""
    names = listing(dict.fromkeys(quoted(measured.contrast.name) for measured in models), MAX_GROUPS_TOLD)
    whose = f"The gaps of {names}" if several_groups(result) else "These gaps"
    return (
        f" {whose} are on the scale of the largest set of items that agree, which is no clear majority. On another "
        "set's scale they would all shift."
    )


def _rows(result: ScreenOutcome, measurements: list[Measurement]) -> pd.DataFrame:
    """Return these models' relative gaps, from the lowest up, each also in units of the smallest gap that matters."""
    every, parts = result.distances.relative, []
    for measured in measurements:
        own = every[(every["focal"] == measured.contrast.level) & every["item"].isin(measured.scale.items)].dropna()
        smallest = [measured.effect_scales[result.index_of(item)].bounds[0] for item in own["item"]]
        parts.append(own.assign(gap=own["estimate"] / smallest, group=measured.contrast.name).sort_values("gap"))
    return pd.concat(parts)


def _extremes(result: ScreenOutcome, measured: Measurement) -> str:
    rows, name = _rows(result, [measured]), quoted(measured.contrast.name)
    low, high = rows.query("ci_high < 0")["item"][:MAX_NAMED], rows.query("ci_low > 0")["item"][::-1][:MAX_NAMED]
    words = ("lowest", "highest") if takes_no_side(result) else ("hardest", "easiest")
    sides = [f"{word}: {listing(map(quoted, own))}" for word, own in zip(words, (low, high), strict=True) if len(own)]
    opening = f"For {name}{on_scale(result, measured.scale)}"
    return f"{opening}, relatively {'; relatively '.join(sides)}." if sides else f"{opening}, no item stands out."


def _means(result: ScreenOutcome) -> Iterator[str]:
    assumed = result.distances.means.query("linked_by == @BY_ALL_ITEMS", local_dict={"BY_ALL_ITEMS": BY_ALL_ITEMS})
    for scale in dict.fromkeys(measured.scale for measured in unsettled(result)):
        rows = assumed[assumed["scale"] == scale.name] if result.has_scales else assumed
        yield f"{how_far(result, rows, scale)}, {ASSUMED}."


def despite_doubt(result: ScreenOutcome) -> list[Block]:
    """Return the first page's notice of what can still be said, if some comparison has no majority."""
    if not (models := unsettled(result)):
        return []
    points = [*_means(result), *(_extremes(result, measured) for measured in models[:MAX_GROUPS_TOLD]), NOT_A_VERDICT]
    return [Notice("What can still be said, against the test as a whole", points, "info")]


def _draw(rows: pd.DataFrame, title: str) -> "charts.style.Chart":
    shown = rows[["item", "estimate", "ci_low", "ci_high"]].assign(main=rows["ci_low"] * rows["ci_high"] > 0)
    return charts.effects.forest(shown.rename(columns={"item": "label"}), title)


def relative_charts(result: ScreenOutcome) -> list[Figure]:
    """Chart the models that have no majority, or else them all: one group's short test by item, and more as a grid."""
    models = unsettled(result) or [measured for placed in result.distances.placed.values() for measured, _ in placed]
    if not models:
        return []
    rows, opening = _rows(result, models), "Each item's gap relative to the test as a whole"
    if rows["group"].nunique() == 1 and rows["measure"].nunique() == 1 and len(rows) <= MAX_ITEMS:
        caption = (
            f"{opening}, with {confidence(result.spec.alpha)} intervals. Left of zero, {quoted(rows['group'].iloc[0])} "
            f"stands lower against {baseline(result)} on that item than on the rest."
        )
        draw = partial(_draw, rows, f"Relative gap ({MEASURES[rows['measure'].iloc[0]]})")
        return [Figure(name="relative", caption=caption, alt="Each item's relative gap, with its interval.", draw=draw)]
    size = list(map(size_text, rows["estimate"], rows["measure"]))
    cells = rows.assign(mark="", verdict="relative only", size=size).sort_index()[CELL]
    caption = f"{opening}. Below zero, the group stands lower on that item than on the rest."
    return grid_figures(cells, "relative", caption, "A grid of groups by items, coloured by the relative gap.")


def _table(result: ScreenOutcome) -> Table:
    layout = columns(
        TableColumn("item", "Item"),
        *([TableColumn("group", "Group")] if several_groups(result) else []),
        TableColumn("estimate", "Relative gap", size_text, ["measure"]),
        TableColumn("ci_low", f"{confidence(result.spec.alpha)} interval", span, ["ci_high"]),
    )
    rows = _rows(result, unsettled(result))
    shown = rows[rows["gap"].abs().rank(method="first", ascending=False) <= MAX_ROWS]
    note = "Each item is set against all the others, so the gaps average out by construction."
    return Table(
        name="relative",
        caption="Gaps relative to the test as a whole",
        frame=result.distances.relative,
        layout=lambda _: layout(shown),
        note=note if len(shown) == len(rows) else f"{note} These are the {MAX_ROWS} widest; the workbook has them all.",
        text_columns=1 + several_groups(result),
    )


def relative(result: ScreenOutcome) -> list[Block]:
    text = (
        "Where no clear majority of the items agrees on how far apart the groups are, no item can be called fair or "
        f"unfair. The items can still be set against one another. {NOT_A_VERDICT}"
    )
    return [Text(text), *relative_charts(result), _table(result)]
