"""Long work on a thread, so that the page stays alive and Cancel can be heard."""

import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

from ..analysis.specs import Progress
from ..errors import DIFError

SLOW_IMPORTS = ("datasets", "analysis.propensity", "analysis.multilevel", "present.outline", "present.charts.style")


class CancelledError(Exception):
    pass


@cache
def warm_up() -> threading.Thread:
    """Loads the slow libraries while the user is still choosing."""

    def load() -> None:
        for name in SLOW_IMPORTS:
            import_module(f"..{name}", __package__)
        import_module("statsmodels.stats.contingency_tables")

    thread = threading.Thread(target=load, daemon=True)
    thread.start()
    return thread


class Job:
    """`finish` gets the task's value or its error. A cancelled task stops at its next report of progress."""

    def __init__(
        self, task: Callable[[Progress], Any], report: Callable[["Job"], None], finish: Callable[["Job", Any], None]
    ) -> None:
        self.stage = "Working"
        self.cancelled = threading.Event()
        self._task, self._report, self._finish = task, report, finish
        self.thread = threading.Thread(target=self._run, daemon=True)

    def _progress(self, stage: str) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        self.stage = stage
        self._report(self)

    def _run(self) -> None:
        warm_up().join()  # two threads importing one library can each see it half loaded
        try:
            outcome = self._task(self._progress)
        except CancelledError:
            return
        except DIFError as error:
            outcome = error
        except Exception as error:  # a wizard's user gets a sentence, never a traceback
            outcome = DIFError(f"Something unexpected went wrong ({type(error).__name__}: {error}). Your choices are kept.")
        self._finish(self, outcome)
