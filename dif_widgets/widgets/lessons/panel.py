"""What every panel of a lesson does: follow the student's work, and keep it and a static copy in its cell."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import Any

import ipywidgets as w

from dif_widgets.errors import DIFError
from dif_widgets.present.document.blocks import Block, Json, Notice, Section, as_json
from dif_widgets.widgets.controls.basics import hint, sentence, stack, styled, write
from dif_widgets.widgets.controls.browser import Frame
from dif_widgets.widgets.persistence.cell import CellRecord

from .record import KEY, LessonRecord
from .work import StudentWork

NO_SEED = "none yet, so everyone has these same data"


class LessonPanel(w.VBox):
    """A part of a lesson. `call` is the method of the page that returns it, and `title` heads its static copy."""

    asleep = "This is a saved copy. To go on, choose Run > Run All Cells."

    def __init__(self, work: StudentWork, call: str, title: str) -> None:
        self.work, self.call, self.title = work, call, title
        self.body, self._problem, self._label = stack(), w.HTML(), w.HTML()
        super().__init__([Frame(), self.body, self._problem, self._label])
        styled(self, "wizard", "lesson").add_class("dif").add_class("mathjax_ignore")
        self._cells: list[CellRecord] = []
        self._drawn: Hashable = None
        self._blocks: Sequence[Block] = ()
        self._follow()
        work.listeners.append(self._follow)

    def shows(self) -> Hashable:
        """Return all that the panel's content depends on, besides the seed."""
        return ()

    def draw(self) -> Sequence[Block]:
        """Bring the widgets in line with the student's work, and return the same content for the static copy."""
        raise NotImplementedError

    def _follow(self) -> None:
        if (wanted := (self.work.own_seed, self.shows())) == self._drawn:
            return
        self._drawn, problem = wanted, None
        try:
            self._blocks = self.draw()
        except DIFError as error:
            self._blocks, problem = [Notice("This could not be worked out", [str(error)])], error
        write(self._problem, sentence(problem))
        self._label.value = hint(self.seed_line)
        copy = self.copy()
        for cell in self._cells:
            cell.keep(self.record)
            cell.copy(copy)

    @property
    def seed_line(self) -> str:
        return f"Seed: {self.work.own_seed or NO_SEED}"

    @property
    def heading(self) -> str:
        """Return the title with the seed, since a cell that is not run again keeps the copy of an earlier seed."""
        return f"{self.title} ({f'seed {self.work.own_seed}' if self.work.own_seed else 'no seed'})"

    @property
    def record(self) -> Json:
        return self.work.record(self.call).to_json()

    def copy(self) -> Callable[[], Json]:
        """Return a function that draws the panel as it is now, however much later it is called."""
        sections = (
            [Section("".join(filter(str.isalnum, self.call)), self.heading, self._blocks)] if self._blocks else []
        )
        cover = {"title": f"DIF lesson {self.work.kind.number}", "author": self.seed_line}
        return cache(lambda: {"sections": as_json(sections), "cover": cover})

    def __repr__(self) -> str:
        """Return what a notebook shows in place of the widget until it is trusted, as a handed-in one is not."""
        return f"<{self.title}>"

    def _ipython_display_(self, **_: Any) -> None:
        cell, readable = CellRecord(KEY), True
        if cell.recalled is not None and not self._cells:
            readable = self._recall(cell.recalled)
        cell.show(self, self.asleep)
        self._cells.append(cell)
        if readable:  # otherwise the cell holds what it held, until the student changes something
            cell.keep(self.record)
        cell.copy(self.copy())

    def _recall(self, kept: object) -> bool:
        """Take up the cell's record if it is this panel's, and return whether it could be read."""
        try:
            record = LessonRecord.of(kept)
        except DIFError as error:
            write(self._problem, sentence(error))
            return False
        if (record.lesson, record.panel) == (self.work.kind.number, self.call):
            self.work.restore(record)
        return True
