"""A simulation study, as a section."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dif_widgets.errors import counted, listing
from dif_widgets.options import checks as check
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Notice, Section, Text
from dif_widgets.present.document.numbers import NOT_AVAILABLE, fixed, precise
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.simulation.study import ENOUGH_POWER, Study
from dif_widgets.verdict.vocabulary import CALIBRATED

if TYPE_CHECKING:
    from dif_widgets.present.charts.style import Chart

MANY_FAILED = 0.05
MISSED = "Even the largest DIF tried would be missed more than one time in five."
UNITS = {"sd_units": "standard deviations", "ets_delta": "ETS delta"}
MEASURES = {
    "flagged": (
        "Share of data sets flagged",
        "How often DIF is reported. With no DIF this is the false-alarm rate; otherwise it is the power.",
    ),
    "bias": (
        "Bias of the estimated gap",
        "How far the estimated gap is from the true one, on average, on the model's scale.",
    ),
    "coverage": ("Share of intervals that hold the truth", "How often the interval holds the true gap."),
}


def _settings(study: Study) -> pd.DataFrame:
    """Return the settings that vary, with DIF in its standard size."""
    columns = study.summary[study.varied].map(lambda value: value if isinstance(value, int | float) else str(value))
    if "dif" in columns:
        sizes = study.summary["true_size"]
        both_ways = sizes.min() < 0 < sizes.max()
        columns.insert(0, f"Size of DIF ({UNITS[study.designs[0].scale.measure]})", sizes if both_ways else sizes.abs())
    return columns.drop(columns="dif", errors="ignore")


def _figure(study: Study, name: str, methods: Mapping[str, str] | None = None) -> Figure:
    """Chart one measure for these methods, by their titles, or else for all."""
    settings, (title, caption) = _settings(study), MEASURES[name]
    methods = methods or study.designs[0].methods
    axis, *others = [*settings] or ["Condition"]
    panels = [", ".join(f"{key} = {settings[key][row]}" for key in others) for row in study.summary.index]
    low, high = study.interval(name)
    frame = pd.DataFrame(
        {
            "x": settings.get(axis, "As given"),
            "panel": panels,
            "method": study.summary["method"].map(methods),
            "value": study.summary[name],
            "low": low,
            "high": high,
        }
    ).dropna(subset=["method", "value"])
    lines = {"flagged": [study.alpha, ENOUGH_POWER], "bias": [0.0], "coverage": [1 - study.alpha]}[name]
    caption = f"{caption} Bars are 95% Monte Carlo intervals, from {_runs(study)} for each point."
    return Figure(
        name=name,
        caption=caption,
        alt=f"{title}, by condition and method.",
        draw=lambda: charts.rates.by_condition(frame, sorted(methods.values()), axis, title, lines, name != "bias"),
    )


def _runs(study: Study) -> str:
    return counted(study.runs_done, "run")


def _unfinished(study: Study) -> list[Block]:
    if study.finished:
        return []
    title = f"A provisional result, from {study.runs_done:,} of {study.planned_runs:,} runs"
    return [Notice(title, ["With more runs, each rate may move anywhere within its bar."])]


def _size_found(study: Study) -> str:
    """Say what size of DIF a power curve finds, and how sure the number of runs makes that."""
    if (size := study.detectable) is None:
        return ""
    low, high = study.interval("flagged")
    least, most = study.size_found(high), study.size_found(low)
    if np.isinf(least):
        return MISSED
    if np.isinf(most) and not study.finished:
        return "The runs so far are too few to say what size of DIF would be found four times in five."
    if np.isinf(size):
        return f"{MISSED} More runs could change that."
    unit = UNITS[study.designs[0].scale.measure]
    found = f"DIF of about {fixed(size)} ({unit}) or more would be found at least four times in five."
    if np.isinf(most):
        return f"{found} More runs could put that size well above this."
    return f"{found} Within the simulation's margin of error, that size is {fixed(least)} to {fixed(most)}."


def _false_alarms(study: Study) -> str:
    null = study.summary[~study.summary["has_dif"]]
    if null.empty:
        return ""
    rates = null.groupby("method")["flagged"].mean()
    titles = study.designs[0].methods
    each = (f"{rates[method]:.0%} for the {title[0].lower()}{title[1:]}" for method, title in titles.items())
    return f"With no DIF, the rate of false alarms {'was' if study.finished else 'so far is'} {listing(each)}."


def _false_alarms_in_brief(study: Study) -> str:
    rates = study.summary["flagged"][~study.summary["has_dif"] & (study.summary["method"] == CALIBRATED)]
    return "" if rates.empty else f"With no DIF, the rate of false alarms was {rates.mean():.0%}."


def _reading(study: Study, plain: bool) -> str:
    calibrated = study.summary[study.summary["method"] == CALIBRATED]
    failed = calibrated["failed"].sum() / calibrated["runs"].sum()
    untestable = f"{failed:.0%} of the simulated data sets were untestable, and count as not flagged."
    how = (
        f"The study has {counted(len(study.designs), 'condition')}, with {_runs(study)} of each and seed {study.seed}."
    )
    false_alarms = _false_alarms(study)
    if plain:
        how = f"Each point in the chart comes from {counted(study.runs_done, 'simulated sample')}."
        false_alarms = _false_alarms_in_brief(study)
    sentences = [
        untestable if failed > MANY_FAILED else "",
        _size_found(study),
        study.designs[0].copied,
        how,
        false_alarms if failed < 1 else "",
    ]
    return " ".join(filter(None, sentences))


def _share(value: float, low: float, high: float) -> str:
    return NOT_AVAILABLE if np.isnan(value) else f"{value:.0%} ({100 * low:.0f}–{100 * high:.0f})"


def _amount(value: float, error: float) -> str:
    return NOT_AVAILABLE if np.isnan(value) else f"{precise(value, error)} ({precise(error)})"


def _table(study: Study) -> Table:
    settings = _settings(study).map(lambda value: f"{value:.3g}" if isinstance(value, float) else str(value))
    shares = ["flagged", "inconclusive"] if study.summary["inconclusive"].any() else ["flagged"]
    limits = {}
    for name in [*shares, "coverage"]:
        limits[f"{name}_low"], limits[f"{name}_high"] = study.interval(name)
    measures = columns(
        TableColumn("method", "Method", study.designs[0].methods.__getitem__),
        *(TableColumn(name, name.capitalize(), _share, [f"{name}_low", f"{name}_high"]) for name in shares),
        TableColumn("bias", "Bias", _amount, ["bias_se"]),
        TableColumn("coverage", "Coverage", _share, ["coverage_low", "coverage_high"]),
        TableColumn("failed", "Failed"),
    )
    note = (
        "In brackets: a share's 95% Monte Carlo interval, and the bias's standard error. A failed fit counts as not "
        "flagged, and is left out of bias and coverage."
    )
    return Table(
        name="simulation",
        caption=f"Simulation results, from {_runs(study)} of each condition",
        frame=study.summary,
        layout=lambda summary: settings.join(measures(summary.assign(**limits))),
        note=note,
        text_columns=settings.shape[1] + 1,
    )


def section(study: Study, plain: bool = False) -> Section:
    """Return a study's section. A `plain` one, for readers with no statistics, only says how often DIF is found."""
    title = "Is the sample big enough?" if study.designs[0].copied else "Simulation study"
    blocks = [*_unfinished(study), Text(_reading(study, plain))]
    if plain:
        caption = (
            "How often DIF would be reported in samples like these. Bars show the simulation's own margin of error."
        )
        figure = _figure(study, "flagged", {CALIBRATED: "The check that this report uses"})
        return Section("simulation", title, [*blocks, replace(figure, caption=caption, alt="How often DIF is found.")])
    names = ["flagged"] if study.designs[0].copied else [name for name in MEASURES if study.summary[name].notna().any()]
    return Section("simulation", title, [*blocks, *(_figure(study, name) for name in names), _table(study)])


def chart(study: Study, name: str) -> "Chart":
    from dif_widgets.present.charts.style import show_offline

    show_offline()
    return _figure(study, check.one_of(*MEASURES)("name", name)).draw()
