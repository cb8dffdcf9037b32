"""An audit's findings as one record for each item and comparison, and in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan

import numpy as np
import pandas as pd

from dif_widgets.errors import quoted
from dif_widgets.present.screen.wording import who_scores_lower
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Dif, Magnitude
from dif_widgets.workflows.audit.outcome import AuditOutcome, Comparison
from dif_widgets.workflows.outcome import Outcome


@dataclass(frozen=True, kw_only=True)
class Cell:
    comparison: Comparison
    part: Outcome
    finding: Finding
    explained_by: list[str]  # the groupings that carry this gap

    @property
    def to_review(self) -> bool:
        return self.finding.flagged and self.finding.magnitude != Magnitude.NEGLIGIBLE

    @property
    def answered(self) -> tuple[float, float]:
        """In the reference and in the focal group. Unknown where the finding is about a rater."""
        responses = self.part.responses
        if not (item := next((item for item in responses.items if item.name == self.finding.item), None)):
            return nan, nan
        sizes = responses.groups.take(np.flatnonzero(item.answered)).sizes
        return int(sizes[0]), int(sizes[1 + responses.groups.focal_levels.index(self.finding.focal)])


def cells_of(result: AuditOutcome) -> list[Cell]:
    carriers = {(one.item, one.group, one.given) for one in result.overlaps if one.remains}
    explained: dict[tuple[object, ...], list[str]] = {}
    for one in result.overlaps:
        if one.held and not one.remains and (one.item, one.given, one.group) in carriers:
            explained.setdefault((one.item, one.group, one.focal), []).append(one.given)
    return [
        Cell(
            comparison=one,
            part=one.outcome,
            finding=one.findings[item],
            explained_by=explained.get((item, one.group, one.focal), []),
        )
        for item in result.items
        for one in result.comparisons
        if one.outcome and item in one.findings
    ]


def as_frame(cells: list[Cell]) -> pd.DataFrame:
    """The size is the one that gives a finding its magnitude: for nonuniform DIF, that at the worse end of ability."""
    rows = [
        (
            found.item,
            cell.comparison.group,
            cell.comparison.focal_name,
            cell.comparison.reference_name,
            found.dif.value,
            found.magnitude.value,
            who_scores_lower(cell.part, found) if found.flagged else "",
            *(found.size(found.widest_at) if found.gaps else (nan, nan, nan)),
            found.scale.measure,
            *cell.answered,
        )
        for cell, found in ((cell, cell.finding) for cell in cells)
    ]
    about = ["item", "group", "focal", "reference", "dif", "magnitude", "scores_lower"]
    return pd.DataFrame(rows, columns=[*about, "size", "low", "high", "measure", "reference_people", "focal_people"])


def verdict_word(dif: str, magnitude: str) -> str:
    if dif in (Dif.UNIFORM, Dif.NONUNIFORM):
        return "Size unclear" if magnitude == Magnitude.UNDETERMINED else magnitude.capitalize()
    if dif == Dif.NONE:
        return "Undecided" if magnitude == Magnitude.UNDETERMINED else "Negligible"
    return "Not tested" if dif == Dif.UNTESTABLE else "Inconclusive"


def item_titles(result: AuditOutcome) -> dict[str, str]:
    worded = {item.name: f"{item.name} ({item.title})" for item in result.responses.items if item.title != item.name}
    return {name: worded.get(name, name) for name in result.items}


def anchors(result: AuditOutcome) -> dict[str, str]:
    return {item: f"item-{number}" for number, item in enumerate(result.items, start=1)}


def grouping_titles(result: AuditOutcome) -> dict[str, str]:
    return {one.group: one.grouped.column.title for one in result.comparisons}


def which_carries(result: AuditOutcome, item: str) -> Iterator[str]:
    """A sentence for each pair of overlapping groupings that flag the item."""
    own = [one for one in result.overlaps if one.item == item]
    titles = {name: quoted(title) for name, title in grouping_titles(result).items()}
    for pair in dict.fromkeys(tuple(sorted((one.group, one.given), key=list(titles).index)) for one in own):
        tested = [one for one in own if {one.group, one.given} == set(pair)]
        remain = [name for name in pair if any(one.remains for one in tested if one.group == name)]
        vanish = [name for name in pair if name not in remain and any(one.group == name and one.held for one in tested)]
        opening = f"{quoted(item)} is flagged for both {titles[pair[0]]} and {titles[pair[1]]}, whose groups overlap."
        if len(remain) == 1 and vanish:
            carrier, other = titles[remain[0]], titles[vanish[0]]
            yield (
                f"{opening} {carrier} carries the gap: it remains with {other} held equal, while the gap by {other} is "
                f"within chance with {carrier} held equal."
            )
        elif len(remain) == 2:
            yield f"{opening} Each has a gap of its own, which remains with the other held equal."
        elif remain:
            yield f"{opening} The gap by {titles[remain[0]]} remains with the other held equal."
        else:
            yield f"{opening} These data cannot tell which of the two carries the gap."
