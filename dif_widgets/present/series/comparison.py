"""The calibrated test, beside every other estimate of the same gap."""

import numpy as np
import pandas as pd

from dif_widgets.data.notes import Topic
from dif_widgets.errors import listing
from dif_widgets.names import Level
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Text
from dif_widgets.present.document.numbers import NOT_AVAILABLE, fixed, p_clause, p_value, precise, span
from dif_widgets.present.document.tables import Table, TableColumn, columns, with_subheads
from dif_widgets.present.sections.people import notes_on
from dif_widgets.stats.inference import Effect
from dif_widgets.verdict.vocabulary import CALIBRATED, Hypothesis, Status
from dif_widgets.workflows.models.nested import SINGLE_LEVEL, Model

from . import answer
from .calibrations import described
from .wording import SeriesWording

METHOD_TITLES = {CALIBRATED: "Calibrated (the verdict)", "survey": "Survey design", "mh": "Mantel-Haenszel"}
HYPOTHESES = {Hypothesis.UNIFORM: "Uniform", Hypothesis.NONUNIFORM: "Nonuniform", Hypothesis.JOINT: "Both together"}


def _method_title(words: SeriesWording, method: str) -> str:
    return (METHOD_TITLES | {SINGLE_LEVEL: words.comparator, words.published_method: "Published series"})[method]


def _statistic(statistic: float, df: float, method: str, estimate: float, status: str) -> str:
    if status != Status.OK and not np.isfinite(statistic):
        return status
    symbol = "t" if method in (CALIBRATED, "survey") and np.isfinite(estimate) else "χ²"
    return f"{symbol}({df:,g}) = {fixed(statistic)}" + ("" if status == Status.OK else f", {status}")


def _tests(words: SeriesWording) -> Table:
    groups = words.responses.groups
    contrasts = {one.level: one for one in (*groups.contrasts, groups.overall)}

    def adjusted(value: float, method: str, focal: Level) -> str:
        """Show an adjusted p-value. Other methods adjust only single groups' tests, and only if there are several."""
        return p_value(value) if method == CALIBRATED or contrasts[focal] != groups.overall else NOT_AVAILABLE

    cells = columns(
        TableColumn(
            "effect", "Test", lambda effect, focal: HYPOTHESES[effect] + words.whose(contrasts[focal]), ["focal"]
        ),
        TableColumn("estimate", "Estimate", precise, ["se"]),
        TableColumn("ci_low", f"{words.confidence} interval", span, ["ci_high"]),
        TableColumn("statistic", "Statistic", _statistic, ["df", "method", "estimate", "status"]),
        TableColumn("p_value", "p", p_value),
        TableColumn("p_adjusted", "Adjusted p", adjusted, ["method", "focal"]),
    )
    note = (
        f"Estimates are focal minus reference, in {words.units.model}; nonuniform ones are per point of {words.trait}. "
        "Where tests share one error rate, their p-values are adjusted and their intervals widened to hold together."
    )
    if any(finding.by_reliability for finding in words.analysis.findings):
        note += (
            " A calibrated row is for the reliability that shows the effect least clearly; its interval spans them all."
        )
    if any(calibration.skewed for calibration in words.calibrations):
        note += f" The calibrated statistics discount what a skewed {words.trait} score could account for."
    return Table(
        name="tests",
        caption=f"All tests of {words.item}",
        frame=words.result.task(words.analysis.item.name).tests,
        layout=lambda tests: with_subheads(cells(tests), [_method_title(words, method) for method in tests["method"]]),
        note=note,
    )


def _comparators(words: SeriesWording) -> list[Block]:
    sentences = []
    for contrast in words.responses.groups.contrasts:
        whom = words.whose(contrast, " for {}")
        single, own, mh = (
            words.analysis.row(method, Hypothesis.UNIFORM, contrast) for method in (SINGLE_LEVEL, CALIBRATED, "mh")
        )
        if single and own and single.ok and own.ok:
            sentences.append(
                f"{words.comparator_does.format(trait=words.trait)} puts the gap{whom} at "
                f"{precise(single.estimate, single.se)} {words.units.model} ({p_clause(single.p_value)}), against the "
                f"calibrated {precise(own.estimate, own.se)}."
            )
        if mh and mh.ok:
            sentences.append(
                f"Mantel-Haenszel{whom} gives a common odds ratio of {fixed(np.exp(-mh.estimate), 3)} (reference over "
                f"focal) and an ETS delta of {fixed(mh.effect_size)}, which is class {mh.magnitude} "
                f"({p_clause(mh.p_value)}). Class A is negligible, B moderate and C large."
            )
    return [Text(" ".join(sentences))] if sentences else []


def _forest(words: SeriesWording) -> list[Block]:
    rows = []
    for row in words.analysis.rows:
        if row.effect == Hypothesis.UNIFORM and np.isfinite(row.ci_low):
            published = row.method == words.published_method
            label = f"Published {words.model_label(Model.UNIFORM)}" if published else _method_title(words, row.method)
            rows.append(
                (label + words.whose(row.contrast), row.estimate, row.ci_low, row.ci_high, row.method == CALIBRATED)
            )
    for name in () if words.several_groups else words.forest_models:
        if (model := words.analysis.models[name]).converged:
            interval = Effect(model.params["group"], model.bse["group"]).interval(words.result.spec.alpha)
            rows.append((f"{words.model_label(name)}, at {words.trait} zero", *interval, False))
    frame = pd.DataFrame(rows, columns=["label", "estimate", "ci_low", "ci_high", "main"])
    caption = f"The group effect across models, with {words.confidence} intervals."
    alt = "The estimated gap and its interval under each method, around a line at zero."
    title = f"Focal minus reference at equal {words.trait} ({words.units.model})"
    figure = Figure(name="group_effect", caption=caption, alt=alt, draw=lambda: charts.effects.forest(frame, title))
    return [figure] if rows else []


def _opening(words: SeriesWording) -> str:
    if not (calibrations := words.calibrations):
        return f"The calibrated test could not be run. {words.analysis.findings[0].reason}"
    sentences = [
        "The verdict rests on a test built to raise a false alarm in no more than about "
        f"{100 * words.result.spec.alpha:g}% of analyses, for uniform and nonuniform DIF together."
    ]
    for calibration in calibrations:
        whom = f"For {listing(one.name for one in calibration.contrasts)}: " if len(calibrations) > 1 else ""
        description = described(words.responses, calibration)
        sentences += [whom + description.test, description.correction]
    return " ".join(sentences)


def comparison(words: SeriesWording) -> list[Block]:
    notes = notes_on(words.result.task(words.analysis.item.name).notes, Topic.COMPARATORS)
    return [
        Text(_opening(words)),
        *_comparators(words),
        *notes,
        *_forest(words),
        *answer.second_chart(words),
        _tests(words),
    ]
