"""Running the classical methods within each scale, and choosing between their findings and the calibrated ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress

import numpy as np

from dif_widgets.data.notes import Note
from dif_widgets.progress import Progress, working_on
from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.thresholds import ETS_ALPHA
from dif_widgets.verdict.adjustment import Adjustment
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import CALIBRATED
from dif_widgets.workflows.screen.calibrated.directions import Directions
from dif_widgets.workflows.screen.calibrated.measurement import ELSEWHERE, UNRELATED
from dif_widgets.workflows.screen.classical.comparators import Context, ItemTest, adjusted, judged
from dif_widgets.workflows.screen.classical.irt_models import IrtModels
from dif_widgets.workflows.screen.classical.matching_score import MatchingScore
from dif_widgets.workflows.screen.classical.notes import method_notes
from dif_widgets.workflows.screen.classical.purification import Purification, purify
from dif_widgets.workflows.screen.classical.random_items import RandomItems, fit_random_items
from dif_widgets.workflows.screen.item_sets import ItemSet
from dif_widgets.workflows.screen.options import ETS, ScreenSpec, deciding_method
from dif_widgets.workflows.screen.prepare import IS_THE_TOTAL, ScreenStudy
from dif_widgets.workflows.screen.registry import Method

from . import RUNNERS

ONE_SCALE_ONLY = "The crossed models have one trait, and these items make several scales."


@dataclass(frozen=True, kw_only=True)
class ClassicalRuns:
    tests: dict[str, list[ItemTest]]  # by method
    by_method: dict[str, list[Finding]]  # the calibrated first
    verdicts: list[Finding]  # by the chosen rule
    scores: list[MatchingScore]  # for each scale
    purifications: list[Purification]  # for each scale, if asked for
    random_items: RandomItems | None
    notes: list[Note]


def run_methods(
    study: ScreenStudy, directions: Directions, calibrated: list[Finding], progress: Progress
) -> ClassicalRuns:
    """Run the chosen methods. People are matched within each scale, and the tests are adjusted over them all."""
    spec, contexts, purifications = study.spec, {}, {}
    for scale in directions.scales:
        contexts[scale] = context = _context(study, directions, scale, progress)
        if spec.purify:
            purifications[scale] = purify(context.anchors, partial(_badness, context, scale, calibrated))
            contexts[scale] = _matching_on(context, purifications[scale].anchors)
    tests = {method.name: _run(spec, method, contexts) for method in spec.comparators}
    verdicts = _verdicts(spec, tests, calibrated)
    notes = (
        note for scale, own in contexts.items() for note in method_notes(own, tests, verdicts, purifications.get(scale))
    )
    return ClassicalRuns(
        tests=tests,
        by_method={CALIBRATED: calibrated} | {name: _judged(spec, name, own) for name, own in tests.items()},
        verdicts=verdicts,
        scores=[own.score for own in contexts.values()],
        purifications=list(purifications.values()),
        random_items=None if isinstance(context.random_items, str) else context.random_items,
        notes=list(dict.fromkeys(notes)),
    )


def _matching_on(context: Context, anchors: Bools) -> Context:
    return replace(context, anchors=anchors, score=replace(context.score, parts=context.score.parts & anchors))


def _run(spec: ScreenSpec, method: Method, contexts: dict[ItemSet, Context]) -> list[ItemTest]:
    every = ((scale, test) for scale, context in contexts.items() for test in RUNNERS[method.name](context))
    return adjusted(
        [test for scale, test in every if test.rows[0].subject in scale.items], Adjustment(spec.p_adjust), spec.alpha
    )


def _judged(spec: ScreenSpec, method: str, tests: Sequence[ItemTest]) -> list[Finding]:
    return judged(method, tests, spec.alpha, use_adjusted=spec.p_adjust != Adjustment.NONE, trait=spec.measured)


def _verdicts(spec: ScreenSpec, tests: dict[str, list[ItemTest]], calibrated: list[Finding]) -> list[Finding]:
    """Return the findings of the chosen rule. `tests` must hold those of the deciding method."""
    if (decider := deciding_method(spec.rule)) is None:
        return calibrated
    if spec.rule == ETS:
        return judged(decider.name, tests[decider.name], ETS_ALPHA, use_adjusted=False, trait=spec.measured)
    return _judged(spec, decider.name, tests[decider.name])


def _badness(context: Context, scale: ItemSet, calibrated: list[Finding], anchors: Bools) -> Floats:
    """Return how wide each item's worst gap is with these anchors, by the chosen rule. It is 0 unless flagged."""
    spec = context.study.spec
    worst, decider = dict.fromkeys(spec.items, 0.0), deciding_method(spec.rule)
    tests = {decider.name: _run(spec, decider, {scale: _matching_on(context, anchors)})} if decider else {}
    for finding in _verdicts(spec, tests, calibrated):
        if finding.flagged and finding.subject in scale.items:
            worst[finding.subject] = max(worst[finding.subject], 1 + finding.width)
    return np.array(list(worst.values()))


def _context(study: ScreenStudy, directions: Directions, scale: ItemSet, progress: Progress) -> Context:
    """Gather what the classical methods need for one scale. A weak item stays in their total, as in R."""
    count, members = len(study.items), scale.among(study.spec.items)
    foreign = directions.unrelated[:count]
    set_aside = {
        index: IS_THE_TOTAL for index, item in enumerate(study.items) if item.varies and not study.usable[index]
    }
    set_aside |= dict.fromkeys(np.flatnonzero(foreign).tolist(), UNRELATED)
    set_aside |= dict.fromkeys(np.flatnonzero(~members).tolist(), ELSEWHERE)
    included = study.usable & ~foreign & members
    given = study.anchors_among(members)
    anchors = included if given is None else included & given
    scores = list(compress(study.responses.scores, ~directions.unrelated[count:]))
    random_items: RandomItems | str | None = None
    if any(method.random_items for method in study.spec.comparators):
        with working_on(progress, "Fitting the crossed models"):
            random_items = fit_random_items(study, included) if members.all() else ONE_SCALE_ONLY
    return Context(
        study=study,
        score=MatchingScore.of(study, anchors, scores),
        anchors=anchors,
        set_aside=set_aside,
        models=IrtModels(study, included),
        random_items=random_items,
        progress=progress,
    )
