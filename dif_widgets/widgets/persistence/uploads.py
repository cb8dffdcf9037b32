"""Uploaded files. They are kept beside the notebook, so that saved choices and generated code can find them again.

A visitor's are kept apart from everyone else's, and only until their kernel stops.
"""

import filecmp
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Protocol

from dif_widgets.data.readers import check_file
from dif_widgets.errors import ReadError
from dif_widgets.files import numbered

from . import host

FOLDER = "uploads"
_REMOVE_AT_END_OF_INPUT = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


@cache
def _private_folder() -> tuple[Path, subprocess.Popen[bytes]]:
    """Return a new folder that only this user can read, and the process that removes it once this one has ended.

    An exit handler would not do, since a server often kills its kernels.
    """
    path = Path(tempfile.mkdtemp(prefix="dif-widgets-")).resolve()
    command = [sys.executable, "-I", "-S", "-c", _REMOVE_AT_END_OF_INPUT, str(path)]
    return path, subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)


def folder() -> Path:
    return Path(FOLDER) if host.has_notebook() else _private_folder()[0]


class Receiver(Protocol):
    def add(self, piece: bytes) -> object:
        """Take the next piece. Return None until the file is whole, and then what was made of it."""

    def discard(self) -> None: ...


class InMemory:
    """A receiver for a small file, such as a logo or a key, which passes the whole content to `read`."""

    def __init__(self, size: int, read: Callable[[bytes], object]) -> None:
        self._size, self._read, self._content = size, read, b""

    def add(self, piece: bytes) -> object:
        self._content += piece
        return None if len(self._content) < self._size else self._read(self._content)

    def discard(self) -> None:
        self._content = b""


class Upload:
    def __init__(self, name: str, size: int) -> None:
        self.target = folder() / PureWindowsPath(name).name  # splits on either kind of slash
        check_file(self.target.name, size)
        self.left = size
        self.draft = self.target.with_name(f".{uuid.uuid4().hex}.part")

    def add(self, piece: bytes) -> Path | None:
        """Return where the file is, once it is whole.

        A different file of the same name is never replaced, since saved choices may name it. The same file is never
        kept twice, whether it was uploaded before or already lies beside the notebook.
        """
        try:
            self.target.parent.mkdir(mode=0o700, exist_ok=True)
            with self.draft.open("ab") as file:
                self.left -= file.write(piece)
            if self.left > 0:
                return None
            if host.has_notebook() and self._is_at(beside := Path(self.target.name)):
                self.discard()
                return beside
            paths = numbered(self.target)
            return self.draft.replace(next(path for path in paths if not path.exists() or self._is_at(path)))
        except OSError as error:
            raise ReadError(f"Could not keep the upload in “{folder().name}”: {error.strerror}.") from error

    def _is_at(self, path: Path) -> bool:
        return path.is_file() and filecmp.cmp(self.draft, path, shallow=False)

    def discard(self) -> None:
        if self.draft.exists():
            self.draft.unlink()
