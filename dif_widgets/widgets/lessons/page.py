"""A lesson in a notebook. Its panels follow the seed in the box, and each names the seed that it shows."""

from functools import cached_property
from typing import Any

import pandas as pd

from dif_widgets.api.results import Result
from dif_widgets.errors import SpecError
from dif_widgets.files import shipped
from dif_widgets.present.document.blocks import as_bundle
from dif_widgets.widgets import warm_up

from .base import Lesson
from .exercise import Exercise
from .panel import LessonPanel
from .panels import ExercisePanel, Explorer, HandIn, OwnResults, SeedBox
from .record import KEY
from .work import StudentWork


class LessonPage:
    """A lesson's panels. `data` are the student's own, `result` is their analysis, and `truth` their design.

    Each panel is made once, however often its cell is run.
    """

    def __init__(self, kind: type[Lesson], seed: str) -> None:
        self._work = StudentWork(kind, seed)
        self._exercises: dict[int, LessonPanel] = {}
        warm_up.vega_bundle()

    @property
    def seed(self) -> str:
        return self._work.seed

    @property
    def content(self) -> Lesson:
        return self._work.content

    @property
    def truth(self) -> Any:
        return self.content.truth

    @property
    def result(self) -> Result:
        return self.content.result

    @property
    def data(self) -> pd.DataFrame:
        return self.result.outcome.responses.data.copy()

    @property
    def exercises(self) -> list[Exercise]:
        return self.content.exercises

    def seed_box(self) -> LessonPanel:
        return self._seed_box

    def explorer(self) -> LessonPanel:
        return self._explorer

    def own_results(self) -> LessonPanel:
        """Return a panel of the charts and tables that the exercises are about."""
        return self._own_results

    def exercise(self, number: int) -> LessonPanel:
        if number not in self.content.exercise_numbers:
            raise SpecError(f"This lesson has exercises 1 to {len(self.content.exercise_numbers)}.")
        if number not in self._exercises:
            self._exercises[number] = ExercisePanel(self._work, number)
        return self._exercises[number]

    def hand_in(self) -> LessonPanel:
        """Return a panel that says what is left to do, and how to hand the lesson in."""
        return self._hand_in

    @cached_property
    def _seed_box(self) -> LessonPanel:
        return SeedBox(self._work)

    @cached_property
    def _explorer(self) -> LessonPanel:
        return Explorer(self._work)

    @cached_property
    def _own_results(self) -> LessonPanel:
        return OwnResults(self._work)

    @cached_property
    def _hand_in(self) -> LessonPanel:
        return HandIn(self._work, self._as_notebook)

    def _as_notebook(self) -> bytes:
        """Return the lesson's notebook, as JupyterLab would have saved it with this student's work."""
        import nbformat

        (path,) = (shipped("notebooks") / "lessons").glob(f"{self.content.number}_*.ipynb")
        notebook, exercises = nbformat.read(path, 4), map(self.exercise, self.content.exercise_numbers)
        for panel in (self._seed_box, self._explorer, self._own_results, *exercises, self._hand_in):
            (cell,) = (cell for cell in notebook.cells if cell.source.endswith(f"lesson.{panel.call}"))
            cell.metadata[KEY] = panel.record
            cell.outputs = [nbformat.v4.new_output("display_data", as_bundle(panel.copy()()))]
        return nbformat.writes(notebook).encode()
