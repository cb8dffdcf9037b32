"""Each item's gap before and after matching, and the background that accounts for the change."""

from collections.abc import Sequence
from math import nan

import pandas as pd

from dif_widgets.errors import listing, quoted
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Text
from dif_widgets.present.document.numbers import confidence, fixed, span
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.screen.wording import item_title, status
from dif_widgets.present.wording.direction import below_zero
from dif_widgets.present.wording.sizes import MEASURES, size_text
from dif_widgets.verdict.finding import Finding
from dif_widgets.workflows.background.changes import STILL_THERE, Change, Fate
from dif_widgets.workflows.background.outcome import MatchedOutcome

MAX_DRAWN = 20
STAGES = {"before": "Before matching", "after": "After matching"}
FATES = {
    Fate.REMAINS: "Remains",
    Fate.REVEALED: "Shows only after",
    Fate.EXPLAINED: "Explained",
    Fate.UNSETTLED: "Unsettled",
    Fate.NONE: "",
}


def _sized(result: MatchedOutcome, finding: Finding, stage: str) -> dict[str, float | str]:
    size, low, high = result.as_answered(finding).size() if finding.gaps else (nan, nan, nan)
    return {stage: size, f"{stage}_low": low, f"{stage}_high": high, f"verdict_{stage}": status(finding)}


def frame(result: MatchedOutcome, changes: Sequence[Change]) -> pd.DataFrame:
    return pd.DataFrame(
        {"item": one.item, "focal": one.after.contrast.level, "measure": one.after.scale.measure}
        | _sized(result, one.before, "before")
        | _sized(result, one.after, "after")
        | {"flag": one.fate.value, "accounted_for_by": listing(one.causes)}
        for one in changes
    )


def shares_frame(result: MatchedOutcome) -> pd.DataFrame:
    """Return each covariate's share of the change, for the items whose change background accounts for."""
    rows = [
        (one.item, one.after.contrast.level, name, share)
        for one in result.changes
        if one.causes and one.shares
        for name, share in one.shares.by_size.items()
    ]
    return pd.DataFrame(rows, columns=["item", "focal", "covariate", "share"])


def of_interest(result: MatchedOutcome) -> list[Change]:
    """Return the changes of the items that are flagged before or after matching."""
    return [change for fate in FATES if fate != Fate.NONE for change in result.with_fate(fate)]


def table(result: MatchedOutcome, changes: Sequence[Change], caption: str) -> Table:
    layout = columns(
        TableColumn("item", "Item", lambda name: item_title(result, name)),
        TableColumn("flag", "Flag", lambda fate: FATES[Fate(fate)]),
        TableColumn("accounted_for_by", "The change goes with"),
        TableColumn("before", "Before matching: Gap", size_text, ["measure"]),
        TableColumn("before_low", "Before matching: Interval", span, ["before_high"]),
        TableColumn("after", "After matching: Gap", size_text, ["measure"]),
        TableColumn("after_low", "After matching: Interval", span, ["after_high"]),
    )
    note = (
        f"Average gaps between {result.spec.measured.peers}. Below zero, "
        f"{quoted(result.responses.groups.names[1])} {below_zero(result)}."
    )
    if any(one.before.held_by or one.after.held_by for one in changes):
        note += " Where a part of the test moves as a whole, the flag is that part's, and an item's gap is within it."
    return Table(
        name="background", caption=caption, frame=frame(result, changes), layout=layout, note=note, text_columns=3
    )


def figures(result: MatchedOutcome) -> list[Figure]:
    """Return a chart of the flagged items' gaps for each measure of size."""
    drawn = [change for change in of_interest(result) if change.before.gaps and change.after.gaps][:MAX_DRAWN]
    measures = dict.fromkeys(change.after.scale.measure for change in drawn)
    return [_figure(result, [one for one in drawn if one.after.scale.measure == measure]) for measure in measures]


def _figure(result: MatchedOutcome, changes: Sequence[Change]) -> Figure:
    scale = changes[0].after.scale
    rows = pd.DataFrame(
        [
            (f"{one.item}, {stage}", *result.as_answered(finding).size(), stage == "after")
            for one in changes
            for stage, finding in zip(STAGES, (one.before, one.after), strict=True)
        ],
        columns=["label", "estimate", "ci_low", "ci_high", "main"],
    )
    title = f"Gap at equal {result.spec.measured} ({MEASURES[scale.measure]})"
    return Figure(
        name="background",
        caption=f"Gaps before matching, in grey, and after it, with {confidence(result.spec.alpha)} intervals. A gap "
        "that moves to zero goes with background and not with the group.",
        alt="Two estimates with intervals for each flagged item: before matching and after it.",
        draw=lambda: charts.effects.against_bands(rows, title, scale.bounds),
    )


def totals(result: MatchedOutcome) -> str:
    """Say what the gaps come to in the focal group's total with its background left in, beside the matched figure."""
    pairs = zip(result.before.impact.itertuples(), result.impact.itertuples(), strict=True)
    known = [(old, new) for old, new in pairs if pd.notna(old.net) and pd.notna(new.net)]
    if len(result.impact) > 1 or not known or not result.with_fate(Fate.EXPLAINED):
        return ""
    (old, new), name = known[0], quoted(result.responses.groups.names[1])
    return (
        f"With its background left in, the gaps move the total of a person in {name} by {fixed(old.net)} points "
        f"({span(old.net_low, old.net_high)}). With it held equal, they move it by {fixed(new.net)}."
    )


def section(result: MatchedOutcome) -> list[Block]:
    reference, focal = map(quoted, result.responses.groups.names)
    opening = (
        f"The test was screened twice: on the groups as they are, and with {reference} weighted to have the background "
        f"of {focal}. The verdict is the second, so it lists the gaps that go with the group itself. {STILL_THERE} "
        "Whether it is fair to them is a question for people who know the subject."
    )
    texts = [Text(text) for text in (opening, totals(result)) if text]
    return [*texts, *figures(result), table(result, result.changes, "Every item's gap before and after matching")]
