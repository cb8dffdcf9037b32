"""Drawing charts with vl-convert, in a process of its own.

Its JavaScript engine reserves tens of gigabytes of address space, and aborts the whole process if it is refused them.
Apart, it cannot take a kernel with it, and it starts up while this process does other work.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
from base64 import b64decode
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from dif_widgets.errors import ExportError

PIPE_BYTES = 2**20  # every further read would wait its turn behind a thread that is making charts
STOPPED = (
    "Charts cannot be drawn: the program that draws them stopped. The usual cause is a limit on address space "
    "(ulimit -v), of which it reserves about 70 GB while using little memory. Ask for that limit to be lifted. "
    "print(result), to_excel and to_csv need no charts."
)


class _Worker:
    """The drawing process, which takes one line of JSON at a time. It starts on first use, and again if it dies."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.RLock()

    def start(self, *options: str) -> "subprocess.Popen[bytes]":
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self.stop()
                try:
                    self._process = subprocess.Popen(
                        [sys.executable, "-P", Path(__file__).with_name("render_worker.py"), *options],
                        bufsize=PIPE_BYTES,
                        stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE,
                        stderr=subprocess.DEVNULL,
                    )
                except OSError as error:
                    raise ExportError(f"The program that draws charts could not start: {error.strerror}.") from error
            return self._process

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:  # leaving closes its pipes
                process.kill()

    def ask(self, task: str, content: Any) -> str:
        request = json.dumps([task, content]).encode() + b"\n"
        with self._lock:
            process, reply = self.start(), b""
            assert process.stdin and process.stdout  # noqa: PT018
            try:
                with suppress(OSError):
                    process.stdin.write(request)
                    process.stdin.flush()
                    reply = process.stdout.readline()
            finally:
                # After an interrupt, too: the late reply would be taken for the next chart.
                if not reply.endswith(b"\n"):
                    self.stop()
        if not reply.endswith(b"\n"):
            raise ExportError(STOPPED)
        answer = json.loads(reply)
        if "error" in answer:
            raise ExportError(f"A chart could not be drawn: {answer['error']}")
        return answer["value"]


_worker = _Worker()
atexit.register(_worker.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_worker.forget)


def warm_up() -> None:
    """Start the JavaScript engine, and return at once. Call it well before the first chart."""
    _worker.start("--warm")


def to_svg(spec: dict[str, Any]) -> str:
    return _worker.ask("svg", spec)


def to_svgs(specs: Iterable[dict[str, Any]]) -> list[str]:
    """Return the charts as SVG. Each is drawn while `specs` makes the next."""
    sender = ThreadPoolExecutor(max_workers=1)
    try:
        return list(sender.map(to_svg, specs))
    finally:
        sender.shutdown(cancel_futures=True)


def to_png(svg: str) -> bytes:
    return b64decode(_worker.ask("png", svg))


def javascript_bundle(snippet: str) -> str:
    """Return the Vega libraries for a browser, as one script that ends with the snippet."""
    return _worker.ask("bundle", snippet)
