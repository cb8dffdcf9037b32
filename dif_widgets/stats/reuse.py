"""Reusing fits from one analysis in the next, so that an edit refits only what it changes.

The numerics see no wording, so a fit is known by its inputs alone. Nothing has to say which option bears on which
fit, and no stale one can be served. Outside `Fits.reused` a marked function is called as it is.
"""

import hashlib
import pickle
from abc import ABC
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, partial, wraps
from inspect import isgeneratorfunction
from types import SimpleNamespace
from typing import Any, ParamSpec, TypeVar

Given = ParamSpec("Given")
Found = TypeVar("Found")
_in_use: ContextVar["Fits | None"] = ContextVar("fits", default=None)


class _Contents(pickle.Pickler):
    """A pickler that writes what objects hold, whatever they share or have cached."""

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        plain = all(base in (object, ABC) or base.__module__.startswith("dif_widgets.") for base in kind.__mro__)
        if not (plain and hasattr(value, "__dict__")):
            return NotImplemented
        held = [part for part in vars(value).items() if not isinstance(getattr(kind, part[0], None), cached_property)]
        return tuple, ([kind, *held],)


def _key(*inputs: object) -> bytes | None:
    """Return a digest of the inputs, or None if they hold something, such as a closure, that cannot be compared."""
    digest = hashlib.sha256()
    sink = SimpleNamespace(write=digest.update)
    pickler = _Contents(sink, protocol=5, buffer_callback=lambda array: digest.update(array.raw()))
    pickler.fast = True
    try:
        pickler.dump(inputs)
    except (pickle.PicklingError, AttributeError, TypeError, ValueError):
        return None
    return digest.digest()


class Fits:
    """The fits of one set of choices. They can draw on those of the last set that had any, and on no older ones."""

    def __init__(self, earlier: "Fits | None" = None) -> None:
        self._own: dict[bytes, Any] = {}
        self._earlier: dict[bytes, Any] = earlier._latest if earlier else {}
        self._complete = False

    @property
    def _latest(self) -> dict[bytes, Any]:
        return self._own if self._complete or not self._earlier else self._earlier

    def complete(self) -> None:
        """Let go of the earlier fits that this analysis did not need."""
        self._complete, self._earlier = True, {}

    @contextmanager
    def reused(self) -> Iterator[None]:
        token = _in_use.set(self)
        try:
            yield
        finally:
            _in_use.reset(token)

    def fit(self, key: bytes | None, make: Callable[[], Found]) -> Found:
        if key in self._own:
            return self._own[key]
        earlier, token = self._earlier, _in_use.set(None)  # the fits within a fit are kept with it
        try:
            found = earlier[key] if key in earlier else make()
        finally:
            _in_use.reset(token)
        if key:
            self._own[key] = found
        return found


def reusable(function: Callable[Given, Found]) -> Callable[Given, Found]:
    """Mark a costly function whose result depends only on its arguments, and is never changed afterwards."""

    @wraps(function)
    def reusing(*arguments: Given.args, **options: Given.kwargs) -> Any:
        if (fits := _in_use.get()) is None:
            return function(*arguments, **options)
        key = _key(function.__module__, function.__qualname__, arguments, options)
        make: Callable[[], Any] = partial(function, *arguments, **options)
        return iter(fits.fit(key, lambda: list(make()))) if isgeneratorfunction(function) else fits.fit(key, make)

    return reusing
