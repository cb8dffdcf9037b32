"""A fitted model as users see it. Reports read only its plain numbers, so they never wait for statsmodels' classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from dif_widgets.errors import DataError
from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.fit import LOGIT_VARIANCE

if TYPE_CHECKING:
    from statsmodels.base.model import LikelihoodResultsWrapper, Model
    from statsmodels.iolib.summary import Summary
    from statsmodels.stats.contrast import ContrastResults

INTERCEPT = "intercept"


@dataclass(frozen=True, kw_only=True, repr=False)
class ModelFit:
    """One fitted model, in the data's own units. It answers as the results of statsmodels do.

    Standard errors, intervals and p-values are Wald's; `scale` is the residual variance.
    """

    names: Sequence[str]
    coef: Floats
    cov: Floats  # of the coefficients; NaN if the fit did not converge
    random_names: Sequence[str]
    random_cov: Floats
    scale: float
    llf: float
    n_params: int
    nobs: int
    icc: float
    r2_marginal: float
    r2_conditional: float
    converged: bool
    singular: bool
    df: float = np.inf  # of the p-values

    counts = "people"  # what `nobs` counts

    @cached_property
    def params(self) -> pd.Series:
        return pd.Series(self.coef, self.names)

    @cached_property
    def bse(self) -> pd.Series:
        return pd.Series(np.sqrt(np.maximum(np.diag(self.cov), 0)), self.names)

    @cached_property
    def tvalues(self) -> pd.Series:
        return self.params / self.bse.where(self.bse > 0)

    @cached_property
    def pvalues(self) -> pd.Series:
        return 2 * stdtr(self.df, -self.tvalues.abs())

    @cached_property
    def cov_re(self) -> pd.DataFrame:
        return pd.DataFrame(self.random_cov, self.random_names, self.random_names)

    @property
    def deviance(self) -> float:
        return -2 * self.llf

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.n_params

    @property
    def bic(self) -> float:
        return self.deviance + self.n_params * float(np.log(self.nobs))

    @property
    def model(self) -> "Model":
        """Return the names of the terms, where functions of statsmodels such as `summary_col` look for them."""
        return self._results().model

    def cov_params(self) -> pd.DataFrame:
        """Return the covariance of the coefficients."""
        return self._results().cov_params()

    def conf_int(self, alpha: float = 0.05) -> pd.DataFrame:
        """Return each coefficient's confidence limits, the lower in column 0 and the upper in column 1."""
        return self._results().conf_int(alpha)

    def t_test(self, r_matrix: Any, **options: Any) -> "ContrastResults":
        """Estimate and test each contrast, given as weights or as text such as "group + 2 * ability:group"."""
        return self._testable().t_test(r_matrix, **options)

    def wald_test(self, r_matrix: Any, *, scalar: bool = True, **options: Any) -> "ContrastResults":
        """Test several contrasts at once, given as weights or as text such as "group = 0, ability:group = 0"."""
        return self._testable().wald_test(r_matrix, scalar=scalar, **options)

    def summary(self, title: str | None = None, alpha: float = 0.05) -> "Summary":
        """Return the table of the model, which has `as_text`, `as_latex`, `as_html` and `as_csv`."""
        from .statsmodels_results import summary

        return summary(self._results(), title or self._title, self._facts, self._warnings, alpha)

    def _results(self) -> "LikelihoodResultsWrapper":
        from .statsmodels_results import results

        return results(self.params, self.cov, self.df)

    def _testable(self) -> "LikelihoodResultsWrapper":
        if not self.converged:
            raise DataError("This model did not converge, so it has no standard errors to test a contrast with.")
        return self._results()

    @property
    def _title(self) -> str:
        if np.isnan(self.llf):
            return "Design-based regression"
        link = "Linear" if self.scale != LOGIT_VARIANCE else "Logit" if INTERCEPT in self.names else "Cumulative logit"
        return f"{link} {'mixed model' if self.random_names else 'regression'}"

    @property
    def _facts(self) -> dict[str, str]:
        """Return the figures that head the summary, less those that this kind of model lacks."""
        fit = {"Log-Likelihood": self.llf, "AIC": self.aic, "BIC": self.bic}
        shares = {"ICC": self.icc, "Marginal R2": self.r2_marginal}
        shares |= {"Conditional R2": self.r2_conditional} if self.random_names else {}
        figures = [(f"No. {self.counts}", self.nobs, "d"), ("Design df", self.df, "g")]
        for values, style in ((fit, ".2f"), (shares, ".3f"), (self._variances, ".4g")):
            figures += [(name, value, style) for name, value in values.items()]
        return {name: format(value, style) for name, value, style in figures if np.isfinite(value)}

    @property
    def _variances(self) -> dict[str, float]:
        random = {
            f"Var({name})": value for name, value in zip(self.random_names, np.diag(self.random_cov), strict=True)
        }
        return random | ({"Var(residual)": self.scale} if self.scale != LOGIT_VARIANCE else {})

    @property
    def _warnings(self) -> list[str]:
        return [
            text for text, holds in (("did not converge", not self.converged), ("singular", self.singular)) if holds
        ]

    def __repr__(self) -> str:
        table = pd.DataFrame({"estimate": self.params, "se": self.bse, "p_value": self.pvalues})
        facts = [f"log likelihood {self.llf:.2f}", f"{self.nobs:,} {self.counts}", *self._warnings]
        return f"{table}\n{', '.join(facts)}"
