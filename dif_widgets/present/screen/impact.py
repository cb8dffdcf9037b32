"""What DIF does to the test's scores."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from dif_widgets.errors import counted, listing, quoted
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Points, Text
from dif_widgets.present.document.numbers import confidence, fixed, percent, span
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.wording.direction import passing
from dif_widgets.workflows.screen.calibrated.measurement import Measurement
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .wording import has_blanks, scale_column, trait_axis

MAX_GROUPS_DRAWN = 4


def _on_scale(result: ScreenOutcome, row: Any) -> str:
    return f"on {result.measurements[row.Index].scale.described}" if result.has_scales else ""


def _sentence(result: ScreenOutcome, row: Any) -> str:
    name = quoted(result.responses.groups.name_of(row.focal))
    on = _on_scale(result, row)
    took = on or (
        f"over the {row.items_each:.0f} or so items that they answered" if has_blanks(result) else "on the whole test"
    )
    if row.net_low <= 0 <= row.net_high:
        text = (
            f"For {name}, the gaps come to no clear change in the total: {span(row.net_low, row.net_high)} points "
            f"{took}."
        )
        measured = result.measurements[row.Index]
        if measured.comparison and measured.comparison.linking.moving:
            text += " That is so unsure because it turns on which part of the test is taken as the standard."
    else:
        least, most = sorted([abs(row.net_low), abs(row.net_high)])
        amount = f"about {fixed(abs(row.net))} points ({fixed(least)} to {fixed(most)}) {took}"
        text = f"DIF {'costs' if row.net < 0 else 'gives'} a person in {name} {amount}."
        if result.spec.target is not None or result.spec.measured.named:  # more may then be no gain
            text = f"DIF {'lowers' if row.net < 0 else 'raises'} the total of a person in {name} by {amount}."
        if result.spec.target is not None:
            text += " The total counts answers of interest."
    if result.spec.cut_score is None:
        return text
    verb = "reach the cut score" if result.spec.measured.named else "pass"
    return f"{text} {percent(row.pass_rate)} of them {verb}; without DIF, {percent(row.fair_pass_rate)} would."


def in_brief(result: ScreenOutcome) -> str:
    """Say what DIF does to the total of each group that has a flagged item."""
    rows = result.impact.dropna(subset="net").itertuples()
    return " ".join(_sentence(result, row) for row in rows if row.flagged)


def _table(result: ScreenOutcome) -> Table:
    layout = columns(
        TableColumn("focal", "Group", result.responses.groups.name_of),
        *scale_column(result),
        TableColumn("score_gap", "Gap in scores", fixed),
        TableColumn("net", "From DIF: Net", fixed),
        TableColumn("net_low", "From DIF: Interval", span, ["net_high"]),
        TableColumn("unsigned", "Either way: Size", fixed),
        TableColumn("unsigned_low", "Either way: Interval", span, ["unsigned_high"]),
    )
    note = (
        f"In points per person, focal minus reference, with {confidence(result.spec.alpha)} intervals. “Either way” "
        "does not let a fall for some people cancel a rise for others."
    )
    if not (result.spec.anchor or result.spec.ability):
        note += " The intervals allow for the choice of anchors."
    return Table(
        name="impact",
        caption="What DIF does to the total",
        frame=result.impact,
        layout=layout,
        note=note,
        text_columns=1 + result.has_scales,
    )


def _pass_rates(result: ScreenOutcome) -> Table:
    layout = columns(
        TableColumn("focal", "Group", result.responses.groups.name_of),
        TableColumn("reference_pass_rate", f"{passing(result)}: Reference", percent),
        TableColumn("pass_rate", f"{passing(result)}: Focal", percent),
        TableColumn("fair_pass_rate", f"{passing(result)}: Focal, without DIF", percent),
        TableColumn("pass_change", "Percentage points from DIF: Change", lambda change: fixed(100 * change, 1)),
        TableColumn(
            "pass_change_low",
            "Percentage points from DIF: Interval",
            lambda low, high: span(100 * low, 100 * high),
            ["pass_change_high"],
        ),
    )
    frame = result.impact.filter(regex="focal|pass")
    note = "A person's total is that of the items that they answered."
    rates = "Shares with" if result.spec.measured.named else "Pass rates at"
    caption = f"{rates} a total of {result.spec.cut_score:g} or more"
    return Table(name="pass_rates", caption=caption, frame=frame, layout=layout, note=note)


def curves(result: ScreenOutcome, measured: Measurement) -> list[Figure]:
    contrast, scale = measured.contrast, measured.scale
    total = f"total on {scale.described}" if result.has_scales else "total"
    names = [contrast.reference, contrast.name]
    trait, axis = result.spec.trait, trait_axis(result)
    totals, gaps = result.fitted[contrast, scale].test_curves(result.counted_in(scale), result.spec.alpha)
    return [
        Figure(
            name="test_curves",
            caption=f"The expected {total} at each level of {trait}, for {quoted(contrast.name)} and "
            f"{contrast.quoted_reference}. Without DIF the two lines would be one.",
            alt=f"Two rising lines, one for each group, of the expected total against {trait}.",
            draw=lambda: charts.curves.expected_scores(totals, None, names, axis, "Expected total", False),
        ),
        Figure(
            name="test_gap",
            caption=f"The gap between those lines, with its interval. Below zero, {quoted(contrast.name)} totals less.",
            alt=f"The gap in the expected total against {trait}, as a line within a band.",
            draw=lambda: charts.curves.gap_by_ability(gaps, axis, "Gap in the expected total"),
        ),
    ]


def impact(result: ScreenOutcome) -> list[Block]:
    known = result.impact.dropna(subset="net")
    if known.empty:
        return [Text("What DIF does to the scores cannot be estimated, as nothing shows which items are fair.")]
    differing = known[known["unsigned"] > 0]
    if differing.empty:
        text = "No item's gap is clear of chance, so there is nothing to add up."
    else:
        text = (
            "This adds up every gap that is clear of chance, flagged or not, since small gaps can add up and large "
            "ones can cancel. It follows the model's curves, so it need not equal the sum of the items' own averages."
        )
        if len(result.measurements) == 1:
            text += f" {_sentence(result, next(differing.itertuples()))}"
    drawn = [result.measurements[row] for row in differing.nlargest(MAX_GROUPS_DRAWN, "unsigned").index]
    return [
        Text(text),
        *([] if differing.empty else [_table(result)]),
        *([] if result.spec.cut_score is None else [_pass_rates(result)]),
        *(figure for measured in drawn for figure in curves(result, measured)),
    ]


def _left(result: ScreenOutcome, before: Any, after: Any) -> str:
    name = f"{quoted(result.responses.groups.name_of(after.focal))} {_on_scale(result, after)}".strip()
    if not before.unsigned > 0:
        return f"For {name}, no gap was clear of chance to begin with."
    was = f"Before, it came to {fixed(before.net)} ({span(before.net_low, before.net_high)})."
    if not after.unsigned > 0:
        return f"For {name}, no gap that is clear of chance is left. {was}"
    side = "raises the total" if after.net > 0 else "lowers the total"
    clear = side if after.net_low * after.net_high > 0 else "is no clear change"
    return (
        f"For {name}, the DIF that is left comes to {fixed(after.net)} points "
        f"({span(after.net_low, after.net_high)}), which {clear}. {was}"
    )


def impact_left(result: ScreenOutcome, dropped: Sequence[str]) -> list[Block]:
    """Say what DIF still does to the total without the dropped items, from the same model and with no refit."""
    if not dropped:
        return [Text(" ".join(["No item is dropped, so the effect on scores stays as it is.", in_brief(result)]))]
    staying = result.scored.copy()
    staying[list(map(result.index_of, dropped))] = False
    if not staying.any():
        return [Text("With these items dropped, no test is left.")]
    pairs = zip(result.impact.itertuples(), result.impact_without(dropped).itertuples(), strict=True)
    if not (lines := [_left(result, before, after) for before, after in pairs if pd.notna(after.net)]):
        return [Text("The effect that is left cannot be estimated, as nothing shows which items are fair.")]
    left = counted(int(staying.sum()), "item")
    rests = f"the scales have {left} between them" if result.has_scales else f"the total rests on {left}"
    text = f"Without {listing(map(quoted, dropped), 6)}, {rests}. Items to revise count as they are now."
    if result.spec.cut_score is not None:
        text += " The cut score has to be set again."
    return [Text(text), Points(lines)]
