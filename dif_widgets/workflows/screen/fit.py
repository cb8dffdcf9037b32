"""Running a screen: the calibrated test of every item, the classical methods beside it, and the chosen rule."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import TypeVar

import numpy as np

from dif_widgets.data.responses import Responses
from dif_widgets.errors import DataError
from dif_widgets.progress import Progress, working_on
from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.thresholds import ETS_ALPHA
from dif_widgets.verdict.adjustment import Adjustment
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.vocabulary import CALIBRATED
from dif_widgets.workflows.models.crossed import past_limit

from .calibrated import evidence
from .calibrated.directions import Directions
from .calibrated.impact import check_cut_score
from .calibrated.measurement import UNRELATED, directions_of, measure_all, measure_groups
from .calibrated.skipping import examine_blanks
from .classical.comparators import Context, ItemTest, adjusted, judged
from .classical.irt_models import MAX_IRT_ITEMS, IrtModels
from .classical.matching_score import MatchingScore
from .classical.notes import method_notes
from .classical.purification import purify
from .classical.random_items import RandomItems, fit_random_items
from .methods import RUNNERS
from .options import ETS, ScreenSpec, deciding_method
from .outcome import ScreenOutcome
from .prepare import IS_THE_TOTAL, ScreenStudy, prepare
from .registry import Method

About = TypeVar("About", Row, Finding)


@dataclass(frozen=True, kw_only=True)
class _ClassicalRuns:
    """Runs of the classical methods, and the choice between their findings and the calibrated ones."""

    context: Context  # before any purification
    calibrated: list[Finding]

    def matching_on(self, anchors: Bools) -> Context:
        score = self.context.score
        return replace(self.context, anchors=anchors, score=replace(score, parts=score.parts & anchors))

    def run(self, method: Method, context: Context) -> list[ItemTest]:
        spec = context.study.spec
        return adjusted(list(RUNNERS[method.name](context)), Adjustment(spec.p_adjust), spec.alpha)

    def judged(self, method: str, results: list[ItemTest]) -> list[Finding]:
        spec = self.context.study.spec
        return judged(method, results, spec.alpha, use_adjusted=spec.p_adjust != Adjustment.NONE, trait=spec.measured)

    def verdicts(self, results: dict[str, list[ItemTest]]) -> list[Finding]:
        """Return the findings of the chosen rule. `results` must hold those of the deciding method."""
        spec = self.context.study.spec
        if (decider := deciding_method(spec.rule)) is None:
            return self.calibrated
        if spec.rule == ETS:
            return judged(decider.name, results[decider.name], ETS_ALPHA, use_adjusted=False, trait=spec.measured)
        return self.judged(decider.name, results[decider.name])

    def badness(self, anchors: Bools) -> Floats:
        """Return how wide each item's worst gap is with these anchors, by the chosen rule. It is 0 unless flagged."""
        spec = self.context.study.spec
        worst = dict.fromkeys(self.context.study.spec.items, 0.0)
        decider = deciding_method(spec.rule)
        for finding in self.verdicts({decider.name: self.run(decider, self.matching_on(anchors))} if decider else {}):
            if finding.flagged:
                worst[finding.subject] = max(worst[finding.subject], 1 + finding.width)
        return np.array(list(worst.values()))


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
    if skipping.unsettled:
        findings = judge(measurements, skipping.unsettled)

    classical = _ClassicalRuns(context=_context(study, directions, progress), calibrated=findings)
    purification = purify(classical.context.anchors, classical.badness) if spec.purify else None
    context = classical.matching_on(purification.anchors) if purification else classical.context
    results = {method.name: classical.run(method, context) for method in spec.comparators}

    verdicts = classical.verdicts(results)
    rows = [row for finding in findings for row in finding.rows.values()]
    rows += [row for own in results.values() for tested in own for row in tested.rows]
    by_method = {CALIBRATED: findings} | {name: classical.judged(name, own) for name, own in results.items()}
    return ScreenOutcome(
        spec=spec,
        responses=study.responses,
        findings=_by_item(spec, verdicts),
        rows=_by_item(spec, rows),
        notes=[
            *study.notes,
            *evidence.notes(study, directions, measurements),
            *method_notes(context, results, verdicts, purification),
        ],
        measurements=measurements,
        scored=study.usable & ~np.isin(np.arange(len(spec.items)), list(context.set_aside)),
        score=context.score,
        by_method={name: _by_item(spec, own) for name, own in by_method.items()},
        purification=purification,
        random_items=None if isinstance(context.random_items, str) else context.random_items,
        unrelated=directions.unrelated,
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


def _context(study: ScreenStudy, directions: Directions, progress: Progress) -> Context:
    """Gather what the classical methods need. A weak item stays in their total, as in R."""
    count, unrelated = len(study.items), directions.unrelated
    foreign = unrelated[:count]
    set_aside = {
        index: IS_THE_TOTAL for index, item in enumerate(study.items) if item.varies and not study.usable[index]
    }
    set_aside |= dict.fromkeys(np.flatnonzero(foreign).tolist(), UNRELATED)
    included = study.usable & ~foreign
    anchors = included if study.given_anchors is None else included & study.given_anchors
    scores = list(compress(study.responses.scores, ~unrelated[count:]))
    random_items: RandomItems | str | None = None
    if any(method.random_items for method in study.spec.comparators):
        with working_on(progress, "Fitting the crossed models"):
            random_items = fit_random_items(study, included)
    return Context(
        study=study,
        score=MatchingScore.of(study, anchors, scores),
        anchors=anchors,
        set_aside=set_aside,
        models=IrtModels(study, included),
        random_items=random_items,
        progress=progress,
    )


def _by_item(spec: ScreenSpec, records: Iterable[About]) -> list[About]:
    indices = {name: index for index, name in enumerate(spec.items)}
    return sorted(records, key=lambda record: indices[record.subject])
