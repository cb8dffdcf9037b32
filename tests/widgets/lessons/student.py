"""A student at a lesson's notebook, with no browser."""

import json
import re
from pathlib import Path

import dif_widgets as dw
from dif_widgets.widgets import lessons
from dif_widgets.widgets.lessons.exercise import Mark
from dif_widgets.widgets.lessons.panels import AnswerForm
from tests.widgets.persistence.notebook import Notebook

PANELS = ["seed_box()", "explorer()", "own_results()", "exercise(1)", "exercise(2)", "exercise(3)", "hand_in()"]


def parts(widget):
    return [widget, *(part for child in getattr(widget, "children", ()) for part in parts(child))]


def showing(widget):
    """The text, the answers and the charts in a panel."""
    return [getattr(part, name, None) for part in parts(widget) for name in ("value", "question", "spec", "answer")]


def control(panel, label):
    return next(part for part in parts(panel) if getattr(part, "description", "").startswith(label))


def respond(panel, given, check=True):
    """Send what the browser would, and return the feedback."""
    (form,) = (part for part in parts(panel) if isinstance(part, AnswerForm))
    form._handle_custom_msg({"given": given, "check": check}, [])
    return form.answer["feedback"]


class Student:
    def __init__(self, monkeypatch, number, cells=("seed_box()", "exercise(1)", "exercise(2)", "exercise(3)")):
        self.notebook, self.number, self.cells = Notebook(monkeypatch), number, cells
        self.restart()

    def restart(self, seed=None, only=None):
        """Start a new kernel, and run the cells."""
        self.notebook.restart()
        lessons._students_page.cache_clear()
        self.lesson = dw.lesson(self.number, seed)
        lessons._students_page.cache_clear()
        self.panels = {call: self.run(call) for call in only or self.cells}

    def run(self, call):
        return self.notebook.run(call, lambda: eval(f"lesson.{call}", {"lesson": self.lesson}))

    def type_seed(self, seed):
        control(self.panels["seed_box()"], "Your student number").value = seed

    def answer(self, number, given, check=True):
        return respond(self.panels[f"exercise({number})"], given, check)

    def copy(self, call):
        """The static copy of a panel in the saved notebook, as text."""
        self.notebook.save()
        (report,) = self.notebook.cells[call].reports
        return re.sub(r"clip\d+", "clip", json.dumps(report, ensure_ascii=False))  # each drawing has its own ids

    def hand_in(self, name):
        self.notebook.save()
        path = Path("class", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"cells": [vars(cell) for cell in self.notebook.cells.values()]}))
        return path


def is_right(exercise, given):
    """Return whether the answer is right, or None if it is neither one of the options nor a number."""
    mark = exercise.mark(given)
    return None if mark == Mark.UNREADABLE else mark == Mark.RIGHT
