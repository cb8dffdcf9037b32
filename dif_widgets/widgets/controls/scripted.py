"""The base of every widget that has JavaScript of its own."""

from pathlib import Path
from typing import Any, ClassVar

import anywidget
import ipywidgets as w
import traitlets as t


class _Runner(anywidget.AnyWidget):
    """A widget that runs a script on the model of another. Nothing is sent to it once it is made."""

    _esm = (Path(__file__).with_name("static") / "runner.js").read_text(encoding="utf-8")
    _css = ""
    source = t.Unicode().tag(sync=True)
    owner = t.Unicode().tag(sync=True)


class Scripted(w.Box):
    """A widget that is written like an anywidget, with `_esm` and `_css`, and whose traits and messages are a box's.

    An anywidget whose script takes over two seconds to load drops all that the kernel sends it from then on. A box
    never does. The script's `el` is inside the box, which takes the layout and the classes given in Python.
    """

    _esm: ClassVar[str]
    _css: ClassVar[str] = ""
    unseen: ClassVar[bool] = False  # it draws nothing, so it takes no room

    def __init__(self, **traits: Any) -> None:
        super().__init__(_dom_classes=["dif-scripted"], **traits)
        if self.unseen:
            self.layout.display = "none"
        name = f"{type(self).__module__}.{type(self).__name__}"  # anywidget keeps one stylesheet for each name
        self.children = [_Runner(source=self._esm, _css=self._css, _anywidget_id=name, owner=self.model_id)]
