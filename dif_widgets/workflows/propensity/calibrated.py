"""The calibrated test of one task."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dif_widgets.data.notes import Note
from dif_widgets.data.people.ledger import Loss
from dif_widgets.data.responses import Responses
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import counted
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Blocks, Floats, Ints
from dif_widgets.stats.calibrated.instruments import Instruments
from dif_widgets.stats.calibrated.measurement import ComparedPeople
from dif_widgets.stats.calibrated.within_sets import (
    WithinSets,
    compare_answers,
    compare_instrumented,
    compare_scores,
    independent_comparisons,
    independent_units,
)
from dif_widgets.stats.matching.sets import UNMATCHED
from dif_widgets.stats.regression.linear import independent
from dif_widgets.thresholds import MIN_FIRST_STAGE_F, MIN_SETS, MIN_SIGNAL
from dif_widgets.verdict.obstacles import obstacle
from dif_widgets.workflows.series.ability import Ability
from dif_widgets.workflows.series.calibration import Basis, CalibratedTest, ReferenceCurve
from dif_widgets.workflows.series.correction import Correction, by_calibration, by_instruments, by_ratings
from dif_widgets.workflows.series.curves import Curves
from dif_widgets.workflows.series.fair_scores import check_scores

from .options import PropensitySpec
from .prepare import PropensityStudy

SEPARATED = "The model did not converge: within the sets, the group and the scores separate the answers."


@dataclass(frozen=True, kw_only=True)
class Compared:
    """The people who have a set, sorted by it."""

    responses: Responses
    comparison: ComparedPeople
    study_rows: Ints  # where each of them is in the study
    study_size: int

    @classmethod
    def of(cls, study: PropensityStudy, labels: Ints, pooled: bool = False) -> "Compared":
        """Gather the people who have a set. `pooled` sets of equal scores can be so large that people are the units."""
        still_working()
        order = np.argsort(labels, kind="stable")[(labels == UNMATCHED).sum() :]
        responses = study.responses.keep(order, Loss.UNMATCHED, "Not matched")
        sets = Blocks(labels[order])
        # The score as a control takes up the imbalance that is left within sets.
        groups, logit = responses.groups.indicators, study.logit[None, order]
        within = sets.centre(logit[0])
        adds = independent([sets.centre(groups[0]), within])[1] and within.std() > 1e-3
        controls = logit / within.std() if adds else logit[:0]
        units = independent_units(sets, groups[0]) if pooled else sets
        comparison = ComparedPeople(
            groups=groups, controls=controls, blocks=sets, weights=np.ones(order.size), units=units
        )
        return cls(responses=responses, comparison=comparison, study_rows=order, study_size=labels.size)

    @cached_property
    def abilities(self) -> list[Ability]:
        """Return the ability on which each task is compared."""
        return [Ability.of(self.responses, item) for item in self.responses.items]

    def on_study(self, values: Floats) -> Floats:
        spread = np.full(self.study_size, np.nan)
        spread[self.study_rows] = values
        return spread


@dataclass(frozen=True, kw_only=True)
class TaskTest:
    calibration: CalibratedTest | str  # or why there is none
    adjusted: Floats | None = None  # the task's score less what ability accounts for, on the study's rows
    notes: Sequence[Note] = ()


def calibrate(
    spec: PropensitySpec, compared: Compared, task: int, unmatched: Curves, added: tuple[float, float] = (0.0, 0.0)
) -> TaskTest:
    """Run one task's calibrated test.

    `added` are further variances: of the gap, and of its change per SD of ability.
    """
    responses, comparison = compared.responses, compared.comparison
    item, ability = responses.items[task], compared.abilities[task]
    if reason := obstacle(item, responses.groups, 1, ability.raw) or _too_few_sets(item, comparison):
        return TaskTest(calibration=reason)
    scores = check_scores(responses, item, ability, comparison, independent_comparisons(comparison) - 1)
    curve = ReferenceCurve.of(unmatched.series, unmatched.ability[compared.study_rows]) if item.categorical else None
    shift, tilt = added

    def test(ability: Ability) -> tuple[CalibratedTest, list[WithinSets]] | None:
        correction, fits = _compare(spec, item, ability, comparison)
        if len(fits) < len(correction.assumptions):
            return None
        effects = [
            # A slope on true ability is that on the score, over its reliability.
            assumed.widened(fit.effects).with_variances(shift, tilt / max(assumed.reliability, MIN_SIGNAL) ** 2)
            for assumed, fit in zip(correction.assumptions, fits, strict=True)
        ]
        calibration = CalibratedTest(
            basis=Basis.SETS,
            contrasts=responses.groups.contrasts,
            ability=ability,
            scores=scores,
            comparison=comparison,
            correction=correction,
            effects=effects,
            curve=curve,
        )
        return calibration, fits

    if not (tested := test(scores.ability)):
        return TaskTest(calibration=SEPARATED)
    calibration, fits = tested
    rivals = [rival[0] for rival in map(test, scores.rivals) if rival]
    # Hidden bias is weighed against the reading that shows DIF least clearly.
    weakest = max(fits, key=lambda fit: fit.effects.shift(0).p_value)
    return TaskTest(
        calibration=replace(calibration, rivals=rivals),
        adjusted=compared.on_study(weakest.adjusted),
        notes=scores.notes,
    )


def _too_few_sets(item: Item, comparison: ComparedPeople) -> str:
    sets = comparison.blocks
    count = independent_comparisons(comparison, sets.sum(np.abs(sets.centre(item.values))) > 0)
    return (
        f"Scores differ within only {counted(count, 'matched set')}; at least {MIN_SETS} are needed."
        if count < MIN_SETS
        else ""
    )


def _compare(
    spec: PropensitySpec, item: Item, ability: Ability, comparison: ComparedPeople
) -> tuple[Correction, list[WithinSets]]:
    """Return the correction for measurement error, and a fit for each of its assumptions that converged."""
    rated = by_ratings(item, ability, comparison)
    if not (rated or item.categorical) and len(ability.names) > 1:
        scores = ability.components
        if instruments := Instruments.of(comparison.covariance(scores), comparison.df, MIN_FIRST_STAGE_F):
            degree = instruments.degree(scores, comparison.df, MIN_FIRST_STAGE_F)
            fit = compare_instrumented(item.values, scores, instruments, degree, comparison)
            return by_instruments(ability, comparison), [fit]
    correction = rated or by_calibration(spec, item, ability, comparison)
    compare = compare_answers if item.categorical else compare_scores
    fits = (compare(item.values, assumed.ability, comparison) for assumed in correction.assumptions)
    return correction, [fit for fit in fits if fit]
