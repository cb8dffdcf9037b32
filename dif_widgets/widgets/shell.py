"""The wizard's frame: step indicator, current step, and the buttons that move between steps."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import ipywidgets as w
import pandas as pd
from IPython.display import display

from dif_widgets.api.specs import PublicSpec, load_spec
from dif_widgets.data.columns.codebook import Source
from dif_widgets.data.readers import locate
from dif_widgets.errors import DIFError, ReadError, SpecError
from dif_widgets.files import PathLike
from dif_widgets.present.document import html
from dif_widgets.progress import Progress

from .controls.basics import button, plain, replace_children, show, styled, watch, working
from .controls.browser import FaultDetails, FocusKeeper, Frame
from .guides.registry import GUIDES
from .model.data_source import DataSource
from .model.faults import UnexpectedError
from .model.guide import Step
from .model.state import WizardState
from .persistence.cell_memory import CellMemory
from .persistence.memory import saved_choices
from .persistence.saved_results import SavedResults
from .script import script
from .views.factory import view_of
from .views.saving import SaveAs

if TYPE_CHECKING:
    from dif_widgets.api.results import Result


class Wizard(w.VBox):
    def __init__(self, state: WizardState) -> None:
        self.state = state
        self._steps: tuple[Step, ...] = ()
        self._stepper, self._stage = styled(w.HBox(), "stepper"), w.VBox()
        self._status = styled(w.HTML(), "status")
        self._code = styled(w.HTML(), "drawer")
        self._back, self._next = (
            button("Back", partial(self._move, -1)),
            button("Next", partial(self._move, 1), "primary"),
        )
        self._fault = styled(w.VBox(), "drawer")
        self._cancel = button("Cancel", state.runner.cancel)
        self._saving = styled(
            SaveAs(state, "Save the choices so far as", "dif_choices.json", [".json"], self._save_choices), "drawer"
        )
        self._show_code, self._show_saving = (
            watch(w.ToggleButton(description=label), lambda _: self._refresh())
            for label in ("Show code", "Save choices")
        )
        footer = w.HBox([self._show_code, self._show_saving, self._status, self._cancel, self._back, self._next])
        self._saved = SavedResults()
        self.memory = CellMemory(state, self._saved.id)
        parts = [self._stepper, self._stage, styled(footer, "footer"), self._fault, self._saving, self._code]
        super().__init__([Frame(), FocusKeeper(), *parts])
        styled(self, "wizard", "guided").add_class("dif").add_class("mathjax_ignore")
        state.on_change, state.on_progress = self._refresh, self._show_progress
        self._refresh()

    @property
    def spec(self) -> PublicSpec | None:
        """Return the analysis as chosen so far, or None until every needed choice is made."""
        return self.state.spec

    @property
    def result(self) -> "Result | None":
        """Return the result of the present choices, fitted now if need be, or None until they are complete."""
        self.state.wait()
        result = self.state.work.result() if self.state.work and self.state.complete else None
        self._refresh()
        return result

    def __repr__(self) -> str:
        return "<dif-widgets wizard: run this cell in JupyterLab to use it>"

    def _ipython_display_(self) -> None:
        self.memory.recall()
        display(self._repr_mimebundle_(), raw=True)
        self.memory.show()
        self._saved.show()

    def _move(self, distance: int) -> None:
        state = self.state
        if 0 <= state.position + distance < len(state.steps):
            state.go(state.steps[state.position + distance])

    def _save_choices(self, path: Path, progress: Progress, consented: bool) -> None:
        saved_choices(self.state, path.parent).save(path)

    def _refresh(self) -> None:
        with self.state.lock:
            state = self.state
            if not self._stage.children or self._stage.children[0].step is not state.step:
                view = view_of(state)
                view.refresh()
                replace_children(self._stage, [view])
            else:
                self._stage.children[0].refresh()
            self.memory.follow()
            self._refresh_stepper()
            self._refresh_footer()
            # The whole report is sent again whenever its options change, so not for each interim power curve.
            options = state.report_options | {"simulation": state.power.settled}
            self._saved.follow(state.work.fitted if state.work else None, options)

    def _show_progress(self) -> None:
        """Update only the footer and the step's parts, since the work waits while this runs."""
        self._refresh_footer()
        for part in self._stage.children[0].parts:
            part.update()

    def _refresh_stepper(self) -> None:
        state = self.state
        if state.steps != self._steps:
            self._steps = state.steps
            replace_children(self._stepper, [button(step.label, partial(state.go, step)) for step in state.steps])
        blocker = None
        for position, (step, widget) in enumerate(zip(state.steps, self._stepper.children, strict=True)):
            widget.disabled, widget.tooltip = bool(blocker), str(blocker or step.title)
            for name, applies in (("dif-done", position < state.position), ("dif-current", position == state.position)):
                (widget.add_class if applies else widget.remove_class)(name)
            blocker = blocker or state.blocker(step)

    @property
    def _status_text(self) -> str:
        state = self.state
        labels = {option: entry.label for option, entry in state.inputs.items()}
        if state.job:
            return working(state.job.stage)
        if problem := state.problem or self.memory.warning:  # its own place may be scrolled out of view
            return f'<span class="dif-problem">{plain(problem, labels)}</span>'
        return plain(DIFError(state.blocked or self.memory.greeting), labels)

    def _show_fault(self) -> None:
        problems = (self.state.problem, self.state.power.problem)
        details = [problem.details for problem in problems if isinstance(problem, UnexpectedError)][:1]
        if details != [shown.text for shown in self._fault.children]:
            replace_children(self._fault, [FaultDetails(text=text) for text in details])
        show(self._fault, details)

    def _refresh_footer(self) -> None:
        state = self.state
        self._status.value = f'<span role="status">{self._status_text}</span>'
        self._back.disabled = state.position == 0
        self._next.disabled = bool(state.blocked)
        self._show_saving.disabled = state.workflow is None
        show(self._next, state.step is not state.steps[-1])
        show(self._cancel, state.job)
        self._show_fault()
        self._saving.refresh()
        show(self._saving, self._show_saving.value)
        show(self._code, self._show_code.value)
        if self._show_code.value:
            self._code.value = html.render([{"type": "code", "text": script(state)}])


def _on_file(path: str, spec: PublicSpec | None) -> WizardState:
    source = Source(path=path, options={})
    try:
        return WizardState(GUIDES, DataSource.open(source), spec)
    except ReadError:
        if spec or not locate(path).is_file():
            raise
    # The Data step says what is wrong, beside the controls for the sheet, the encoding and so on.
    state = WizardState(GUIDES)
    state.unread = source
    return state


def wizard(data: pd.DataFrame | PathLike | None = None, spec: PublicSpec | PathLike | None = None) -> Wizard:
    """Open a guided analysis. It can start from data (a DataFrame or a file) and from a spec (or a saved one)."""
    if isinstance(spec, str | os.PathLike):
        spec = load_spec(spec)
    if not isinstance(spec, PublicSpec | None):
        raise SpecError(
            f"`spec` must be a spec, such as a MultilevelDIF, or the name of a saved one, not a {type(spec).__name__}."
        )
    if isinstance(data, str | os.PathLike):
        return Wizard(_on_file(os.fspath(data), spec))
    return Wizard(WizardState(GUIDES, None if data is None else DataSource.of_frame(data), spec))
