"""The panels of a lesson."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from html import escape

import ipywidgets as w
import traitlets as t

from dif_widgets.present.charts.style import as_spec
from dif_widgets.present.document.blocks import Block, Figure, Points, Text
from dif_widgets.widgets.controls.basics import Field, as_html, button, grid, panel, replace_children, row, watch
from dif_widgets.widgets.controls.browser import STATIC, ChartView, Downloader, script
from dif_widgets.widgets.controls.scripted import Scripted
from dif_widgets.widgets.persistence.host import has_notebook

from .base import Slider
from .exercise import Exercise
from .panel import LessonPanel
from .record import EXPLORER, SEED_BOX, Answer, exercise_panel
from .work import StudentWork


class SeedBox(LessonPanel):
    asleep = "This lesson is not running. Choose Run > Run All Cells, and it will return to where you left off."

    def __init__(self, work: StudentWork) -> None:
        self._box = w.Text(description="Your student number or name", continuous_update=False)
        super().__init__(work, SEED_BOX, "Your seed")
        about = "Any text will do. Press Enter, and everything below changes to your own data."
        self.body.children = [row(Field(watch(self._box, work.use_seed), about))]

    @property
    def heading(self) -> str:
        return self.title

    def draw(self) -> Sequence[Block]:
        self._box.value = self.work.own_seed
        return [Text(self.seed_line)]


def _slider(slider: Slider) -> w.Widget:
    whole = isinstance(slider.step, int)
    settings = {"min": slider.low, "max": slider.high, "step": slider.step, "continuous_update": False}
    return (w.IntSlider if whole else w.FloatSlider)(slider.start, description=slider.label, **settings)


class Explorer(LessonPanel):
    def __init__(self, work: StudentWork) -> None:
        self._sliders = {name: _slider(slider) for name, slider in work.kind.sliders.items()}
        self._chart, self._reading = ChartView({}, work.kind.chart_alt), w.HTML()
        super().__init__(work, EXPLORER, "Your sliders")
        fields = [Field(watch(slider, partial(work.move, name))) for name, slider in self._sliders.items()]
        self.body.children = [grid(fields, "compact"), self._chart, self._reading]

    def shows(self) -> Hashable:
        return tuple(self.work.sliders.values())

    def draw(self) -> Sequence[Block]:
        values = dict(self.work.sliders)
        for name, slider in self._sliders.items():
            slider.value = values[name]
        try:
            chart, words = self.work.content.explore(**values)
        except Exception:  # the old chart is not about these values
            self._chart.layout.visibility, self._reading.value = "hidden", ""
            raise
        self._chart.spec, self._chart.layout.visibility = as_spec(chart), None
        self._reading.value = f'<p role="status">{escape(words)}</p>'
        settings = [f"{slider.description}: {slider.value:g}".replace("-", "−") for slider in self._sliders.values()]
        return [Points(settings), Figure(name="explorer", caption=words, alt=self._chart.alt, draw=lambda: chart)]


class OwnResults(LessonPanel):
    def __init__(self, work: StudentWork) -> None:
        super().__init__(work, "own_results()", "Your own data")

    def draw(self) -> Sequence[Block]:
        replace_children(self.body, [])  # so that nothing of the earlier seed stays if this one fails
        exhibits = self.work.content.exhibits()
        replace_children(self.body, panel(exhibits))
        return exhibits


class AnswerForm(Scripted):
    """An exercise, as a form of the browser's own so that Enter checks exactly what is in the box."""

    _esm = script("make", "answer")
    _css = (STATIC / "answer.css").read_text(encoding="utf-8")
    title = t.Unicode().tag(sync=True)
    question = t.Unicode().tag(sync=True)
    options: t.List[str] = t.List().tag(sync=True)
    answer = t.Dict().tag(sync=True)  # what was `given`, and its `feedback` as HTML

    def __init__(self, title: str, exercise: Exercise, give: Callable[[str, bool], None]) -> None:
        super().__init__(title=title, question=exercise.question, options=list(exercise.options))
        self.on_msg(lambda _, message, buffers: give(message["given"], message["check"]))


def _answer_blocks(exercise: Exercise, answer: Answer) -> list[Block]:
    """Return the question, the student's answer, and no more feedback than they have seen."""
    options = [Points(list(exercise.options))] if exercise.options else []
    said = (
        f"Your answer{'' if answer.checked else ', not checked'}: {answer.given}" if answer.given else "Not answered."
    )
    earlier = answer.tries[:-1] if answer.tries[-1:] == (answer.given,) else answer.tries
    tries = [Text(f"Earlier tries: {'; '.join(earlier)}")] if earlier else []
    feedback = [exercise.feedback(answer.given)] if answer.checked and answer.given else []
    return [Text(exercise.question), *options, Text(said), *tries, *feedback]


class ExercisePanel(LessonPanel):
    def __init__(self, work: StudentWork, number: int) -> None:
        self._number = number
        self._asked: Exercise | None = None
        super().__init__(work, exercise_panel(number), f"Exercise {number}")

    def shows(self) -> Hashable:
        return self.work.answer(self._number)

    def draw(self) -> Sequence[Block]:
        try:
            exercise = self.work.content.exercises[self._number - 1]
        except Exception:  # the old question is not about this seed
            replace_children(self.body, [])
            raise
        answer, is_new = self.work.answer(self._number), exercise is not self._asked
        give = partial(self.work.give, self._number)
        form = AnswerForm(f"{self.title}.", exercise, give) if is_new else self.body.children[0]
        feedback = as_html([exercise.feedback(answer.given)]) if answer.checked else ""
        form.answer = {"given": answer.given, "feedback": feedback}
        if is_new:
            self._asked = exercise
            replace_children(self.body, [form])
        return _answer_blocks(exercise, answer)


class HandIn(LessonPanel):
    """What is left to do, and how to hand the lesson in. `as_notebook` makes the file for a student who has none."""

    def __init__(self, work: StudentWork, as_notebook: Callable[[], bytes]) -> None:
        self._status = w.HTML()
        super().__init__(work, "hand_in()", "Handing in")
        if has_notebook():
            how = "To hand this lesson in, save the notebook and send its .ipynb file. It holds your seed and answers."
            self.body.children = [self._status, w.HTML(as_html([Text(how)]))]
            return
        how = "This page forgets your answers when you close or reload it. Download them, and hand in that file."
        downloader, name = Downloader(), f"DIF lesson {work.kind.number}.ipynb"
        download = button("Download my answers", lambda: downloader.offer(name, as_notebook()), "primary")
        self.body.children = [self._status, w.HTML(as_html([Text(how)])), row(download), downloader]

    def shows(self) -> tuple[bool, ...]:
        return tuple(bool(self.work.answer(number).tries) for number in self.work.kind.exercise_numbers)

    def draw(self) -> Sequence[Block]:
        done = self.shows()
        words = f"You have done {sum(done)} of the {len(done)} exercises."
        if not self.work.own_seed:
            words += " Type your student number or name at the top first, because your exercises depend on it."
        self._status.value = as_html([Text(words)])
        return []
