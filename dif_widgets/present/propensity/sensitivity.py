"""Rosenbaum's sensitivity analysis."""

import pandas as pd

from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Text
from dif_widgets.present.document.numbers import fixed, p_value, tenths
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.series.wording import SeriesWording
from dif_widgets.stats.matching.rosenbaum import MAX_GAMMA
from dif_widgets.workflows.propensity.outcome import PropensityOutcome
from dif_widgets.workflows.propensity.sensitivity import Sensitivity

MAX_ROWS = 16
SIDES = {
    "two-sided": "The test is two-sided.",
    "less": "The test is one-sided: the reference group {}.",
    "greater": "The test is one-sided: the focal group {}.",
}


def _reading(words: SeriesWording, bounds: Sensitivity) -> str:
    gamma, flagged = bounds.critical_gamma, words.analysis.findings[0].flagged
    if gamma is None:
        nonuniform = (
            f" It looks only at the average gap, not at one that changes with {words.trait}." if flagged else ""
        )
        return (
            "This test finds no significant average gap even with no hidden bias, so there is nothing to "
            f"overturn.{nonuniform}"
        )
    if gamma > MAX_GAMMA:
        return f"The conclusion survives even a Gamma of {MAX_GAMMA:g}."
    text = (
        f"The conclusion changes at Gamma = {fixed(gamma)}. An unmeasured factor would have to make some people "
        f"{fixed(gamma)} times as likely (in odds) to be in the focal group as others in their set, and be closely "
        "tied to the score, to explain the gap away."
    )
    if not flagged:
        text += " The verdict, which allows for more sources of uncertainty, does not flag it to begin with."
    return text


def _steps(frame: pd.DataFrame, critical_gamma: float | None, trait: str) -> pd.DataFrame:
    """Lay out the bounds. A long table keeps its round steps and the two rows between which the conclusion changes."""
    step = next(step for step in (1, 2, 5) if len(frame) / step <= MAX_ROWS)
    layout = columns(
        TableColumn("gamma", "Gamma", tenths),
        TableColumn("p_value", f"Largest possible p: Adjusted for {trait}", p_value),
        TableColumn("p_value_raw", "Largest possible p: Raw score", p_value),
    )
    return layout(frame[(frame.index % step == 0) | ((frame["gamma"] - (critical_gamma or 0)).abs() < 0.1)])


def sensitivity(result: PropensityOutcome, words: SeriesWording) -> list[Block]:
    bounds, spec = result.sensitivities[words.analysis.item.name], result.spec
    if bounds.unavailable:
        return [Text(bounds.unavailable)]
    sides = SIDES[spec.alternative].format(words.exceeds)
    note = f"{sides} The raw score mixes DIF with any real gap in {spec.trait}; read the adjusted column."
    return [
        Text(
            "Matching balances only what was measured. Gamma stands for what was not: at 1, members of a set are "
            f"equally likely to be in the focal group. {_reading(words, bounds)}"
        ),
        Figure(
            name="sensitivity",
            caption="The largest p-value that hidden bias of each strength could produce. The dashed line "
            f"is {spec.alpha:g}.",
            alt="The upper bound on the p-value rising with Gamma, for the adjusted and the raw score.",
            draw=lambda: charts.curves.sensitivity(bounds.table, spec.alpha, spec.trait),
        ),
        Table(
            name="sensitivity",
            caption="Sensitivity to hidden bias",
            frame=bounds.table,
            layout=lambda frame: _steps(frame, bounds.critical_gamma, spec.trait),
            note=note,
        ),
    ]
