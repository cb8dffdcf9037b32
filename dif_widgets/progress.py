"""How long work says where it is."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Thread
from time import monotonic
from typing import TypeVar

# Told what is starting, in words. It may raise to stop the work.
Progress = Callable[[str], None]
Answer = TypeVar("Answer")
INTERVAL = 0.2  # seconds between reports

_log = logging.getLogger(__name__)
_tick: ContextVar[Callable[[], None]] = ContextVar("tick", default=lambda: None)


def quiet(stage: str) -> None:
    """Report no progress."""


@contextmanager
def working_on(progress: Progress, stage: str) -> Iterator[None]:
    """Report the stage now, and again up to five times a second from any `still_working` within it, however deep."""
    due = 0.0

    def tick() -> None:
        nonlocal due
        if monotonic() >= due:
            progress(stage)
            due = monotonic() + INTERVAL

    _log.debug("%s", stage)
    token = _tick.set(tick)
    try:
        still_working()
        yield
    finally:
        _tick.reset(token)


def still_working() -> None:
    """Give numerical code a chance to report the stage of `working_on`, and so to be stopped."""
    _tick.get()()


def awaited(solve: Callable[[], Answer]) -> Answer:
    """Wait for a compiled solver, which cannot be stopped, in a thread. A cancelled fit leaves it to end on its own."""
    answer: Future[Answer] = Future()

    def run() -> None:
        try:
            answer.set_result(solve())
        except Exception as error:
            answer.set_exception(error)

    Thread(target=run, daemon=True).start()  # a pool's thread would keep Python from exiting
    while not wait([answer], INTERVAL).done:
        still_working()
    return answer.result()
