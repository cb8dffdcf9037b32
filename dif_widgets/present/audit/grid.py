"""The grid of items by comparisons."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd

from dif_widgets.errors import counted
from dif_widgets.present.numbers import fixed
from dif_widgets.present.screen.wording import UNITS
from dif_widgets.present.tables import Table
from dif_widgets.verdict.scales import ETS_DELTA
from dif_widgets.verdict.vocabulary import Dif, Favours, Magnitude
from dif_widgets.workflows.audit.outcome import AuditOutcome, Comparison

from .cells import Cell, anchors, as_frame, item_titles, verdict_word

MAX_COLUMNS = 7  # that fit a page
MAX_ROWS = 40  # beyond this, only the items with something to show have a row
ARROWS = {Favours.REFERENCE: "▼", Favours.FOCAL: "▲", Favours.MIXED: "◆"}
QUIET = {"Negligible": "·", "Not tested": "–"}
LEGEND = {
    "▼": "▼ The column's group scores lower than equally able people in the reference group.",
    "▲": "▲ It scores higher.",
    "◆": "◆ It scores lower at one end of ability and higher at the other.",
    "(": "“High” or “low” says at which end of ability the gap is widest.",
    "†": "† Another grouping carries this gap.",
    "·": "· No gap, or a negligible one.",
    "–": "– Not tested.",
}


@dataclass(frozen=True, kw_only=True)
class Grid(Table):
    """Its frame has a row for each cell."""

    comparisons: list[Comparison]
    rows: list[list[str]]
    tones: list[list[str]]
    links: list[str]

    @property
    def page(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows)

    def to_json(self) -> dict[str, Any]:
        over = map(_against, self.comparisons)
        return {
            "type": "table",
            "caption": self.caption,
            "note": self.note,
            "spans": [["", 1], *([title, len(list(run))] for title, run in groupby(over))],
            "header": ["", *(one.focal_name for one in self.comparisons)],
            "rows": self.rows,
            "text_columns": 1,
            "tones": self.tones,
            "links": self.links,
        }


def _against(one: Comparison) -> str:
    title, reference = one.grouped.column.title, one.reference_name
    return f"Against {reference}" if reference.startswith(title) else f"{title}, against {reference}"


def _mark(cell: Cell | None) -> str:
    if cell is None:
        return QUIET["Not tested"]
    found = cell.finding
    word = verdict_word(found.dif, found.magnitude)
    if found.undecided:
        return f"{fixed(found.size().estimate, 1 if found.scale is ETS_DELTA else 2)}?"
    if not found.flagged:
        return QUIET.get(word, word)
    where = f" ({found.widest_at})" if found.dif == Dif.NONUNIFORM else ""
    return f"{ARROWS[found.favours]} {word}{where}{' †' if cell.explained_by else ''}"


def _tone(cell: Cell | None) -> str:
    if cell and cell.to_review:
        return "flag" if cell.finding.magnitude == Magnitude.LARGE else "caution"
    return "info" if cell and cell.finding.dif == Dif.INCONCLUSIVE else ""


def grids(result: AuditOutcome, cells: list[Cell], noun: str) -> list[Grid]:
    """One, unless there are too many comparisons for a page's width."""
    tested = [one for one in result.comparisons if one.outcome]
    at = {(cell.finding.item, cell.comparison): cell for cell in cells}
    titles, links, found = item_titles(result), anchors(result), []
    count = -(-len(tested) // MAX_COLUMNS)
    for number in range(count):
        columns = tested[number * len(tested) // count : (number + 1) * len(tested) // count]
        own = {item: [at.get((item, one)) for one in columns] for item in result.items}
        if len(own) * count > MAX_ROWS:
            own = {item: row for item, row in own.items() if any(map(_tone, row))}
        rows = [[titles[item], *map(_mark, row)] for item, row in own.items()]
        marks = "".join(mark for row in rows for mark in row[1:])
        notes = [text for sign, text in LEGEND.items() if sign in marks or (sign == "▼" and "▲" in marks)]
        scales = {cell.finding.scale for row in own.values() for cell in row if cell and cell.finding.undecided}
        if limits := " or ".join(sorted({f"{scale.bounds[0]:g} {UNITS[scale.measure]}" for scale in scales})):
            notes.append(
                "A number with “?” is a gap that the data are too few to flag or to clear. Below zero it is against "
                f"the column's group, and from {limits} it would matter."
            )
        if ETS_DELTA in scales:
            notes.append("Delta is a standard scale for DIF: a gap of 1 is at most about 10 right answers in 100.")
        if hidden := len(result.items) - len(own):
            notes.append(f"Not shown: {counted(hidden, noun)} with nothing to review in these comparisons.")
        found.append(
            Grid(
                name="grid",
                caption="Gaps at equal ability, by group" + (f" ({number + 1} of {count})" if count > 1 else ""),
                frame=as_frame([cell for row in own.values() for cell in row if cell]),
                note=" ".join(notes),
                comparisons=columns,
                rows=rows,
                tones=[["", *map(_tone, row)] for row in own.values()],
                links=[links[item] for item in own],
            )
        )
    return [grid for grid in found if grid.rows]
