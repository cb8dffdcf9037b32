"""The sizes by which lordif's users judge a logistic regression (Choi, Gibbons and Crane, 2011)."""

from collections.abc import Sequence

import pandas as pd

from dif_widgets.present.document.numbers import fixed, percent
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.wording.terms import several_groups
from dif_widgets.verdict.rows import TEST_COLUMNS, Row, as_table
from dif_widgets.verdict.vocabulary import KINDS_AND_JOINT, Hypothesis
from dif_widgets.workflows.screen.outcome import ScreenOutcome

MAX_PRINTED = 130  # lines, where there are several focal groups
NOTE = (
    "McFadden's R² is the gain from adding the group (uniform), its interaction with the score (nonuniform), or both "
    "(joint). The change in slope is that of the score's coefficient when the group is added. People are matched on "
    "the total, whereas lordif matches them on a model's score."
)


def with_further_sizes(rows: Sequence[Row]) -> pd.DataFrame:
    """Return a method's tests, with any sizes that it alone has."""
    return as_table(rows, TEST_COLUMNS).join(pd.DataFrame([row.further_sizes for row in rows]))


def criteria(result: ScreenOutcome, rows: Sequence[Row]) -> list[Table]:
    """Return a table with a line for each item and focal group, if these rows have lordif's sizes."""
    lines: dict[tuple[str, object], dict[str, object]] = {}
    for row in (row for row in rows if row.further_sizes):
        line = lines.setdefault((row.subject, row.contrast), {"item": row.subject, "focal": row.contrast.name})
        line[f"mcfadden_{row.effect.value}"] = row.further_sizes["mcfadden"]
        if row.effect == Hypothesis.UNIFORM:
            line["slope_change"] = row.further_sizes["slope_change"]
    if not lines:
        return []
    many = several_groups(result) and len(lines) > MAX_PRINTED
    names = {f"mcfadden_{kind.value}": kind.value.capitalize() for kind in KINDS_AND_JOINT}
    layout = columns(
        TableColumn("item", "Item"),
        *([TableColumn("focal", "Focal group")] if several_groups(result) else []),
        *(TableColumn(key, f"McFadden's R²: {title}", lambda gain: fixed(gain, 4)) for key, title in names.items()),
        TableColumn("slope_change", "Change in slope", percent),
    )
    table = Table(
        name="lordif",
        caption="Logistic regression, by lordif's criteria",
        frame=pd.DataFrame(lines.values(), columns=["item", "focal", *names, "slope_change"]),
        layout=lambda frame: layout(frame.nlargest(MAX_PRINTED, "mcfadden_joint").sort_index() if many else frame),
        note=NOTE + (f" Only the {MAX_PRINTED} largest are printed. The workbook has them all." if many else ""),
        text_columns=1 + several_groups(result),
    )
    return [table]
