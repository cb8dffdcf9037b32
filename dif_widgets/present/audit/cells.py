"""An audit's findings as one record for each item and comparison, and in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import nan
from typing import Any

import pandas as pd

from dif_widgets.errors import quoted
from dif_widgets.present.outline import Outline
from dif_widgets.present.wording.direction import who_scores_lower
from dif_widgets.present.wording.terms import name_and_title
from dif_widgets.present.workflow_outlines import outline_of_part
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Dif, Magnitude
from dif_widgets.workflows.audit.outcome import AuditOutcome, GroupComparison
from dif_widgets.workflows.outcome import Outcome


@dataclass(frozen=True, kw_only=True)
class Cell:
    comparison: GroupComparison
    part: Outcome
    finding: Finding  # with the signs of the answers given
    explained_by: list[str]  # the groupings that carry this gap

    @property
    def to_review(self) -> bool:
        return self.finding.flagged and self.finding.magnitude != Magnitude.NEGLIGIBLE

    @property
    def answered(self) -> tuple[float, float]:
        """Return how many of the reference and of the focal group answered. Both are NaN for a rater."""
        if self.finding.contrast.is_a_trend:
            return nan, self.part.people_answering(self.finding)
        answered = self.part.answered[self.finding.contrast]
        reference, focal = answered.get(self.finding.subject, (nan, nan))
        return reference, focal


def any_part(result: AuditOutcome) -> Outcome:
    """Return one of the analyses, for what they all share."""
    return next(iter(result.parts.values()))


def workflow_outline(result: AuditOutcome) -> Outline[Any]:
    """Return one analysis's outline, for the words of the workflow, which all the analyses share."""
    return outline_of_part(any_part(result))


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
            finding=one.outcome.as_answered(one.findings[item]),
            explained_by=explained.get((item, one.group, one.focal), []),
        )
        for item in result.items
        for one in result.comparisons
        if one.outcome and item in one.findings
    ]


def as_frame(result: AuditOutcome, cells: list[Cell]) -> pd.DataFrame:
    """Return a row for each cell. Its size is the gap that gave the magnitude, which may be at one end or step."""
    rows = []
    for cell in cells:
        found, trend = cell.finding, cell.finding.contrast.is_a_trend
        size, low, high = found.widest if found.gaps else (nan, nan, nan)
        reference_people, focal_people = cell.answered
        rows.append(
            {
                "item": found.subject,
                "group": cell.comparison.group,
                "focal": f"along {cell.comparison.grouped.column.title}" if trend else cell.comparison.focal_name,
                "reference": "" if trend else cell.comparison.reference_name,
                "dif": found.dif.value,
                "magnitude": found.magnitude.value,
                "scores_lower": who_scores_lower(cell.part, found) if found.flagged else "",
                "size": size,
                "low": low,
                "high": high,
                "measure": found.widest_scale.measure,
                "reference_people": reference_people,
                "focal_people": focal_people,
                "people": cell.part.people_answering(found),
            }
        )
    return pd.DataFrame(rows)


def verdict_word(dif: str, magnitude: str) -> str:
    if dif in (Dif.UNIFORM, Dif.NONUNIFORM):
        return "Size unclear" if magnitude == Magnitude.UNDETERMINED else magnitude.capitalize()
    if dif == Dif.NONE:
        return "Undecided" if magnitude == Magnitude.UNDETERMINED else "Negligible"
    return "Not tested" if dif == Dif.UNTESTABLE else "Inconclusive"


def item_titles(result: AuditOutcome) -> dict[str, str]:
    worded = {item.name: name_and_title(item) for item in result.responses.items}
    return {name: worded.get(name, name) for name in result.items}


def anchors(result: AuditOutcome) -> dict[str, str]:
    return {item: f"item-{number}" for number, item in enumerate(result.items, start=1)}


def grouping_titles(result: AuditOutcome) -> dict[str, str]:
    return {one.group: one.grouped.column.title for one in result.comparisons}


def which_carries(result: AuditOutcome, item: str) -> Iterator[str]:
    """Yield a sentence for each pair of overlapping groupings that flag the item."""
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
