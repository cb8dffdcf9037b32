"""What the raters' severity did to a task's gap."""

import numpy as np
import pandas as pd

from dif_widgets.data.disclosure import MIN_SHOWN
from dif_widgets.data.ratings import means
from dif_widgets.errors import counted, quoted
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Text
from dif_widgets.present.document.numbers import fixed, p_value, precise, span
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.series.wording import SeriesWording
from dif_widgets.verdict.vocabulary import Hypothesis
from dif_widgets.workflows.propensity.outcome import PropensityOutcome
from dif_widgets.workflows.propensity.severity import Severity

FOR_A_PAPER = (
    "Each rater's severity and slope on {trait} (the latter with a weak prior around a trend in the rater's "
    "share of focal members) were estimated within persons, and removed from each person's mean rating before "
    "matching."
)
LIMIT = (
    "Only the raters' severity and use of the scale were taken out. One rater's bias against a group counts here as "
    "the task's; the rater workflow looks for that."
)


def in_brief(severity: Severity) -> str:
    return (
        f"The marks came from {counted(len(severity.names), 'rater')}, and were first corrected for how harsh each "
        "one is, so that the luck of the draw does not count."
    )


def rater_table(severity: Severity) -> pd.DataFrame:
    marks = np.bincount(severity.raters)
    own = {"rater": severity.names, "pool": severity.pools + 1, "marks": marks}
    enough = marks >= MIN_SHOWN
    frames = (
        pd.DataFrame({"item": name, **own, "severity": np.where(enough, task.severity, np.nan)})
        for name, task in severity.tasks.items()
    )
    return pd.concat(frames, ignore_index=True)


def _luck(severity: Severity, words: SeriesWording) -> str:
    ratings, task = severity.ratings, severity.tasks[words.analysis.item.name]
    opening = f"The {ratings.size:,} marks came from {counted(len(severity.names), 'rater')}."
    if severity.pool_count == len(severity.names):
        return f"{opening} Nobody was marked twice, so matching on the rater is what takes severity out."
    reference, focal = means(task.severity[severity.raters], ratings.groups.codes)
    names = list(map(quoted, ratings.groups.names))
    luck = f"were {precise(abs(focal - reference))} points {'harsher' if focal > reference else 'kinder'}"
    if words.target:
        often = "less often" if focal > reference else "more often"
        luck = f"gave {words.target} {fixed(100 * abs(focal - reference), 1)} percentage points {often}"
    return (
        f"{opening} Their severity, measured where they marked the same people, has a standard deviation of "
        f"{precise(task.severity[severity.raters].std())} points. On average, the raters of the {names[1]} group "
        f"{luck} than those of the "
        f"{names[0]} group. Severity, and differences in how much of the scale each rater uses, were taken out of "
        "each person's mean mark. Every result here is for the corrected marks."
    )


def with_and_without(result: PropensityOutcome, words: SeriesWording) -> list[Block]:
    severity, name = result.matching.study.severity, words.analysis.item.name
    assert severity
    findings = {
        "Marks as given": result.uncorrected[name],
        "Corrected for raters (the verdict)": words.analysis.findings[0],
    }
    rows = {label: finding.rows[Hypothesis.UNIFORM] for label, finding in findings.items()}
    frame = pd.DataFrame(
        [(label, row.estimate, row.se, row.ci_low, row.ci_high, row.p_adjusted) for label, row in rows.items()],
        columns=["marks", "estimate", "se", "ci_low", "ci_high", "p_adjusted"],
    )
    layout = columns(
        TableColumn("marks", "Marks"),
        TableColumn("estimate", "Gap", precise, ["se"]),
        TableColumn("ci_low", f"{words.confidence} interval", span, ["ci_high"]),
        TableColumn("p_adjusted", "Adjusted p", p_value),
    )
    gap = f"Focal minus reference at equal {words.trait}"
    note = f"{gap}, in {words.units.model}, by the same test on the same matched sets."
    table = Table(
        name="severity_gap",
        caption="The gap with and without the correction for raters",
        frame=frame,
        layout=layout,
        note=note,
    )
    if not np.isfinite(frame["ci_low"]).all():
        return [Text(_luck(severity, words)), table]
    drawn = frame.rename(columns={"marks": "label"}).assign(main=[False, True])
    figure = Figure(
        name="severity_gap",
        caption="The gap before and after the correction for raters. The difference is the luck of the draw.",
        alt="Two estimates of the gap with their intervals: for the marks as given, and corrected for raters.",
        draw=lambda: charts.effects.forest(drawn, f"{gap} ({words.units.model})"),
    )
    return [Text(_luck(severity, words)), figure, table]
