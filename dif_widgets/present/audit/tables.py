"""An audit's own tables."""

from collections.abc import Mapping
from functools import partial
from math import isnan, nan

import pandas as pd

from dif_widgets.present.document.numbers import (
    confidence,
    fixed,
    p_value,
    percent,
    precise,
    span,
    whole,
)
from dif_widgets.present.document.tables import Table, TableColumn, columns, with_subheads
from dif_widgets.present.wording.direction import below_zero, direction_heading, passing, what_lower_means
from dif_widgets.present.wording.sizes import bounds_of, review_note, size_label, size_text
from dif_widgets.present.workflow_outlines import outline_of_part
from dif_widgets.thresholds import MIN_GROUP
from dif_widgets.workflows.audit.outcome import AuditOutcome
from dif_widgets.workflows.audit.plan import Along

from .cells import Cell, any_part, as_frame, grouping_titles, item_titles, verdict_word, workflow_outline

OVERLAP_COLUMNS = (
    "item",
    "group",
    "focal",
    "given",
    "effect",
    "alone",
    "estimate",
    "ci_low",
    "ci_high",
    "p_value",
    "remains",
)
COMPARISON = TableColumn("focal", "Comparison", lambda *sides: " against ".join(filter(None, sides)), ["reference"])


def _have_counts(cells: list[Cell]) -> bool:
    return any(not isnan(cell.answered[1]) for cell in cells)


def _about_trends(cells: list[Cell]) -> str:
    text = " Along an amount, the size is the gap's whole span, which is below zero if the gap falls or dips."
    return text if any(cell.finding.contrast.is_a_trend for cell in cells) else ""


def review(result: AuditOutcome, cells: list[Cell]) -> Table:
    flagged = sorted((cell for cell in cells if cell.to_review), key=lambda cell: cell.finding.concern, reverse=True)
    bounds = bounds_of(cell.finding for cell in flagged)
    words = workflow_outline(result)
    people = TableColumn("people", "People", whole)
    layout = columns(
        TableColumn("item", words.noun.capitalize(), item_titles(result).__getitem__),
        COMPARISON,
        TableColumn("scores_lower", direction_heading(any_part(result))),
        TableColumn("magnitude", "Gap", partial(size_label, bounds), ["size", "measure"]),
        TableColumn("size", "Size", lambda size, measure: size_text(abs(size), measure), ["measure"]),
        *([people] if _have_counts(flagged) else []),
    )
    return Table(
        name="review",
        caption=f"{words.noun.capitalize()}s to review",
        frame=as_frame(result, flagged) if flagged else as_frame(result, cells).head(0),
        layout=layout,
        note=review_note([cell.finding for cell in flagged], words.terms.peers) + what_lower_means(any_part(result)),
        text_columns=4,
    )


def gaps(result: AuditOutcome, cells: list[Cell], caption: str, anchors: Mapping[str, str] | None = None) -> Table:
    """Tabulate the cells' gaps. With `anchors`, several items go under subheads that a link can reach."""
    people = [
        TableColumn("reference_people", "Answered: Reference", whole),
        TableColumn("focal_people", "Answered: Group", whole),
    ]
    layout = columns(
        COMPARISON,
        TableColumn("dif", "Verdict", verdict_word, ["magnitude"]),
        TableColumn("size", "Gap", size_text, ["measure"]),
        TableColumn("low", f"{confidence(result.spec.alpha)} interval", span, ["high"]),
        *(people if _have_counts(cells) else []),
    )
    titles, trait = item_titles(result), workflow_outline(result).terms.trait

    def by_item(frame: pd.DataFrame) -> pd.DataFrame:
        return with_subheads(layout(frame), frame["item"].map(titles))

    return Table(
        name="grid",
        caption=caption,
        frame=as_frame(result, cells),
        layout=layout if anchors is None else by_item,
        note=(
            f"Below zero, the first group {below_zero(any_part(result))}. A gap that changes with {trait} is given "
            f"where it is widest.{_about_trends(cells)}"
        ),
        text_columns=2,
        anchors={titles[item]: anchor for item, anchor in (anchors or {}).items()},
    )


def impact(result: AuditOutcome) -> Table | None:
    """Tabulate what DIF does to each group's total, or return None unless the workflow looks at a whole test."""
    rows = []
    for one in result.comparisons:
        if one.outcome and (own := outline_of_part(one.outcome).impact()) is not None:
            about = {"focal": one.focal_name, "reference": one.reference_name}
            rows += [{"group": one.group, **row} | about for row in own[own["focal"] == one.focal].to_dict("records")]
    if not rows:
        return None
    frame = pd.DataFrame(rows)
    rates = [
        TableColumn("pass_rate", f"{passing(any_part(result))}: Now", percent),
        TableColumn("fair_pass_rate", f"{passing(any_part(result))}: Without DIF", percent),
    ]
    layout = columns(
        COMPARISON,
        *([TableColumn("scale", "Scale")] if "scale" in frame else []),
        TableColumn("flagged", "Items flagged", whole),
        TableColumn("score_gap", "Gap in scores", fixed),
        TableColumn("net", "From DIF: Points", fixed),
        TableColumn(
            "net_low", "From DIF: Likely range", lambda low, high: f"{fixed(low)} to {fixed(high)}", ["net_high"]
        ),
        *(rates if "pass_rate" in frame else []),
    )
    note = (
        "In points per person, over the items that they answered. Below zero, the first group totals less. Only gaps "
        "that are clear of chance count as DIF here, and a group with none is left out."
    )
    return Table(
        name="impact",
        caption="What DIF does to each group's total",
        frame=frame,
        layout=lambda every: layout(every[every["unsigned"] > 0]),
        note=note,
        text_columns=1 + ("scale" in frame),
    )


def groups(result: AuditOutcome) -> Table:
    """Tabulate the groups. The size of one that is too small to test is left out, as it could point to a person."""
    rows = []
    for grouped in dict.fromkeys(one.grouped for one in result.comparisons):
        sizes, column = grouped.sizes(), grouped.column
        own = [one for one in result.comparisons if one.grouped is grouped]
        roles = [(own[0].reference_name, "reference", sizes[grouped.reference].sum())] if grouped.reference else []
        roles += [(one.focal_name, "focal" if one.outcome else "not tested", sizes[one.code]) for one in own]
        if isinstance(grouped, Along):
            roles = [("Everyone with a value", "along the amount", grouped.responses.headcount_of(grouped.known))]
        rows += [(column.name, name, role, size if size >= MIN_GROUP else nan) for name, role, size in roles]
    layout = columns(
        TableColumn("name", "Group"),
        TableColumn("role", "Role"),
        TableColumn("people", "People", lambda size: f"under {MIN_GROUP}" if isnan(size) else whole(size)),
    )
    titles = grouping_titles(result)
    return Table(
        name="groups",
        caption="The groups",
        frame=pd.DataFrame(rows, columns=["group", "name", "role", "people"]),
        layout=lambda frame: with_subheads(layout(frame), frame["group"].map(titles)),
        text_columns=2,
    )


def overlap(result: AuditOutcome) -> Table:
    names = {(one.group, one.focal): one.focal_name for one in result.comparisons}
    rows = []
    for one in result.overlaps:
        estimate, low, high = one.held or (nan, nan, nan)
        focal = names[one.group, one.focal]
        rows.append(
            {"item": one.item, "group": one.group, "focal": focal, "given": one.given, "effect": one.effect.value}
            | {"alone": one.alone, "estimate": estimate, "ci_low": low, "ci_high": high}
            | {"p_value": one.p_value, "remains": one.remains}
        )
    frame = pd.DataFrame(rows, columns=OVERLAP_COLUMNS)
    layout = columns(
        TableColumn("item", workflow_outline(result).noun.capitalize()),
        TableColumn("focal", "Group"),
        TableColumn("given", "Held equal", grouping_titles(result).__getitem__),
        TableColumn("effect", "Effect"),
        TableColumn("alone", "Alone", precise),
        TableColumn("estimate", "With it held equal: Estimate", precise),
        TableColumn("ci_low", "With it held equal: Interval", span, ["ci_high"]),
        TableColumn("p_value", "With it held equal: p", p_value),
    )
    note = (
        "On the scale of each model. The analysis was repeated within each group held equal, and the estimates pooled."
    )
    caption = "Overlapping groupings, each given the other"
    return Table(name="overlap", caption=caption, frame=frame, layout=layout, note=note, text_columns=4)
