"""Confirming a rater's flag within each task.

A rater may be harsher on one task than on another. That passes for a gap if the groups chose different tasks, or if
grades bunch differently on each, and it cannot within a single task.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from dif_widgets.stats.inference import independence_test, pooled_by_precision
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Hypothesis

from .calibrated import examine
from .prepare import RaterStudy

ONLY_ACROSS_TASKS = (
    "The gap shows over all the tasks together, but not within them, so the rater may only be harsher on some tasks "
    "than on others. More shared marks on each task would settle it."
)


def unconfirmed(study: RaterStudy, findings: Sequence[Finding]) -> list[bool]:
    """Say of each finding whether it is a flag that the tasks, taken one by one and pooled, do not bear out."""
    if not (any(finding.flagged for finding in findings) and _severity_can_mislead(study)):
        return [False] * len(findings)
    codes = {study.responses.groups.code_of(finding.contrast) for finding in findings if finding.flagged}
    within = [
        test.evidence
        for task in np.unique(study.modelled.tasks)
        for code in codes
        for test in examine(_on_one_task(study, task), code)
        if test.evidence.readings
    ]

    def fails(finding: Finding) -> bool:
        kind = Hypothesis(finding.dif)
        own = (one for one in within if (one.subject, one.contrast) == (finding.subject, finding.contrast))
        if not (gaps := [gap for one in own if (gap := one.readings[0].tests[kind]).se > 0]):
            return False  # no task has enough of the rater's marks to say
        pooled = pooled_by_precision([gap.estimate for gap in gaps], [gap.se for gap in gaps])
        return pooled.p_value >= study.spec.alpha or pooled.estimate * finding.rows[kind].estimate < 0

    return [finding.flagged and fails(finding) for finding in findings]


def _severity_can_mislead(study: RaterStudy) -> bool:
    """Say whether several tasks are compared as they are, and are graded or were chosen differently by the groups."""
    marks = study.modelled
    if study.averaged is not None or np.ptp(marks.tasks) == 0:
        return False
    first = np.unique(marks.scripts, return_index=True)[1]
    counts = pd.crosstab(marks.groups[first], marks.tasks[first]).to_numpy()
    return not study.continuous or independence_test(counts).p_value < study.spec.alpha


def _on_one_task(study: RaterStudy, task: int) -> RaterStudy:
    marks, compared = (own.take(own.tasks == task) for own in (study.marks, study.compared))
    return replace(study, marks=marks, compared=replace(compared, tasks=np.zeros_like(compared.tasks)))
