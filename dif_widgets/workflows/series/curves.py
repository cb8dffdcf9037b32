"""Fitted item curves and the observed averages beside them. Only aggregates leave this module."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from dif_widgets.data.disclosure import MIN_SHOWN
from dif_widgets.data.scoring.items import Item
from dif_widgets.stats.arrays import Floats, Ints
from dif_widgets.stats.classical.strata import quantile_bins
from dif_widgets.stats.regression.logit import category_chances
from dif_widgets.verdict.vocabulary import Hypothesis
from dif_widgets.workflows.models.nested import Model, Series
from dif_widgets.workflows.models.terms import INTERCEPT

GRID = 41
QUANTILES = (np.arange(25) + 0.5) / 25


@dataclass(frozen=True, kw_only=True)
class Curves:
    item: Item
    series: Series
    ability: Floats  # per person, in the units of the series
    groups: Ints
    alpha: float
    # Given for clustered data: each person's cluster intercept. The curves then average over them, without a band.
    cluster_levels: Floats | None = None

    def _predictions(self) -> list[tuple[Floats, Floats, Floats]]:
        """Return each group's grid of abilities, the terms' part of the linear predictor, and its standard error."""
        estimates, terms = self.series.estimates(Model.NONUNIFORM), self.series.terms
        predictions: list[tuple[Floats, Floats, Floats]] = []
        for group in range(len(terms.groups) + 1):
            lowest, highest = np.quantile(self.ability[self.groups == group], [0.01, 0.99])
            grid = np.linspace(lowest, highest, GRID)
            profile = {terms.ability.name: terms.ability.scaled(grid)}
            if group:
                profile[terms.groups[group - 1].name] = np.ones(GRID)
                profile[terms.tilts[group - 1].name] = terms.ability.scaled(grid)
            errors = estimates.predict(profile | {self.series.intercept_names[-1]: np.ones(GRID)})[1]
            predictions.append((grid, estimates.predict(profile)[0], errors))
        return predictions

    def _chances(self, eta: Floats) -> Floats:
        intercepts = self.series.intercepts(Model.NONUNIFORM)
        levels = [0.0] if self.cluster_levels is None else np.quantile(self.cluster_levels, QUANTILES)
        return np.mean([category_chances(intercepts, eta + level) for level in levels], axis=0)

    def _expected(self, eta: Floats) -> Floats:
        if self.item.categorical:
            return np.arange(len(self.item.categories)) @ self._chances(eta)
        level = 0 if self.cluster_levels is None else self.cluster_levels.mean()
        return eta + self.series.estimates(Model.NONUNIFORM)[INTERCEPT] + level

    def fitted(self) -> pd.DataFrame:
        parts = []
        for group, (grid, eta, error) in enumerate(self._predictions()):
            part = {"group": group, "ability": grid, "expected": self._expected(eta)}
            if self.cluster_levels is None and self.series.converged(Hypothesis.NONUNIFORM):
                margin = ndtri(1 - self.alpha / 2) * error
                part |= {"low": self._expected(eta - margin), "high": self._expected(eta + margin)}
            parts.append(pd.DataFrame(part))
        return pd.concat(parts, ignore_index=True)

    def by_category(self) -> pd.DataFrame:
        return pd.concat(
            pd.DataFrame({"group": group, "category": category, "ability": grid, "chance": chances})
            for group, (grid, eta, _) in enumerate(self._predictions())
            for category, chances in enumerate(self._chances(eta))
        )

    def observed(self) -> pd.DataFrame:
        smallest = np.bincount(self.groups).min()
        bins = quantile_bins(self.ability, int(np.clip(smallest // 25, 3, 20)))
        people = pd.DataFrame(
            {"group": self.groups, "bin": bins, "ability": self.ability, "observed": self.item.values}
        )
        points = people.groupby(["group", "bin"]).agg(
            ability=("ability", "mean"), observed=("observed", "mean"), people=("observed", "size")
        )
        return points[points["people"] >= MIN_SHOWN].reset_index().drop(columns="bin")
