"""An answer key in a text file or a workbook."""

import io
import warnings
from collections.abc import Sequence
from pathlib import PurePath

from dif_widgets.data.columns.levels import plain
from dif_widgets.data.readers import locate, size_of
from dif_widgets.data.readers.formats import WORKBOOKS
from dif_widgets.data.readers.text.delimited import decode
from dif_widgets.errors import ReadError, quoted
from dif_widgets.files import PathLike, protect

from .key_text import Written, parse_key

TEXT_FILES = (".csv", ".tsv", ".txt")
SUFFIXES = (*TEXT_FILES, *WORKBOOKS)
MAX_BYTES = 1_000_000


def read_key(path: PathLike, items: Sequence[str]) -> Written:
    """Read an answer key from a text, CSV or Excel file, for `ItemScreen`'s `key`.

    The file has a row for each item, with its name and its answer; or a row of names over a row of answers; or just
    the answers, in the order of `items`. “B or C” accepts either, and “20=2, 10=1” gives points. A warning names any
    lines that are for other items.
    """
    if isinstance(items, str) or not len(items):
        raise ReadError("A key is read for a list of items. Give their names (`items`).", "items")
    file = locate(path)
    check_key_file(file.name, size_of(file))
    protect(file)
    try:
        content = file.read_bytes()
    except OSError as error:
        raise ReadError(f"Could not read {file.name}: {error.strerror}.", "key") from None
    parsed = parse_key(text_of_key_file(file.name, content), list(map(str, items)))
    if not parsed.key:
        raise ReadError(f"{file.name} holds no answers.", "key")
    if parsed.remark:
        warnings.warn(parsed.remark, stacklevel=2)
    return parsed.key


def check_key_file(name: str, size: int) -> None:
    if PurePath(name).suffix.lower() not in SUFFIXES:
        raise ReadError(f"{quoted(name)} is no text file or workbook. Save the key as CSV, or paste it.", "key")
    if not 0 < size <= MAX_BYTES:
        raise ReadError(f"{quoted(name)} is {'too large to be a key' if size else 'empty'}.", "key")


def text_of_key_file(name: str, content: bytes) -> str:
    """Return the file's text. A workbook's first sheet comes as if it had been pasted."""
    from python_calamine import CalamineError, CalamineWorkbook

    if PurePath(name).suffix.lower() in TEXT_FILES:
        return decode(content)[0]
    try:
        sheet = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0, load_merged_cells=False)
    except CalamineError:
        raise ReadError(f"{quoted(name)} could not be read. Save the key as CSV, or paste it.", "key") from None
    return "\n".join("\t".join(str(plain(cell)) for cell in row) for row in sheet.to_python())
