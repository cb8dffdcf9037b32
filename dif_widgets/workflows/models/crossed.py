"""Crossed mixed models as users see them. Raters and a screen's items alike are units crossed with people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from dif_widgets.errors import DataError
from dif_widgets.stats.arrays import Floats, Ints, number
from dif_widgets.stats.mixed.crossed.fit import CrossedFit
from dif_widgets.stats.mixed.crossed.linear import fit_crossed_linear
from dif_widgets.stats.mixed.crossed.links import Crossing
from dif_widgets.stats.mixed.crossed.logit import fit_crossed_logit
from dif_widgets.stats.regression.linear import independent
from dif_widgets.stats.regression.logit import expand

from .terms import INTERCEPT, ModelFit, Term, design, summarise

MAX_KEPT_EFFECTS = 6000  # of the smaller factor. Its three dense matrices then take 0.9 GB.


@dataclass(frozen=True, kw_only=True, repr=False)
class CrossedModelFit(ModelFit):
    """A crossed model's summary. `cov_re` and `icc` are the raters' or items', and `nobs` counts marks or answers."""

    person_variance: float
    linear: bool  # if not, it is a logit model

    counts = "observations"

    @property
    def _variances(self) -> dict[str, float]:
        return {"Var(person)": self.person_variance} | super()._variances


@dataclass(frozen=True, kw_only=True)
class CrossedModel:
    crossed: CrossedFit
    summary: CrossedModelFit


@dataclass(frozen=True, kw_only=True)
class Crossed:
    """The data of a crossed model, with an entry for each mark or answer. People and units count from 0, unbroken."""

    people: Ints
    units: Ints
    points: Floats
    categorical: bool
    role: str  # the option that names the units

    def fit(
        self, terms: Sequence[Term], slopes: Sequence[Term] = (), after: CrossedModel | None = None
    ) -> CrossedModel:
        """Fit points ~ terms + (1 | person) + (1 + slopes | unit), less any term that the earlier ones determine."""
        size, earlier = self.points.size, after.crossed if after else None
        terms = [term for term, adds in zip(terms, independent(design(terms, size)), strict=True) if adds]
        crossing, intercepts = self._crossing(design(slopes, size)), [INTERCEPT]
        if self.categorical:
            levels, categories = np.unique(self.points), number(self.points)
            trials = expand(np.eye(levels.size)[:, categories]).with_terms(design(terms, size))
            crossed = fit_crossed_logit(crossing, trials, earlier)
            if levels.size > 2:
                intercepts = [f"{low:g}|{high:g}" for low, high in pairwise(levels)]
        else:
            crossed = fit_crossed_linear(crossing, design(terms, size), self.points, earlier)
        summary = summarise(crossed.fit, terms, np.ones(size), intercepts, [Term.intercept(size), *slopes])
        return CrossedModel(
            crossed=crossed, summary=_with_people(summary, float(crossed.people.cov[0, 0]), not self.categorical)
        )

    def _crossing(self, slopes: Floats) -> Crossing:
        refuse_too_many(self.people, self.units, len(slopes) + 1, self.role)
        per_person = np.empty((len(slopes), self.people.max() + 1))
        per_person[:, self.people] = slopes
        return Crossing(self.people, self.units, per_person)


def past_limit(people: int, units: int, effects_each: int) -> str:
    """Return why a crossed model of these sizes cannot be fitted, or an empty string if it can.

    `effects_each` counts a unit's random effects: its intercept, and one gap for each focal group.
    """
    if min(people, units * effects_each) <= MAX_KEPT_EFFECTS:
        return ""
    return (
        f"With more than {MAX_KEPT_EFFECTS:,} people, the crossed models can take at most "
        f"{MAX_KEPT_EFFECTS // effects_each:,} raters or items, and there are {units:,}."
    )


def refuse_too_many(people: Ints, units: Ints, effects_each: int, role: str) -> None:
    """Stop an analysis that cannot do without a crossed model which is past its limit."""
    if reason := past_limit(int(people.max()) + 1, int(units.max()) + 1, effects_each):
        raise DataError(f"{reason} Analyse them in parts.", role)


def _with_people(summary: ModelFit, variance: float, linear: bool) -> CrossedModelFit:
    """Return the summary with the people's variance counted in the ICC and in Nakagawa's R² values."""
    before = summary.scale / (1 - summary.r2_conditional)
    units = before * (summary.r2_conditional - summary.r2_marginal)
    total = before + variance
    shares = replace(
        summary,
        icc=units / (units + variance + summary.scale),
        r2_marginal=summary.r2_marginal * before / total,
        r2_conditional=1 - summary.scale / total,
        singular=summary.singular or variance == 0,
    )
    return CrossedModelFit(**vars(shares), person_variance=variance, linear=linear)
