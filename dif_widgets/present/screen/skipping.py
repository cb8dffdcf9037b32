"""The items that equally able people leave blank at different rates."""

import pandas as pd

from dif_widgets.errors import listing, quoted
from dif_widgets.present.document.blocks import Block, Text
from dif_widgets.present.document.numbers import fixed, p_value, span
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.wording.terms import several_groups
from dif_widgets.workflows.screen.outcome import ScreenOutcome

COLUMNS = ["item", "focal", "estimate", "ci_low", "ci_high", "p_adjusted", "differs", "verdict_turns"]
MAX_NAMED = 6


def skipping_frame(result: ScreenOutcome) -> pd.DataFrame:
    unsettled, alpha = result.skipping.unsettled, result.spec.alpha
    rows = []
    for one in result.skipping.gaps:
        turns = (one.item, one.contrast) in unsettled
        rows.append((one.item, one.contrast.level, *one.gap.interval(alpha), one.p_adjusted, one.significant, turns))
    return pd.DataFrame(rows, columns=COLUMNS)


def skipping_in_brief(result: ScreenOutcome) -> str:
    """Name the groups that leave some items blank much more often than their equals. It is empty if none does."""
    items: dict[tuple[str, str], list[str]] = {}
    for one in sorted(result.skipping.gaps, key=lambda one: -abs(one.gap.estimate)):
        if one.matters:
            pair = quoted(one.contrast.name), one.contrast.quoted_reference
            items.setdefault(pair if one.gap.estimate > 0 else pair[::-1], []).append(quoted(one.item))
    peers = result.spec.measured.peers
    return " ".join(
        f"People in {more} leave {listing(names, MAX_NAMED)} blank more often than {peers} in {less}."
        for (more, less), names in items.items()
    )


def skipping(result: ScreenOutcome) -> list[Block]:
    frame, trait = skipping_frame(result), result.spec.measured
    if not frame["differs"].any():
        return [Text(f"No item is left blank clearly more often by one group than by {trait.peers} in the other.")]
    layout = columns(
        TableColumn("item", "Item"),
        *([TableColumn("focal", "Focal group", result.responses.groups.name_of)] if several_groups(result) else []),
        TableColumn("verdict_turns", "Verdict turns on it", lambda turns: "yes" if turns else "no"),
        TableColumn("estimate", "Gap in blanks: Size", lambda share: fixed(100 * share, 1)),
        TableColumn("ci_low", "Gap in blanks: Interval", lambda low, high: span(100 * low, 100 * high), ["ci_high"]),
        TableColumn("p_adjusted", "p" if result.spec.p_adjust == "none" else "Adj. p", p_value),
    )
    text = (
        f"{trait.peers_opening} leave these items blank at different rates. A blank may say nothing, or stand for an "
        f"answer that would have been {'the lowest' if trait.named else 'wrong'}, so the test was screened both ways. "
        "The calibrated test is inconclusive where the two disagree."
    )
    table = Table(
        name="skipping",
        caption="Items that the groups leave blank at different rates",
        frame=frame,
        layout=lambda every: layout(every[every["differs"]]),
        note="In percentage points, focal minus reference. Items that were not reached count as blank.",
        text_columns=3 if several_groups(result) else 2,
    )
    return [Text(text), table]
