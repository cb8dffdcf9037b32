"""How far apart the groups are on the trait, and whether DIF changes that."""

from functools import partial
from math import isnan
from typing import Any

import pandas as pd

from dif_widgets.errors import counted, listing, quoted
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Points, Text
from dif_widgets.present.document.numbers import NOT_AVAILABLE, confidence, fixed, whole
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.screen.wording import baseline, scale_column, trait_axis
from dif_widgets.workflows.screen.calibrated.distances import BY_ALL_ITEMS, ChangedComparison
from dif_widgets.workflows.screen.item_sets import ItemSet
from dif_widgets.workflows.screen.outcome import ScreenOutcome

MAX_NAMED = 6
MAX_CHANGES = 8
ASSUMED = "on the assumption that the items' gaps average out, which the data cannot check"


def _placed(result: ScreenOutcome, scale: ItemSet | None = None) -> pd.DataFrame:
    """Return the means that were estimated, which leaves out the reference."""
    frame = result.distances.means.query("linked_by != ''")
    return frame[frame["scale"] == scale.name] if scale and result.has_scales else frame


def on_scale(result: ScreenOutcome, scale: ItemSet) -> str:
    return f" on {scale.described}" if result.has_scales else ""


def _apart(row: Any) -> str:
    if row.ci_low <= 0 <= row.ci_high:
        return f"{quoted(row.name)} does not clearly differ ({fixed(row.ci_low)} to {fixed(row.ci_high)} SD)"
    least, most = map(fixed, sorted([abs(row.ci_low), abs(row.ci_high)]))
    interval = "the data are too few for an interval" if isnan(row.ci_low) else f"{least} to {most}"
    side = "higher" if row.mean > 0 else "lower"
    return f"{quoted(row.name)} is {fixed(abs(row.mean))} SD {side} ({interval})"


def how_far(result: ScreenOutcome, rows: pd.DataFrame, scale: ItemSet) -> str:
    """Say how far these groups' means lie from the baseline. Of many, only the two ends are named."""
    opening = f"In {result.spec.trait}{on_scale(result, scale)}, compared with {baseline(result)}"
    if len(rows) <= MAX_NAMED:
        return f"{opening}, {listing(map(_apart, rows.itertuples()))}"
    lowest, *_, highest = rows.sort_values("mean").itertuples()
    return f"{opening}, {_apart(lowest)} and {_apart(highest)}, with the other {len(rows) - 2} groups between them"


def _summary(result: ScreenOutcome, scale: ItemSet) -> str:
    rows = _placed(result, scale)
    assumed = rows["name"][rows["linked_by"] == BY_ALL_ITEMS]
    if assumed.empty:
        return f"{how_far(result, rows, scale)}."
    whose = "That is" if len(assumed) == len(rows) else f"For {listing(map(quoted, assumed), MAX_NAMED)}, that is"
    return f"{how_far(result, rows, scale)}. {whose} {ASSUMED}, since no clear majority of the items agrees."


def _ending(change: ChangedComparison, gap: float) -> str:
    if abs(gap) <= change.margin:
        return f"they do not clearly differ ({fixed(abs(gap))} SD)"
    return f"{quoted(change.first if gap > 0 else change.second)} is higher by {fixed(abs(gap))} SD"


def _change(result: ScreenOutcome, change: ChangedComparison) -> str:
    return (
        f"{quoted(change.first)} and {quoted(change.second)}{on_scale(result, change.scale)}: if DIF is ignored, "
        f"{_ending(change, change.ignoring_dif)}; if it is allowed for, {_ending(change, change.gap)}."
    )


def _left_open(result: ScreenOutcome) -> str:
    """Return a sentence, with a space before it, on the means in which DIF cannot be allowed for. It may be empty."""
    names = [
        f"{quoted(measured.contrast.name)}{on_scale(result, scale)}"
        for scale, placed in result.distances.placed.items()
        for measured, _ in placed
        if measured.unsettled
    ]
    whose = listing(names, MAX_NAMED)
    return f" That leaves open what DIF does to {whose}, where nothing shows which items are fair." if names else ""


def what_dif_changes(result: ScreenOutcome) -> list[Block]:
    """Say whether allowing for DIF changes which of any two groups is clearly higher."""
    rows, changes, count = _placed(result), result.distances.changes, result.distances.comparisons
    if (rows["linked_by"] == BY_ALL_ITEMS).all():
        return [Text("Whether DIF changes the comparison cannot be said, as nothing shows which items are fair.")]
    moves = (rows["mean"] - rows["mean_ignoring_dif"]).abs()
    most = (
        f"Allowing for it moves {'the mean by' if len(rows) == 1 else 'no mean by more than'} {fixed(moves.max())} SD."
    )
    most += _left_open(result)
    if not changes:
        which = "does not change the comparison" if count == 1 else "changes no comparison"
        return [Text(f"DIF {which} of the groups. {most}")]
    which = "the comparison" if count == 1 else f"{len(changes):,} of the {counted(count, 'comparison')}"
    listed = f" The {MAX_CHANGES} that move most follow." if len(changes) > MAX_CHANGES else ""
    points = Points([_change(result, change) for change in changes[:MAX_CHANGES]])
    return [Text(f"DIF changes {which} of two groups. {most}{listed}"), points]


def _table(result: ScreenOutcome) -> Table:
    frame = result.distances.means
    assumed = (frame["linked_by"] == BY_ALL_ITEMS).any()
    layout = columns(
        TableColumn("name", "Group"),
        *scale_column(result),
        *([TableColumn("linked_by", "Linked by")] if assumed else []),
        TableColumn("people", "People", whole),
        TableColumn("mean", "Mean", fixed),
        TableColumn(
            "ci_low",
            f"{confidence(result.spec.alpha)} interval",
            lambda low, high: NOT_AVAILABLE if isnan(low) or low == high else f"{fixed(low)} to {fixed(high)}",
            ["ci_high"],
        ),
        TableColumn("sd", "SD", fixed),
        TableColumn("mean_ignoring_dif", "Mean, ignoring DIF", fixed),
    )
    note = (
        f"In SDs of {baseline(result)}. The intervals include the error of linking the groups: the anchors might have "
        "been others. “Ignoring DIF” takes every item to work alike in all groups."
    )
    if assumed:
        note += " A mean that is linked by all items assumes that their gaps average out."
    return Table(
        name="group_means",
        caption=f"Each group's {result.spec.trait}",
        frame=frame,
        layout=layout,
        note=note,
        text_columns=1 + result.has_scales + assumed,
    )


def _draw(rows: pd.DataFrame, title: str) -> "charts.style.Chart":
    if rows["mean"].equals(rows["mean_ignoring_dif"]):  # no majority shows what to allow for
        shown = rows[["mean", "ci_low", "ci_high"]].rename(columns={"mean": "estimate"})
        return charts.effects.forest(shown.assign(label=rows["name"], main=True), title)
    return charts.groups.means(rows[["name", "mean", "ci_low", "ci_high", "mean_ignoring_dif"]], title)


def _chart(result: ScreenOutcome, scale: ItemSet, number: int) -> Figure:
    frame = result.distances.means.dropna(subset="mean")
    rows = (frame[frame["scale"] == scale.name] if result.has_scales else frame).sort_values("mean", ascending=False)
    return Figure(
        name="group_means" if number == 1 else f"group_means_{number}",
        caption=f"Each group's mean {result.spec.trait}{on_scale(result, scale)}, with its "
        f"{confidence(result.spec.alpha)} interval.",
        alt="Each group's mean as a point within its interval, beside any other that ignoring DIF gives.",
        draw=partial(_draw, rows, trait_axis(result)),
    )


def in_words(result: ScreenOutcome) -> list[str]:
    """Return a sentence or two for each scale on which the groups could be placed."""
    return [_summary(result, scale) for scale, placed in result.distances.placed.items() if placed]


def group_means(result: ScreenOutcome) -> list[Block]:
    trait = result.spec.trait
    if not (scales := [scale for scale, placed in result.distances.placed.items() if placed]):
        return [Text(f"No model could be fitted, so the groups' {trait} cannot be compared.")]
    not_dif = (
        f"A gap in the mean is not DIF: groups can really differ in {trait}, and a fair test will show it. DIF is a "
        f"gap on one item that remains among people with the same level of {trait}."
    )
    return [
        *map(Text, in_words(result)),
        *what_dif_changes(result),
        Text(not_dif),
        *(_chart(result, scale, number) for number, scale in enumerate(scales, start=1)),
        _table(result),
    ]
