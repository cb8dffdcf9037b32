"""The wizard's frame: step indicator, current step, and the buttons that move between steps."""

import os
from functools import partial
from typing import TYPE_CHECKING

import ipywidgets as w
import pandas as pd

from dif_widgets.api.specs import PublicSpec, load_spec
from dif_widgets.data.columns.codebook import Source
from dif_widgets.data.readers import locate
from dif_widgets.errors import DIFError, ReadError, SpecError
from dif_widgets.files import PathLike
from dif_widgets.present.document import html

from .controls.basics import button, plain, replace_children, show, styled, watch, working
from .controls.browser import FaultDetails, FocusKeeper, Frame
from .guides.registry import GUIDES
from .model.data_source import DataSource
from .model.faults import UnexpectedError
from .model.guide import Step
from .model.resumed import CHANGED
from .model.state import WizardState
from .persistence import host
from .persistence.cell_memory import CellMemory
from .script import script
from .views.factory import view_of
from .views.saving import choices_saver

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
        self._saving = styled(choices_saver(state), "drawer")
        self._show_code, self._show_saving = (
            watch(w.ToggleButton(description=label), lambda _: self._refresh())
            for label in ("Show code", "Save choices")
        )
        footer = w.HBox([self._show_code, self._show_saving, self._status, self._cancel, self._back, self._next])
        self.memory = CellMemory(state)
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
        return f"<dif-widgets wizard{': run this cell in JupyterLab to use it' if host.has_notebook() else ''}>"

    def _ipython_display_(self) -> None:
        self.memory.show(self)

    def _move(self, distance: int) -> None:
        state = self.state
        if 0 <= state.position + distance < len(state.steps):
            state.go(state.steps[state.position + distance])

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
        if state.problem:  # its own place may be scrolled out of view
            return f'<span class="dif-problem">{plain(state.problem, labels)}</span>'
        resumed, blocked = state.resumed, plain(DIFError(state.blocked or ""), labels)
        if resumed and resumed.differs(state.data, state.work):
            return f'<span class="dif-problem">{CHANGED}</span> {blocked}'
        if state.power.runner.job and not blocked:
            return working("Estimating the power")
        return blocked or (resumed.greeting if resumed else "")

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
    return WizardState(GUIDES, unread=source)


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
