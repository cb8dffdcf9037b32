"""Crossed models side by side, for raters and for a screen's items."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from dif_widgets.present.document.numbers import NOT_AVAILABLE, fixed, precise
from dif_widgets.present.document.tables import Table
from dif_widgets.workflows.models.crossed import CrossedModelFit
from dif_widgets.workflows.models.terms import INTERCEPT

MAX_TERMS = 24


def _rows(model: CrossedModelFit, units: str) -> list[tuple[str, float, float]]:
    rows = [(term, model.params[term], model.bse[term]) for term in model.params.index]
    sds = {"people": model.person_variance} | {
        units if term == INTERCEPT else f"{term} over {units}": model.cov_re.loc[term, term] for term in model.cov_re
    }
    if model.linear:
        sds["residuals"] = model.scale
    rows += [(f"SD of {name}", np.sqrt(variance), np.nan) for name, variance in sds.items()]
    return [*rows, ("Log likelihood", model.llf, np.nan), ("AIC", model.aic, np.nan)]


def model_table(name: str, models: Mapping[str, CrossedModelFit], units: str, note: str) -> Table:
    """Tabulate crossed models, which come by title. `units` is a plural such as "raters"."""
    rows = [(title, *row) for title, model in models.items() for row in _rows(model, units)]
    frame = pd.DataFrame(rows, columns=["model", "term", "estimate", "se"])
    largest = list(models.values())[-1]
    terms = [row[0] for row in _rows(largest, units)]
    del terms[MAX_TERMS : len(largest.params)]

    def cell(term: str, estimate: float, se: float) -> str:
        if term in ("Log likelihood", "AIC"):
            return fixed(estimate, 1)
        return f"{precise(estimate, se)} ({precise(se)})" if np.isfinite(se) else precise(estimate)

    def side_by_side(frame: pd.DataFrame) -> pd.DataFrame:
        cells = {(model, term): cell(term, estimate, se) for model, term, estimate, se in frame.itertuples(index=False)}
        shown = {title: [cells.get((title, term), NOT_AVAILABLE) for term in terms] for title in models}
        return pd.DataFrame({"Term": terms} | shown)

    scale = "points" if largest.linear else "log odds"
    note = f"In {scale}, by maximum likelihood, with standard errors in brackets. {note}"
    return Table(name=name, caption="The crossed models", frame=frame, layout=side_by_side, note=note)
