"""Linear algebra runs on one thread while a fit does.

NumPy and SciPy each bring a pool of threads, and on matrices this small the two spend longer waiting for each other
than working. Sums split over a different number of threads could also differ in their last digits.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

import scipy.linalg  # noqa: F401 (so that its pool is among those found)
from threadpoolctl import ThreadpoolController

# The limit is the whole process's, so of fits that overlap the first sets it and the last lifts it.
_lock, _limit, _fits = Lock(), ExitStack(), 0


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    global _fits
    with _lock:
        if not _fits:
            _limit.enter_context(_pools().limit(limits=1, user_api="blas"))
        _fits += 1
    try:
        yield
    finally:
        with _lock:
            _fits -= 1
            if not _fits:
                _limit.close()
