"""Choosing a workflow, or picking up saved choices."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import ipywidgets as w

from dif_widgets.api.specs import public_class
from dif_widgets.errors import DIFError, ReadError
from dif_widgets.widgets.controls.basics import Field, button, grid, row, show, stack, styled
from dif_widgets.widgets.controls.browser import Uploader
from dif_widgets.widgets.model import opening
from dif_widgets.widgets.persistence import host, memory
from dif_widgets.widgets.persistence.uploads import InMemory
from dif_widgets.workflows.registry import WORKFLOWS
from dif_widgets.workflows.spec_file import MAX_BYTES, SpecFile

from .base import View


def _saved_choices() -> list[str]:
    found = []
    for path in sorted(Path.cwd().glob("*.json"))[:200]:
        with suppress(DIFError):
            SpecFile.load(path)
            found.append(path.name)
    return found


def _choices_upload(name: str, size: int) -> InMemory:
    if size > MAX_BYTES:
        raise ReadError(f"{name} is too large to be a file of saved choices.")
    return InMemory(size, partial(SpecFile.decode, name=name))


class StartView(View):
    def build(self) -> list[w.Widget]:
        cards = []
        for workflow in map(public_class, WORKFLOWS):
            card = self.state.guides.of(workflow).card
            text = w.HTML(f'<h3>{card.title}</h3><p>{card.about}</p><p class="dif-hint">{card.method}</p>')
            choose = button(card.action, partial(opening.choose_workflow, self.state, workflow), "primary")
            cards.append(styled(w.VBox([text, choose]), "card"))
        again: list[w.Widget] = []
        if not host.has_notebook():
            take_up = partial(memory.restore, self.state, folder=Path())
            upload = Uploader(
                _choices_upload, take_up, self.state.fail, label="Saved choices to upload", accept=".json"
            )
            again.append(stack(w.HTML("<b>Or continue from choices that you downloaded</b>"), upload))
        elif saved := _saved_choices():
            menu = w.Dropdown(description="Or continue from saved choices", options=saved)
            again += [Field(menu), button("Open", lambda: memory.open_choices(self.state, menu.value))]
        self._resume = button("Continue where you left off", self._continue)
        self._afresh = button("Start afresh", partial(opening.start_afresh, self.state))
        return [grid(cards, "cards"), row(*again, self._resume, self._afresh)]

    def _continue(self) -> None:
        """Take up the last choices in this kernel: another wizard's, or those from before starting afresh."""
        if earlier := self.state.latest:
            self.state.begin(replace(earlier, remarks=earlier.remarks.merged(self.state.remarks)))

    def update(self) -> None:
        show(self._resume, self.state.latest and not self.state.choices)
        show(self._afresh, self.state.choices)
