"""How alike the groups are, before and after matching."""

import altair as alt
import numpy as np
import pandas as pd

from dif_widgets.data.disclosure import histogram
from dif_widgets.thresholds import GOOD_BALANCE
from dif_widgets.workflows.propensity.matched_sets import Matching
from dif_widgets.workflows.propensity.options import METHOD_NAMES

from .style import COLOURS, GREY, WIDTH, Chart, by_group, finish, guide, source, tooltips

BEFORE = "Before matching"
HISTOGRAM_BINS = 20
DOT_BINS = 40
MAX_COVARIATES = 40


def _edges(matching: Matching, bins: int) -> np.ndarray:
    top = np.ceil(matching.study.propensity.max() * 10) / 10
    return np.linspace(np.floor(matching.study.propensity.min() * 10 - 1e-9).clip(0) / 10, top, bins + 1)


def histograms(matching: Matching) -> Chart:
    """Draw the propensity scores, with the focal group above the line and the reference group mirrored below."""
    study, edges, parts = matching.study, _edges(matching, HISTOGRAM_BINS), []
    stages = {BEFORE: np.ones(study.focal.size)} | {
        METHOD_NAMES[one.method]: one.row_weights for one in matching.compared
    }
    for stage, weights in stages.items():
        for code, name in enumerate(study.responses.groups.names):
            bands = histogram(study.propensity, edges, weights * (study.focal == code)).drop(columns="people")
            parts.append(bands.assign(stage=stage, group=name, height=bands["height"] * (1 if code else -1), zero=0))
    bars = source(pd.concat(parts)).mark_rect(opacity=0.85).properties(width=WIDTH // len(stages) - 12, height=170)
    bars = bars.encode(
        x=alt.X("from:Q", title="Propensity score", scale={"zero": False, "nice": False}, axis={"tickCount": 4}),
        x2="to:Q",
        y=alt.Y("height:Q", title="Share of the group", axis={"labelExpr": "format(abs(datum.value), '.0%')"}),
        y2="zero:Q",
        color=by_group(study.responses.groups.names)["color"],
        tooltip=tooltips(group="Group", share="Share#", to="Scores up to#"),
    )
    return finish(bars.facet(column=alt.Column("stage:N", sort=list(stages))))


def jitter(matching: Matching, people_per_dot: int) -> Chart:
    """Draw who was matched. Dots are scattered within bands of the score, so none is a respondent's own value."""
    study = matching.study
    edges = _edges(matching, DOT_BINS)
    rng = np.random.default_rng(0)
    parts = []
    lanes = [(1, False), (1, True), (0, True), (0, False)]
    labels = [f"{'Matched' if kept else 'Unmatched'} {'focal' if code else 'reference'}" for code, kept in lanes]
    for one in matching.compared:
        for lane, (code, kept) in enumerate(lanes):
            bands = histogram(study.propensity[(study.focal == code) & (one.left_out != kept)], edges)
            dots = np.diff(np.ceil(np.cumsum(bands["people"]) / people_per_dot), prepend=0).astype(int)
            score = rng.uniform(np.repeat(bands["from"], dots), np.repeat(bands["to"], dots))
            position = {"score": score.round(3), "lane": (lane + rng.uniform(-0.3, 0.3, score.size)).round(2)}
            parts.append(
                pd.DataFrame(
                    position | {"stage": METHOD_NAMES[one.method], "group": study.responses.groups.names[code]}
                )
            )
    axis = {
        "values": [0, 1, 2, 3],
        "labelExpr": f"{labels}[datum.value]",
        "grid": False,
        "ticks": False,
        "domain": False,
    }
    chart = source(pd.concat(parts)).mark_circle(size=14, opacity=0.55)
    chart = chart.properties(width=(WIDTH - 90) // len(matching.compared), height=160).encode(
        x=alt.X("score:Q", title="Propensity score", scale={"zero": False}, axis={"tickCount": 4}),
        y=alt.Y("lane:Q", title=None, scale={"domain": [3.5, -0.5], "nice": False}, axis=axis),
        color=by_group(study.responses.groups.names)["color"],
    )
    return finish(
        chart.facet(column=alt.Column("stage:N", sort=[METHOD_NAMES[one.method] for one in matching.compared]))
    )


def love(matching: Matching) -> Chart:
    stages = {BEFORE: matching.balance["smd_before"]}
    stages |= {METHOD_NAMES[one.method]: one.balance["smd_after"] for one in matching.compared}
    wide = pd.DataFrame(stages).abs()
    wide = wide.loc[wide.max(axis=1).nlargest(MAX_COVARIATES).index].sort_values(BEFORE, ascending=False)
    frame = wide.reset_index().melt("covariate", var_name="stage", value_name="difference")
    look = by_group(list(stages), "stage:N", (GREY, COLOURS[4], COLOURS[2]))
    points = source(frame).mark_point(filled=True, size=50, opacity=0.95)
    points = points.encode(
        x=alt.X("difference:Q", title="Standardised difference between the groups (absolute)"),
        y=alt.Y("covariate:N", sort=None, title=None, axis={"grid": True}),
        color=look["color"],
        shape=look["shape"],
        tooltip=tooltips(covariate="Covariate", stage="Stage", difference="Difference#"),
    )
    return finish(
        alt.layer(points, guide(dashed=True, x=[GOOD_BALANCE])).properties(
            width=WIDTH - 110, height=15 * len(wide) + 10
        )
    )
