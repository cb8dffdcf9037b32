"""A fitted item response model as tables. Only aggregates leave this module.

Ability is in the reference group's standard units. `group` is 0 for the reference and 1 for the focal group.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit

from dif_widgets.data.disclosure import MIN_SHOWN
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.latent.checks import observed_scores
from dif_widgets.stats.latent.comparison import Comparison
from dif_widgets.stats.latent.impact import ScoreCurves
from dif_widgets.stats.latent.items import Binary, Graded, Guessing, PartialCredit
from dif_widgets.workflows.series.curves import GRID

from .measurement import Measurement
from .prepare import indicators

MODEL_NAMES = {Binary: "2PL", Guessing: "3PL", Graded: "graded", PartialCredit: "partial credit"}
SHOWN_RANGE = (0.02, 0.98)


@dataclass(frozen=True, kw_only=True)
class FittedModel:
    measured: Measurement
    comparison: Comparison
    curves: ScoreCurves

    def standardised(self, traits: Floats) -> Floats:
        fit = self.comparison.fit
        return (traits - fit.means[0]) / fit.sds[0]

    @property
    def ability_gap(self) -> float:
        return float(self.standardised(self.comparison.fit.means)[1])

    @cached_property
    def _grid(self) -> Floats:
        low, high = self.comparison.fit.quantiles(SHOWN_RANGE)
        return np.linspace(low, high, GRID)

    def _by_group(self, ability: Floats, **columns: Floats) -> pd.DataFrame:
        """Each column is groups by abilities."""
        flat = {name: values.ravel() for name, values in columns.items()}
        return pd.DataFrame({"group": np.repeat([0, 1], ability.size), "ability": np.tile(ability, 2)} | flat)

    @property
    def distributions(self) -> pd.DataFrame:
        """Each group's share of people in bands of half an SD."""
        fit, edges = self.comparison.fit, np.arange(-4.25, 4.5, 0.5)
        nodes = self.standardised(fit.form.trait.nodes)
        below = np.array([np.interp(edges, nodes, shares.cumsum() - shares / 2) for shares in fit.shares])
        return self._by_group(edges[1:] - 0.25, share=np.diff(below)).rename(columns={"ability": "score"})

    def _per_answer(self, place: int, points: Floats) -> Floats:
        """A binary item's points as a share."""
        item = self.measured.responses.items[place]
        return (points - item.worth[0]) / np.ptp(item.worth) if item.kind == Kind.BINARY else points

    @cached_property
    def _every_item(self) -> ScoreCurves:
        """With the anchors' own gaps too."""
        return replace(self.curves, differing=np.ones_like(self.curves.differing))

    def item_curves(self, place: int) -> pd.DataFrame:
        expected = self._every_item.expected(self._grid)[:, self.measured.rows[place]]
        return self._by_group(self.standardised(self._grid), expected=self._per_answer(place, expected))

    @cached_property
    def average_gaps(self) -> dict[int, float]:
        """By place: focal minus reference expected answer, averaged over the focal group."""
        fit, count = self.comparison.fit, len(self.measured.obstacles)
        expected = self._every_item.expected(fit.form.trait.nodes) @ fit.shares[1]
        rows = ((place, row) for place, row in self.measured.rows.items() if place < count)
        return {place: float(np.diff(self._per_answer(place, expected[:, row]))[0]) for place, row in rows}

    @cached_property
    def _observed(self) -> tuple[Floats, Floats]:
        return observed_scores(self.comparison.fit)

    def observed(self, place: int) -> pd.DataFrame:
        """Average answers in bands of ability, with each person shared out by their posterior."""
        nodes, parts = self.comparison.fit.form.trait.nodes, []
        for group in (0, 1):
            people, points = (own[group, self.measured.rows[place]] for own in self._observed)
            count = np.clip(people.sum() // 40, 3, 10)
            bands = ((people.cumsum() - people / 2) / people.sum() * count).astype(int)
            sizes, ability, answers = (np.bincount(bands, own) for own in (people, people * nodes, points))
            shown = sizes >= MIN_SHOWN
            part = {
                "group": group,
                "ability": self.standardised(ability[shown] / sizes[shown]),
                "observed": self._per_answer(place, answers[shown] / sizes[shown]),
                "people": sizes[shown].round(),
            }
            parts.append(pd.DataFrame(part))
        return pd.concat(parts, ignore_index=True)

    def test_curves(self, counted: Bools, alpha: float) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Expected totals, and their gap with an interval. An item counts by how much of the focal group took it."""
        answered = self._observed[0][1].sum(axis=1) / self.comparison.fit.form.answers.totals[1, -1]
        weights = answered * np.isin(self.measured.places, np.flatnonzero(counted))
        ability = self.standardised(self._grid)
        gaps = [gap.interval(alpha) for gap in self.curves.total_gaps(weights, self._grid)]
        totals = self._by_group(ability, expected=weights @ self.curves.expected(self._grid))
        return totals, pd.DataFrame(gaps).assign(ability=ability)

    @property
    def item_parameters(self) -> pd.DataFrame:
        """The logit of a step is slope × (ability − its difficulty). `difficulty` is the mean over the steps."""
        fit, responses, rows = self.comparison.fit, self.measured.responses, []
        every = indicators(responses)
        untested = np.flatnonzero(list(map(bool, self.measured.obstacles)))
        for place, row in ((place, row) for place, row in self.measured.rows.items() if place not in untested):
            model = fit.form.models[row]
            for name, own in zip(responses.groups.names, fit.parameters[:, fit.form.positions(row)], strict=True):
                steps = self.standardised(-(own[1] + model.steps(own[None, 2:])[0]) / own[0])
                about = {
                    "item": every[place].name,
                    "focal": self.measured.focal,
                    "level": name,
                    "model": MODEL_NAMES[type(model)],
                    "anchor": bool(self.comparison.anchors[row]),
                    "slope": own[0] * fit.sds[0],
                    "difficulty": steps.mean(),
                    "guessing": expit(own[2]) if isinstance(model, Guessing) else np.nan,
                }
                rows.append(about | {f"step_{at}": step for at, step in enumerate(steps, start=1) if steps.size > 1})
        return pd.DataFrame(rows)
