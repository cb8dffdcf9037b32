"""Compressed files and zip archives, which are unpacked to a private temporary folder."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO, Any

from dif_widgets.errors import ReadError, quoted

from .formats import PACKED, SUFFIXES
from .request import MAX_BYTES, FileTable, Request, SheetError

OPENERS: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
PIECE_BYTES = 1 << 22

Reader = Callable[[Request], FileTable]  # of the unpacked file


def unpack(source: IO[bytes], target: IO[bytes], name: str, limit: int) -> None:
    while piece := source.read(PIECE_BYTES):
        if target.tell() + len(piece) > limit:
            raise ReadError(f"{name} unpacks to more than the limit of {limit / 1e9:g} GB. Save only what you need.")
        target.write(piece)
    target.flush()


def read_compressed(request: Request, read: Reader) -> FileTable:
    inner = Path(request.path.stem)
    name = inner.name if _is_readable(inner.name) else f"{inner.name}.txt"
    with OPENERS[request.path.suffix.lower()](request.path) as source, _unpacked(source, name) as path:
        return read(replace(request, path=path))


def read_zip(request: Request, read: Reader) -> FileTable:
    """Read a zip archive's data file. `sheet` picks among several, or is passed on to the reader of the only one."""
    with zipfile.ZipFile(request.path) as archive:
        # A Windows path may have either kind of slash, as the paths in an archive may.
        members = [name for name in archive.namelist() if _is_readable(PureWindowsPath(name).name)]
        # Notes that come with the data do not make the choice ambiguous.
        members = [name for name in members if not name.lower().endswith("readme.txt")]
        member = members[0] if len(members) == 1 else request.choose(members, "file")
        if archive.getinfo(member).flag_bits & 1:
            raise ReadError(f"{request.path.name} needs a password. Unpack it first.")
        with archive.open(member) as source, _unpacked(source, PureWindowsPath(member).name) as path:
            try:
                table = read(replace(request, path=path, sheet=None if members[1:] else request.sheet))
            except SheetError:
                if members[1:]:  # `sheet` is already taken
                    raise ReadError(f"{quoted(member)} is not a single table. Unpack it, then choose one.") from None
                raise
    sheets = members if members[1:] else table.sheets
    return replace(table, sheets=sheets, assumed=[f"file {quoted(member)}", *table.assumed])


def _is_readable(name: str) -> bool:
    hidden = name.startswith((".", "~$")) or ":" in name
    return not hidden and Path(name).suffix.lower() in set(SUFFIXES).difference(PACKED)


@contextmanager
def _unpacked(source: IO[bytes], name: str) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        with (path := Path(folder, name)).open("wb") as target:
            unpack(source, target, name, MAX_BYTES)
        yield path
