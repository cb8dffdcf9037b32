"""A fitted item response model as tables. Only aggregates leave this module.

Ability is in the reference group's standard units. `group` is 0 for the reference and 1 for the focal group.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit

from dif_widgets.data.disclosure import shown
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.latent.dif.comparison import ItemComparison
from dif_widgets.stats.latent.dif.impact import ScoreCurves
from dif_widgets.stats.latent.irt.diagnostics import reliabilities
from dif_widgets.stats.latent.irt.items import Binary, Graded, Guessing, PartialCredit
from dif_widgets.stats.latent.scoring.item_fit import rmsd
from dif_widgets.workflows.screen.prepare import indicators
from dif_widgets.workflows.series.curves import GRID

from .measurement import Measurement

MODEL_NAMES = {Binary: "2PL", Guessing: "3PL", Graded: "graded", PartialCredit: "partial credit"}
SHOWN_RANGE = (0.02, 0.98)
PEOPLE_PER_POINT = 40


def _inhabited(ability: Floats, people: Floats) -> Floats:
    """Return evenly spaced abilities that span all but the outermost of these people."""
    filled = people > 0
    below = (people.cumsum() - people / 2)[filled] / people.sum()
    low, high = np.interp(SHOWN_RANGE, below, ability[filled])
    return np.linspace(low, high, GRID)


@dataclass(frozen=True, kw_only=True)
class FittedModel:
    measured: Measurement
    comparison: ItemComparison
    differing: Bools  # the model's items, and then its parts, whose gaps count towards the effect on scores

    @cached_property
    def curves(self) -> ScoreCurves:
        gaps = replace(self.comparison.stage).tests  # on a copy, so that the result keeps no information matrix
        fit, count = self.comparison.fit, self.measured.item_indices.size
        moving = np.array(sorted(self.comparison.linking.moving), dtype=np.int64)
        loadings = fit.form.part_traits(fit.coded[0]).loadings[moving]
        return ScoreCurves(
            fit=fit,
            gaps=gaps,
            differing=np.r_[self.differing[:count], self.differing[count + moving]],
            moving=moving,
            leeway=loadings * list(map(self.measured.leeway, moving)),
            anchor_sd=self.comparison.anchor_sd,
        )

    @cached_property
    def reliabilities(self) -> Floats:
        """Return the reference and the focal group's reliability. The other groups have none as one."""
        with np.errstate(invalid="ignore"):
            return reliabilities(self.comparison.stage.model.likelihood, self.comparison.fit)

    @cached_property
    def item_fit(self) -> Floats:
        return rmsd(self.comparison.fit.form, self.comparison.fit.parameters)

    def standardised(self, traits: Floats) -> Floats:
        fit = self.comparison.fit
        return (traits - fit.means[0]) / fit.sds[0]

    @property
    def ability_gap(self) -> float:
        return float(self.standardised(self.comparison.fit.means)[1])

    def _by_group(self, ability: Floats, **columns: Floats) -> pd.DataFrame:
        """Lay out columns that are groups by abilities. The groups may share one row of `ability`."""
        ability = np.broadcast_to(ability, (2, ability.shape[-1]))
        flat = {name: values.ravel() for name, values in columns.items()}
        return pd.DataFrame({"group": np.repeat([0, 1], ability.shape[1]), "ability": ability.ravel()} | flat)

    @property
    def distributions(self) -> pd.DataFrame:
        """Return each group's share of people in bands of half an SD."""
        fit, edges = self.comparison.fit, np.arange(-4.25, 4.5, 0.5)
        nodes = self.standardised(fit.form.trait.nodes)
        below = np.array([np.interp(edges, nodes, shares.cumsum() - shares / 2) for shares in fit.shares])
        return self._by_group(edges[1:] - 0.25, share=np.diff(below)).rename(columns={"ability": "score"})

    def _as_answered(self, item_index: int, points: Floats) -> Floats:
        """Turn an item's points into the answers that people gave, as a share if it is binary."""
        item = self.measured.responses.items[item_index]
        points = points if item.mirror is None else item.mirror - points
        return (points - item.worth[0]) / np.ptp(item.worth) if item.kind == Kind.BINARY else points

    def item_curves(self, item_index: int) -> pd.DataFrame:
        """Return the curves that the item's test fitted, each over the abilities at which its group has people."""
        own = self.measured.gaps[item_index].curves
        grids = np.array([_inhabited(*group) for group in zip(own.own_ability, own.people, strict=True)])
        filled = own.people.sum(axis=0) > 0
        chances = [
            [expit(np.interp(grid, own.ability[filled], step[group, filled])) for step in own.log_odds]
            for group, grid in enumerate(grids)
        ]
        expected = own.points[0] + np.diff(own.points) @ np.array(chances)
        return self._by_group(self.standardised(grids), expected=self._as_answered(item_index, expected))

    def average_gap(self, item_index: int) -> float:
        """Return how much higher the focal group answers an item than its equals do, averaged over its members."""
        return float(np.diff(self._as_answered(item_index, np.array([0, self.measured.gaps[item_index].net])))[0])

    def observed(self, item_index: int) -> pd.DataFrame:
        """Return average answers in wider bands of the ability that the other items show."""
        own, parts = self.measured.gaps[item_index].curves, []
        for group, people in enumerate(own.people):
            count = np.clip(people.sum() // PEOPLE_PER_POINT, 3, 10)
            bands = ((people.cumsum() - people / 2) / people.sum() * count).astype(int)
            sums = (people, people * own.own_ability[group], own.observed[group])
            sizes, ability, answers = (np.bincount(bands, values) for values in sums)
            alone = shown(sizes.round().astype(int))
            part = {
                "group": group,
                "ability": self.standardised(ability[alone] / sizes[alone]),
                "observed": self._as_answered(item_index, answers[alone] / sizes[alone]),
                "people": sizes[alone].round(),
            }
            parts.append(pd.DataFrame(part))
        return pd.concat(parts, ignore_index=True)

    def test_curves(self, counted: Bools, alpha: float) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return expected totals where each group has people, and their gap where the focal group has.

        An item counts by how much of the focal group took it.
        """
        fit = self.comparison.fit
        answered = np.array([own.curves.people[1].sum() for own in self.comparison.gaps])
        weights = (
            answered / fit.form.answers.totals[1, -1] * np.isin(self.measured.item_indices, np.flatnonzero(counted))
        )
        grids = np.array([_inhabited(fit.form.trait.nodes, shares) for shares in fit.shares])
        expected = np.array([weights @ self.curves.expected(grid)[group] for group, grid in enumerate(grids)])
        gaps = [gap.interval(alpha) for gap in self.curves.total_gaps(weights, grids[1])]
        ability = self.standardised(grids)
        return self._by_group(ability, expected=expected), pd.DataFrame(gaps).assign(ability=ability[1])

    @property
    def item_parameters(self) -> pd.DataFrame:
        """Return each group's item parameters.

        The logit of a step is slope × (ability − its difficulty), and `difficulty` is the mean over the steps.
        """
        fit, responses, rows = self.comparison.fit, self.measured.responses, []
        every = indicators(responses)
        untested = np.flatnonzero(list(map(bool, self.measured.obstacles)))
        for item_index, model_index in self.measured.model_indices.items():
            if item_index in untested:
                continue
            model, parameters = fit.form.models[model_index], fit.parameters[:, fit.form.positions(model_index)]
            for name, own, misfit in zip(
                responses.groups.names, parameters, self.item_fit[:, model_index], strict=True
            ):
                steps = self.standardised(-(own[1] + model.steps(own[None, 2:])[0]) / own[0])
                about = {
                    "item": every[item_index].name,
                    "focal": self.measured.contrast.level,
                    "level": name,
                    "model": MODEL_NAMES[type(model)],
                    "anchor": bool(self.comparison.anchors[model_index]),
                    "slope": own[0] * fit.sds[0],
                    "difficulty": steps.mean(),
                    "guessing": expit(own[2]) if isinstance(model, Guessing) else np.nan,
                    "rmsd": misfit,
                }
                rows.append(about | {f"step_{at}": step for at, step in enumerate(steps, start=1) if steps.size > 1})
        return pd.DataFrame(rows)
