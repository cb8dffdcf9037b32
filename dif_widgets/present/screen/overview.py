"""All of a screen's items at a glance."""

from collections.abc import Sequence
from math import ceil, nan

import numpy as np
import pandas as pd

from dif_widgets.errors import quoted
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Text
from dif_widgets.present.document.numbers import confidence, span, whole
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.wording.direction import below_zero
from dif_widgets.present.wording.sizes import DELTA_IN_A_CHART, MEASURES, size_text
from dif_widgets.present.wording.terms import several_groups
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.scales import ETS_DELTA, ETS_LETTERS
from dif_widgets.verdict.vocabulary import CALIBRATED
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .groups.grid import grids
from .groups.relative import which_scale
from .parts import in_order_of_parts
from .wording import label, scale_column, status

ITEMS_PER_CHART = 40
WITHIN_PARTS = " In a part that moves as a whole, a gap is what the item adds to the part's."
ALT = "Each item's estimated gap with its interval, against the ranges that count as negligible, moderate and large."


def gap_charts(result: ScreenOutcome, findings: Sequence[Finding], name: str) -> list[Figure]:
    """Return a chart of the gaps for each measure of size, split so that it fits a page."""
    by_measure: dict[str, list[Finding]] = {}
    for finding in findings:
        by_measure.setdefault(finding.widest_scale.measure, []).append(finding)
    pages = [
        [same[at] for at in page]
        for same in by_measure.values()
        for page in np.array_split(np.arange(len(same)), ceil(len(same) / ITEMS_PER_CHART))
    ]
    return [_gap_chart(result, page, f"{name}_{at}" if at > 1 else name) for at, page in enumerate(pages, start=1)]


def _gap_chart(result: ScreenOutcome, findings: Sequence[Finding], name: str) -> Figure:
    scale = findings[0].widest_scale
    lettered = scale.measure in ("ets_delta", "sd_units")
    bands = [f"{scale.letter(band)}: {band}" if lettered else str(band) for band in ETS_LETTERS]
    rows = [(_chart_label(result, found), *found.widest, found.flagged) for found in findings]
    frame = pd.DataFrame(rows, columns=["label", "estimate", "ci_low", "ci_high", "main"])
    frame["item"] = [found.subject for found in findings]  # for a click in the wizard
    title = f"Gap at equal {result.spec.trait} ({MEASURES[scale.measure]})"
    return Figure(
        name=name,
        caption=_caption(result, findings, name.startswith("verdict")),
        alt=ALT,
        draw=lambda: charts.effects.against_bands(frame, title, scale.bounds, bands),
    )


def _chart_label(result: ScreenOutcome, finding: Finding) -> str:
    name = label(result, finding)
    if finding.step:
        return f"{name}, {finding.step}"
    return f"{name}, at {finding.widest_at} {result.spec.trait}" if finding.changes_with_ability else name


def _caption(result: ScreenOutcome, findings: Sequence[Finding], widest_only: bool) -> str:
    focal = "the focal group" if several_groups(result) else quoted(findings[0].contrast.name)
    text = (
        f"{'The gaps of most concern' if widest_only else 'The gaps'} between {result.spec.measured.peers}, with "
        f"{confidence(result.spec.alpha)} intervals. Left of zero, {focal} {below_zero(result)}."
    )
    text += which_scale(result)
    if any(finding.flagged for finding in findings):
        text += " Items to review are in colour."
    if any(not one.detectable and one.size().low * one.size().high > 0 for one in findings):
        text += " Among many items, some intervals miss zero by chance."
    return text + DELTA_IN_A_CHART if findings[0].widest_scale.measure == "ets_delta" else text


def _by_part(result: ScreenOutcome) -> list[Finding]:
    places = {item: place for place, item in enumerate(in_order_of_parts(result))}
    return sorted(map(result.as_answered, result.findings), key=lambda finding: places[finding.subject])


def summary_table(result: ScreenOutcome) -> Table:
    anchors = {(measured.contrast, measured.scale): measured.anchors for measured in result.measurements}
    rows = []
    for found in _by_part(result):
        reference_people, focal_people = result.answered[found.contrast][found.subject]
        size, low, high = found.size() if found.gaps else (nan, nan, nan)
        rows.append(
            {
                "item": found.subject,
                "focal": found.contrast.name,
                **({"scale": result.scale_of(found.subject).name} if result.has_scales else {}),
                "reference_people": reference_people,
                "focal_people": focal_people,
                "verdict": status(found),
                "anchor": anchors[found.contrast, result.scale_of(found.subject)][result.index_of(found.subject)],
                "size": size,
                "low": low,
                "high": high,
                "measure": found.scale.measure,
            }
        )
    layout = columns(
        TableColumn("item", "Item"),
        *(scale_column(result) if result.spec.scales else []),
        *([TableColumn("focal", "Focal group")] if several_groups(result) else []),
        TableColumn("verdict", "Verdict"),
        TableColumn("anchor", "Anchor", lambda anchor: "yes" if anchor else ""),
        TableColumn("reference_people", "Answered: Reference", whole),
        TableColumn("focal_people", "Answered: Focal", whole),
        TableColumn("size", "Average gap: Size", size_text, ["measure"]),
        TableColumn("low", "Average gap: Interval", span, ["high"]),
    )
    return Table(
        name="items",
        caption="Every item's verdict",
        frame=pd.DataFrame(rows),
        layout=layout,
        note=f"Below zero, the focal group {below_zero(result)}. The anchors put the groups on one scale."
        + (WITHIN_PARTS if any(one.moves for one in result.bundles) else "")
        + which_scale(result),
        text_columns=3 + several_groups(result) + bool(result.spec.scales),
    )


def steps_frame(result: ScreenOutcome) -> pd.DataFrame:
    """Return the gap at every step of every rating, in ETS delta."""
    findings = map(result.as_answered, result.by_method[CALIBRATED])
    rows = [
        (one.subject, one.contrast.level, name, *gap.times(ETS_DELTA.factor))
        for one in findings
        for name, gap in one.steps.items()
    ]
    return pd.DataFrame(rows, columns=["item", "focal", "step", "estimate", "ci_low", "ci_high"])


def overview(result: ScreenOutcome) -> list[Block]:
    charts = grids(result) or gap_charts(result, [one for one in _by_part(result) if one.gaps], "overview")
    return [*charts, summary_table(result)] if charts else [Text("No item could be tested.")]
