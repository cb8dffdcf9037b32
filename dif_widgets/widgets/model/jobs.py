"""Long work on a thread, so that the page stays alive and Cancel can be heard."""

import threading
from collections.abc import Callable
from typing import Any

from dif_widgets.errors import DIFError
from dif_widgets.progress import Progress
from dif_widgets.widgets.warm_up import libraries

from .faults import logged

Task = Callable[[Progress], Any]


class CancelledError(Exception):
    pass


class Job:
    """A task on its own thread. `finish` gets its value or its error. Once cancelled, it stops at its next report."""

    def __init__(self, task: Task, report: Callable[["Job"], None], finish: Callable[["Job", Any], None]) -> None:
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
        try:
            libraries().result()  # two threads importing one library can each see it half loaded
            outcome = self._task(self._progress)
        except CancelledError:
            return
        except DIFError as error:
            outcome = error
        except Exception as error:  # a wizard's user gets a sentence, and details to pass on
            outcome = logged(error)
        self._finish(self, outcome)


class Runner:
    """A runner of one job at a time, in which a new job replaces the last. The callbacks run with the lock held."""

    def __init__(self, lock: threading.RLock, changed: Callable[[], None], advanced: Callable[[], None]) -> None:
        """Call `advanced` at each new stage, which may be several times a second, and `changed` at all else."""
        self.job: Job | None = None
        self.lock, self._changed, self._advanced = lock, changed, advanced

    def start(self, task: Task, done: Callable[[Any], None], failed: Callable[[DIFError], None]) -> None:
        def report(job: Job) -> None:
            with self.lock:
                if job is self.job:
                    self._advanced()

        def finish(job: Job, outcome: Any) -> None:
            with self.lock:
                if job is self.job:
                    self.job = None
                    (failed if isinstance(outcome, DIFError) else done)(outcome)
                    self._changed()

        with self.lock:
            self.abandon()
            self.job = Job(task, report, finish)
            self.job.thread.start()
            self._changed()

    def deliver(self, keep: Callable[[], None]) -> None:
        """Hand over an interim result from a task's own thread, unless its job has been abandoned."""
        with self.lock:
            if self.job and self.job.thread is threading.current_thread():
                keep()
                self._changed()

    def abandon(self) -> None:
        if self.job:
            self.job.cancelled.set()
            self.job = None

    def cancel(self) -> None:
        with self.lock:
            self.abandon()
            self._changed()

    def wait(self) -> None:
        """Block until no job is running."""
        while True:
            with self.lock:
                job = self.job
            if job is None:
                return
            job.thread.join()
