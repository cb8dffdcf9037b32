"""What all steps' views share: the controls for the step's inputs, its problem, and its page of results."""

from collections.abc import Sequence
from html import escape
from itertools import groupby

import ipywidgets as w

from dif_widgets.errors import DIFError
from dif_widgets.present.document.blocks import Block
from dif_widgets.widgets.controls.basics import (
    Field,
    Fold,
    button,
    grid,
    panel,
    replace_children,
    row,
    sentence,
    show,
    stack,
    styled,
    write,
)
from dif_widgets.widgets.controls.control import Control
from dif_widgets.widgets.controls.factory import control_for
from dif_widgets.widgets.model.guide import Unfinished
from dif_widgets.widgets.model.inputs import worded
from dif_widgets.widgets.model.state import WizardState


class StepPart(w.VBox):
    """A piece of a step that looks after itself. `update` is called after every change of the state."""

    def __init__(self, state: WizardState) -> None:
        super().__init__()
        self.state = state
        styled(self, "stack")

    def update(self) -> None:
        pass


def _laid_out(controls: Sequence[Control]) -> list[w.Widget]:
    runs = groupby(controls, lambda control: control.entry.wide)
    return [stack(*run) if wide else grid(run, "compact") for wide, run in runs]


class View(w.VBox):
    """A step on screen. A subclass adds widgets in `build` and `after_page`, and keeps them current in `update`."""

    def __init__(self, state: WizardState) -> None:
        super().__init__()
        self.state, self.step = state, state.step
        known = state.workflow.option_names() if state.workflow else []
        self.inputs = [entry for entry in self.step.inputs if entry.option in known]
        self.controls = self.make_controls()
        self.fields: dict[str, Field] = {control.entry.option: control for control in self.controls}
        self.parts = self.make_parts()
        self._why, self._problem, self._page = styled(w.HTML(), "under"), w.HTML(), stack()
        self._shown: list[Block] | None = None
        self._mend = button("", state.go_to_problem, "primary")
        self._again = button("Run this step again", lambda: state.go(state.step))
        self._ways_on = row(self._mend, self._again)
        folded = [control for control in self.controls if control.entry.folded]
        opened = any(control.entry.option in state.draft.options for control in folded)
        self._more_options = Fold("More options", stack(*_laid_out(folded)), opened)
        self.children = [
            w.HTML(f"<h2>{escape(self.step.title)}</h2>"),
            self._why,
            self._problem,
            self._ways_on,
            *self.build(),
            *_laid_out([control for control in self.controls if not control.entry.folded]),
            self._more_options,
            self._page,
            *self.parts,
            *self.after_page(),
        ]
        styled(self, "body")

    def make_controls(self) -> list[Control]:
        made = (control_for(self.state, entry) for entry in self.inputs)
        return [control for control in made if control]

    def make_parts(self) -> list[StepPart]:
        return []

    def build(self) -> list[w.Widget]:
        return []

    def after_page(self) -> list[w.Widget]:
        return []

    def update(self) -> None:
        pass

    @property
    def problem(self) -> DIFError | None:
        """Return the error to show on this step. What is merely not chosen yet is left to the footer."""
        blocker = self.state.blocker(self.step)
        return self.state.problem or (None if isinstance(blocker, Unfinished) else blocker)

    def field_at_fault(self) -> Field | None:
        return self.fields.get(self.problem.field or "") if self.problem else None

    def refresh(self) -> None:
        state = self.state
        self._why.value = f'<p class="dif-why">{escape(worded(self.step.why, state.choices))}</p>'
        self.update()
        for control in self.controls:
            control.update()
        for part in self.parts:
            part.update()
        self._show_problem()
        if state.page is not self._shown:
            self._shown = state.page
            replace_children(self._page, panel(state.page or []))
        show(self._page, state.page)

    def _show_problem(self) -> None:
        state, at_fault = self.state, self.field_at_fault()
        labels = {option: entry.label for option, entry in state.inputs.items()}
        for field in self.fields.values():
            field.complain(self.problem if field is at_fault else None, labels)
        write(self._problem, "" if at_fault else sentence(self.problem, labels))
        asked = [control for control in self.controls if state.draft.asks(control.entry) or control is at_fault]
        for control in self.controls:
            show(control, control in asked)
        show(self._more_options, any(control.entry.folded for control in asked))
        if any(control.entry.folded and control.entry.option == self._wanted for control in asked):
            self._more_options.toggle.value = True
        home = state.problem_home
        stopped = self.step.page and state.page is None and not (state.job or state.problem)
        self._mend.description = f"Mend it on the {home.label} step" if home else ""
        show(self._mend, home)
        show(self._again, stopped)
        show(self._ways_on, home or stopped)

    @property
    def _wanted(self) -> str | None:
        """Return the option that the present problem or blocker is about."""
        error = self.state.problem or self.state.blocker(self.step)
        return error.field if error else None
