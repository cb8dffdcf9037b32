"""Splitting a string of answers, and joining a second file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as w

from dif_widgets.data.columns.codebook import Source
from dif_widgets.data.readers import SUFFIXES
from dif_widgets.data.readers.request import SheetError
from dif_widgets.errors import DIFError, listing, quoted
from dif_widgets.names import fold
from dif_widgets.progress import Progress
from dif_widgets.widgets.controls.basics import (
    Field,
    Fold,
    button,
    grid,
    hint,
    replace_children,
    row,
    show,
    stack,
    watch,
    write,
)
from dif_widgets.widgets.controls.browser import Uploader
from dif_widgets.widgets.model.data_source import DataSource
from dif_widgets.widgets.model.opening import prepared
from dif_widgets.widgets.model.state import WizardState
from dif_widgets.widgets.persistence import host
from dif_widgets.widgets.persistence.uploads import Upload

from .file_options import FileOptions, with_options


class Splitting(Fold):
    """The controls that split a string of answers into items.

    A name can be typed, since a fixed-width file shows its columns only once the string is known.
    """

    def __init__(self, reread: Callable[[Source], None]) -> None:
        self._reread, self._source, self._split = reread, Source(), list[str]()
        self._box = w.Combobox(description="Column with the string", continuous_update=False)
        self.field = Field(watch(self._box, self._add), "Each character becomes an item. A space or a dot is a blank.")
        self._said = w.HTML()
        self._undo = row(button("Keep it whole", lambda: reread(with_options(self._source, split=None))), self._said)
        super().__init__("Are a person's answers in one string?", stack(grid([self.field], "wide"), self._undo))

    def _add(self, name: str) -> None:
        if name.strip():
            self._box.value = ""
            self._reread(with_options(self._source, split=[*self._split, name.strip()]))

    def update(self, source: Source, data: DataSource | None, problem: DIFError | None) -> None:
        asked = source.get("options", {}).get("split", [])
        self._source, self._split = source, asked if data else []  # a name that failed is replaced by the next
        if data:
            made = tuple(f"{fold(name)}." for name in asked)
            self._box.options = [name for name, _ in data.columns if not fold(name).startswith(made)]
        write(self._said, hint(f"Split: {listing(map(quoted, asked))}."))
        show(self._undo, asked)
        show(self, "path" in source)
        if asked or (problem and "`split`" in str(problem)):
            self.toggle.value = True


class Joining(Fold):
    """The controls that join a second file. The data stay as they are until a join succeeds."""

    def __init__(self, state: WizardState) -> None:
        self.state = state
        self._data: DataSource | None = None
        self._sheets: list[str] = []
        self._second = Source()
        self.path = w.Text(description="Or its path on the server", continuous_update=False)
        uploader = Uploader(Upload, self._choose, self._fail, label="Second file", accept=",".join(SUFFIXES))
        self.ids = [w.Dropdown(description=f"ID in the {which} file") for which in ("first", "second")]
        self._options = stack()
        self._by = stack(grid(map(Field, self.ids), "compact"), row(button("Join them", self._join, "primary")))
        ways = [Field(stack(w.HTML("<b>Upload the second file</b>"), uploader))]
        if host.has_notebook():
            ways.append(Field(watch(self.path, lambda text: self._choose(text.strip().strip('"')))))
        self._choosing = stack(grid(ways, "wide"), self._options, self._by)
        self._said = w.HTML()
        undo = button("Undo the join", lambda: self._reopen(join=None, on=None, join_options=None))
        self._joined = row(undo, self._said)
        self.field = Field(stack(self._choosing, self._joined))
        super().__init__("Is the background in a second file?", self.field)
        show(self._by, False)

    def _fail(self, error: DIFError) -> None:
        self.state.fail(DIFError(str(error), "join"))

    def _choose(self, path: Path | str) -> None:
        if not path:
            return
        self._sheets = []
        self._look(Source(path=str(path), options={}))

    def _look(self, source: Source) -> None:
        def read(progress: Progress) -> DataSource:
            progress("Reading the second file")
            return DataSource.open(source)

        with self.state.lock:
            self._second, self.state.problem = source, None
            self.state.runner.start(read, self._offer, self._offer)

    def _offer(self, second: DataSource | DIFError) -> None:
        if isinstance(second, DataSource | SheetError):
            self._sheets = list(second.sheets)
        options = self._options.children[0] if self._options.children else FileOptions(self._look, " (second file)")
        options.update(self._second, self._sheets, second if isinstance(second, DIFError) else None)
        self._options.children = [options]
        show(self._by, isinstance(second, DataSource))
        if isinstance(second, DIFError):
            self._fail(second)
        elif self._data:
            varied = {fold(one.name) for one in second.profiles if 2 * one.distinct > one.rows}
            shared = next((fold(name) for name, _ in self._data.columns if fold(name) in varied), None)
            for menu, data in zip(self.ids, (self._data, second), strict=True):
                menu.options = [("Choose…", ""), *((name, name) for name, _ in data.columns)]
                menu.value = next((name for name, _ in data.columns if fold(name) == shared), "")

    def _join(self) -> None:
        first, second = (menu.value for menu in self.ids)
        if first and second:
            on = first if first == second else {first: second}
            self._reopen(join=self._second["path"], on=on, join_options=self._second["options"])
        else:
            self._fail(DIFError("Choose the column of IDs in each file."))

    def _reopen(self, **changes: Any) -> None:
        assert self._data
        source, draft = with_options(self._data.source, **changes), self.state.draft

        def read(progress: Progress) -> DataSource:
            progress("Reading the data")
            try:
                return prepared(DataSource.open(source), draft)
            except DIFError as error:
                raise DIFError(str(error), "join") from error

        self.state.start(read, self.state.use)

    def update(self, data: DataSource | None) -> None:
        if data is not self._data:  # the menus were for the earlier columns
            self._data, self.path.value = data, ""
            replace_children(self._options, [])
            show(self._by, False)
        second = data.source.get("options", {}).get("join") if data else None
        write(self._said, hint(f"Joined with {Path(second).name}.") if second else "")
        show(self._choosing, not second)
        show(self._joined, second)
        show(self, data and "path" in data.source)
        if second:
            self.toggle.value = True
