"""All of a screen's items at a glance."""

from collections.abc import Sequence
from math import ceil, nan

import numpy as np
import pandas as pd

from dif_widgets.errors import quoted
from dif_widgets.present.blocks import Block, Figure, Text
from dif_widgets.present.charts import later
from dif_widgets.present.first_page import DELTA
from dif_widgets.present.numbers import NOT_AVAILABLE, span, whole
from dif_widgets.present.tables import Column, Table, columns
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.scales import ETS_LETTERS
from dif_widgets.verdict.vocabulary import Dif
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .wording import MEASURES, focal_name, label, several_groups, size_text, status

ITEMS_PER_CHART = 40
ALT = "Each item's estimated gap with its interval, against the ranges that count as negligible, moderate and large."


def answered(result: ScreenOutcome, finding: Finding) -> tuple[int, int]:
    """How many of the reference and of the focal group answered the item."""
    reference, focal = result.answered[finding.focal][finding.item]
    return int(reference), int(focal)


def gap_charts(result: ScreenOutcome, findings: Sequence[Finding], name: str) -> list[Figure]:
    """One for each measure of size, split so that it fits a page."""
    by_measure: dict[str, list[Finding]] = {}
    for finding in findings:
        by_measure.setdefault(finding.scale.measure, []).append(finding)
    figures: list[Figure] = []
    for measure, same in by_measure.items():
        scale, lettered = same[0].scale, measure in ("ets_delta", "sd_units")
        bands = [f"{scale.letter(band)}: {band}" if lettered else str(band) for band in ETS_LETTERS]
        for places in np.array_split(np.arange(len(same)), ceil(len(same) / ITEMS_PER_CHART)):
            part = [same[at] for at in places]
            rows = [(_chart_label(result, found), *found.size(found.widest_at), found.flagged) for found in part]
            frame = pd.DataFrame(rows, columns=["label", "estimate", "ci_low", "ci_high", "main"])
            frame["item"] = [found.item for found in part]  # for a click in the wizard
            title = f"Gap at equal ability ({MEASURES[measure]})"
            draw = later("charts.effects.against_bands", frame, title, scale.bounds, bands)
            own_name = f"{name}_{len(figures) + 1}" if figures else name
            figures.append(Figure(own_name, _caption(result, part, name == "verdict"), ALT, draw))
    return figures


def _chart_label(result: ScreenOutcome, finding: Finding) -> str:
    name = label(result, finding)
    return f"{name}, at {finding.widest_at} ability" if finding.dif == Dif.NONUNIFORM else name


def _caption(result: ScreenOutcome, findings: Sequence[Finding], widest_only: bool) -> str:
    text = (
        f"{'The clearest gaps' if widest_only else 'The gaps'} between equally able people, with "
        f"{100 * (1 - result.spec.alpha):g}% intervals. Left of zero favours "
        f"{quoted(result.responses.groups.names[0])}."
    )
    if any(finding.flagged for finding in findings):
        text += " Items to review are in colour."
    if any(not one.detectable and one.size().low * one.size().high > 0 for one in findings):
        text += " Among many items, some intervals miss zero by chance."
    return text + DELTA if findings[0].scale.measure == "ets_delta" else text


def summary_table(result: ScreenOutcome) -> Table:
    anchors = {measured.focal: measured.anchors for measured in result.measurements}
    rows = [
        (
            found.item,
            focal_name(result, found),
            *answered(result, found),
            status(found),
            bool(anchors[found.focal][result.place_of(found.item)]),
            *(found.size() if found.gaps else (nan, nan, nan)),
            found.scale.measure,
        )
        for found in result.findings
    ]
    names = ["item", "focal", "reference_people", "focal_people", "verdict", "anchor", "size", "low", "high", "measure"]
    layout = columns(
        Column("item", "Item"),
        *([Column("focal", "Focal group")] if several_groups(result) else []),
        Column("verdict", "Verdict"),
        Column("anchor", "Anchor", lambda anchor: "yes" if anchor else ""),
        Column("reference_people", "Answered: Reference", whole),
        Column("focal_people", "Answered: Focal", whole),
        Column("size", "Average gap: Size", _size, ["measure"]),
        Column("low", "Average gap: Interval", span, ["high"]),
    )
    return Table(
        name="items",
        caption="Every item's verdict",
        frame=pd.DataFrame(rows, columns=names),
        layout=layout,
        note="A positive gap favours the focal group. The anchors put the groups on one scale in the calibrated test.",
        text_columns=4 if several_groups(result) else 3,
    )


def _size(size: float, measure: str) -> str:
    return NOT_AVAILABLE if np.isnan(size) else size_text(size, measure)


def overview(result: ScreenOutcome) -> list[Block]:
    charts = gap_charts(result, [finding for finding in result.findings if finding.gaps], "overview")
    return [*charts, summary_table(result)] if charts else [Text("No item could be tested.")]
