"""The offer to read new data as the last were read."""

from typing import Any

import ipywidgets as w

from dif_widgets.errors import listing, quoted
from dif_widgets.present.document.blocks import Notice
from dif_widgets.widgets.controls.basics import as_html, button, row, show
from dif_widgets.widgets.model import origins
from dif_widgets.widgets.model.state import WizardState


class EarlierCoding(w.VBox):
    def __init__(self, state: WizardState) -> None:
        self.state, self._said = state, w.HTML()
        self._offer: tuple[str, dict[str, Any]] | None = None
        super().__init__([self._said, row(button("Use the same here", self._adopt))])

    def _adopt(self) -> None:
        with self.state.lock:
            if self._offer:
                self.state.edit(**self._offer[1])

    def update(self) -> None:
        state = self.state
        self._offer = origins.on_offer(state.data, state.draft, state.guides) if state.data else None
        show(self, self._offer)
        if self._offer:
            origin, changes = self._offer
            said = state.draft.edited(changes, ()).options.keys() & changes.keys()
            named = (quoted(entry.label) for option, entry in state.inputs.items() if option in said)
            text = f"For “{origin}” you set {listing(named)}. None of that is assumed of these data."
            self._said.value = as_html([Notice("New data, so their values are read afresh", [text], "info")])
