"""Uploaded files. They are kept beside the notebook, so that saved choices and generated code can find them again."""

import filecmp
import uuid
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Protocol

from dif_widgets.data.readers import check_file
from dif_widgets.errors import ReadError
from dif_widgets.files import numbered

FOLDER = "uploads"


class Receiver(Protocol):
    def add(self, piece: bytes) -> object:
        """None until the file is whole."""

    def discard(self) -> None: ...


class InMemory:
    """A small file, such as a logo or a key. `read` makes something of the whole."""

    def __init__(self, size: int, read: Callable[[bytes], object]) -> None:
        self._size, self._read, self._content = size, read, b""

    def add(self, piece: bytes) -> object:
        self._content += piece
        return None if len(self._content) < self._size else self._read(self._content)

    def discard(self) -> None:
        self._content = b""


class Upload:
    def __init__(self, name: str, size: int) -> None:
        self.target = Path(FOLDER, PureWindowsPath(name).name)  # splits on either kind of slash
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
            if self._is_at(beside := Path(self.target.name)):
                self.discard()
                return beside
            places = numbered(self.target)
            return self.draft.replace(next(place for place in places if not place.exists() or self._is_at(place)))
        except OSError as error:
            raise ReadError(f"Could not keep the upload in the folder “{FOLDER}”: {error.strerror}.") from error

    def _is_at(self, place: Path) -> bool:
        return place.is_file() and filecmp.cmp(self.draft, place, shallow=False)

    def discard(self) -> None:
        if self.draft.exists():
            self.draft.unlink()
