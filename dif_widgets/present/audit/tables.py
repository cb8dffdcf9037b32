"""An audit's own tables."""

from collections.abc import Mapping
from math import isnan, nan

import pandas as pd

from dif_widgets.present.numbers import NOT_AVAILABLE, fixed, p_value, precise, span, whole
from dif_widgets.present.outline import outline_of
from dif_widgets.present.screen.wording import UNITS, size_label, size_text
from dif_widgets.present.tables import Column, Table, columns, with_subheads
from dif_widgets.verdict.thresholds import MIN_GROUP
from dif_widgets.verdict.vocabulary import Magnitude
from dif_widgets.workflows.audit.outcome import AuditOutcome

from .cells import Cell, as_frame, grouping_titles, item_titles, verdict_word


def joined(frames: Mapping[str, list[pd.DataFrame]]) -> pd.DataFrame:
    """The analyses' tables as one, with each one's grouping in front."""
    parts = [
        frame.rename(columns={"group": "level"}).pipe(lambda own, name=name: own.assign(group=name)[["group", *own]])
        for name, own in frames.items()
        for frame in own
    ]
    return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)


def _size(size: float, measure: str) -> str:
    return NOT_AVAILABLE if isnan(size) else size_text(size, measure)


def review(result: AuditOutcome, cells: list[Cell], noun: str) -> Table:
    flagged = sorted((cell for cell in cells if cell.to_review), key=lambda cell: cell.finding.concern, reverse=True)
    bounds = {cell.finding.scale.measure: cell.finding.scale.bounds for cell in flagged}

    def word(dif: str, magnitude: str, size: float, measure: str) -> str:
        unclear = magnitude == Magnitude.UNDETERMINED
        return verdict_word(dif, magnitude) if unclear else size_label(magnitude, abs(size), bounds[measure][1])

    counted_by_item = any(not isnan(cell.answered[0]) for cell in flagged)
    people = Column("focal_people", "People", lambda focal, others: whole(focal + others), ["reference_people"])
    layout = columns(
        Column("item", noun.capitalize(), item_titles(result).__getitem__),
        Column("focal", "Comparison", "{} against {}".format, ["reference"]),
        Column("scores_lower", "Who scores lower"),
        Column("dif", "Gap", word, ["magnitude", "size", "measure"]),
        Column("size", "Size", lambda size, measure: _size(abs(size), measure), ["measure"]),
        *([people] if counted_by_item else []),
    )
    scales = "; ".join(f"{low:g} and {high:g} {UNITS[measure]}" for measure, (low, high) in bounds.items())
    note = f"Lower means lower than equally able people in the other group. Moderate and large begin at {scales}."
    if "ets_delta" in bounds:
        note += " Delta is a standard scale for DIF: a gap of 1 is worth about 10 right answers in 100 at most."
    caption = f"{noun.capitalize()}s to review"
    return Table(name="review", caption=caption, frame=as_frame(flagged), layout=layout, note=note, text_columns=4)


def gaps(result: AuditOutcome, cells: list[Cell], caption: str, anchors: Mapping[str, str] | None = None) -> Table:
    """With `anchors`, of several items under subheads that a link can reach."""
    counted_by_item = any(not isnan(cell.answered[0]) for cell in cells)
    people = [
        Column("reference_people", "Answered: Reference", whole),
        Column("focal_people", "Answered: Group", whole),
    ]
    layout = columns(
        Column("focal", "Comparison", "{} against {}".format, ["reference"]),
        Column("dif", "Verdict", verdict_word, ["magnitude"]),
        Column("size", "Gap", _size, ["measure"]),
        Column("low", f"{100 * (1 - result.spec.alpha):g}% interval", span, ["high"]),
        *(people if counted_by_item else []),
    )
    titles = item_titles(result)
    return Table(
        name="grid",
        caption=caption,
        frame=as_frame(cells),
        layout=(lambda frame: with_subheads(layout(frame), frame["item"].map(titles)))
        if anchors is not None
        else layout,
        note="A gap below zero is against the first group. One that changes with ability is given where it is widest.",
        text_columns=2,
        anchors={titles[item]: anchor for item, anchor in (anchors or {}).items()},
    )


def impact(result: AuditOutcome) -> Table | None:
    """Only a workflow that looks at a whole test has one."""
    rows = []
    for one in result.comparisons:
        if one.outcome and (own := outline_of(one.outcome).impact()) is not None:
            (row,) = own[own["focal"] == one.focal].to_dict("records")
            rows.append({"group": one.group, **row, "focal": one.focal_name, "reference": one.reference_name})
    if not rows:
        return None
    frame = pd.DataFrame(rows)
    passing = [
        Column("pass_rate", "Passing: Now", _percent),
        Column("fair_pass_rate", "Passing: Without DIF", _percent),
    ]
    layout = columns(
        Column("focal", "Comparison", "{} against {}".format, ["reference"]),
        Column("flagged", "Items flagged", whole),
        Column("score_gap", "Gap in scores", fixed),
        Column("net", "From DIF: Points", lambda net, size: "none found" if size == 0 else fixed(net), ["unsigned"]),
        Column(
            "net_low",
            "From DIF: Likely range",
            lambda low, high: f"{fixed(low)} to {fixed(high)}" if low < high else NOT_AVAILABLE,
            ["net_high"],
        ),
        *(passing if "pass_rate" in frame else []),
    )
    note = (
        "In points per person, over the items that they answered. Below zero, the first group loses. Only gaps that "
        "are clear of chance count as DIF here."
    )
    return Table(name="impact", caption="What DIF does to each group's total", frame=frame, layout=layout, note=note)


def _percent(share: float) -> str:
    return NOT_AVAILABLE if pd.isna(share) else f"{fixed(100 * share, 1)}%"


def groups(result: AuditOutcome) -> Table:
    """The size of a group that is too small to test is left out, as it could point to a person."""
    rows = []
    for grouped in dict.fromkeys(one.grouped for one in result.comparisons):
        sizes, column = grouped.sizes(), grouped.column
        own = [one for one in result.comparisons if one.grouped is grouped]
        roles = [(own[0].reference_name, "reference", sizes[grouped.reference].sum())]
        roles += [(one.focal_name, "focal" if one.outcome else "not tested", sizes[one.place]) for one in own]
        rows += [(column.name, name, role, size if size >= MIN_GROUP else nan) for name, role, size in roles]
    layout = columns(
        Column("name", "Group"),
        Column("role", "Role"),
        Column("people", "People", lambda size: f"under {MIN_GROUP}" if isnan(size) else whole(size)),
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
    rows = [
        (
            one.item,
            one.group,
            names[one.group, one.focal],
            one.given,
            one.effect.value,
            one.alone,
            *(one.held or [nan] * 3),
            one.p_value,
            one.remains,
        )
        for one in result.overlaps
    ]
    frame = pd.DataFrame(
        rows,
        columns=[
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
        ],
    )
    layout = columns(
        Column("item", "Item"),
        Column("focal", "Group"),
        Column("given", "Held equal", grouping_titles(result).__getitem__),
        Column("effect", "Effect"),
        Column("alone", "Alone", precise),
        Column("estimate", "With it held equal: Estimate", precise),
        Column("ci_low", "With it held equal: Interval", span, ["ci_high"]),
        Column("p_value", "With it held equal: p", p_value),
    )
    note = (
        "On the scale of each model. The analysis was repeated within each group held equal, and the estimates pooled."
    )
    caption = "Overlapping groupings, each given the other"
    return Table(name="overlap", caption=caption, frame=frame, layout=layout, note=note, text_columns=4)
