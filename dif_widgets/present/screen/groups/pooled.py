"""The undecided gaps, with strength borrowed from all the others."""

import pandas as pd

from dif_widgets.errors import counted
from dif_widgets.present.document.blocks import Block, Text
from dif_widgets.present.document.numbers import percent
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.wording.sizes import size_text
from dif_widgets.workflows.screen.outcome import ScreenOutcome

MAX_ROWS = 12


def _undecided(result: ScreenOutcome) -> pd.DataFrame:
    """Return the undecided gaps, the likeliest to matter first."""
    undecided = {(one.subject, one.contrast.level) for one in result.findings if one.undecided}
    frame = result.pooled
    rows = frame.loc[[pair in undecided for pair in zip(frame["item"], frame["focal"], strict=True)]]
    return rows.sort_values("chance_matters", ascending=False, kind="stable")


def pooled(result: ScreenOutcome) -> list[Block]:
    rows = _undecided(result)
    expected = round(rows["chance_matters"].sum())
    text = (
        f"{counted(len(rows), 'gap')} could be neither flagged nor cleared. The gaps of all the groups and items show "
        f"how common wide ones are, and on that showing {f'about {expected:,}' if expected else 'probably none'} of "
        "these would matter on average. This takes a small group to be like the others, so it says where to look "
        "first, and clears no item."
    )
    layout = columns(
        TableColumn("item", "Item"),
        TableColumn("focal", "Group", result.responses.groups.name_of),
        TableColumn("estimate", "Average gap: On its own", size_text, ["measure"]),
        TableColumn("pooled", "Average gap: Pooled", size_text, ["measure"]),
        TableColumn("chance_matters", "Chance that it matters", percent),
    )
    table = Table(
        name="pooled",
        caption="The undecided gaps that are likeliest to matter",
        frame=result.pooled,
        layout=lambda _: layout(rows.head(MAX_ROWS)),
        note="Pooled gaps are empirical Bayes estimates. The less sure a gap is, the further it is drawn towards zero.",
        text_columns=2,
    )
    return [Text(text), table]
