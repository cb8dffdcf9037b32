"""How far the trait changed between occasions, once the items' drift is taken out."""

from typing import Any

import pandas as pd

from dif_widgets.errors import listing, quoted
from dif_widgets.options.occasions import compares_occasions
from dif_widgets.present.document.blocks import Block, Text
from dif_widgets.present.document.numbers import confidence, fixed, span, whole
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.screen.wording import baseline, scale_column
from dif_widgets.workflows.screen.calibrated.distances import BY_ALL_ITEMS
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .means import ASSUMED, MAX_NAMED

EVERYONE, STAYERS = "everyone", "those who answered every time"
NAMES = {"level": "occasion", "mean": "change", "mean_ignoring_dif": "change_ignoring_drift"}


def applies(result: ScreenOutcome) -> bool:
    """Say whether the groups are occasions, of which one is the reference that a change is measured from."""
    groups = result.responses.groups
    return compares_occasions(result.spec, groups.column) and groups.has_reference and not groups.overall.is_a_trend


def frame(result: ScreenOutcome) -> pd.DataFrame:
    """Return each later occasion's change, among everyone and then among those who never missed one."""
    both = {EVERYONE: result.distances, STAYERS: result.stayers}
    parts = [own.means.query("linked_by != ''").assign(among=among) for among, own in both.items() if own]
    return pd.concat(parts, ignore_index=True).rename(columns=NAMES).drop(columns=["sd", "link_error"])


def _amount(row: Any) -> str:
    on = f" on {quoted(row.scale)}" if hasattr(row, "scale") else ""
    return f"{fixed(row.change)} SD ({span(row.ci_low, row.ci_high)}){on} at {quoted(row.name)}"


def in_brief(result: ScreenOutcome) -> str:
    """Give the change with and without the drift, or return an empty string unless the groups are occasions."""
    if not applies(result) or (rows := frame(result)).empty:
        return ""
    # Only the people who stayed can be said to have changed.
    among = rows["among"].iloc[-1]
    rows = rows[rows["among"] == among]
    who = f"Among {STAYERS}, the" if among == STAYERS else "The"
    amounts = listing(map(_amount, rows.itertuples()), MAX_NAMED)
    text = f"{who} change in {result.spec.trait} from {baseline(result)} is {amounts}"
    if (rows["linked_by"] == BY_ALL_ITEMS).any():
        return f"{text}, {ASSUMED}."
    left_in = listing(map(fixed, rows["change_ignoring_drift"]), MAX_NAMED)
    return f"{text}, with the items' drift taken out. With it left in, it would be {left_in}."


def section(result: ScreenOutcome) -> list[Block]:
    if not (opening := in_brief(result)):
        return [Text("No model could be fitted, so the change cannot be estimated.")]
    layout = columns(
        TableColumn("name", "Occasion"),
        *scale_column(result),
        TableColumn("among", "Among"),
        TableColumn("people", "People", whole),
        TableColumn("change", "Change", fixed),
        TableColumn("ci_low", f"{confidence(result.spec.alpha)} interval", span, ["ci_high"]),
        TableColumn("change_ignoring_drift", "With drift left in", fixed),
    )
    note = f"In SDs of {baseline(result)}. The intervals allow for the same people answering, and for error in linking."
    if result.stayers:
        note += " The figure for everyone also moves if those who missed an occasion are unlike the rest."
    caption, left = f"The change in {result.spec.trait}", 2 + result.has_scales
    return [
        Text(opening),
        Table(name="change", caption=caption, frame=frame(result), layout=layout, note=note, text_columns=left),
    ]
