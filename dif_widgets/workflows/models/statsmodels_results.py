"""Our estimates inside statsmodels' own result classes, which then give the intervals, contrasts and tables."""

import html
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy

import numpy as np
import pandas as pd
from statsmodels.base.model import LikelihoodModelResults, LikelihoodResultsWrapper, Model
from statsmodels.iolib.summary import Summary

from dif_widgets.stats.arrays import Floats

# statsmodels escapes LaTeX's other special characters itself.
LATEX = str.maketrans(
    {"\\": r"\textbackslash{}", "{": r"\{", "}": r"\}", "^": r"\^{}", "~": r"\~{}", "<": r"\textless{}"}
)


def results(params: pd.Series, cov: Floats, df: float) -> LikelihoodResultsWrapper:
    """Return estimates as the results of statsmodels. Finite degrees of freedom give t and F, not z and chi-square."""
    # Only the names of the terms are needed, so no respondent's row is kept.
    model = Model(pd.Series([0.0], name="y"), pd.DataFrame(0.0, [0], params.index), hasconst=False)
    fitted = LikelihoodModelResults(model, params.to_numpy(), cov, use_t=bool(np.isfinite(df)))
    fitted.df_resid = df
    return LikelihoodResultsWrapper(fitted)


class EscapedSummary(Summary):
    """A summary in which the names of users' columns and groups stay text, in HTML and in LaTeX."""

    def as_html(self) -> str:
        return self._escaped(html.escape).as_html()

    def as_latex(self) -> str:
        return self._escaped(lambda text: text.translate(LATEX)).as_latex()

    def _escaped(self, escape: Callable[[str], str]) -> Summary:
        plain = Summary()
        plain.tables, plain.extra_txt = deepcopy(self.tables), self.extra_txt
        for table in plain.tables:
            table.title = table.title and escape(table.title)
            for cell in (cell for row in table for cell in row):
                cell.data = escape(cell.data)
        return plain


def summary(
    fitted: LikelihoodResultsWrapper, title: str, facts: Mapping[str, str], warnings: Sequence[str], alpha: float
) -> Summary:
    """Return the facts in two columns, above the table of coefficients."""
    entries = [(f"{name}:", [value]) for name, value in facts.items()]
    half = (len(entries) + 1) // 2
    tables = EscapedSummary()
    tables.add_table_2cols(fitted, title=title, gleft=entries[:half], gright=entries[half:])
    tables.add_table_params(fitted, alpha=alpha, use_t=fitted.use_t)
    if warnings:
        tables.add_extra_txt([f"Warning: {', '.join(warnings)}."])
    return tables
