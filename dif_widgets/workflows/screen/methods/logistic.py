"""Logistic regression on the matching score: cumulative logit for a rating, and linear for a continuous item."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dif_widgets.stats.inference import Effect
from dif_widgets.thresholds import ABILITY_ENDS
from dif_widgets.verdict.evidence import Reading
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.scales import R_SQUARED, EffectScale
from dif_widgets.verdict.vocabulary import KINDS_AND_JOINT, Hypothesis, Where
from dif_widgets.workflows.models.nested import STEPS, Model, Series, Terms, group_terms, intercept_names
from dif_widgets.workflows.models.terms import Term
from dif_widgets.workflows.screen.classical.comparators import Context, ItemTest, each_item, uniform
from dif_widgets.workflows.screen.classical.matching_score import Matched


def _fit(matched: Matched) -> Series:
    """Fit the null model, and then add the score, the group and their interaction in turn."""
    cells, groups = matched.cells, matched.groups.take(matched.cells.rows)
    terms = Terms(
        ability=Term.standardised("ability", matched.score[cells.rows] * 1.0, cells.sizes),
        groups=group_terms(groups.contrasts, groups.indicators),
    )
    return Series.fit(cells.fit, terms, cells.sizes, intercept_names(matched.item))


def _explained(series: Series, model: Model, categorical: bool) -> float:
    """Return a model's Nagelkerke R², or its ordinary R² for a continuous item."""
    null, people = series.fits[Model.NULL].llf, series.sizes.sum()
    ceiling = -np.expm1(2 * null / people) if categorical else 1
    return float(-np.expm1(2 * (null - series.fits[model].llf) / people) / ceiling)


def _with_lordif_sizes(row: Row, series: Series, categorical: bool) -> Row:
    """Add the gain in McFadden's R², and to the uniform test the share by which the group changes the score's slope."""
    if not row.ok:
        return row
    before, after = (series.fits[model].llf for model in STEPS[row.effect])
    sizes = {"mcfadden": (before - after) / series.fits[Model.NULL].llf if categorical else np.nan}
    if row.effect == Hypothesis.UNIFORM:
        alone, beside = (series.estimates(model)[series.terms.ability.name] for model in STEPS[row.effect])
        sizes["slope_change"] = abs(beside / alone - 1) if alone else np.nan
    return replace(row, further_sizes=sizes)


def _reading(series: Series) -> Reading:
    average, terms = series.effect(Hypothesis.UNIFORM, 0), series.terms
    if not series.converged(Hypothesis.NONUNIFORM):
        return uniform(average)
    estimates = series.estimates(Model.NONUNIFORM)
    ends = np.quantile(terms.ability.values, ABILITY_ENDS, weights=series.sizes, method="inverted_cdf")
    low, high = (estimates.combination({terms.groups[0].name: 1, terms.tilts[0].name: end}) for end in ends)
    gaps = {Where.AVERAGE: average, Where.LOW: low, Where.HIGH: high}
    return Reading(gaps=gaps, change=series.effect(Hypothesis.NONUNIFORM, 0))


def _test(context: Context, pair: Matched) -> ItemTest | str:
    scores = pair.score[pair.cells.rows]
    codes = pair.groups.codes[pair.cells.rows]
    if any(not np.ptp(scores[codes == code]) for code in (0, 1)):
        return "The matching score is the same for everyone in one of the groups."
    series, sizes = _fit(pair), {}
    rows = series.rows("logistic", pair.item, pair.groups, context.alpha)
    if not series.converged(Hypothesis.UNIFORM):
        return ItemTest(rows=rows, obstacle="The model did not converge: score and group separate the answers.")
    for hypothesis, models in STEPS.items():
        before, after = (_explained(series, model, pair.item.categorical) for model in models)
        sizes[hypothesis] = Effect(after - before, np.nan), R_SQUARED
    rows = [_with_lordif_sizes(row, series, pair.item.categorical) for row in rows]
    return ItemTest(rows=rows, reading=_reading(series), scale=EffectScale.of(pair.item), sizes=sizes)


def _omnibus(context: Context, matched: Matched, pairs: list[Matched]) -> list[Row]:
    rows = _fit(matched).rows("logistic", matched.item, matched.groups, context.alpha)
    return [row for row in rows if row.contrast.omnibus]


def run(context: Context) -> Iterator[ItemTest]:
    return each_item(context, "logistic", KINDS_AND_JOINT, _test, _omnibus)
