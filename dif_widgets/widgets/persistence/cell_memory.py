"""Keeping the choices in the wizard's own cell, so that running it again returns to them.

Running a cell clears its outputs, but JupyterLab sends its metadata to the kernel.
The extension puts the choices there.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from dif_widgets.errors import DIFError
from dif_widgets.widgets.model.power import Target
from dif_widgets.widgets.model.state import WizardState
from dif_widgets.workflows.spec_file import SpecFile

from . import memory

KEY = "dif_widgets"
# Only the extension's styles show this, and only while no live wizard is above it.
ASLEEP = (
    '<div class="dif-asleep" style="display: none"><strong>This wizard is not running.</strong> '
    "Click the code above and press Shift+Enter. It will return to where you left off.</div>"
)
RETURNED = "This is where you left off. Start has a way to begin afresh."
CHANGED = "The data have changed since you left off, so the result may have changed too."


def cell_metadata() -> Mapping[str, Any]:
    """Return the metadata of the cell that is running."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel.get_parent().get("metadata", {}) if kernel else {}


class CellMemory:
    def __init__(self, state: WizardState, output_id: str) -> None:
        self.state, self._id = state, output_id
        self._start = state.revision
        self._shown = self._returning = False
        self._kept: Mapping[str, Any] | None = None
        self._recalled: Mapping[str, Any] = {}
        self._returned_to: object = None
        # Choices belong to one call of `wizard`. If its arguments are changed, the arguments count.
        given = [state.workflow and state.workflow.__name__, state.draft.options, state.data and state.data.name]
        self._call = hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()[:12]

    def recall(self) -> None:
        """Restore the choices kept in the cell as the wizard is first shown, unless it has been used already."""
        state, kept = self.state, cell_metadata().get(KEY)
        if self._shown or state.revision != self._start or not isinstance(kept, dict) or kept.get("call") != self._call:
            return
        with state.lock:
            try:
                saved = SpecFile.of(kept.get("choices"), "The record in this cell")
                memory.restore(state, saved, Path.cwd())
                self._recalled = saved.wizard
            except DIFError as error:
                state.fail(error)
            self._returning = True

    def show(self) -> None:
        """Add the output by which the extension finds the cell."""
        display({"text/html": ASLEEP}, raw=True, metadata={"dif_widgets_wizard": self._id})
        with self.state.lock:
            self._shown = True
            self.follow()

    def follow(self) -> None:
        """Send the choices to the cell, but only once the user changes something, so a failed return loses nothing."""
        state = self.state
        if not self._shown or (self._returning and state.job):
            return
        content = {"call": self._call, "choices": memory.for_a_notebook(state)} if state.workflow else None
        if self._returning:
            self._returning = False
            self._kept = content
            self._returned_to = (state.revision, state.step)
            if "power" in self._recalled and state.work and state.work.fitted:
                target = Target(task=self._recalled["power"], grouping=self._recalled.get("power_grouping", ""))
                if target.grouping in state.work.fitted.outcome.parts:  # the data may have changed
                    state.power.estimate(state.work, target)
        elif content != self._kept:
            self._kept = content
            # No output has this display id, so that the choices are stored just once.
            metadata = {"dif_widgets_wizard": self._id, "choices": content}
            display({}, raw=True, metadata=metadata, display_id=f"{self._id}-choices", update=True)

    @property
    def greeting(self) -> str:
        """Return the message that the wizard is back where it was left, until the user moves on."""
        return RETURNED if self._recalled and self._returned_to == (self.state.revision, self.state.step) else ""

    @property
    def warning(self) -> DIFError | None:
        fitted = self.state.work.fitted if self.state.work else None
        earlier = self._recalled.get("fingerprint")
        differs = self.greeting and fitted and earlier and earlier != fitted.outcome.responses.fingerprint
        return DIFError(CHANGED) if differs else None
