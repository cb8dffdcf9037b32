"""Short lessons, each with an explorer and exercises on data of the student's own."""

from functools import cache

from dif_widgets.errors import SpecError

from .base import Lesson
from .classical import ClassicalMethods
from .clusters import WhyClustersMatter
from .false_alarms import FalseAlarms
from .kinds import KindsOfDIF
from .matching import MatchingAndBias
from .page import LessonPage
from .strands import StrandOrBias

LESSONS: dict[object, type[Lesson]] = {
    kind.number: kind
    for kind in (KindsOfDIF, ClassicalMethods, WhyClustersMatter, MatchingAndBias, FalseAlarms, StrandOrBias)
}


@cache
def _students_page(number: int) -> LessonPage:
    """Return the kernel's one page for a lesson, so that rerunning a cell cannot part the seed box from its panels."""
    return LessonPage(LESSONS[number], "")


def lesson(number: int, seed: int | str | None = None) -> LessonPage:
    """Open lesson 1 to 6. Any number or text, such as a student's ID, serves as the seed.

    Without one, the seed is that in the lesson's `seed_box()`, or 0 while the box is empty.
    """
    if number not in LESSONS:
        raise SpecError(f"The lessons are numbered 1 to {len(LESSONS)}, so there is no lesson {number!r}.")
    return _students_page(number) if seed is None else LessonPage(LESSONS[number], str(seed))
