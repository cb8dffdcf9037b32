"""How long work says where it is."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain, islice
from time import monotonic
from typing import TypeVar

# Told what is starting, in words. It may raise to stop the work.
Progress = Callable[[str], None]
Step = TypeVar("Step")

_tick: ContextVar[Callable[[], None]] = ContextVar("tick", default=lambda: None)


def quiet(stage: str) -> None:
    """Report no progress."""


@contextmanager
def working_on(progress: Progress, stage: str) -> Iterator[None]:
    """Reports the stage now, and again up to five times a second from any `still_working` within it, however deep."""
    due = 0.0

    def tick() -> None:
        nonlocal due
        if monotonic() >= due:
            progress(stage)
            due = monotonic() + 0.2

    token = _tick.set(tick)
    try:
        still_working()
        yield
    finally:
        _tick.reset(token)


def still_working() -> None:
    """For numerical code: a chance to report the stage of `working_on`, and so to be stopped."""
    _tick.get()()


def attended(steps: Iterable[Step]) -> Iterator[Step]:
    """For a loop whose steps are too quick to call `still_working` in each."""
    remaining = iter(steps)

    def batches() -> Iterator[Iterable[Step]]:
        for first in remaining:
            still_working()
            yield (first,)
            yield islice(remaining, 50_000)

    return chain.from_iterable(batches())
