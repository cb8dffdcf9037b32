"""The table of item traits, to fill in or to upload."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

import ipywidgets as w
import traitlets as t

from dif_widgets.data.columns.column import Column
from dif_widgets.data.readers import SUFFIXES, read_data
from dif_widgets.errors import DataError, DIFError, listing, quoted
from dif_widgets.names import Level, fold
from dif_widgets.widgets.model.inputs import Traits
from dif_widgets.widgets.persistence.uploads import Upload

from .basics import button, hint, replace_children, row, sentence, show, styled, watch, write
from .browser import Uploader

MAX_TYPED = 60  # items. A longer table is uploaded.
MAX_TRAITS = 6


def read_traits(path: Path, items: Sequence[str], what: str = "each trait") -> Traits:
    """Read the items' traits. The column with the most item names labels the rows, and the rest are traits."""
    table, names = read_data(path), {fold(item): item for item in items}
    columns = [Column(table, str(name)) for name in table.columns]
    key = max(columns, key=lambda column: sum(fold(value) in names for value in column.levels.values))
    rows = [(at, names[name]) for at, value in enumerate(key.series) if (name := fold(value)) in names]
    if not rows or len(columns) < 2:
        wanted = f"a column of item names, such as {listing(map(quoted, items[:2]))}, and a column for {what}"
        raise DataError(f"{path.name} should have a row for each item, with {wanted}.")
    if len(dict.fromkeys(item for _, item in rows)) < len(rows):
        raise DataError(f"{path.name} has more than one row for an item. Keep one for each.")
    return {
        column.name: {item: column.levels.values[column.levels.codes[at]] for at, item in rows if not column.blank[at]}
        for column in columns
        if column is not key
    }


class TraitTable(w.VBox):
    value = t.Dict()

    def __init__(self, label: str, items: Sequence[str]) -> None:
        self._items, self._editing = items, False
        self._columns: list[list[w.Text]] = []  # each trait's name, and then its values
        self._grid = styled(w.GridBox(), "traits")
        self._problem = w.HTML()
        self._summary = w.HTML()
        self._add = button("Add a trait", lambda: self._lay_out([*self._typed(), ("", {})]))
        self._clear = button("Remove all traits", lambda: self._replace({}))
        upload = Uploader(
            Upload, self._read, self._complain, label="Table of traits to upload", accept=",".join(SUFFIXES)
        )
        super().__init__(
            [
                w.HTML(f"<h3>{escape(label)}</h3>"),
                self._summary,
                self._grid,
                row(self._add, self._clear),
                upload,
                self._problem,
            ]
        )
        styled(self, "stack")
        self._lay_out([])

    def _complain(self, error: DIFError) -> None:
        write(self._problem, sentence(error))

    def _read(self, path: Path) -> None:
        self._replace(read_traits(path, self._items))

    def _replace(self, traits: Traits) -> None:
        write(self._problem, "")
        self._lay_out(list(traits.items()))
        self._hand_over(traits)

    def _hand_over(self, traits: Traits) -> None:
        """Set `value` to what the boxes already show. New boxes would lose what is being typed."""
        self._editing, self.value = True, traits
        self._editing = False

    def _typed(self) -> list[tuple[str, dict[str, Level]]]:
        return [
            (
                name.value.strip(),
                {item: box.value.strip() for item, box in zip(self._items, boxes, strict=True) if box.value.strip()},
            )
            for name, *boxes in self._columns
        ]

    def _edited(self, _: str) -> None:
        traits: Traits = {}
        for number, (name, values) in enumerate(self._typed(), start=1):
            if values:
                traits[name if name and name not in traits else f"{name or 'trait'} {number}"] = values
        self._hand_over(traits)

    @t.observe("value")
    def _follow(self, change: object) -> None:
        if not self._editing:
            self._lay_out(list(self.value.items()))

    def _lay_out(self, traits: list[tuple[str, dict[str, Level]]]) -> None:
        def box(label: str, value: object, placeholder: str = "") -> w.Text:
            text = w.Text(value=str(value), description=label, placeholder=placeholder, continuous_update=False)
            return watch(text, self._edited)

        typed = len(self._items) <= MAX_TYPED and len(traits) <= MAX_TRAITS
        self._columns = []
        for number, (name, values) in enumerate(traits if typed else [], start=1):
            known = {fold(item): value for item, value in values.items()}
            cells = (box(f"Trait {number} of {item}", known.get(fold(item), "")) for item in self._items)
            self._columns.append([box(f"Name of trait {number}", name, "Name of the trait"), *cells])
        # Column by column, so that Tab moves down the items.
        names = [w.HTML(escape(item)) for item in ("Item", *self._items)] if self._columns else []
        self._grid.layout.grid_template_rows = f"repeat({len(names)}, auto)"
        replace_children(self._grid, [*names, *(cell for column in self._columns for cell in column)])
        write(
            self._summary,
            "" if typed or not traits else hint(f"The traits are {listing(quoted(name) for name, _ in traits)}."),
        )
        show(self._grid, self._columns)
        show(self._add, typed and len(traits) < MAX_TRAITS)
        show(self._clear, traits)
