"""The link between a widget and the option that it edits."""

from collections.abc import Mapping
from html import escape
from typing import Any

import ipywidgets as w
import traitlets as t

from dif_widgets.widgets.model.draft import Draft
from dif_widgets.widgets.model.inputs import Input, worded
from dif_widgets.widgets.model.state import WizardState

from .basics import Field, grid, watch


class Control(Field):
    """A field that keeps a widget's `value` and an option in step. For a widget with no value, override `update`."""

    def __init__(self, state: WizardState, entry: Input, widget: w.Widget, hint: str | None = None) -> None:
        super().__init__(widget, entry.hint if hint is None else hint)
        self.state, self.entry, self._following = state, entry, False
        self._followed: Draft | None = None
        self.update()
        watch(widget, self._edit)

    def _edit(self, shown: Any) -> None:
        with self.state.lock:
            if not self._following:
                self.state.edit(**{self.entry.option: self.entry.meant(shown)})

    def update(self) -> None:
        # Work that ends on another thread calls this too, when the widget may hold an edit that awaits the lock.
        if self.state.draft is not self._followed:
            self.show_choice()

    def show_choice(self) -> None:
        self._followed, self._following = self.state.draft, True
        self.control.value = self.entry.shown(self.state.draft.chosen(self.entry.option))
        self._following = False
        if self.control.has_trait("description"):
            self.control.description = worded(self.entry.label, self.state.choices)


class TickBoxes(w.VBox):
    """A group of checkboxes whose `value` lists the ticked names, in the order in which they were ticked."""

    value: t.List[Any] = t.List()

    def __init__(self, title: str, choices: Mapping[str, Any]) -> None:
        self._boxes = {name: w.Checkbox(description=label, indent=False) for label, name in choices.items()}
        super().__init__([w.HTML(f"<strong>{escape(title)}</strong>"), grid(self._boxes.values(), "compact", "ticks")])
        for name, box in self._boxes.items():
            watch(box, lambda ticked, name=name: self._tick(name, ticked))  # type: ignore[misc]

    def _tick(self, name: Any, ticked: bool) -> None:
        if ticked != (name in self.value):
            self.value = [*self.value, name] if ticked else [other for other in self.value if other != name]

    @t.observe("value")
    def _follow(self, change: object) -> None:
        for name, box in self._boxes.items():
            box.value = name in self.value
