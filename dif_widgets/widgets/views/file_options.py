"""How a file is to be read: which sheet, and what its contents could not tell."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import ipywidgets as w

from dif_widgets.data.columns.codebook import Source
from dif_widgets.data.readers.formats import options_for
from dif_widgets.errors import DIFError
from dif_widgets.names import fold
from dif_widgets.widgets.controls.basics import Field, Fold, grid, row, show, styled, watch

FOLDED = ("header_row", "decimal", "encoding", "positions")
POSITIONS = "id 1-5, sex 6, answers 7-26"
HEADER_ROWS = range(1, 31)


def with_options(source: Source, **changes: Any) -> Source:
    """Return the file's source with these options changed. An empty one is left out."""
    options = source["options"] | changes
    return Source(path=source["path"], options={name: value for name, value in options.items() if value})


class FileOptions(w.VBox):
    """The controls for how a file is read. `reread` gets the source with the user's change.

    A default is held as "", since None would blank a menu.
    """

    def __init__(self, reread: Callable[[Source], None], whose: str = "") -> None:
        self._reread, self._source, self._following = reread, Source(), False
        decimal_marks = [("Work it out", ""), ("Point (1.5)", "."), ("Comma (1,5)", ",")]
        controls = {
            "sheet": w.Dropdown(description="Sheet, data frame or file"),
            "header_row": w.Dropdown(description="Row with the column names"),
            "decimal": w.Dropdown(description="Decimal mark", options=decimal_marks),
            "encoding": w.Text(description="Text encoding", placeholder="UTF-8 or Windows", continuous_update=False),
            "positions": w.Text(description="Fixed-width columns", placeholder=POSITIONS, continuous_update=False),
        }
        for control in controls.values():
            control.description += whose
        self.fields = {name: Field(watch(control, partial(self._edit, name))) for name, control in controls.items()}
        self._more = Fold(f"Not read as you meant{whose}?", grid([self.fields[name] for name in FOLDED], "compact"))
        super().__init__([row(self.fields["sheet"]), self._more])
        styled(self, "stack")

    def _edit(self, option: str, value: Any) -> None:
        if not self._following and "path" in self._source:
            self._reread(with_options(self._source, **{option: value}))

    def update(self, source: Source, sheets: Sequence[str], problem: DIFError | None) -> None:
        offered = options_for(source.get("path", ""))
        said = {name: value for name, value in source.get("options", {}).items() if name in offered}
        rows = sorted({*HEADER_ROWS, said.get("header_row") or 1})
        sheet = next((name for name in sheets if fold(name) == fold(said.get("sheet", ""))), None)
        self._source, self._following = source, True
        self._offer("sheet", tuple(sheets), sheet)
        self._offer("header_row", (("Find it", ""), *((str(at), at) for at in rows)), said.get("header_row") or "")
        for name in ("decimal", "encoding", "positions"):
            self.fields[name].control.value = said.get(name) or ""
        self._following = False
        for name, field in self.fields.items():
            show(field, name in offered and (name != "sheet" or len(sheets) > 1))
        show(self._more, set(offered) - {"sheet"})
        if problem and problem.field in FOLDED:
            self._more.toggle.value = True

    def _offer(self, option: str, entries: tuple[Any, ...], value: Any) -> None:
        menu = self.fields[option].control
        if menu.options != entries:
            menu.options = entries
        menu.value = value
