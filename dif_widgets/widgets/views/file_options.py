"""How a file is to be read: which sheet, and what its contents could not tell."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import ipywidgets as w

from dif_widgets.data.codebook import Source
from dif_widgets.data.readers.formats import options_for
from dif_widgets.errors import DIFError
from dif_widgets.names import fold
from dif_widgets.widgets.controls import Field, Fold, grid, row, show, styled, watch

FOLDED = ("header_row", "decimal", "encoding")
HEADER_ROWS = range(1, 31)


class FileOptions(w.VBox):
    """`reread` gets the source with the user's change. A default is held as "", since None would blank a menu."""

    def __init__(self, reread: Callable[[Source], None]) -> None:
        self._reread, self._source, self._following = reread, Source(), False
        marks = [("Work it out", ""), ("Point (1.5)", "."), ("Comma (1,5)", ",")]
        controls = {
            "sheet": w.Dropdown(description="Sheet, data frame or file"),
            "header_row": w.Dropdown(description="Row with the column names"),
            "decimal": w.Dropdown(description="Decimal mark", options=marks),
            "encoding": w.Text(description="Text encoding", placeholder="UTF-8 or Windows", continuous_update=False),
        }
        self.fields = {name: Field(watch(control, partial(self._edit, name))) for name, control in controls.items()}
        self._more = Fold("Not read as you meant?", grid([self.fields[name] for name in FOLDED], "compact"))
        super().__init__([row(self.fields["sheet"]), self._more])
        styled(self, "stack")

    def _edit(self, option: str, value: Any) -> None:
        if not self._following and "path" in self._source:
            options = self._source["options"] | {option: value}
            self._reread(Source(path=self._source["path"], options={name: own for name, own in options.items() if own}))

    def update(self, source: Source, sheets: Sequence[str], problem: DIFError | None) -> None:
        offered = options_for(source.get("path", ""))
        said = {name: value for name, value in source.get("options", {}).items() if name in offered}
        rows = sorted({*HEADER_ROWS, said.get("header_row") or 1})
        sheet = next((name for name in sheets if fold(name) == fold(said.get("sheet", ""))), None)
        self._source, self._following = source, True
        self._offer("sheet", tuple(sheets), sheet)
        self._offer("header_row", (("Find it", ""), *((str(at), at) for at in rows)), said.get("header_row") or "")
        self.fields["decimal"].control.value = said.get("decimal") or ""
        self.fields["encoding"].control.value = said.get("encoding") or ""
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
