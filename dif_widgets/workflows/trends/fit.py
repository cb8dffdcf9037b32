"""Running a screen along an amount.

People are counted in up to ten bands of the amount, each with its own distribution of the trait. With five bands or
more, a cubic and a quartic are tested as the line and the bend are. An unflagged item for which they are significant,
and span enough to matter, is inconclusive.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.people.amounts import halves, shapes_of
from dif_widgets.data.people.groups import Groups
from dif_widgets.data.people.ledger import Loss
from dif_widgets.data.responses import Responses
from dif_widgets.errors import quoted
from dif_widgets.progress import Progress, working_on
from dif_widgets.stats.latent.trends.comparison import TrendComparison, compare_along
from dif_widgets.stats.latent.trends.shapes import Shapes
from dif_widgets.verdict.adjustment import Adjustment
from dif_widgets.verdict.evidence import Reading
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.rule import inconclusive
from dif_widgets.verdict.vocabulary import CALIBRATED, Dif, Favours, Hypothesis, Where
from dif_widgets.workflows.screen.calibrated import evidence
from dif_widgets.workflows.screen.calibrated.bundles import judge_bundles
from dif_widgets.workflows.screen.calibrated.directions import Directions
from dif_widgets.workflows.screen.calibrated.indicators import Indicators, directions_of, sampling_of
from dif_widgets.workflows.screen.calibrated.measurement import Measurement
from dif_widgets.workflows.screen.calibrated.modelling import Planned
from dif_widgets.workflows.screen.calibrated.skipping import Skipping
from dif_widgets.workflows.screen.item_sets import ItemSet
from dif_widgets.workflows.screen.options import ScreenSpec
from dif_widgets.workflows.screen.prepare import ScreenStudy, prepare

from .outcome import TrendOutcome, trend_of

FOUND = {
    Dif.NONE: "Among {trait.peers}, no change in the answers was found along the amount",
    Dif.UNIFORM: "Among {trait.peers}, the answers change along the amount",
}
MISFIT = (
    "Its answers seem to change along the amount in a way that neither a line nor one bend follows. Look at the dots "
    "in its chart, or put the amount in bands."
)


def fit(
    spec: ScreenSpec, responses: Responses, progress: Progress, directions: Directions | None = None
) -> TrendOutcome:
    """Test every item along the spec's one amount. Its responses are everyone's, in one group."""
    with working_on(progress, "Scoring the items"):
        study, shapes = _prepared(spec, responses)
        directions = directions or directions_of(study)
        study = study.reversing(directions.turned)
    with working_on(progress, "Fitting the item response model"):
        measurements = [_measure(study, shapes, scale, directions) for scale in directions.scales]
    rule = replace(evidence.rule_of(spec), found=FOUND)
    family = [one for measured in measurements for one in evidence.evidence_of(measured, partial(_read, spec.alpha))]
    by_item = {one.subject: one for one in evidence.judge_items(rule, family, measurements)}
    models = {item: measured for measured in measurements for item in measured.scale.items}
    findings = [_directed(by_item[item], models[item], index, spec.alpha) for index, item in enumerate(spec.items)]
    misfitting = _misfitting(spec, measurements)
    findings = [
        inconclusive(one, MISFIT) if one.dif == Dif.NONE and one.subject in misfitting else one for one in findings
    ]
    skipped = [Note("The classical methods compare groups, so they were not run along an amount.", Topic.COMPARATORS)]
    return TrendOutcome(
        spec=spec,
        responses=study.responses,
        findings=findings,
        rows=[row for finding in findings for row in finding.rows.values()],
        notes=[*study.notes, *evidence.notes(study, directions, measurements), *(skipped if spec.methods else [])],
        directions=directions,
        measurements=measurements,
        bundles=judge_bundles(rule, measurements),
        scored=study.usable & ~directions.unrelated[: len(spec.items)],
        matching_scores=(),
        by_method={CALIBRATED: findings},
        purifications=(),
        random_items=None,
        skipping=Skipping(),
        shapes=shapes,
    )


def _prepared(spec: ScreenSpec, everyone: Responses) -> tuple[ScreenStudy, Shapes]:
    """Return the study of the people who have an amount, and the shapes along it."""
    column = everyone.columns[spec.named("group")[0]]
    known = np.flatnonzero(~column.absent[everyone.rows])
    study = prepare(spec, everyone.keep(known, Loss.INCOMPLETE, f"Blank or missing in {quoted(column.name)}"))
    responses = study.responses
    sides = halves(column, responses.rows)
    groups = Groups(
        column=column.name, codes=sides.codes[responses.rows], names=tuple(sides.names), focal_levels=(sides.values[1],)
    )
    shapes = shapes_of(column, responses.rows, responses.survey.weights if responses.survey else None)
    return replace(study, responses=replace(responses, groups=groups)), shapes


def _measure(study: ScreenStudy, shapes: Shapes, scale: ItemSet, directions: Directions) -> Measurement:
    """Fit one scale's model, with the bands of the amount as its groups, and test its items."""
    responses, names = study.responses, tuple(map(str, range(len(shapes.terms))))
    bands = replace(responses.groups, codes=shapes.bands, names=names, focal_levels=names)
    given = Indicators(study, replace(responses, groups=bands), scale, directions.unrelated)
    plan, design = Planned(study, given, directions), given.design
    measured = plan.unfitted(responses, study.obstacles(responses), design)
    if measured.problem:
        return measured
    comparison = compare_along(
        shapes=shapes,
        samplings=[sampling_of(design and design.take(np.flatnonzero(bands.codes == at))) for at in bands.focal_codes],
        voters=plan.voters(measured),
        sampling=sampling_of(design),
        **plan.settings,
    )
    return plan.fitted(measured, comparison)


def _misfitting(spec: ScreenSpec, measurements: Sequence[Measurement]) -> set[str]:
    """Return the items whose gap departs from the two shapes, significantly and by enough to matter."""
    every = [
        (spec.items[index], measured.effect_scales[index], misfit)
        for measured in measurements
        if isinstance(measured.comparison, TrendComparison)
        for index, tested, misfit in zip(
            measured.item_indices, measured.tested, measured.comparison.misfits, strict=False
        )
        if tested and index < len(spec.items)
    ]
    adjusted = Adjustment(spec.p_adjust).adjust([misfit.p_value for _, _, misfit in every])
    return {
        item
        for (item, scale, misfit), p_value in zip(every, adjusted, strict=True)
        if p_value < spec.alpha and misfit.span * scale.factor >= scale.bounds[0]
    }


def _turns(measured: Measurement, item_index: int, alpha: float) -> bool:
    scale = measured.effect_scales[item_index]
    return trend_of(measured, item_index).turns(scale.bounds[0] / scale.factor, alpha)


def _read(alpha: float, measured: Measurement, item_index: int) -> tuple[Reading, float]:
    """Return the joint test of an item's line and bend with the range of its gap, and its harm.

    The range is positive if the gap rises with the amount or, where the gap turns, if it is highest in the middle.
    """
    trend = trend_of(measured, item_index)
    span = trend.span(alpha)
    if _turns(measured, item_index, alpha):
        span = replace(span, estimate=float(np.copysign(span.estimate, trend.estimates["bend"])))
    reading = Reading(gaps={Where.AVERAGE: span}, statistics={Hypothesis.UNIFORM: trend.test})
    return reading, trend.harm


def _directed(finding: Finding, measured: Measurement, item_index: int, alpha: float) -> Finding:
    turns = finding.flagged and _turns(measured, item_index, alpha)
    return replace(finding, favours=Favours.MIXED) if turns else finding
