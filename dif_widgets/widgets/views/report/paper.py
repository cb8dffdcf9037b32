"""The method and results for a paper, with a button that copies them."""

import ipywidgets as w
import traitlets as t

from dif_widgets.present.document.blocks import Notice
from dif_widgets.widgets.controls.basics import Fold, as_html, show, stack, watch, write
from dif_widgets.widgets.controls.browser import script
from dif_widgets.widgets.controls.scripted import Scripted
from dif_widgets.widgets.model.state import WizardState
from dif_widgets.widgets.views.base import StepPart


class TextToCopy(Scripted):
    """Some of a report's blocks, under a button that copies them with their italics."""

    _esm = script("make", "copy")
    label = t.Unicode().tag(sync=True)
    html = t.Unicode().tag(sync=True)


class PaperPart(StepPart):
    def __init__(self, state: WizardState) -> None:
        super().__init__(state)
        self._written_from: object = None
        self._cautions, self.text = w.HTML(), TextToCopy(label="Copy the text")
        self.fold = Fold("Text for a paper", stack(self._cautions, self.text))
        self.children = [self.fold]
        watch(self.fold.toggle, lambda _: self.update())

    def update(self) -> None:
        from dif_widgets.present.document import html

        with self.state.lock:
            work = self.state.work
            fitted = work.fitted if work and self.state.page else None
            show(self, fitted)
            if work and fitted and self.fold.toggle.value and fitted is not self._written_from:
                self._written_from = fitted
                blocks = work.result().section("paper").blocks
                write(self._cautions, as_html(block for block in blocks if isinstance(block, Notice)))
                self.text.html = html.render(block.to_json() for block in blocks if not isinstance(block, Notice))
