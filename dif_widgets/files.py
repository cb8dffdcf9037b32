"""Writing files safely, and finding the ones that ship with the package.

Every output goes through `write_whole`. It never replaces a data file that this process has read. Data may also have
been read by pandas, or in another session, so it replaces other files only if the writer knows them as its own kind.
"""

import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path

from dif_widgets.errors import ExportError, listing

PathLike = str | os.PathLike[str]
# Whether an existing file is an earlier output of the kind being written.
IsOurs = Callable[[Path], bool]

MAX_PLACEHOLDER_BYTES = 200
_data_files: set[Path] = set()


def expanded(path: PathLike) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111, Path.expanduser fails on a name such as ~$data.xlsx


def real(path: PathLike) -> Path:
    """Where a name leads, through ~ and links."""
    return Path(os.path.realpath(expanded(path)))


def same_file(first: PathLike, second: PathLike) -> bool:
    try:
        return real(first).samefile(real(second))
    except OSError:
        return False


def ending(path: PathLike, *allowed: str) -> str:
    if (suffix := Path(path).suffix.lower()) not in allowed:
        raise ExportError(f"The name must end in {listing(allowed, last='or')}, and {Path(path).name} does not.")
    return suffix


def protect(data_file: PathLike) -> None:
    """From now on, no output of this process replaces the file."""
    _data_files.add(real(data_file))


def is_protected(path: PathLike) -> bool:
    return any(same_file(path, data_file) for data_file in _data_files.copy())


@contextmanager
def _writing(path: PathLike) -> Iterator[Path]:
    try:
        yield real(path)
    except OSError as error:
        raise ExportError(f"Could not write {path}: {error.strerror}.") from error


def check_destination(path: PathLike, is_ours: IsOurs | None = None) -> None:
    """Refuse a name that cannot or must not be written. Without `is_ours`, the ending shows a file's kind."""
    with _writing(path) as target:
        if not target.parent.is_dir():
            raise ExportError(f"Could not write {path}: its folder does not exist.")
        if not target.exists():
            return
        if not target.is_file():
            raise ExportError(f"Could not write {path}: it is a folder or a device, not a file.")
        if is_protected(target):
            raise ExportError(f"{path} is a data file that was read, so it is not replaced. Choose another name.")
        if not os.access(target, os.W_OK):
            raise ExportError(f"Could not write {path}: it is read-only.")
        same_kind = is_ours(target) if is_ours else target.suffix.lower() == Path(path).suffix.lower()
        if not same_kind and not _is_placeholder(target):
            raise ExportError(
                f"{path} is not an earlier output of this kind, and may hold data, so it is not replaced. "
                "Choose another name, or delete it first."
            )


def _is_placeholder(file: Path) -> bool:
    """Empty, or one short line that is neither a table nor JSON."""
    if file.stat().st_size > MAX_PLACEHOLDER_BYTES:
        return False
    content = file.read_bytes().strip()
    return content.isascii() and len(content.splitlines()) < 2 and not content.startswith((b"{", b"["))


def write_whole(path: PathLike, content: bytes, is_ours: IsOurs | None = None) -> Path:
    """Either the whole new file is in place afterwards, or the old one still is."""
    check_destination(path, is_ours)
    with _writing(path) as target:
        draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            draft.write_bytes(content)
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    return expanded(path)


def unused(path: Path) -> Path:
    """The path itself, or the first numbered variant that does not exist yet."""
    suffix = "".join(path.suffixes[-2:]) if path.suffix in (".gz", ".bz2", ".xz") else path.suffix
    stem = path.name.removesuffix(suffix)
    variants = chain([path], (path.with_name(f"{stem} {number}{suffix}") for number in count(2)))
    return next(variant for variant in variants if not variant.exists())


def shipped(folder: str) -> Path:
    """A top-level folder of the project. A wheel carries it inside the package."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
