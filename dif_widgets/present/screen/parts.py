"""A test's scales, bundles and found parts, and what the groups' gaps on them mean."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import nan

import numpy as np
import pandas as pd

from dif_widgets.errors import counted, listing, quoted
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Points, Text
from dif_widgets.present.document.numbers import confidence, fixed, span
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.wording.terms import several_groups
from dif_widgets.stats.latent.structure.parts import residual_correlations
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Dif
from dif_widgets.workflows.screen.calibrated.bundles import BundleFinding
from dif_widgets.workflows.screen.calibrated.fitted import FittedModel
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .wording import scale_column, status

MAX_ITEMS_DRAWN = 80
MAX_SCALES_DRAWN = 6
BUNDLE_COLUMNS = [
    *("bundle", "items", "found", "focal", "dif", "magnitude", "favours", "estimate", "ci_low", "ci_high"),
    *("effect_size", "p_adjusted", "moves", "correlation", "scale", "reason"),
]
DECIDE = (
    "Decide whether what each part's items share is meant to be measured. If it is, make that part a scale, and its "
    "items will be judged within it. If it is not, have experts review the part as a whole."
)


def in_order_of_parts(result: ScreenOutcome) -> list[str]:
    """Return the items by scale, and within that by part, with those in no part last."""
    ordered = []
    for scale in result.scales:
        ordered += [item for one in result.bundles if one.scale == scale for item in one.bundle.items]
        ordered += scale.items
    return list(dict.fromkeys(ordered))


def as_a_whole(result: ScreenOutcome, one: BundleFinding) -> str:
    """Say what a flagged bundle does to scores."""
    finding, bundle = one.finding, one.bundle
    gap, *limits = finding.gaps[finding.widest_at]
    least, most = sorted(map(abs, limits))
    which = f"{bundle.name}, which go together" if bundle.found else f"the items of {bundle.described}"
    alike = (own for own in result.bundles if (own.scale, own.finding.contrast) == (one.scale, finding.contrast))
    others = "the items that anchor the test" if any(own.moves and own != one for own in alike) else "the other items"
    if result.spec.ability or set(result.spec.anchor or ()) & set(one.scale.items):
        others = "the anchors that were given"
    who, peers = quoted(finding.contrast.name), f"in {finding.contrast.quoted_reference}"
    if finding.contrast.is_a_trend:
        who, peers = f"a person at the 90th percentile of {quoted(finding.contrast.grouping)}", "at the 10th"
    return (
        f"On {which}, {who} totals about {fixed(abs(gap))} points {'more' if gap > 0 else 'less'} ({fixed(least)} to "
        f"{fixed(most)}) than people {peers} who are equal on {others}. That is a {finding.magnitude} gap."
    )


def facts_on_wholes(told: Sequence[str], findings: Iterable[Finding]) -> list[tuple[str, str]]:
    """Return a fact for each flagged part, and one on the items that are inconclusive because of them."""
    held = len({finding.subject for finding in findings if finding.held_by})
    unsettled = (
        f"The data cannot show whether what {'these' if len(told) == 1 else 'such'} items share is meant to be "
        f"measured, so {held} of them {'is' if held == 1 else 'are'} neither flagged nor cleared."
    )
    return [*(("As a whole", text) for text in told), *([("Their items", unsettled)] if held else [])]


def parts_headline(findings: Sequence[Finding]) -> str:
    """Count the parts that these findings flag, in a sentence that is empty if there are none."""
    if not (count := len({finding.subject for finding in findings})):
        return ""
    which = f"{'one part' if count == 1 else f'{count} parts'} of the test as a whole"
    along = any(finding.contrast.is_a_trend for finding in findings)
    return f"There is a gap on {which}." if along else f"The groups differ on {which}."


def scales_in_brief(result: ScreenOutcome) -> str:
    """Say that separate scales were found, or return an empty string."""
    if not result.scales[0].found:
        return ""
    named = "; ".join(scale.name for scale in result.scales)
    return (
        f"The items make {len(result.scales)} scales that hardly correlate, so each item was compared within its own: "
        f"{named}."
    )


def parts_method(result: ScreenOutcome) -> str:
    sentences = ["Each scale had a model of its own."] * result.has_scales
    if result.scales[0].found:
        sentences.append("The scales were found from the items' correlations (Henseler et al., 2015).")
    if any(one.bundle.found for one in result.bundles):
        sentences.append("Parts were found by clustering the residual correlations of a model with one trait.")
    if result.bundles:
        sentences.append(
            "Each part of the test had a trait of its own, as in the testlet model (Bradlow et al., 1999), and a test "
            "of the gap that its items shared. Where most of them shared one, they were compared with one another."
        )
    return " ".join(sentences)


def bundles_frame(result: ScreenOutcome) -> pd.DataFrame:
    """Return a row for each bundle and focal group. The estimate is in points, and `effect_size` in SDs."""
    rows = []
    for one in result.bundles:
        finding, test = one.finding, next(iter(one.finding.rows.values()))
        about = [one.bundle.name, ", ".join(one.bundle.items), one.bundle.found, finding.contrast.level]
        verdict = [finding.dif.value, finding.magnitude.value, finding.favours.value]
        gap = finding.gaps[finding.widest_at] if finding.gaps else (nan, nan, nan)
        size = finding.size().estimate if finding.gaps else nan
        rows.append(
            [*about, *verdict, *gap, size, test.p_adjusted, one.moves, one.correlation, one.scale.name, finding.reason]
        )
    return pd.DataFrame(rows, columns=BUNDLE_COLUMNS).drop(columns=[] if result.has_scales else ["scale"])


def _bundles(result: ScreenOutcome) -> Table:
    frame = bundles_frame(result)
    verdicts = [one.finding.magnitude.value if one.flagged else status(one.finding) for one in result.bundles]
    layout = columns(
        *scale_column(result),
        TableColumn("bundle", "Part"),
        *([TableColumn("focal", "Focal group", result.responses.groups.name_of)] if several_groups(result) else []),
        TableColumn("verdict", "Verdict"),
        TableColumn("correlation", "Correlation", fixed),
        TableColumn("effect_size", "Gap: SDs", fixed),
        TableColumn("estimate", "Gap: Points", fixed),
        TableColumn("ci_low", "Gap: Interval", span, ["ci_high"]),
    )
    below = "the focal group totals less than people who are equal on the other items"
    if result.responses.groups.overall.is_a_trend:
        below = "the total falls from the amount's 10th percentile to its 90th, among people equal on the other items"
    note = (
        f"The gap is the one that a part's items share, in their total, with a {confidence(result.spec.alpha)} "
        f"interval. Below zero, {below}. The correlation is that of the part's trait with the general one."
    )
    return Table(
        name="bundles",
        caption="Each part as a whole",
        frame=frame,
        layout=lambda every: layout(every.assign(verdict=verdicts)),
        note=note,
        text_columns=2 + several_groups(result) + result.has_scales,
    )


def _residuals(result: ScreenOutcome, model: FittedModel) -> Figure:
    measured, comparison = model.measured, model.comparison
    parts = np.where(comparison.fit.form.parts < 0, len(measured.parts), comparison.fit.form.parts)
    order = np.argsort(parts, kind="stable")
    every = [*result.spec.items, *result.responses.scores]
    names = [every[index] for index in measured.item_indices[order]]
    residuals = residual_correlations(comparison.correlations, comparison.implied)[np.ix_(order, order)]
    edges = np.searchsorted(parts[order], np.arange(len(measured.parts) + 1)).tolist()
    where = f" in {measured.scale.described}" if result.has_scales else ""
    return Figure(
        name="residuals",
        caption=f"How each pair of items{where} still correlates, within groups, once one trait is allowed for. Orange "
        "pairs have more in common than that explains." + (" The parts are outlined." if measured.parts else ""),
        alt="A grid of items by items, coloured by their residual correlations.",
        draw=lambda: charts.residuals.heat_map(names, residuals, list(pairwise(edges))),
    )


def residual_charts(result: ScreenOutcome) -> list[Figure]:
    """Return each scale's heat map, from its largest comparison, with those that have parts first."""
    by_size = sorted(result.fitted.values(), key=lambda model: model.measured.responses.size)
    models = {model.measured.scale: model for model in by_size if model.measured.item_indices.size <= MAX_ITEMS_DRAWN}
    return [_residuals(result, model) for model in sorted(models.values(), key=lambda model: not model.measured.parts)]


def parts(result: ScreenOutcome) -> list[Block]:
    blocks: list[Block] = []
    if result.has_scales:
        how = "hardly correlate" if result.scales[0].found else "are meant to measure different things"
        blocks.append(
            Text(f"The {counted(len(result.scales), 'scale')} {how}, so each item is compared within its own.")
        )
        named = ((f"Scale {at}" if one.found else one.name, one.items) for at, one in enumerate(result.scales, start=1))
        blocks.append(Points([f"{name}: {listing(items, 60)}." for name, items in named]))
    if not result.bundles:
        return blocks
    every = dict.fromkeys(one.bundle for one in result.bundles)
    blocks += [
        Text(
            "The items of a part have more in common than the test's trait, as when they share a passage or a topic. "
            "The model allows for that. If most of a part's items share a gap, that is one finding, and an item is "
            "flagged only for what it adds to it."
        ),
        Points([f"{'Found in the data' if one.found else one.name}: {listing(one.items, 60)}." for one in every]),
        _bundles(result),
    ]
    untested = dict.fromkeys(
        f"{one.bundle.name}: {one.finding.reason}"
        for one in result.bundles
        if one.finding.dif in (Dif.UNTESTABLE, Dif.INCONCLUSIVE)
    )
    drawn = len({one.scale for one in result.bundles})
    return [*blocks, *map(Text, untested), *residual_charts(result)[: min(drawn, MAX_SCALES_DRAWN)]]
