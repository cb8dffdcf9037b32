"""The multilevel workflow on each item, with the matching score as its ability. Its calibrated test is what counts."""

from collections.abc import Iterator
from dataclasses import replace

from dif_widgets.errors import DataError
from dif_widgets.verdict.vocabulary import CALIBRATED, KINDS_AND_JOINT
from dif_widgets.workflows.multilevel.fit import fit_study
from dif_widgets.workflows.multilevel.options import MultilevelSpec
from dif_widgets.workflows.multilevel.outcome import PUBLISHED
from dif_widgets.workflows.multilevel.prepare import study_of
from dif_widgets.workflows.screen.classical.comparators import Context, ItemTest, each_item
from dif_widgets.workflows.screen.classical.matching_score import Matched

SCORE = "matching score"
# The screen's own verdict has the plain name.
NAMES = {CALIBRATED: f"{PUBLISHED}_{CALIBRATED}", PUBLISHED: PUBLISHED}


def _test(context: Context, pair: Matched) -> ItemTest | str:
    screen, responses = context.study.spec, context.study.responses
    assert screen.cluster
    spec = MultilevelSpec(
        item=pair.item.name,
        group=screen.group,
        focal=pair.contrast.level,
        ability=SCORE,
        reliability=1,
        cluster=screen.cluster,
        alpha=screen.alpha,
    )
    people = replace(responses, items=(), survey=None).take(pair.people)
    people = replace(people, spec=spec, groups=pair.groups, items=(pair.item,), scores={SCORE: pair.score * 1.0})
    try:
        analysis = fit_study(study_of(spec, people), lambda stage: context.progress(f"Testing {pair.item.name}")).only
    except DataError as error:
        return str(error)
    rows = [replace(row, method=NAMES[row.method]) for row in analysis.rows if row.method in NAMES]
    (finding,) = analysis.findings
    if finding.calibration is None:
        return ItemTest(rows=rows, obstacle=finding.reason)
    (reading,) = finding.calibration.evidence(pair.item, pair.contrast).readings
    return ItemTest(rows=rows, reading=reading, scale=finding.scale)


def run(context: Context) -> Iterator[ItemTest]:
    return each_item(context, PUBLISHED, KINDS_AND_JOINT, _test, by_person=True)
