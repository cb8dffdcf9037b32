"""The offer to read the data as the same people on several occasions."""

import ipywidgets as w

from dif_widgets.errors import quoted
from dif_widgets.present.document.blocks import Notice
from dif_widgets.widgets.model.columns.occasion_shape import occasion_shape
from dif_widgets.widgets.model.data_source import DataSource
from dif_widgets.widgets.model.inputs import Input
from dif_widgets.widgets.model.state import WizardState

from .basics import as_html, button, hint, row, show, stack, write
from .control import Control


class OccasionsControl(Control):
    def __init__(self, state: WizardState, entry: Input) -> None:
        self._data: DataSource | None = None
        self._shape: dict[str, str] | None = None
        self._said = w.HTML()
        self._accept = button("Count each person once", self.accept, "primary")
        self._undo = button("No, there are no occasions", lambda: state.edit(occasion=None, person=None))
        super().__init__(state, entry, stack(self._said, row(self._accept, self._undo)))

    def accept(self) -> None:
        if self._shape:
            self.state.edit(**self._shape)

    def update(self) -> None:
        data, options = self.state.data, self.state.draft.options
        if data is not self._data:
            self._data, self._shape = data, occasion_shape(data.head) if data else None
        said = options if {"person", "occasion"} <= options.keys() else None
        offer = None if said else self._shape
        text = ""
        if shape := said or offer:
            person, occasion = quoted(shape["person"]), quoted(shape["occasion"])
            how = f"a row for each person and occasion: {person} says who, and {occasion} when."
            notice = Notice("The same people seem to have answered more than once", [f"The data have {how}"], "info")
            drift = f"To see whether items drift over time, choose {occasion} as the group."
            text = hint(f"Read as {how} {drift}") if said else as_html([notice])
        write(self._said, text)
        show(self._accept, offer)
        show(self._undo, said)
        show(self.control, data and shape and "long" not in options)
