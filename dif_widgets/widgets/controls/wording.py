"""The report's wording for columns and groups."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import ipywidgets as w

from dif_widgets.errors import DIFError, did_you_mean, quoted
from dif_widgets.names import fold
from dif_widgets.options.fields import as_tuple
from dif_widgets.options.groupings import holds_amounts
from dif_widgets.widgets.model.inputs import Input
from dif_widgets.widgets.model.state import WizardState

from .basics import Field, Fold, grid, stack, styled, watch
from .control import Control

MAX_VALUES = 30
LINES = "One to a line, as in “Q1: Adding fractions”. Two columns pasted from a spreadsheet work too."


def _split(said: Any) -> tuple[str, dict[str, str]]:
    """Split a column's entry in `labels` into the column's own wording and that of its values."""
    parts = as_tuple(said)
    title = next((part for part in parts if isinstance(part, str)), "")
    return title, dict(next((part for part in parts if isinstance(part, Mapping)), {}))


def _joined(title: str, values: Mapping[str, str]) -> Any:
    return [title, values] if title and values else title or values


class WordingControl(Control):
    def __init__(self, state: WizardState, entry: Input) -> None:
        self._values = grid([], "compact")
        titles = {name: _split(said)[0] for name, said in state.draft.options.get("labels", {}).items()}
        text = "\n".join(f"{name}: {title}" for name, title in titles.items() if title)
        self._lines = w.Textarea(
            text, description="Wording for items and other columns", rows=5, continuous_update=False
        )
        content = stack(self._values, styled(Field(watch(self._lines, self.word_columns), LINES), "lines"))
        super().__init__(state, entry, Fold(entry.label, content, opened="labels" in state.draft.options))

    def word_value(self, column: str, value: str, text: str) -> None:
        with self.state.lock:
            labels = dict(self.state.choices.get("labels", {}))
            title, values = _split(labels.get(column))
            values = {code: own for code, own in (values | {value: text.strip()}).items() if own}
            self.state.edit(labels=labels | {column: _joined(title, values)})

    def word_columns(self, text: str) -> None:
        with self.state.lock:
            used, titles = {fold(name): name for name in self.state.draft.columns}, {}
            for line in filter(str.strip, text.splitlines()):
                # A name may hold a separator too, so each is tried.
                ends = [mark for mark in re.finditer(r"[\t:=]", line) if fold(line[: mark.start()]) in used]
                if not ends:
                    hint = did_you_mean(re.split(r"[\t:=]", line)[0], used.values())
                    problem = f"{quoted(line)} does not start with a chosen column and a colon.{hint}"
                    return self.state.fail(DIFError(problem, "labels"))
                titles[used[fold(line[: ends[-1].start()])]] = line[ends[-1].end() :].strip()
            old = self.state.choices.get("labels", {})
            return self.state.edit(
                labels={name: _joined(titles.get(name, ""), _split(old.get(name))[1]) for name in {**old, **titles}}
            )

    def update(self) -> None:
        work = self.state.work
        if self._values.children or not (work and work.loaded and self.state.page is not None):
            return
        columns = (work.column(name) for name in self.state.draft.named("group"))
        boxes = []
        for column in (column for column in columns if len(column.levels.values) <= MAX_VALUES):
            said = _split(work.options.get("labels", {}).get(column.name))[1]
            for value in () if holds_amounts(work.options, column.name) else column.levels.values:
                box = w.Text(
                    said.get(str(value), ""),
                    description=f"{column.name} = {value} reads",
                    placeholder=column.label(value) or "",
                    continuous_update=False,
                )
                boxes.append(Field(watch(box, partial(self.word_value, column.name, str(value)))))
        self._values.children = boxes
