"""A lesson in a notebook. Its panels follow the seed in the box, and each names the seed that it shows."""

import hashlib
from collections.abc import Callable
from functools import cached_property, partial
from html import escape
from typing import Any

import ipywidgets as w
import pandas as pd

from dif_widgets.api.results import Result
from dif_widgets.errors import DIFError, SpecError
from dif_widgets.present.charts.style import as_spec
from dif_widgets.widgets import warm_up
from dif_widgets.widgets.controls.basics import (
    Field,
    grid,
    hint,
    panel,
    replace_children,
    row,
    sentence,
    stack,
    styled,
    watch,
)
from dif_widgets.widgets.controls.browser import AnswerForm, ChartView, Frame

from .base import Lesson, Slider
from .exercise import Exercise

FIRST_SEED = "0"
Build = Callable[[], list[w.Widget]]


def _framed(*children: w.Widget) -> w.VBox:
    return styled(w.VBox([Frame(), *children]), "wizard", "lesson").add_class("dif").add_class("mathjax_ignore")


def _slider(slider: Slider) -> w.Widget:
    whole = isinstance(slider.step, int)
    settings = {"min": slider.low, "max": slider.high, "step": slider.step, "continuous_update": False}
    return (w.IntSlider if whole else w.FloatSlider)(slider.start, description=slider.label, **settings)


def _form(title: str, exercise: Exercise) -> w.Widget:
    return AnswerForm(title, exercise.question, list(exercise.options), exercise.feedback)


class LessonPage:
    """A lesson's panels. `data` are the student's own, `result` is their analysis, and `truth` their design."""

    def __init__(self, number: int, kind: type[Lesson], seed: int | str) -> None:
        self._number, self._kind = number, kind
        self._panels: dict[str, w.Widget] = {}
        self._redraws: list[Callable[[], None]] = []
        self._use(str(seed))
        warm_up.vega_bundle()

    @property
    def seed(self) -> str:
        return self._seed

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

    def seed_box(self) -> w.Widget:
        return self._seed_box

    def explorer(self) -> w.Widget:
        return self._explorer

    def own_results(self) -> w.Widget:
        """Return a panel of the charts and tables that the exercises are about."""
        return self._panel("results", lambda: panel(self.content.exhibits()))

    def exercise(self, number: int) -> w.Widget:
        if number not in range(1, len(self.exercises) + 1):
            raise SpecError(f"This lesson has exercises 1 to {len(self.exercises)}.")
        title = f"Exercise {number}."
        return self._panel(title, lambda: [_form(title, self.exercises[number - 1])])

    def _use(self, seed: str) -> None:
        self._seed = seed.strip() or FIRST_SEED
        digest = hashlib.sha256(f"{self._number} {self._seed}".encode()).digest()
        self.content = self._kind(int.from_bytes(digest[:4]))
        for redraw in self._redraws:
            redraw()

    @cached_property
    def _seed_box(self) -> w.Widget:
        box = w.Text(self.seed, description="Your student number or name", continuous_update=False)
        about = "Any text will do. Press Enter, and everything below changes to your own data."
        return _framed(row(Field(watch(box, self._use), about)), self._seed_label())

    def _seed_label(self) -> w.Widget:
        label = w.HTML()

        def write() -> None:
            label.value = hint(f"Seed: {self.seed}")

        return self._follow(label, write)

    def _follow(self, widget: w.Widget, redraw: Callable[[], None]) -> w.Widget:
        redraw()
        self._redraws.append(redraw)
        return widget

    def _panel(self, name: str, build: Build) -> w.Widget:
        """Return the panel of this name, which is made once however often its cell is run."""
        if name not in self._panels:
            body = stack()
            self._panels[name] = _framed(self._follow(body, partial(_fill, body, build)), self._seed_label())
        return self._panels[name]

    @cached_property
    def _explorer(self) -> w.Widget:
        controls = {name: _slider(slider) for name, slider in self._kind.sliders.items()}
        view, reading = ChartView({}, self._kind.chart_alt), w.HTML()

        def redraw(_: object = None) -> None:
            try:
                chart, words = self.content.explore(**{name: control.value for name, control in controls.items()})
            except DIFError as error:
                view.layout.visibility, reading.value = "hidden", sentence(error)
            else:
                view.spec, view.layout.visibility = as_spec(chart), None
                reading.value = f'<p role="status">{escape(words)}</p>'

        sliders = grid([Field(watch(control, redraw)) for control in controls.values()], "compact")
        return _framed(sliders, self._follow(view, redraw), reading, self._seed_label())


def _fill(body: w.Box, build: Build) -> None:
    """Replace a panel's content with new widgets or with their error, so that nothing of the earlier seed stays."""
    try:
        replace_children(body, build())
    except DIFError as error:
        replace_children(body, [w.HTML(sentence(error))])
