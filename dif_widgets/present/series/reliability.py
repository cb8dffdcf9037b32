"""How the gap depends on the reliability of the one ability score."""

import pandas as pd

from dif_widgets.errors import quoted
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Figure
from dif_widgets.present.document.numbers import fixed
from dif_widgets.workflows.series.findings import SeriesFinding
from dif_widgets.workflows.series.reliability import ReliabilityCurve

from .gaps import Gap
from .wording import SeriesWording


def _between(low: float, high: float) -> str:
    return f"of {fixed(low)}" if low == high else f"from {fixed(low)} to {fixed(high)}"


def holds_throughout(words: SeriesWording, finding: SeriesFinding) -> str:
    """Say over which reliabilities a statement of certainty holds, or nothing where the reliability is known."""
    if (curve := finding.by_reliability) is None:
        return ""
    return f" This holds for any reliability of {words.ability_columns} {_between(curve.low, curve.high)}."


def ends_differ(words: SeriesWording, finding: SeriesFinding, curve: ReliabilityCurve) -> bool:
    """Say whether the gap reads differently at the lowest and at the highest reliability."""
    low, high = (Gap(words, finding, gap=gap.interval(curve.alpha)) for gap in curve.gaps)
    return low.amount != high.amount


def at_both_ends(words: SeriesWording, finding: SeriesFinding, curve: ReliabilityCurve) -> str:
    low, high = (Gap(words, finding, gap=gap.interval(curve.alpha)) for gap in curve.gaps)
    return (
        f"At equal {words.trait}, {high.opening} {high.sized} if the reliability is {fixed(curve.high)}, and "
        f"{low.sized} if it is {fixed(curve.low)}."
    )


def what_turns(words: SeriesWording, finding: SeriesFinding, curve: ReliabilityCurve) -> str:
    focal, stretches = quoted(finding.contrast.name), curve.stretches
    reference = quoted(finding.contrast.reference)
    shows = {
        -1: f"that the {reference} group {words.exceeds}",
        0: "no clear gap",
        1: f"that the {focal} group {words.exceeds}",
    }
    clauses = "; ".join(f"{shows[sign]} for a reliability {_between(low, high)}" for low, high, sign in stretches[::-1])
    found = (
        f"At equal {words.trait}, the data show {clauses}."
        if len(stretches) > 1
        else "Whether DIF is found depends on how much."
    )
    return f"Every score holds some error, and error in {words.ability_columns} can create a gap or hide one. {found}"


def curves(words: SeriesWording) -> pd.DataFrame:
    """Return each focal group's gap at each reliability, in standard units."""
    tables = [
        (one.by_reliability.table.set_index("reliability") * one.scale.factor)
        .reset_index()
        .assign(focal=one.contrast.level)
        for one in words.analysis.findings
        if one.by_reliability
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def figure(words: SeriesWording, marked: float | None = None) -> list[Figure]:
    """Return the chart of the gap against reliability, or none where the reliability is known."""
    if (table := curves(words)).empty:
        return []
    caption = (
        f"The average gap on {words.item} at equal {words.trait}, with its likely range, for each reliability that "
        f"{words.ability_columns} may have. A reliability of 1 means a score with no error. Above zero the focal "
        f"group {words.exceeds} than the {quoted(words.groups[0])} group. In the unshaded middle a gap is "
        "negligible."
    )
    frame = table.assign(focal=table["focal"].map(words.responses.groups.name_of))
    bounds = words.analysis.findings[0].scale.bounds
    title = f"Gap ({words.units.standard})"
    alt = f"The estimated gap with its interval, against the reliability of the {words.trait} score."
    return [
        Figure(
            name="reliability",
            caption=caption,
            alt=alt,
            draw=lambda: charts.effects.by_reliability(frame, title, bounds, marked, words.trait.name),
        )
    ]
