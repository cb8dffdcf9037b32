"""The grid of items by groups, as a picture that stays readable with many of both."""

from collections.abc import Sequence
from functools import partial
from itertools import product
from math import ceil, nan

import numpy as np
import pandas as pd

from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Figure
from dif_widgets.present.screen.wording import status
from dif_widgets.present.wording.direction import below_zero
from dif_widgets.present.wording.sizes import size_text
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Favours
from dif_widgets.workflows.screen.outcome import ScreenOutcome

MAX_ITEMS, MAX_GROUPS = 40, 64  # that fit a page
MARKS = {Favours.REFERENCE: "lower", Favours.FOCAL: "higher", Favours.MIXED: "both ways"}
CELL = ["item", "group", "gap", "mark", "verdict", "size"]


def _pages(names: Sequence[str], most: int) -> list[list[str]]:
    return [[names[at] for at in page] for page in np.array_split(range(len(names)), ceil(len(names) / most))]


def grid_figures(cells: pd.DataFrame, name: str, caption: str, alt: str) -> list[Figure]:
    """Return the grid of these cells, in as many parts as a page needs."""
    pages = list(product(_pages(cells["group"].unique(), MAX_GROUPS), _pages(cells["item"].unique(), MAX_ITEMS)))
    title = "Gap, in multiples of the smallest that matters"
    return [
        Figure(
            name=name if number == 1 else f"{name}_{number}",
            caption=caption if len(pages) == 1 else f"{caption} This is part {number} of {len(pages)}.",
            alt=alt,
            draw=partial(_draw, cells[cells["group"].isin(groups) & cells["item"].isin(items)], items, groups, title),
        )
        for number, (groups, items) in enumerate(pages, start=1)
    ]


def _draw(cells: pd.DataFrame, items: list[str], groups: list[str], title: str) -> "charts.style.Chart":
    return charts.groups.grid(cells, items, groups, title)


def _cell(finding: Finding, pooled: float) -> tuple[object, ...]:
    """Return a cell. A flagged one has the gap behind its verdict, and any other its pooled average gap."""
    size, scale = (finding.widest.estimate, finding.widest_scale) if finding.flagged else (pooled, finding.scale)
    mark = MARKS[finding.favours] if finding.flagged else "undecided" if finding.undecided else ""
    about = finding.subject, finding.contrast.name
    return *about, size / scale.bounds[0], mark, status(finding), size_text(size, scale.measure)


def grids(result: ScreenOutcome) -> list[Figure]:
    """Return the grid of verdicts, if every group is set against the others."""
    if result.responses.groups.has_reference:
        return []
    pooled = {(row.item, row.focal): row.pooled for row in result.pooled.itertuples()}
    findings = [result.as_answered(one) for one in result.findings]
    cells = pd.DataFrame(
        [_cell(one, pooled.get((one.subject, one.contrast.level), nan)) for one in findings], columns=CELL
    )
    signs = {
        "lower": f"▼ marks an item to review on which the group {below_zero(result)} than {result.spec.measured.peers} "
        "in the other groups, and ▲ the reverse.",
        "both ways": "◆ marks a gap that runs both ways.",
        "undecided": "A dot is neither flagged nor cleared.",
    }
    used = set(cells["mark"].replace("higher", "lower"))
    notes = [text for mark, text in signs.items() if mark in used]
    notes += ["Grey is inconclusive or not tested."] if cells["gap"].isna().any() else []
    caption = " ".join([f"Every group's gap on every item, at equal {result.spec.trait}.", *notes])
    alt = "A row for each group and a column for each item, coloured by the gap, with the flagged cells marked."
    return grid_figures(cells, "grid", caption, alt)
