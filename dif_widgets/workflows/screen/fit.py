"""Running a screen: the calibrated test of every item, the classical methods beside it, and the chosen rule."""

from collections.abc import Iterable
from functools import partial
from typing import TypeVar

from dif_widgets.data.responses import Responses
from dif_widgets.errors import DataError
from dif_widgets.progress import Progress, working_on
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.rows import Row
from dif_widgets.workflows.models.crossed import past_limit

from .calibrated import evidence
from .calibrated.bundles import judge_bundles
from .calibrated.directions import Directions
from .calibrated.impact import check_cut_score
from .calibrated.indicators import directions_of
from .calibrated.modelling import measure_all, measure_groups
from .calibrated.skipping import examine_blanks
from .classical.irt_models import MAX_IRT_ITEMS
from .methods.runs import run_methods
from .options import ScreenSpec, deciding_method
from .outcome import ScreenOutcome
from .prepare import ScreenStudy, prepare

About = TypeVar("About", Row, Finding)


def shared_directions(spec: ScreenSpec, everyone: Responses) -> Directions:
    """Return the items' directions over all of an audit's people, so that every grouping reads them the same way."""
    return directions_of(ScreenStudy(spec=spec, responses=everyone, notes=()))


def fit(
    spec: ScreenSpec, responses: Responses, progress: Progress, directions: Directions | None = None
) -> ScreenOutcome:
    """Screen every item. `directions` are given if an audit has settled them, and are otherwise found here."""
    with working_on(progress, "Scoring the items"):
        study = prepare(spec, responses)
        check_cut_score(study)
        _check_limits(study)
    with working_on(progress, "Fitting the item response model"):
        study, directions, measurements = measure_all(study, directions)
        judge = partial(evidence.judge, spec)
        findings = judge(measurements)
        skipping = examine_blanks(study, measurements, findings, partial(measure_groups, directions=directions), judge)
    if skipping.unsettled or skipping.unsettled_parts:
        measurements = list(map(skipping.marked, measurements))
        findings = judge(measurements, skipping.unsettled)

    classical = run_methods(study, directions, findings, progress)
    rows = [row for finding in findings for row in finding.rows.values()]
    rows += [row for own in classical.tests.values() for tested in own for row in tested.rows]
    return ScreenOutcome(
        spec=spec,
        responses=study.responses,
        findings=_by_item(spec, classical.verdicts),
        rows=_by_item(spec, rows),
        notes=[*study.notes, *evidence.notes(study, directions, measurements), *classical.notes],
        directions=directions,
        measurements=measurements,
        bundles=judge_bundles(evidence.rule_of(spec), measurements),
        scored=study.usable & ~directions.unrelated[: len(spec.items)],
        matching_scores=classical.scores,
        by_method={name: _by_item(spec, own) for name, own in classical.by_method.items()},
        purifications=classical.purifications,
        random_items=classical.random_items,
        skipping=skipping,
    )


def _check_limits(study: ScreenStudy) -> None:
    """Stop before any work if the deciding method is past its limit. Any other method only says so in its place."""
    if (decider := deciding_method(study.spec.rule)) is None:
        return
    count, responses, reason = int(study.usable.sum()), study.responses, ""
    if decider.irt and count > MAX_IRT_ITEMS:
        reason = f"{decider.title} takes at most {MAX_IRT_ITEMS} items, and there are {count:,}."
    elif decider.random_items:
        reason = past_limit(responses.size, count, len(responses.groups.names))
    if reason:
        raise DataError(f"{reason} Choose another `rule`.", "rule")


def _by_item(spec: ScreenSpec, records: Iterable[About]) -> list[About]:
    indices = {name: index for index, name in enumerate(spec.items)}
    return sorted(records, key=lambda record: indices[record.subject])
