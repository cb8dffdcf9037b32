"""Each rater's gap between the groups."""

from functools import partial

import pandas as pd

from dif_widgets.errors import listing, quoted
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Text, cautions
from dif_widgets.present.document.numbers import confidence, p_value, precise, span
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.wording.terms import by_reason, several_groups
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Dif, Hypothesis, Standing
from dif_widgets.workflows.raters.outcome import RaterOutcome

from . import wording as words

MAX_ROWS = 120
MAX_REASONS = 8


def _row(result: RaterOutcome, finding: Finding) -> dict[str, object]:
    gap = finding.rows[Hypothesis.UNIFORM]
    change = finding.rows[Hypothesis.NONUNIFORM]
    return {
        "rater": finding.subject,
        "focal": finding.contrast.level,
        "label": words.label(result, finding),
        "verdict": words.VERDICTS[finding.standing],
        "estimate": gap.estimate,
        "se": gap.se,
        "ci_low": gap.ci_low,
        "ci_high": gap.ci_high,
        "p_adjusted": gap.p_adjusted,
        "change": change.estimate,
        "change_p_adjusted": change.p_adjusted,
    }


def gap_table(result: RaterOutcome) -> pd.DataFrame:
    return pd.DataFrame([_row(result, finding) for finding in words.worst_first(result)])


def funnel(result: RaterOutcome) -> list[Figure]:
    rows = gap_table(result).query("se > 0")
    if rows.empty:
        return []
    names = result.responses.groups.names
    focal = "the focal group" if several_groups(result) else f"the {quoted(names[1])} group"
    caption = (
        f"Each rater's gap. Above zero, {focal} is {words.treated(result, True)} by this rater than by the "
        "others; below zero, the reverse. Raters with more shared marks lie to the right, where chance moves them "
        "less. By chance alone, "
        f"{confidence(result.spec.alpha)} stay inside the dashed lines, and nearly all inside the solid ones. A gap "
        "in the shaded band is negligible."
    )
    if any(finding.dif == Dif.NONUNIFORM for finding in result.findings):
        caption += f" A gap that changes with {result.spec.trait} can be flagged and still be small on average."
    drawn = rows[["label", "estimate", "se"]].assign(flagged=rows["verdict"] == words.VERDICTS[Standing.FLAGGED])
    title = f"Gap for {words.equal_work(result)} ({words.unit(result)})"
    levels = (result.spec.alpha, result.spec.alpha / (2 * len(rows)))
    negligible = result.study.scale.bounds[0] / result.study.scale.factor
    return [
        Figure(
            name="funnel",
            caption=caption,
            alt="Each rater's gap against its precision, inside limits that narrow.",
            draw=lambda: charts.raters.funnel(drawn, title, levels, negligible),
        )
    ]


def _untested(result: RaterOutcome) -> list[Block]:
    reasons = by_reason((one.reason, words.label(result, one)) for one in result.findings if one.dif == Dif.UNTESTABLE)
    commonest = sorted(reasons, key=lambda reason: -len(reasons[reason]))
    points = [f"{listing(reasons[reason], 6)}: {reason}" for reason in commonest[:MAX_REASONS]]
    if commonest[MAX_REASONS:]:
        points.append("The table of verdicts gives the reason for each of the others.")
    return cautions("Raters who could not be tested", points, "info")


def gaps(result: RaterOutcome) -> list[Block]:
    scale, frame = result.study.scale, gap_table(result).drop(columns="label")
    if not (tested := int(frame["estimate"].notna().sum())):
        return _untested(result)
    moderate, large = (words.amount(result, bound / scale.factor) for bound in scale.bounds)
    text = (
        f"A rater's gap is positive if the focal group is {words.treated(result, True)} by them than by the "
        "other raters, on the same scripts and relative to the reference group. "
        f"It is negligible below {moderate} and large from {large} "
        f"({scale.bounds[0]:g} and {scale.bounds[1]:g} standard deviations). “{words.VERDICTS[Standing.CLEAR]}” needs "
        "the whole interval to be negligible; otherwise a rater who is not flagged is undetermined."
    )
    usual_error = float(frame["se"].median())
    shown = [TableColumn("rater", "Rater")]
    if several_groups(result):
        shown.append(TableColumn("focal", "Focal group", result.responses.groups.name_of))
    cells = columns(
        *shown,
        TableColumn("verdict", "Verdict"),
        TableColumn("estimate", "Average: Gap", partial(precise, guide=usual_error)),
        TableColumn("ci_low", f"Average: {confidence(result.spec.alpha)} interval", span, ["ci_high"]),
        TableColumn("p_adjusted", "Average: Adjusted p", p_value),
        TableColumn("change", f"With {result.spec.trait}: Change", partial(precise, guide=usual_error)),
        TableColumn("change_p_adjusted", f"With {result.spec.trait}: Adjusted p", p_value),
    )
    table = Table(
        name="gaps",
        caption="The gap of each rater" if tested <= MAX_ROWS else f"The {MAX_ROWS} clearest gaps",
        frame=frame,
        layout=lambda rows: cells(rows.head(min(tested, MAX_ROWS))),
        note=(
            f"In {words.unit(result)}. The change is in the gap, over one standard deviation of the scripts' level. "
            "The p-values are adjusted for all the tests together; the intervals are not."
        ),
        text_columns=len(shown) + 1,
    )
    return [Text(text), table, *_untested(result)]
