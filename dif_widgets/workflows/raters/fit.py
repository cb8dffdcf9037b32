"""The rater workflow: the crossed models, then a verdict for each rater."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.responses import Responses
from dif_widgets.errors import counted, quoted
from dif_widgets.progress import Progress, working_on
from dif_widgets.stats.arrays import Floats
from dif_widgets.verdict.adjustment import Adjustment
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.loss import loss_notes
from dif_widgets.verdict.rule import Rule
from dif_widgets.verdict.vocabulary import Dif, Favours, Magnitude

from .calibrated import RaterTest, examine
from .options import RaterSpec
from .outcome import RaterOutcome
from .prepare import RaterStudy, prepare
from .variation import RaterVariation, fit_variation, profiles
from .within_tasks import ONLY_ACROSS_TASKS, unconfirmed

FOUND = {
    Dif.NONE: "The rater was not found to treat the groups differently from the other raters",
    Dif.UNIFORM: "Compared with the other raters, this one marks the groups differently at equal {trait}",
    Dif.NONUNIFORM: "Compared with the other raters, this one's gap between the groups changes with {trait}",
}


def fit(spec: RaterSpec, responses: Responses, progress: Progress) -> RaterOutcome:
    with working_on(progress, "Linking the raters"):
        study = prepare(spec, responses)
    with working_on(progress, "Fitting the crossed models"):
        variation = fit_variation(study)
    with working_on(progress, "Comparing each rater with the others"):
        findings, scale_use = judge(study)
    return RaterOutcome(
        spec=spec,
        responses=study.responses,
        findings=findings,
        rows=[row for finding in findings for row in finding.rows.values()],
        notes=[*study.responses.notes, *loss_notes(study.responses), *_notes(study, variation)],
        study=study,
        variation=variation,
        raters=profiles(study, variation, scale_use),
    )


def judge(study: RaterStudy) -> tuple[list[Finding], Floats]:
    """Return the verdicts, and each rater's use of the scale."""
    by_rater = list(zip(*(examine(study, focal) for focal in study.responses.groups.focal_codes), strict=True))
    # A flag names a member of staff, so alpha is the chance of flagging any fair rater at all.
    rule = Rule(
        alpha=study.spec.alpha,
        adjustment=Adjustment.HOLM,
        least=Magnitude.MODERATE,
        found=FOUND,
        trait=study.spec.measured,
    )
    family = [one.evidence for own in by_rater for one in own]
    findings = rule.judge(family)
    if any(doubtful := unconfirmed(study, findings)):
        pairs = zip(family, doubtful, strict=True)
        findings = rule.judge([replace(one, unsettled=ONLY_ACROSS_TASKS) if doubt else one for one, doubt in pairs])
    return [_naming_the_answer(study, finding) for finding in findings], np.array(list(map(_scale_use, by_rater)))


def _naming_the_answer(study: RaterStudy, finding: Finding) -> Finding:
    """Return the finding with its direction in the reason, since `favours` goes by an answer that may be a fail."""
    if not study.answer or finding.favours not in (Favours.FOCAL, Favours.REFERENCE):
        return finding
    group = quoted(finding.contrast.name)
    often = "more often" if finding.favours == Favours.FOCAL else "less often"
    return replace(finding, reason=f"{finding.reason} The rater gives {study.answer} {often} to the {group} group.")


def _scale_use(tested: Sequence[RaterTest]) -> float:
    known = [one.scale_use for one in tested if np.isfinite(one.scale_use)]
    return float(np.mean(known)) if known else np.nan


def _notes(study: RaterStudy, variation: RaterVariation) -> Iterator[Note]:
    sizes = np.bincount(study.pools)
    if (count := int((sizes > 1).sum())) > 1:
        text = (
            f"The raters fall into {count:,} pools that share no scripts. Each rater is compared only with the others "
            "in the same pool, so a bias or a severity that a whole pool shares cannot be seen."
        )
        yield Note(text, Topic.DATA, serious=True)
    if alone := int((sizes == 1).sum()):
        yield Note(f"{counted(alone, 'rater')} shared no script with another, and cannot be compared.", Topic.DATA)
    if study.by_person:
        text = (
            "Few scripts were marked twice, or none. So each rater is compared with those who marked the same "
            "people's other tasks, after each task's own level and gap between the groups are taken out. A bias "
            "shared by all who mark one task cannot be seen."
        )
        yield Note(text, Topic.DATA, serious=True)
    elif once := int((~study.compared.shared).sum()):
        text = (
            f"{counted(once, 'script')} had one rater only. The crossed models use such scripts; the verdicts do not, "
            "since nothing else says how good they were."
        )
        yield Note(text, Topic.DATA)
    if study.rescaled and len(study.tasks) > 1:
        yield Note("The tasks were put on one scale, with the same mean and SD, to compare the raters.", Topic.DATA)
    if study.averaged is not None:
        text = "Where the same raters marked several of a person's tasks, the verdicts use each rater's mean of those."
        yield Note(text, Topic.DATA)
    if study.past_limit:
        text = f"The model in which the raters' gaps vary was left out. {study.past_limit} The verdicts do not need it."
        yield Note(text, Topic.MODELS)
    for name, model in variation.models.items():
        if not model.converged:
            yield Note(f"The “{name}” model did not converge, so its figures are only rough.", Topic.MODELS)
