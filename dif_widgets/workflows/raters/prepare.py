"""The marks of a rater study, and how its raters are linked.

A row that repeats another counts once. Two different marks from one rater for one script stop the analysis, as do a
person in two groups and a study in which nobody has two raters. A script with one rater informs the crossed models, but
no verdict.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dif_widgets.data.ratings import Marks, codes_of, names_of, pools, read_marks
from dif_widgets.data.responses import Responses
from dif_widgets.errors import DataError, counted, listing, quoted
from dif_widgets.options.kinds import Kind
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Ints, banded
from dif_widgets.thresholds import PILED_UP, SCORE_BANDS
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.workflows.models.crossed import past_limit

from .options import RaterSpec
from .tasks import centred, criteria_averaged, informative, on_one_scale, refuse_unrelated, with_one_gap

MAX_RATERS = 5000  # their correlations then take 200 MB


@dataclass(frozen=True, kw_only=True)
class RaterStudy:
    spec: RaterSpec
    responses: Responses  # a row for each rating
    raters: list[str]
    kind: Kind
    marks: Marks  # as they were given
    compared: Marks  # as the raters are compared on them
    by_person: bool  # they are compared on different tasks of one person, for want of shared scripts

    @property
    def rescaled(self) -> bool:
        """Return whether the marks are compared as amounts, with every task on one scale."""
        return self.by_person or self.kind == Kind.CONTINUOUS

    @cached_property
    def averaged(self) -> Marks | None:
        """Return each rater's mean over a person's criteria, if the same raters marked most of those."""
        return criteria_averaged(informative(self.compared)) if self.compared.tasks.any() else None

    @property
    def continuous(self) -> bool:
        return self.rescaled or self.averaged is not None

    @cached_property
    def banded(self) -> bool:
        """Return whether continuous marks pile up at an end of the scale, and so are modelled in bands."""
        return self.continuous and _piled_up(informative(self.marks))

    @cached_property
    def modelled(self) -> Marks:
        marks = self.averaged or informative(self.compared)
        if self.continuous and marks.tasks.any():
            marks = with_one_gap(marks, self.pools)
        return replace(marks, points=banded(marks.points, SCORE_BANDS)) if self.banded else marks

    @cached_property
    def tasks(self) -> list[str]:
        """Return the tasks' names, in the order of the marks' task codes."""
        items = [item for item in self.responses.items if item.answered.any()]
        if self.spec.task is None:
            return [item.name for item in items]
        names = names_of(self.responses, "task")
        codes = codes_of(self.responses, "task")
        if len(items) == 1:
            return names
        return [f"{names[at]}, {item.name}" for item in items for at in np.unique(codes[item.answered])]

    @cached_property
    def scale(self) -> EffectScale:
        """Return the scale for gaps, in SDs of the marks. Differences between tasks are no part of that spread."""
        return EffectScale.in_sds(centred(informative(self.compared)).points)

    @cached_property
    def answer(self) -> str:
        """Return the answer that counts as 1, quoted, if the marks are 0 and 1. It need not be the good one."""
        if self.kind != Kind.BINARY or set(self.marks.points.tolist()) != {0, 1}:
            return ""
        named = (quoted(item.categories[-1]) for item in self.responses.items if item.varies)
        return listing(dict.fromkeys(named), last="or")

    @property
    def past_limit(self) -> str:
        """Return why the crossed model of varying gaps cannot be fitted, or an empty string if it can."""
        return past_limit(int(self.marks.people.max()) + 1, len(self.raters), len(self.responses.groups.names))

    @cached_property
    def pools(self) -> Ints:
        """Return the number of each rater's pool: the raters who are linked by shared scripts."""
        return pools(self.compared.scripts, self.compared.raters, len(self.raters))


def _piled_up(marks: Marks) -> bool:
    tasks = pd.Series(marks.points).groupby(marks.tasks)
    return any((marks.points == tasks.transform(end)).mean() >= PILED_UP for end in ("min", "max"))


def _kind(responses: Responses, marks: Marks) -> Kind:
    if not all(item.categorical for item in responses.items):
        return Kind.CONTINUOUS
    return Kind.BINARY if np.unique(marks.points).size == 2 else Kind.ORDINAL


def prepare(spec: RaterSpec, responses: Responses) -> RaterStudy:
    if (count := len(responses.columns[spec.rater].levels.values)) > MAX_RATERS:
        raise DataError(f"{quoted(spec.rater)} has {count:,} raters, and the limit is {MAX_RATERS:,}.", "rater")
    marks, raters = read_marks(responses), names_of(responses, "rater")
    if not any(item.varies for item in responses.items) or np.ptp(centred(marks).points) < 1e-12:
        raise DataError(f"The marks in {listing(map(quoted, spec.examined))} do not vary.", "score")
    kind = _kind(responses, marks)
    seen_twice = np.bincount(marks.averaged().people)[marks.people] > 1
    if not seen_twice.any():
        raise DataError(
            f"Each of the {counted(marks.people.max() + 1, 'person', 'people')} in {quoted(spec.person)} was marked by "
            "one rater only, so a rater's marks cannot be told from the quality of the work. Raters can be compared "
            "only where they mark the same people. Check that this column identifies people (`person`).",
            "person",
        )
    by_person = bool(2 * marks.shared.sum() < seen_twice.sum())
    compared = on_one_scale(marks) if by_person or kind == Kind.CONTINUOUS else marks
    study = RaterStudy(
        spec=spec,
        responses=responses,
        raters=raters,
        kind=kind,
        marks=marks,
        compared=with_one_gap(compared).averaged() if by_person else compared,
        by_person=by_person,
    )
    if len(study.tasks) > 1:
        refuse_unrelated(marks, study.tasks, "score" if len(spec.examined) > 1 else "task")
    still_working()
    return study
