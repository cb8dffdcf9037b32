"""The model series side by side, laid out as in the papers."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from dif_widgets.options.kinds import Kind
from dif_widgets.present.document.numbers import fixed, p_value, precise, stars, tenths, thousandths, whole
from dif_widgets.present.document.tables import Table, with_subheads
from dif_widgets.workflows.models.nested import Model, group_names
from dif_widgets.workflows.models.terms import INTERCEPT, ModelFit

from .wording import SeriesWording

FIXED, VARIANCES, EXPLAINED, FIT, TEST = (
    "Fixed effects: coefficient (standard error)",
    "Variances",
    "Variance explained",
    "Model fit",
    "Likelihood-ratio test of DIF",
)
FORMATS: dict[str, Callable[[float], str]] = {
    **dict.fromkeys(["Intraclass correlation", "Marginal R²", "Conditional R²"], thousandths),
    **dict.fromkeys(["AIC", "BIC", "Deviance (−2LL)"], tenths),
    **dict.fromkeys(["Residual df", "People", "df"], whole),
    "Converged": lambda value: "yes" if value else "NO",
    "χ²": fixed,
    "p": p_value,
}


def term_title(words: SeriesWording, term: str) -> str:
    names = words.groups[1:] if words.several_groups else ["Group"]
    known = {INTERCEPT: "Intercept", "ability": words.trait.title}
    known |= dict(zip(group_names(words.responses.groups.contrasts), names, strict=True))
    for factor, title in known.items():
        if term.startswith(f"{factor}:"):
            rest = term.removeprefix(f"{factor}:")
            return f"{title} × {known.get(rest, rest)}"
    return known.get(term, f"Threshold {term}" if words.analysis.item.kind == Kind.ORDINAL and "|" in term else term)


def _figures(words: SeriesWording, name: str, model: ModelFit) -> Iterator[tuple[str, str, float]]:
    """Yield each of a model's figures but the coefficients, as its part of the table, its label and its value."""
    if random := list(model.cov_re.index):
        yield VARIANCES, f"Between {words.blocks}, τ²", model.cov_re.loc[INTERCEPT, INTERCEPT]
        for term in random[1:]:
            yield VARIANCES, f"Slope of {term_title(words, term)}", model.cov_re.loc[term, term]
        for pair in combinations(random, 2):
            yield (
                VARIANCES,
                f"Covariance: {', '.join(term_title(words, term) for term in pair)}",
                model.cov_re.loc[pair],
            )
    if len(words.analysis.models[Model.NONUNIFORM].cov_re):
        yield VARIANCES, f"Within {words.blocks}, σ²", model.scale
        yield VARIANCES, "Intraclass correlation", model.icc
        yield EXPLAINED, "Marginal R²", model.r2_marginal
        yield EXPLAINED, "Conditional R²", model.r2_conditional if random else np.nan
    yield from ((FIT, "AIC", model.aic), (FIT, "BIC", model.bic), (FIT, "Deviance (−2LL)", model.deviance))
    yield (FIT, "Residual df", model.nobs - model.n_params) if words.counts_residual_df else (FIT, "People", model.nobs)
    if not all(words.analysis.models[shown].converged for shown in words.model_numbers):
        yield FIT, "Converged", float(model.converged)
    if test := words.analysis.row(words.published_method, name, words.overall):
        yield from ((TEST, "χ²", test.statistic), (TEST, "df", test.df), (TEST, "p", test.p_value))


def _numbers(words: SeriesWording) -> pd.DataFrame:
    """Return a row for each model and figure."""
    rows = []
    for name in words.model_numbers:
        model = words.analysis.models[name]
        for term, estimate in model.params.items():
            rows.append((str(name), FIXED, term_title(words, term), estimate, model.bse[term], model.pvalues[term]))
        rows += [
            (str(name), *figure, np.nan, np.nan) for figure in _figures(words, name, model) if not np.isnan(figure[2])
        ]
    return pd.DataFrame(rows, columns=["model", "part", "term", "value", "se", "p_value"])


def _side_by_side(words: SeriesWording, numbers: pd.DataFrame) -> pd.DataFrame:
    cells: dict[tuple[str, str], dict[str, str]] = {}
    # The widest model has every row, and so sets their order.
    for row in numbers.sort_values("model", key=lambda names: names != Model.NONUNIFORM, kind="stable").itertuples():
        text = FORMATS.get(row.term, precise)(row.value)
        if row.part == FIXED:
            text = f"{precise(row.value, row.se)}{stars(row.p_value)} ({precise(row.se)})"
        cells.setdefault((row.part, row.term), {})[row.model] = text
    page = pd.DataFrame(
        [[term, *(texts.get(name, "") for name in words.model_numbers)] for (_, term), texts in cells.items()],
        columns=["Term", *(f"{words.model_label(name)}: {words.model_title(name)}" for name in words.model_numbers)],
    )
    return with_subheads(page, [title for title, _ in cells])


def model_table(words: SeriesWording) -> Table:
    return Table(
        name="models",
        caption=f"The model series for {words.item}",
        frame=_numbers(words),
        layout=lambda numbers: _side_by_side(words, numbers),
        note=f"* p < .05, ** p < .01, *** p < .001. {words.models_note}",
    )
