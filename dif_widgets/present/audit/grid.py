"""The grid of items by comparisons."""

from dataclasses import dataclass
from itertools import groupby
from math import ceil
from typing import Any

import pandas as pd

from dif_widgets.data.people.contrasts import THE_OTHERS
from dif_widgets.errors import counted
from dif_widgets.present.document.blocks import Figure
from dif_widgets.present.document.numbers import fixed
from dif_widgets.present.document.tables import Table
from dif_widgets.present.wording.direction import below_zero
from dif_widgets.present.wording.sizes import DELTA_IN_A_TABLE, UNITS, bounds_of
from dif_widgets.present.wording.terms import Vocabulary
from dif_widgets.present.workflow_outlines import outline_of_part
from dif_widgets.verdict.scales import ETS_DELTA
from dif_widgets.verdict.vocabulary import Dif, Favours, Magnitude
from dif_widgets.workflows.audit.outcome import AuditOutcome, GroupComparison
from dif_widgets.workflows.audit.plan import Along

from .cells import Cell, anchors, any_part, as_frame, item_titles, verdict_word, workflow_outline

MAX_COLUMNS = 7  # that fit a page
MAX_ROWS = 40  # beyond this, only the items with something to show have a row
ARROWS = {Favours.REFERENCE: "▼", Favours.FOCAL: "▲", Favours.MIXED: "◆"}
QUIET = {"Negligible": "·", "Not tested": "–"}
ALONG = (
    "Along an amount, its higher values take the place of the group and its lower ones that of the reference. A size "
    "is the gap's whole span from the 10th to the 90th percentile."
)
# By the sign that calls for it. The workflow's terms fill in the blanks.
LEGEND = {
    "▼": "▼ The column's group {lower} than {peers} in {reference}.",
    "▲": "▲ The reverse.",
    "◆": "◆ The gap runs both ways.",
    "(": "“High” or “low” says at which end of {trait} the gap is widest, and “step” that it lies in some answers.",
    "†": "† Another grouping carries this gap.",
    "·": "· No gap, or a negligible one.",
    "–": "– Not tested.",
}


@dataclass(frozen=True, kw_only=True)
class Grid(Table):
    """A table of items by comparisons. Its frame has a row for each cell."""

    comparisons: list[GroupComparison]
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
            "header": ["", *("as it rises" if _is_along(one) else one.focal_name for one in self.comparisons)],
            "rows": self.rows,
            "text_columns": 1,
            "tones": self.tones,
            "links": self.links,
        }


def _is_along(one: GroupComparison) -> bool:
    return isinstance(one.grouped, Along)


def _against(one: GroupComparison) -> str:
    title, reference = one.grouped.column.title, one.reference_name
    if _is_along(one):
        return f"Along {title}"
    return f"Against {reference}" if reference.startswith(title) else f"{title}, against {reference}"


def _cell_text(cell: Cell | None) -> str:
    if cell is None:
        return QUIET["Not tested"]
    found = cell.finding
    word = verdict_word(found.dif, found.magnitude)
    if found.undecided:
        return f"{fixed(found.size().estimate, 1 if found.scale == ETS_DELTA else 2)}?"
    if not found.flagged:
        return QUIET.get(word, word)
    where = f" ({'step' if found.step else found.widest_at})" if found.dif == Dif.NONUNIFORM else ""
    return f"{ARROWS[found.favours]} {word}{where}{' †' if cell.explained_by else ''}"


def _tone(cell: Cell | None) -> str:
    if cell and cell.to_review:
        return "flag" if cell.finding.magnitude == Magnitude.LARGE else "caution"
    return "info" if cell and cell.finding.dif == Dif.INCONCLUSIVE else ""


def _legend(cells: list[Cell | None], terms: Vocabulary, lower: str, reference: str) -> list[str]:
    """Return the notes that explain the signs which these cells use."""
    signs = "".join(map(_cell_text, cells))
    if "▲" in signs or "◆" in signs:
        signs += "▼"  # their entries lean on its words
    words = {"peers": terms.peers, "trait": terms.trait, "lower": lower, "reference": reference}
    notes = [text.format(**words) for sign, text in LEGEND.items() if sign in signs]
    if any(cell and cell.finding.contrast.is_a_trend for cell in cells):
        notes.append(ALONG)
    bounds = bounds_of(cell.finding for cell in cells if cell and cell.finding.undecided)
    if limits := " or ".join(sorted(f"{moderate:g} {UNITS[measure]}" for measure, (moderate, _) in bounds.items())):
        notes.append(
            "A number with “?” is an average gap where nothing could be either flagged or cleared. Below zero "
            f"the column's group {lower}, and from {limits} it would matter."
        )
    if ETS_DELTA.measure in bounds:
        notes.append(DELTA_IN_A_TABLE)
    return notes


def pictures(result: AuditOutcome) -> list[Figure]:
    """Return the parts' pictures of the grid, if they have any and its table would not fit across a page."""
    if sum(bool(one.outcome) for one in result.comparisons) <= MAX_COLUMNS:
        return []
    return [figure for part in result.parts.values() for figure in outline_of_part(part).grids()]


def grids(result: AuditOutcome, cells: list[Cell]) -> list[Grid]:
    """Return one grid, or several if there are too many comparisons for a page's width."""
    tested = [one for one in result.comparisons if one.outcome]
    at = {(cell.finding.subject, cell.comparison): cell for cell in cells}
    titles = item_titles(result)
    links = anchors(result)
    words = workflow_outline(result)
    count, found = ceil(len(tested) / MAX_COLUMNS), []
    for number in range(count):
        columns = tested[number * len(tested) // count : (number + 1) * len(tested) // count]
        rows = {item: [at.get((item, one)) for one in columns] for item in result.items}
        if len(rows) * count > MAX_ROWS:
            rows = {item: row for item, row in rows.items() if any(map(_tone, row))}
        if not rows:
            continue
        shown = [cell for row in rows.values() for cell in row]
        reference = "the reference group" if all(one.grouped.reference for one in columns) else THE_OTHERS
        notes = _legend(shown, words.terms, below_zero(any_part(result)), reference)
        if hidden := len(result.items) - len(rows):
            notes.append(f"Not shown: {counted(hidden, words.noun)} with nothing to review in these comparisons.")
        caption = f"Gaps at equal {words.terms.trait}, by group"
        found.append(
            Grid(
                name="grid",
                caption=f"{caption} ({number + 1} of {count})" if count > 1 else caption,
                frame=as_frame(result, [cell for cell in shown if cell]),
                note=" ".join(notes),
                comparisons=columns,
                rows=[[titles[item], *map(_cell_text, row)] for item, row in rows.items()],
                tones=[["", *map(_tone, row)] for row in rows.values()],
                links=[links[item] for item in rows],
            )
        )
    return found
