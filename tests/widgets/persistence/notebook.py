"""A notebook with no browser. It plays the parts of JupyterLab and of the extension."""

import json
from copy import deepcopy
from dataclasses import dataclass, field

from dif_widgets.present.document.blocks import MIME_TYPE
from dif_widgets.widgets.persistence import cell, host, link


@dataclass
class Cell:
    metadata: dict = field(default_factory=dict)
    outputs: list = field(default_factory=list)

    @property
    def views(self):
        return [name for output in self.outputs if (name := output["metadata"].get("dif_widgets_view"))]

    @property
    def reports(self):
        return [output["data"][MIME_TYPE] for output in self.outputs if MIME_TYPE in output["data"]]


class Notebook:
    def __init__(self, monkeypatch):
        self.cells, self._file, self._running = {}, {}, None
        self.restart()
        monkeypatch.setattr(link, "current", lambda: self._link)
        monkeypatch.setattr(host, "running_request", self._request)
        monkeypatch.setattr(host, "_seen_a_notebook", False)
        monkeypatch.setattr(cell, "display", self._display)

    def restart(self):
        self._link = own = link.Link()
        own._comm.send = lambda message: own is self._link and self._hear(json.loads(json.dumps(message)))

    def run(self, name, make):
        """Run a cell whose last line is what `make` returns."""
        self._running = name
        self._link.clear(name)
        self.cells.setdefault(name, Cell()).outputs = []
        try:
            widget = make()
            widget._ipython_display_()
        finally:
            self._running = None
        self._ask()
        return widget

    def save(self):
        self._ask(saving=True)
        with self._link.lock:
            self._file = deepcopy(self.cells)

    def reload(self):
        """Return to the file, in which every cell is taken to be."""
        with self._link.lock:
            self.cells = {name: deepcopy(self._file.get(name, Cell())) for name in self.cells}
        self._ask(reloaded=True)

    def paste(self, original, name):
        with self._link.lock:
            self.cells[name] = copy = deepcopy(self.cells[original])
            copy.outputs = [output for output in copy.outputs if "dif_widgets_view" not in output["metadata"]]

    def _ask(self, reloaded=False, saving=False):
        views = {name: one.views for name, one in self.cells.items() if one.outputs}
        self._link.answer(page="the page", views=views, reloaded=reloaded, saving=saving)

    def _request(self):
        if self._running is None:
            return {}
        return {"metadata": deepcopy(self.cells[self._running].metadata) | {"cellId": self._running}, "content": {}}

    def _display(self, data, metadata, update=False, **options):
        if not update:
            self.cells[self._running].outputs.append({"data": data, "metadata": metadata})

    def _hear(self, message):
        if not (target := self.cells.get(message.get("cell"))):
            return
        target.outputs = message.get("outputs", target.outputs)
        if message.get("choices"):
            target.metadata[message["key"]] = message["choices"]
        elif "choices" in message:
            target.metadata.pop(message["key"], None)
        if "copy" in message and message["id"] in target.views:
            target.outputs = [
                message["copy"] if output["metadata"].get("dif_widgets_id") == message["id"] else output
                for output in target.outputs
            ]
