"""The wizard in its cell. What is on screen is what the cell keeps, and running the cell again returns to it."""

import hashlib
import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ipywidgets as w

from dif_widgets.api.saved_remarks import remarks_in
from dif_widgets.errors import DIFError
from dif_widgets.present.document.blocks import Json
from dif_widgets.widgets.model.resumed import Resumed
from dif_widgets.widgets.model.state import WizardState
from dif_widgets.workflows.spec_file import SpecFile

from . import memory
from .cell import CellRecord

if TYPE_CHECKING:
    from dif_widgets.api.results import Result

KEY = "dif_widgets"
ASLEEP = "This wizard is not running. Click the code above and press Shift+Enter. It will return to where you left off."


def _report(result: "Result", options: dict[str, Any]) -> Json:
    from dif_widgets.present.report import ReportOptions, report_content

    return report_content(result.outcome, ReportOptions.of(options))


class CellMemory:
    def __init__(self, state: WizardState) -> None:
        self.state, self._start = state, state.revision
        self._records: list[CellRecord] = []  # one for each time that the wizard was shown
        self._recalled: Resumed | None = None
        self._copied: tuple[Result | None, dict[str, Any]] = (None, {})
        # Choices belong to one call of `wizard`. If its arguments are changed, the arguments count.
        given = [state.workflow and state.workflow.__name__, state.draft.options, state.data and state.data.name]
        self._call = hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()[:12]

    def show(self, wizard: w.Widget) -> None:
        """Display the wizard. Unless it has been used already, it first takes up what the cell kept."""
        record = CellRecord(KEY)
        with self.state.lock:
            if isinstance(record.recalled, dict) and not self._records:
                self._recall(record.recalled)
            record.show(wizard, ASLEEP)
            self._records.append(record)
            self._copied = (None, {})
            self.follow()

    def _recall(self, kept: dict[str, Any]) -> None:
        state, untouched = self.state, self.state.revision == self._start
        same_call = untouched and kept.get("call") == self._call
        try:
            saved = SpecFile.of(kept.get("choices"), "The record in this cell")
            if same_call:
                memory.restore(state, saved, Path.cwd())
            else:  # covers and decisions name their analyses, so they cannot stray into this one
                state.remarks = remarks_in(saved).merged(state.remarks)
        except DIFError as error:
            state.problem = error
        if untouched:
            self._recalled = state.resumed = state.resumed or Resumed()
        state.on_change()

    def follow(self) -> None:
        """Bring the cell up to date. Its choices stay until the user does something, so a failed return loses none."""
        state = self.state
        if not self._records:
            return
        if not (self._recalled and state.resumed is self._recalled):
            content = {"call": self._call, "choices": memory.for_a_notebook(state)} if state.workflow else None
            for record in self._records:
                record.keep(content)
        result, options = wanted = state.work.fitted if state.work else None, state.report_options
        if wanted != self._copied:
            for record in self._records:
                record.copy(partial(_report, result, options) if result else None, result is not self._copied[0])
            self._copied = wanted
