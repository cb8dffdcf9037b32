"""Getting data: an example, an upload, a file on the server or a DataFrame."""

from functools import partial
from html import escape
from pathlib import Path

import ipywidgets as w
from IPython.core.getipython import get_ipython

from dif_widgets.data.columns.codebook import Source
from dif_widgets.data.readers import SUFFIXES, locate
from dif_widgets.data.readers.request import MAX_BYTES, SheetError
from dif_widgets.errors import DIFError, ReadError, quoted
from dif_widgets.widgets.controls.basics import Field, button, grid, hint, row, show, stack, styled, watch, write
from dif_widgets.widgets.controls.browser import Uploader
from dif_widgets.widgets.model import opening
from dif_widgets.widgets.model.data_source import DataSource, FrameError, notebook_frames
from dif_widgets.widgets.model.guide import Example
from dif_widgets.widgets.persistence import host
from dif_widgets.widgets.persistence.uploads import FOLDER, Upload

from .base import View
from .earlier_coding import EarlierCoding
from .file_options import FileOptions
from .preview import preview
from .reshaping import Joining, Splitting

KINDS = "CSV, TSV, Excel, SPSS, Stata, SAS, R or Parquet, also zipped"
KEPT = (
    "Uploading puts a copy of the whole file, with its respondents' rows, in the folder "
    f"{quoted(FOLDER)} beside this notebook."
)
NOT_KEPT = "The whole file goes to this page's server. No other visitor sees it, and it is deleted after your visit."


def _entries(folder: Path) -> list[tuple[str, Path]]:
    """Return a folder's data files and then its subfolders, without hidden files and Excel's locks."""
    visible = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$"))]
    visible.sort(key=lambda entry: entry.name.casefold())
    files = [(entry.name, entry) for entry in visible if entry.suffix.lower() in SUFFIXES and entry.is_file()]
    folders = [(f"{entry.name}/", entry) for entry in visible if entry.is_dir()]
    return [*files, *folders, ("../ (up one folder)", folder / "..")]


class DataView(View):
    def build(self) -> list[w.Widget]:
        data = self.state.data
        self._source: Source = data.source if data else self.state.unread or Source()
        self._previewed: DataSource | None = None
        self._sheets: list[str] = []
        self._ways = {"Example": self._example(), "Upload": self._upload()}
        if host.has_notebook():
            self._ways |= {"File on the server": self._server(), "DataFrame": self._frames()}
        self._options = FileOptions(self._read)
        self.splitting, self.joining = Splitting(self._read), Joining(self.state)
        self.fields |= self._options.fields | {"split": self.splitting.field, "join": self.joining.field}
        self._earlier, self._preview = EarlierCoding(self.state), styled(w.HTML(), "preview")
        self.tabs = watch(w.ToggleButtons(options=list(self._ways)), lambda _: self._reveal())
        self._reveal()
        if shell := get_ipython():
            shell.events.register("post_run_cell", self._list_frames)
        reading = [self._options, self._earlier, self._preview, self.splitting, self.joining]
        return [self.tabs, *self._ways.values(), *reading]

    def close(self) -> None:
        if (shell := get_ipython()) and self._list_frames in shell.events.callbacks["post_run_cell"]:
            shell.events.unregister("post_run_cell", self._list_frames)
        super().close()

    def _reveal(self) -> None:
        self._list_frames()
        for way, widget in self._ways.items():
            show(widget, way == self.tabs.value)

    def _turn_to(self, source: Source) -> None:
        """Open the tab of the way by which these data came."""
        if "example" in source:
            self.tabs.value = "Example"
        elif not host.has_notebook():
            self.tabs.value = "Upload"
        elif not source:
            self.tabs.value = "DataFrame"
        elif self.tabs.value != "Upload":
            self.tabs.value = "File on the server"

    def _example(self) -> w.Widget:
        return grid(map(self._example_card, self.state.examples), "cards")

    def _example_card(self, example: Example) -> w.Widget:
        about = f"{escape(example.about)} Its roles are already chosen."
        label = "Use the example"
        if example.credit:
            about = about + hint(f"Source: {example.credit}")
            label = "Use the real example"
        return styled(
            w.VBox([w.HTML(about), button(label, partial(opening.open_example, self.state, example))]), "card"
        )

    def _upload(self) -> w.Widget:
        about = f"{KINDS}, up to {MAX_BYTES / 1e9:g} GB. {KEPT if host.has_notebook() else NOT_KEPT}"

        def begin(name: str, size: int) -> Upload:
            upload = Upload(name, size)
            self.state.use(None)
            return upload

        uploader = Uploader(begin, self._open, self.state.fail, label="Data file to upload", accept=",".join(SUFFIXES))
        return stack(w.HTML(hint(about)), uploader)

    def _server(self) -> w.Widget:
        self._files = w.Select(description="Files")
        self._path_box = w.Text(description="Folder, or a file's full path", continuous_update=False)
        watch(self._path_box, self._visit).value = "."
        return stack(Field(self._path_box), Field(self._files, KINDS), row(button("Open", self._enter)))

    def _visit(self, text: str) -> None:
        path = locate(text.strip().strip('"'))
        try:
            if path.is_dir():
                self._files.index, self._files.options = None, _entries(path)
            else:
                self._open(path)
        except OSError as error:
            self.state.fail(ReadError(f"Could not open {quoted(path)}: {error.strerror}."))

    def _enter(self) -> None:
        chosen = self._files.value
        if chosen and chosen.is_dir():
            self._path_box.value = str(chosen.resolve())
        elif chosen:
            self._open(chosen)

    def _frames(self) -> w.Widget:
        self._frame = w.Dropdown(description="DataFrames in this notebook")
        self._no_frames = w.HTML("This notebook has no DataFrame yet. Make one in a cell, and it will be listed here.")
        self._some_frames = row(Field(self._frame), button("Use it", self._use_frame))
        return stack(self._no_frames, self._some_frames)

    def _list_frames(self, result: object = None) -> None:
        if "DataFrame" not in self._ways:
            return
        names, chosen = tuple(sorted(notebook_frames())), self._frame.value
        if names != self._frame.options:
            self._frame.options = names
            self._frame.value = chosen if chosen in names else next(iter(names), None)
        show(self._no_frames, not names)
        show(self._some_frames, names)

    def _use_frame(self) -> None:
        name, self._source = self._frame.value, Source()
        try:
            self.state.use(DataSource.of_variable(name))
        except DIFError as error:
            self.state.fail(error)

    def _open(self, path: Path) -> None:
        self._sheets = []
        self._read(opening.source_for(self.state, path))

    def _read(self, source: Source) -> None:
        self._source = source
        opening.open_file(self.state, source)

    def update(self) -> None:
        data, problem = self.state.data, self.state.problem
        if isinstance(problem, FrameError) or (self.state.unread and not (data or host.has_notebook())):
            self._turn_to(Source())
        if data is not self._previewed:
            if data:
                self._turn_to(data.source)
            self._previewed, self._source = data, data.source if data else self._source
            write(self._preview, preview(data) if data else "")
        if data:
            self._sheets = list(data.sheets)
        elif isinstance(problem, SheetError):
            self._sheets = list(problem.sheets)
        self._options.update(self._source, self._sheets, problem)
        self.splitting.update(self._source, data, problem)
        self.joining.update(data)
        self._earlier.update()

    def field_at_fault(self) -> Field | None:
        """Return the field of the problem. With no data, that of the join is out of sight."""
        found = super().field_at_fault()
        return None if found is self.joining.field and not self.state.data else found
