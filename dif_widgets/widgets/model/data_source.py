"""The wizard's data: enough of it to choose columns from, and the chosen columns on demand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import pandas as pd
from IPython.core.getipython import get_ipython

from dif_widgets.data.columns.codebook import Source, is_simulated, label_of, source_of
from dif_widgets.data.readers import labelled_frame, locate, read_for_analysis, read_table, request_for, size_of
from dif_widgets.data.readers.formats import PACKED
from dif_widgets.data.readers.frames import as_pandas, is_table
from dif_widgets.data.shapes.long import LongTable
from dif_widgets.errors import DIFError, ReadError, quoted
from dif_widgets.names import fold

from .columns.long_shape import long_shape
from .columns.profiles import Profile, described_rows, profiles

# A smaller file is read whole at once. Of a larger one, only the first rows and then the chosen columns.
SMALL_BYTES = 20_000_000
SMALL_PACKED_BYTES = 2_000_000
PREVIEW_ROWS = 100


class FrameError(ReadError):
    """The notebook has no DataFrame by that name."""


def notebook_frames() -> dict[str, object]:
    shell = get_ipython()
    variables = dict(shell.user_ns) if shell else {}
    return {name: value for name, value in variables.items() if not name.startswith("_") and is_table(value)}


@dataclass(kw_only=True, eq=False)
class DataSource:
    name: str
    head: pd.DataFrame
    source: Source  # empty for a DataFrame
    whole: bool = True
    sheets: Sequence[str] = ()
    assumed: Sequence[str] = ()  # how the file was read
    long: pd.DataFrame | None = None  # the table with a row for each answer that `head` was made from
    item_order: list[str] | None = None  # as that table's rows give it, if they do
    _widened: dict[tuple[str, ...], "DataSource | DIFError"] = field(default_factory=dict)  # the last attempt
    _loaded: tuple[frozenset[str], pd.DataFrame] | None = None  # the columns last asked for, and their table

    @classmethod
    def of_frame(cls, data: object, name: str = "data") -> "DataSource":
        return cls(name=name, head=as_pandas(data).copy(deep=False), source=Source())

    @classmethod
    def of_variable(cls, name: str) -> "DataSource":
        if (frame := notebook_frames().get(name)) is None:
            raise FrameError(f"This notebook has no DataFrame {quoted(name)} at present. Run the cell that makes it.")
        return cls.of_frame(frame, name)

    @classmethod
    def open(cls, source: Source) -> "DataSource":
        options = source.get("options", {})
        if "example" in source:
            from dif_widgets.datasets import EXAMPLES

            if source["example"] not in EXAMPLES:
                raise ReadError(f"There is no example called {source['example']}.")
            data = EXAMPLES[source["example"]](**options)
            name = "The simulated example" if is_simulated(data) else "The real example"
            return cls(name=name, head=data, source=source_of(data))
        path = locate(source["path"])
        small = size_of(path) <= (SMALL_PACKED_BYTES if path.suffix.lower() in PACKED else SMALL_BYTES)
        request = request_for(path, rows=None if small else PREVIEW_ROWS, **options)
        table = read_table(request)
        head = labelled_frame(table, request)
        source = source_of(head)
        whole = small or table.whole
        return cls(name=path.name, head=head, source=source, whole=whole, sheets=table.sheets, assumed=table.assumed)

    @cached_property
    def origin(self) -> str:
        """Return the name that tells this table from any other. It stays when a file is read in another way."""
        sheet = self.source.get("options", {}).get("sheet")
        place = self.source.get("example") or self.name
        if "path" in self.source:
            path, here = locate(self.source["path"]).resolve(), Path.cwd().resolve()
            place = str(path.relative_to(here) if path.is_relative_to(here) else path)
        return f"{place}, {sheet}" if sheet else place

    @cached_property
    def columns(self) -> list[tuple[str, str]]:
        """Return each column's name and label."""
        return [(name, label_of(self.head, name)) for name in map(str, self.head.columns)]

    @cached_property
    def names(self) -> set[str]:
        return {name for name, _ in self.columns}

    @cached_property
    def profiles(self) -> list[Profile]:
        return profiles(self._described_rows)

    @cached_property
    def _described_rows(self) -> pd.DataFrame:
        return described_rows(self.head)

    @property
    def described(self) -> str:
        """Return a sentence on which rows the profiles describe, or "" if they describe all."""
        rows = len(self._described_rows)
        if not self.whole:
            return f"Described from the first {rows:,} rows."
        return f"Described from {rows:,} of the {len(self.head):,} rows." if rows < len(self.head) else ""

    @cached_property
    def _folded_names(self) -> set[str]:
        return {fold(name) for name, _ in self.columns}

    @cached_property
    def long_shape(self) -> dict[str, str] | None:
        return long_shape(self.head)

    def widened(self, person: str, long: Mapping[str, str], occasion: str | None = None) -> "DataSource":
        """Return these data with a row for each person. A failure is cached too, since it may take a long read."""
        key = (person, long["item"], long["response"], occasion or "")
        if (found := self._widened.get(key)) is None:
            try:
                found = self._widen(person, long, occasion)
            except DIFError as error:
                found = error
            self._widened = {key: found}
        if isinstance(found, DIFError):
            raise found
        return found

    def _widen(self, person: str, long: Mapping[str, str], occasion: str | None) -> "DataSource":
        table = self.head if self.whole else read_for_analysis(self.source["path"], None, **self.source["options"])
        rows = LongTable.of(table, person, long, occasion=occasion)
        wide, order = rows.whole(), rows.items_in_order
        return DataSource(name=self.name, head=wide, source=self.source, long=table, item_order=order)

    def with_added(self, items: Sequence[str], added: Sequence[str]) -> list[str]:
        """Return all these items in the file's order, unless the user has given the first ones another."""
        positions = {fold(name): position for position, (name, _) in enumerate(self.columns)}
        in_file_order = partial(sorted, key=lambda name: positions.get(fold(name), len(positions)))
        together = list(dict.fromkeys([*items, *in_file_order(added)]))
        return in_file_order(together) if list(items) == in_file_order(items) else together

    def has(self, column: str) -> bool:
        return fold(column) in self._folded_names

    def holds(self, columns: Sequence[str]) -> bool:
        """Return whether these columns are in memory."""
        return self.whole or (self._loaded is not None and self._loaded[0].issuperset(columns))

    def table(self, columns: Sequence[str]) -> pd.DataFrame:
        """Return a table with every row and at least these columns, reading them from the file if need be."""
        if self.whole:
            return self.head
        loaded = self._loaded
        if loaded is None or not loaded[0].issuperset(columns):
            table = read_for_analysis(self.source["path"], columns, **self.source["options"])
            loaded = self._loaded = frozenset(columns), table
        return loaded[1]
