"""The marks of a rater study, and how its raters are linked."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from dif_widgets.data.ratings import Marks, checked_ratings, codes_of, means, names_of, pools, read_marks
from dif_widgets.data.responses import Responses, read_responses
from dif_widgets.errors import DataError, counted, listing, quoted
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Ints, banded, combine
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.verdict.thresholds import PILED_UP, SCORE_BANDS

from .options import RaterSpec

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
    banded: bool  # continuous marks pile up at an end of the scale, and are modelled in bands

    @property
    def continuous(self) -> bool:
        return self.by_person or self.kind == Kind.CONTINUOUS

    @cached_property
    def modelled(self) -> Marks:
        marks = _informative(self.compared)
        return replace(marks, points=banded(marks.points, SCORE_BANDS)) if self.banded else marks

    @cached_property
    def tasks(self) -> list[str]:
        """In the order of the marks' codes."""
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
        """Differences between tasks are no part of the marks' spread."""
        return EffectScale.in_sds(centred(_informative(self.compared)).points)

    @cached_property
    def pools(self) -> Ints:
        """For each rater."""
        return pools(self.compared.scripts, self.compared.raters, len(self.raters))


def centred(marks: Marks) -> Marks:
    """Every task with the same mean."""
    return replace(marks, points=marks.points - means(marks.points, marks.tasks)[marks.tasks] + marks.points.mean())


def _informative(marks: Marks) -> Marks:
    """A task on which everyone got the same mark would only dilute a rater's gap."""
    return marks.take(pd.Series(marks.points).groupby(marks.tasks).transform("nunique").to_numpy() > 1)


def _on_one_scale(marks: Marks) -> Marks:
    """Every task with the same mean and SD, so that one marked out of 50 does not drown one marked out of 10."""
    if not marks.tasks.any():
        return marks
    deviations = centred(marks).points - marks.points.mean()
    sds = np.sqrt(means(deviations**2, marks.tasks))[marks.tasks]
    return replace(marks, points=marks.points.mean() + deviations * deviations.std() / np.where(sds > 0, sds, 1))


def _across_tasks(marks: Marks) -> Marks:
    """Every task also gets the same gap between the groups, or a task's DIF would be put down to those who mark it."""
    cells = combine(marks.tasks, marks.groups)
    points = marks.points - means(marks.points, cells)[cells] + means(marks.points, marks.groups)[marks.groups]
    return replace(marks, points=points).averaged()


def _piled_up(marks: Marks) -> bool:
    tasks = pd.Series(marks.points).groupby(marks.tasks)
    return any((marks.points == tasks.transform(end)).mean() >= PILED_UP for end in ("min", "max"))


def _kind(responses: Responses, marks: Marks) -> Kind:
    if not all(item.categorical for item in responses.items):
        return Kind.CONTINUOUS
    return Kind.BINARY if np.unique(marks.points).size == 2 else Kind.ORDINAL


def prepare(spec: RaterSpec, data: pd.DataFrame) -> RaterStudy:
    responses = checked_ratings(read_responses(spec, data))
    marks, raters = read_marks(responses), names_of(responses, "rater")
    if not any(item.varies for item in responses.items) or np.ptp(centred(marks).points) < 1e-12:
        raise DataError(f"The marks in {listing(map(quoted, spec.examined))} do not vary.", "score")
    if (count := len(responses.columns[spec.rater].levels.values)) > MAX_RATERS:
        raise DataError(f"{quoted(spec.rater)} has {count:,} raters, and the limit is {MAX_RATERS:,}.", "rater")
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
    continuous = by_person or kind == Kind.CONTINUOUS
    compared = _on_one_scale(marks) if continuous else marks
    return RaterStudy(
        spec=spec,
        responses=responses,
        raters=raters,
        kind=kind,
        marks=marks,
        compared=_across_tasks(compared) if by_person else compared,
        by_person=by_person,
        banded=continuous and _piled_up(_informative(marks)),
    )
