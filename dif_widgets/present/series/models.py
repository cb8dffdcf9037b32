"""The published model series and its curves."""

import numpy as np
import pandas as pd

from dif_widgets.data.notes import Topic
from dif_widgets.options.kinds import Kind
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Text
from dif_widgets.present.document.numbers import LARGEST_EXPONENT, chi_square, p_value, precise, span, thousandths
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.sections.people import notes_on
from dif_widgets.stats.inference import Effect
from dif_widgets.verdict.vocabulary import Hypothesis
from dif_widgets.workflows.models.nested import STEPS, Model, group_names, intercept_names

from .model_table import model_table, term_title
from .wording import SeriesWording

ADDING = {Hypothesis.UNIFORM: "Adding the group", Hypothesis.NONUNIFORM: "Letting the gap change with {}"}


def _introduction(words: SeriesWording) -> str:
    ability = f"the sum of the z-scores of {words.ability_columns}" if words.summed else words.ability_columns
    return f"{words.trait.title} is {ability}{words.series_described}"


def _reading(words: SeriesWording) -> str:
    sentences = []
    for hypothesis, step in ADDING.items():
        row = words.analysis.row(words.published_method, hypothesis, words.overall)
        label = words.model_label(hypothesis)
        if row is None or not row.ok:
            sentences.append(f"{label} did not converge, so its figures cannot be trusted.")
            continue
        improves = row.p_adjusted < words.result.spec.alpha
        test = chi_square(row.statistic, row.df, row.p_value)
        before, after = (words.analysis.models[model] for model in STEPS[hypothesis])
        if len(after.cov_re):
            test += f"; marginal R² changes by {thousandths(after.r2_marginal - before.r2_marginal)}"
        sentences.append(
            f"{step.format(words.trait)} ({label}) "
            f"{'improves the fit' if improves else 'does not improve the fit significantly'}: {test}."
        )
    return " ".join([*sentences, "These tests are shown as published; the verdict rests on the calibrated test."])


def _odds_ratios(words: SeriesWording) -> list[Block]:
    model = words.analysis.models[Model.UNIFORM]
    contrasts = words.responses.groups.contrasts
    if not (words.categorical and model.converged):
        return []
    terms = model.params.index.drop(intercept_names(words.analysis.item), errors="ignore")
    effects = {term: Effect(model.params[term], model.bse[term]) for term in terms}
    # The coefficient itself is for cluster covariates of zero, which may lie far outside the data.
    for term, contrast in zip(group_names(contrasts), contrasts, strict=True):
        if row := words.analysis.row(words.published_method, Hypothesis.UNIFORM, contrast):
            effects[term] = Effect(row.estimate, row.se)
    rows = []
    for term, effect in effects.items():
        ratio, low, high = np.exp(
            np.clip(effect.interval(words.result.spec.alpha), -LARGEST_EXPONENT, LARGEST_EXPONENT)
        )
        rows.append(
            {"Term": term_title(words, term), "Odds ratio": ratio, "From": low, "To": high, "p": effect.p_value}
        )
    layout = columns(
        TableColumn("Term"),
        TableColumn(
            "Odds ratio", format=lambda ratio, low, high: precise(ratio, (high - low) / 2), beside=["From", "To"]
        ),
        TableColumn("From", f"{words.confidence} interval", span, ["To"]),
        TableColumn("p", format=p_value),
    )
    note = (
        f"How the odds of {words.units.raised.format(target=words.target)} multiply for one more point of "
        f"{words.trait}, or in the focal group."
    )
    if words.result.spec.named("cluster_covariates"):
        note += " The group's odds ratio is for a cluster with the average of each cluster covariate."
    caption = f"Odds ratios in {words.model_label(Model.UNIFORM)}"
    return [Table(name="odds_ratios", caption=caption, frame=pd.DataFrame(rows), layout=layout, note=note)]


def curve_figures(words: SeriesWording) -> list[Figure]:
    curves, axis = words.analysis.curves, words.curves_axis
    figures = [
        Figure(
            name="item_curves",
            caption=(
                f"{words.item} by {words.trait} in each group. {words.curves_described} Points are observed averages. "
                "Lines that run apart suggest uniform DIF; lines that cross or fan out suggest nonuniform DIF."
            ),
            alt=f"One fitted line for each group against {words.trait}, with observed averages as points.",
            draw=lambda: charts.curves.item_curves(curves, words.groups, axis),
        )
    ]
    if words.analysis.item.kind == Kind.ORDINAL:
        model = words.model_label(Model.NONUNIFORM)
        caption = f"The chance of each answer by {words.trait} in each group, from {model}."
        alt = f"One panel for each answer, with a line for each group against {words.trait}."
        figures.append(
            Figure(
                name="category_curves",
                caption=caption,
                alt=alt,
                draw=lambda: charts.curves.category_curves(curves, words.groups, axis),
            )
        )
    return figures


def models(words: SeriesWording) -> list[Block]:
    return [
        Text(_introduction(words)),
        Text(_reading(words)),
        *notes_on(words.analysis.notes, Topic.MODELS),
        model_table(words),
        *_odds_ratios(words),
        *words.model_checks,
        *curve_figures(words),
    ]
