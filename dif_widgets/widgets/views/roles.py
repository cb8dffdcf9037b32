"""Giving columns their roles, all in one table."""

from typing import Any

import ipywidgets as w

from dif_widgets.widgets.controls.basics import button, row, show
from dif_widgets.widgets.controls.chooser import Chooser
from dif_widgets.widgets.controls.control import Control
from dif_widgets.widgets.controls.factory import control_for
from dif_widgets.widgets.model.inputs import Columns

from .base import View


class RolesView(View):
    def make_controls(self) -> list[Control]:
        made = (control_for(self.state, entry) for entry in self.inputs if not isinstance(entry, Columns))
        return [control for control in made if control]

    def build(self) -> list[w.Widget]:
        self.chooser = Chooser(self.state, [entry for entry in self.inputs if isinstance(entry, Columns)])
        self.fields |= dict.fromkeys(self.chooser.roles, self.chooser)
        self._forget = row(button("Leave out the columns that these data lack", self.forget_absent))
        return [self._forget, self.chooser]

    def forget_absent(self) -> None:
        state = self.state
        changes: dict[str, Any] = {}
        with state.lock:
            for role, absent in state.draft.absent_columns(state.data).items():
                kept = [name for name in state.draft.named(role) if name not in absent]
                entry = state.inputs[role]
                changes |= entry.changes(kept, state.choices) if isinstance(entry, Columns) else {role: kept or None}
            state.edit(**changes)

    def update(self) -> None:
        self.chooser.update()
        self.chooser.turn_to(self.problem.field if self.problem else None, str(self.problem))
        show(self._forget, self.state.draft.absent_columns(self.state.data))
