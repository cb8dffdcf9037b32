"""Running a screen: the calibrated test of every item, the classical methods beside it, and the chosen rule."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TypeVar

import numpy as np
import pandas as pd

from dif_widgets.progress import Progress, working_on
from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.verdict.adjustment import Adjustment
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.rule import Rule
from dif_widgets.verdict.thresholds import ETS_ALPHA
from dif_widgets.verdict.vocabulary import CALIBRATED, Magnitude

from . import calibrated
from .comparators import Context, Tested, adjusted, judged
from .impact import check_cut_score
from .irt_models import IrtModels
from .matching_score import MatchingScore
from .measurement import Measurement, measure_all
from .method_notes import method_notes
from .options import ETS, ScreenSpec, deciding_method
from .outcome import ScreenOutcome
from .prepare import IS_THE_TOTAL, ScreenStudy, prepare
from .purification import purify
from .random_items import fit_random_items
from .registry import Method

About = TypeVar("About", Row, Finding)


@dataclass(frozen=True, kw_only=True)
class _Screen:
    context: Context  # before any purification
    calibrated: list[Finding]

    def matching_on(self, anchors: Bools) -> Context:
        score = self.context.score
        return replace(self.context, anchors=anchors, score=replace(score, parts=score.parts & anchors))

    def run(self, method: Method, context: Context) -> list[Tested]:
        spec = context.study.spec
        return adjusted(list(method.module.run(context)), Adjustment(spec.p_adjust), spec.alpha)

    def verdicts(self, results: dict[str, list[Tested]]) -> list[Finding]:
        """`results` must hold those of the deciding method."""
        spec = self.context.study.spec
        if (decider := deciding_method(spec.rule)) is None:
            return self.calibrated
        if spec.rule == ETS:
            return judged(decider.name, results[decider.name], ETS_ALPHA, use_adjusted=False)
        return judged(decider.name, results[decider.name], spec.alpha)

    def badness(self, anchors: Bools) -> Floats:
        """For each item, by the chosen rule; 0 unless it is flagged."""
        spec = self.context.study.spec
        worst = dict.fromkeys(self.context.study.spec.items, 0.0)
        decider = deciding_method(spec.rule)
        for finding in self.verdicts({decider.name: self.run(decider, self.matching_on(anchors))} if decider else {}):
            if finding.flagged:
                worst[finding.item] = max(worst[finding.item], 1 + finding.width)
        return np.array(list(worst.values()))


def fit(spec: ScreenSpec, data: pd.DataFrame, progress: Progress) -> ScreenOutcome:
    with working_on(progress, "Scoring the items"):
        study = prepare(spec, data)
        check_cut_score(study)
    with working_on(progress, "Fitting the item response model"):
        study, turned, measurements = measure_all(study)
    rule = Rule(alpha=spec.alpha, adjustment=Adjustment(spec.p_adjust), least=Magnitude.MODERATE)
    findings = rule.judge([evidence for measured in measurements for evidence in calibrated.evidence(measured)])

    screen = _Screen(context=_context(study, measurements, progress), calibrated=findings)
    purification = purify(screen.context.anchors, screen.badness) if spec.purify else None
    context = screen.matching_on(purification.anchors) if purification else screen.context
    results = {method.name: screen.run(method, context) for method in spec.comparators}

    verdicts = screen.verdicts(results)
    rows = [row for finding in findings for row in finding.rows.values()]
    rows += [row for own in results.values() for tested in own for row in tested.rows]
    by_method = {CALIBRATED: findings} | {name: judged(name, own, spec.alpha) for name, own in results.items()}
    return ScreenOutcome(
        spec=spec,
        responses=study.responses,
        findings=_by_item(spec, verdicts),
        rows=_by_item(spec, rows),
        notes=[
            *study.notes,
            *calibrated.notes(study, turned, measurements),
            *method_notes(context, results, verdicts, purification),
        ],
        measurements=measurements,
        scored=study.usable & ~np.isin(np.arange(len(spec.items)), list(context.set_aside)),
        score=context.score,
        by_method={name: _by_item(spec, own) for name, own in by_method.items()},
        purification=purification,
        random_items=context.random_items,
    )


def _context(study: ScreenStudy, measurements: Sequence[Measurement], progress: Progress) -> Context:
    """A weak item stays in the total, as in R. An unrelated column of wider range, such as an ID, does not."""
    count, unrelated = len(study.items), calibrated.unrelated(measurements)
    ranges = np.array([np.ptp(item.points[item.answered]) if item.varies else 0 for item in study.items])
    foreign = unrelated[:count] & (ranges > ranges[study.usable & ~unrelated[:count]].max(initial=0))
    set_aside = {
        place: IS_THE_TOTAL for place, item in enumerate(study.items) if item.varies and not study.usable[place]
    }
    set_aside |= dict.fromkeys(np.flatnonzero(foreign).tolist(), calibrated.UNRELATED)
    included = study.usable & ~foreign
    anchors = included if study.given_anchors is None else included & study.given_anchors
    scores = list(compress(study.responses.scores, ~unrelated[count:]))
    random_items = None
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
    places = {name: place for place, name in enumerate(spec.items)}
    return sorted(records, key=lambda record: places[record.item])
