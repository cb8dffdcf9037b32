"""What a file says about its columns, and where a table came from. It travels in `DataFrame.attrs`."""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import TYPE_CHECKING, Any, TypedDict

from dif_widgets.errors import DataError, did_you_mean, listing, quoted
from dif_widgets.names import Level, fold
from dif_widgets.options.fields import as_tuple

from .credits import CREDITS

if TYPE_CHECKING:
    import pandas as pd

    from .recodes import Original

KEY = "dif_widgets"


class Entry(TypedDict, total=False):
    label: str
    digits: int  # to which the file padded its whole numbers with zeros, as it may an ID
    values: list[tuple[Level, str]]  # value labels
    missing: list[tuple[Level, int]]  # codes that the file declares missing, and the rows that held each


class Source(TypedDict, total=False):
    """How to get the table again: `read_data` arguments, or the name and arguments of an example."""

    path: str
    example: str
    options: dict[str, Any]


class _Shared(dict[str, Any]):
    """A table's notes, which are never changed, so pandas need not deep-copy thousands of labels at every step."""

    # It holds rows, so it is no item of the dictionary, which pandas writes into Parquet files and pickles.
    original: "Original | None" = None

    def __deepcopy__(self, memo: object) -> "_Shared":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _Shared, (dict(self),)


def attach(
    data: "pd.DataFrame", entries: dict[str, Entry], source: Source, remarks: Iterable[str] = ()
) -> "pd.DataFrame":
    """Store entries that describe the table as it is now, and remarks on how it was made, in its `attrs`."""
    from .recodes import Original, checksum

    columns = {name: entry for name, entry in entries.items() if entry}
    labelled = [name for name, entry in columns.items() if entry.get("values") and _is_one_column(data, name)]
    book = _Shared(columns=columns, source=source, checksums={name: checksum(data[name]) for name in labelled})
    if remarks := list(remarks):
        book["remarks"] = remarks
    if labelled:
        book.original = Original(data)
    data.attrs = {KEY: book}
    return data


def entry_of(data: "pd.DataFrame", column: str) -> Entry:
    """Return what the file says about a column, without the value labels that a recode has outdated, or may have."""
    book = data.attrs.get(KEY, {})
    entry: Entry = book.get("columns", {}).get(column, {})
    if not (labels := entry.get("values")):
        return entry
    kept = [label for label, holds in zip(labels, _still_hold(book, data, column, labels), strict=True) if holds]
    current = entry.copy()
    current["values"] = kept
    if not kept:
        del current["values"]
    return current


def reworded(entry: Entry, wording: Iterable[Any]) -> Entry:
    """Return a column's entry with the wording from `labels`. Later wording replaces earlier."""
    entry = entry.copy()
    for part in chain.from_iterable(map(as_tuple, wording)):
        if isinstance(part, str):
            entry["label"] = part
        else:
            kept = [(code, text) for code, text in entry.get("values", []) if fold(code) not in map(fold, part)]
            entry["values"] = [*kept, *part.items()]
    return entry


def _still_hold(book: dict[str, Any], data: "pd.DataFrame", column: str, labels: list[tuple[Level, str]]) -> list[bool]:
    from .recodes import checksum

    if not _is_one_column(data, column):
        return [False] * len(labels)
    if original := getattr(book, "original", None):
        return original.unchanged_codes(data, column, [code for code, _ in labels])
    # From a Parquet file or a pickle. Those of version 0.1 have no checksums.
    unchanged = "checksums" not in book or book["checksums"].get(column) == checksum(data[column])
    return [unchanged] * len(labels)


def _is_one_column(data: "pd.DataFrame", name: str) -> bool:
    return name in data.columns and isinstance(data.columns.get_loc(name), int)


def label_of(data: "pd.DataFrame", column: str) -> str:
    """Return the column's own label, which is cheap to get: its values are not looked at."""
    return data.attrs.get(KEY, {}).get("columns", {}).get(column, {}).get("label", "")


def source_of(data: "pd.DataFrame") -> Source:
    return data.attrs.get(KEY, {}).get("source", {})


def remarks_of(data: "pd.DataFrame") -> list[str]:
    """Return the sentences on how the table was made, which every analysis of it repeats."""
    return data.attrs.get(KEY, {}).get("remarks", [])


def relocated(source: Source, move: Callable[[str], str]) -> Source:
    """Return the source with the path of each of its files passed through `move`."""
    moved, options = Source(**source), source.get("options", {})
    if "path" in source:
        moved["path"] = move(source["path"])
    if "join" in options:
        moved["options"] = options | {"join": move(options["join"])}
    return moved


def credit_of(source: Source) -> str | None:
    """Return whose data these are, if they are a real example."""
    return CREDITS.get(source.get("example", ""))


def is_simulated(data: "pd.DataFrame") -> bool:
    source = source_of(data)
    return "example" in source and not credit_of(source)


def find_column(wanted: str, columns: Iterable[object], field: str | None = None) -> int:
    """Return the position of the one column with this name."""
    names = [str(column) for column in columns]
    found = [index for index, name in enumerate(names) if name == wanted]
    found = found or [index for index, name in enumerate(names) if fold(name) == fold(wanted)]
    if not found:
        hint = did_you_mean(wanted, names) or f" The columns are {listing(map(quoted, names))}."
        raise DataError(f"The data have no column {quoted(wanted)}.{hint}", field)
    if len(found) > 1:
        raise DataError(f"The data have {len(found)} columns called {quoted(wanted)}. Rename all but one.", field)
    return found[0]
