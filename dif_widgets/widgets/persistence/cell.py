"""What a widget keeps in its notebook cell: choices in the metadata, and a static copy of its results as an output.

Running a cell clears its outputs, but JupyterLab sends its metadata to the kernel. So the choices outlast the kernel.
"""

import uuid
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from html import escape
from typing import Any

import ipywidgets as w
from IPython.display import display

from dif_widgets.errors import DIFError
from dif_widgets.present.document.blocks import Json, Notice, Section, as_bundle
from dif_widgets.widgets.model.faults import logged

from . import host, link

NOTHING = {"text/html": "<div></div>"}
NO_COPY = "So an export of the notebook will not hold them. Your choices are still kept."
Draw = Callable[[], Json]
_background = ThreadPoolExecutor(max_workers=1)


def _output(data: Json, **metadata: Any) -> Json:
    return {"output_type": "display_data", "data": data, "metadata": metadata}


def _notice(text: str) -> Json:
    """Return an output that only the extension's styles show, and only while no live widget is above it."""
    first, stop, rest = map(escape, text.partition(". "))
    return {"text/html": f'<div class="dif-asleep" style="display: none"><strong>{first}{stop}</strong>{rest}</div>'}


def _drawn(draw: Draw) -> Json:
    try:
        return as_bundle(draw(), saved=True)
    except Exception as error:  # in this thread it would pass unseen
        # This is saved with the notebook, so it must not hold a library's message, which may quote the data.
        reason = str(error) if isinstance(error, DIFError) else logged(error).details
        notice = Notice("This notebook could not keep a copy of the results", [reason, NO_COPY])
        return as_bundle({"sections": [Section("answer", "No results", [notice]).to_json()]})


class CellRecord:
    """One showing of a widget in the running cell. Until the first `keep`, the cell holds the choices that it held."""

    def __init__(self, key: str) -> None:
        metadata = host.running_request().get("metadata", {})
        self.id, self._cell, self._link = uuid.uuid4().hex, metadata.get("cellId"), link.current()
        earlier = sum(record.key.startswith(key) for record in self._link.records_in(self._cell))
        self.key = f"{key}_{earlier + 1}" if earlier else key
        self.recalled = self.choices = metadata.get(self.key)
        self.static_copy = _output(NOTHING, dif_widgets_id=self.id, revision=0)
        self._above: list[Json] = []
        self._wanted: Draw | None = None
        self._drawing: Future[None] | None = None

    @property
    def outputs(self) -> list[Json]:
        return [*self._above, self.static_copy]

    def show(self, widget: w.Widget, asleep: str) -> None:
        """Display the widget, a notice that stands in once it has stopped running, and the static copy."""
        with self._link.lock:
            self._above = [_output(widget._repr_mimebundle_(), dif_widgets_view=self.id)]
            if asleep and host.has_notebook():
                self._above.append(_output(_notice(asleep)))
            self._link.add(self, self._cell)
            for output in self._above:
                display(output["data"], raw=True, metadata=output["metadata"])
            self._display_copy(update=False)

    def keep(self, choices: Any) -> None:
        """Put these choices in the cell's metadata. None removes them."""
        with self._link.lock:
            if choices != self.choices:
                self.choices = choices
                self._link.send(self, choices=choices)

    def copy(self, draw: Draw | None, withdraw: bool = True) -> None:
        """Draw a new static copy in the background. The old one goes at once, unless it is not to be withdrawn."""
        with self._link.lock:
            self._wanted = draw
            if withdraw or draw is None:
                self._publish(NOTHING)
            if draw:
                self._drawing = _background.submit(self._draw, draw)

    def finish_drawing(self) -> None:
        if self._drawing:
            self._drawing.result()

    def _draw(self, draw: Draw) -> None:
        if draw is self._wanted:
            bundle = _drawn(draw)
            with self._link.lock:
                if draw is self._wanted:
                    self._publish(bundle)

    def _publish(self, bundle: Json) -> None:
        if bundle == self.static_copy["data"]:
            return
        revision = self.static_copy["metadata"]["revision"] + 1
        self.static_copy = _output(bundle, dif_widgets_id=self.id, revision=revision)
        if self._link.writer:
            self._link.send(self, copy=self.static_copy)
        elif self._above:  # an editor without the extension
            self._display_copy(update=True)

    def _display_copy(self, update: bool) -> None:
        output = self.static_copy
        display(output["data"], raw=True, metadata=output["metadata"], display_id=self.id, update=update)
