"""Writing files safely, and finding the ones that ship with the package.

Every output goes through `write_output`, which keeps one rule and never looks at what a file holds. The files that
the analysis read are never replaced. Each kind of output has its own endings. Any other file that is in the way moves
to the folder `replaced` beside it. The system's trash would not do: a network drive may have none, and the user of a
Jupyter server cannot open it.
"""

import logging
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

from dif_widgets.errors import ExportError, listing

PathLike = str | os.PathLike[str]

REPORT_ENDINGS = (".html", ".pdf", ".docx")
REPLACED_FOLDER = "replaced"
_key_files: set[Path] = set()
_log = logging.getLogger(__name__)


def expanded(path: PathLike) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111, Path.expanduser fails on a name such as ~$data.xlsx


def real(path: PathLike) -> Path:
    """Return the path that a name leads to, through ~ and links."""
    return Path(os.path.realpath(expanded(path)))


def same_file(first: PathLike, second: PathLike) -> bool:
    try:
        return real(first).samefile(real(second))
    except OSError:
        return False


def protect(key_file: PathLike) -> None:
    """Keep an answer key's file from being replaced by this process, since a key does not say where it came from."""
    _key_files.add(real(key_file))


@contextmanager
def _writing(path: PathLike) -> Iterator[Path]:
    try:
        yield real(path)
    except OSError as error:
        raise ExportError(f"Could not write {path}: {error.strerror}.") from error


def check_output(path: PathLike, endings: Sequence[str], read: Iterable[PathLike] = ()) -> None:
    """Refuse a name that cannot or must not be written. `read` holds the files that the analysis read."""
    with _writing(path) as target:
        if any(same_file(target, given) for given in (*read, *_key_files.copy())):
            raise ExportError(f"{path} is an input of this analysis, so it is not replaced. Choose another name.")
        for file in (Path(path), target):  # they differ for a link
            if file.suffix.lower() not in endings:
                raise ExportError(f"The name must end in {listing(endings, last='or')}, and {file.name} does not.")
        if not target.parent.is_dir():
            raise ExportError(f"Could not write {path}: its folder does not exist.")
        if target.exists() and not target.is_file():
            raise ExportError(f"Could not write {path}: it is a folder or a device, not a file.")
        if target.exists() and not os.access(target, os.W_OK):
            raise ExportError(f"Could not write {path}: it is read-only.")


def write_output(path: PathLike, content: bytes, endings: Sequence[str], read: Iterable[PathLike] = ()) -> Path:
    """Write a file under the one rule. An old file stays in place until the new one is complete."""
    check_output(path, endings, read)
    with _writing(path) as target:
        if target.exists() and target.stat().st_size == len(content) and target.read_bytes() == content:
            target.touch()
            return expanded(path)
        draft = target.with_name(f".{uuid.uuid4().hex}.tmp")
        try:
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
                _set_aside(target)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    return expanded(path)


def _set_aside(file: Path) -> None:
    """Move a file to the folder of replaced ones, with the time at which it was last changed in its name."""
    folder = file.with_name(REPLACED_FOLDER)
    folder.mkdir(exist_ok=True)
    changed = datetime.fromtimestamp(file.stat().st_mtime)
    variants = numbered(folder / f"{file.stem} {changed:%Y-%m-%d %H%M%S}{file.suffix}")
    kept = file.rename(next(variant for variant in variants if not variant.exists()))
    _log.warning("%s was replaced. The old file is now %s.", file.name, kept)


def numbered(path: Path) -> Iterator[Path]:
    """Yield the path, and then its variants “name 2”, “name 3” and so on without end."""
    suffix = "".join(path.suffixes[-2:]) if path.suffix in (".gz", ".bz2", ".xz") else path.suffix
    yield path
    for number in count(2):
        yield path.with_name(f"{path.name.removesuffix(suffix)} {number}{suffix}")


def shipped(folder: str) -> Path:
    """Return a top-level folder of the project. A wheel carries it inside the package."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
