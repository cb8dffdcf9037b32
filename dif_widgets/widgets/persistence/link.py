"""The kernel's end of the link with the JupyterLab extension, which keeps a notebook equal to what is on screen.

The kernel holds the truth. Each change is sent as it happens, but a page may miss it or be reloaded from an older
file. So a page also asks for everything: when it connects, when its user turns to it, and before each save.
Only the page that asked last writes, since the edits of two pages to one shared notebook would add up.
"""

import threading
from collections.abc import Mapping
from functools import cache
from typing import Any, Protocol

import comm
from IPython.core.getipython import get_ipython

from dif_widgets.present.document.blocks import Json

NAME = "dif-widgets"


class Record(Protocol):
    id: str
    key: str
    choices: Any
    static_copy: Json

    @property
    def outputs(self) -> list[Json]: ...

    def finish_drawing(self) -> None: ...


class Link:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.writer: str | None = None  # the page that asked last
        self._records: dict[str, Record] = {}
        self._cells: dict[str, list[Record]] = {}
        # It is not announced, as an editor without the extension would complain. The extension looks for it by name.
        self._comm = comm.create_comm(target_name=NAME, comm_id=NAME, primary=False)
        self._comm.on_msg(lambda message: self.answer(**message["content"]["data"]))
        comm.get_comm_manager().register_comm(self._comm)
        if shell := get_ipython():
            shell.events.register("pre_run_cell", lambda info: self.clear(info.cell_id))

    def records_in(self, cell: str | None) -> list[Record]:
        return self._cells.get(cell or "", [])

    def add(self, record: Record, cell: str | None) -> None:
        if cell:
            self._records[record.id] = record
            self._cells[cell] = [*self.records_in(cell), record]

    def clear(self, cell: str) -> None:
        with self.lock:
            self._cells.pop(cell, None)

    def send(self, record: Record, **parts: Any) -> None:
        """Send a record's `choices` or its static `copy` to the cell that shows it, if one does."""
        for cell, records in self._cells.items():
            if record in records:
                self._send(cell=cell, id=record.id, key=record.key, **parts)

    def _send(self, **message: Any) -> None:
        if self.writer:
            self._comm.send({"writer": self.writer} | message)

    def answer(self, page: str, views: Mapping[str, list[str]], reloaded: bool, saving: bool) -> None:
        """Bring a page up to date. `views` names the live widgets in each cell that has outputs of ours."""
        if saving:
            for record in list(self._records.values()):
                record.finish_drawing()
        with self.lock:
            self.writer = page
            self._send()
            for cell, shown in views.items():
                latest = self.records_in(cell)
                if reloaded and latest and not any(record.id in shown for record in latest):
                    # The file was saved before the cell was last run.
                    self._send(cell=cell, outputs=[output for record in latest for output in record.outputs])
                elif alive := [self._records[name] for name in shown if name in self._records]:
                    self._move(alive, cell)
            for cell, records in self._cells.items():
                for record in records:
                    self._send(cell=cell, id=record.id, key=record.key, choices=record.choices, copy=record.static_copy)

    def _move(self, records: list[Record], cell: str) -> None:
        """Note where these records now are, since cells can be split, pasted or given new IDs."""
        others = {other: [one for one in held if one not in records] for other, held in self._cells.items()}
        self._cells = others | {cell: records}


@cache
def current() -> Link:
    return Link()
