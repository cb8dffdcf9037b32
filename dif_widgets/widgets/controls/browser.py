"""The few widgets that need JavaScript of their own, which is in `static`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import anywidget
import traitlets as t

from dif_widgets.errors import DIFError
from dif_widgets.present.document.html import stylesheet
from dif_widgets.widgets.persistence.uploads import Receiver
from dif_widgets.widgets.warm_up import vega_bundle

from .scripted import Scripted

STATIC = Path(__file__).with_name("static")


def script(*names: str) -> str:
    """Return these JavaScript files joined into one, since a widget's module cannot import from a file."""
    return "\n".join((STATIC / f"{name}.js").read_text(encoding="utf-8") for name in names)


class _VegaLibrary(anywidget.AnyWidget):
    """A widget that carries the chart library to the browser once, so that no chart fetches it from the internet."""

    _esm = "export default {};"
    source = t.Unicode().tag(sync=True)


@cache
def _vega_library() -> _VegaLibrary:
    return _VegaLibrary(source=vega_bundle().result())


class ChartView(Scripted):
    _esm = script("chart")
    library = anywidget.WidgetTrait().tag(sync=True)
    spec = t.Dict().tag(sync=True)
    alt = t.Unicode().tag(sync=True)

    def __init__(self, spec: dict[str, Any], alt: str) -> None:
        super().__init__(library=_vega_library(), spec=spec, alt=alt)


class Frame(Scripted):
    """A widget that carries the styles, and keeps the notebook's shortcuts away from the controls."""

    unseen = True
    _esm = script("frame")
    _css = stylesheet() + (STATIC / "wizard.css").read_text(encoding="utf-8")


class FocusKeeper(Scripted):
    """A widget that keeps the keyboard's focus in the wizard as its controls come and go."""

    unseen = True
    _esm = script("focus")


class ColumnTable(Scripted):
    """A searchable table of the columns, with a tab for each role. `chooser` fills it in."""

    _esm = script("make", "columns")
    columns: t.List[Any] = t.List().tag(sync=True)
    unfit = t.Dict().tag(sync=True)
    note = t.Unicode().tag(sync=True)
    roles: t.List[Any] = t.List().tag(sync=True)
    active = t.Unicode().tag(sync=True)
    heard = t.Int().tag(sync=True)  # how many of the browser's messages the roles take into account


class ValueTable(Scripted):
    """A table of values, each with a menu of marks. It sends the row's key and the mark when the user changes one."""

    _esm = script("values")
    content = t.Dict().tag(sync=True)


class ReviewTable(Scripted):
    """A table of items, findings, decisions and comments. It sends a decision or comment when the user changes it."""

    _esm = script("make", "review")
    rows: t.List[Any] = t.List().tag(sync=True)
    items: t.List[str] = t.List().tag(sync=True)  # all that can be clicked on the step
    value = t.Unicode().tag(sync=True)  # the item on show


class FaultDetails(Scripted):
    """The details of an unexpected fault, with a button that copies them."""

    _esm = script("make", "details")
    text = t.Unicode().tag(sync=True)


class Downloader(Scripted):
    unseen = True
    _esm = script("download")

    def offer(self, name: str, content: bytes) -> None:
        self.send({"name": name}, [content])


class Uploader(Scripted):
    """A file input that sends the file in pieces, since one large message would be dropped silently.

    `begin` gets the file's name and size, and returns what receives the pieces.
    """

    _esm = script("upload")
    label = t.Unicode().tag(sync=True)
    accept = t.Unicode().tag(sync=True)

    def __init__(
        self,
        begin: Callable[[str, int], Receiver],
        done: Callable[[Any], None],
        failed: Callable[[DIFError], None],
        *,
        label: str,
        accept: str,
    ) -> None:
        super().__init__(label=label, accept=accept)
        self._begin, self._done, self._failed = begin, done, failed
        self._upload: Receiver | None = None
        self.on_msg(self._receive)

    def _receive(self, _: object, message: dict[str, Any], buffers: list[bytes]) -> None:
        try:
            if (whole := self._take(message, buffers)) is not None:
                self._done(whole)
        except DIFError as error:
            self._failed(error)

    def _take(self, message: dict[str, Any], buffers: list[bytes]) -> object:
        """Return the file once it is whole. Answer the browser at once, since it takes no other file until then."""
        try:
            if message["kind"] != "piece":
                self._discard()
            if message["kind"] == "start":
                self._upload = self._begin(message["name"], message["size"])
            whole = self._upload.add(b"".join(buffers)) if self._upload else None
            if whole is not None:
                self._upload = None
            return whole
        except Exception:
            self._discard()
            raise
        finally:
            self.send({"more": self._upload is not None})

    def _discard(self) -> None:
        if self._upload:
            self._upload.discard()
        self._upload = None

    def close(self) -> None:
        self._discard()
        super().close()
