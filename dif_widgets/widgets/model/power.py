"""The power estimate. It has a thread of its own, so that the user can move between steps while it runs."""

import io
from base64 import b64decode, b64encode
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

import pandas as pd

from dif_widgets.errors import DIFError
from dif_widgets.progress import Progress
from dif_widgets.version import __version__

from .jobs import Runner
from .work import Work

if TYPE_CHECKING:
    from dif_widgets.simulation.run import Replications
    from dif_widgets.simulation.study import Study

RUNS = 100
FEWEST_RUNS = 5
SEED = 0  # as in `dw.simulate`
REDRAW_SECONDS = 1.0


@dataclass(frozen=True, kw_only=True)
class Target:
    """The task and grouping that a power estimate is for."""

    task: str = ""  # none in a screen or a panel of raters
    grouping: str = ""  # in an audit: the title of one of its analyses


@dataclass(frozen=True, kw_only=True)
class Estimate(Target):
    """A power estimate that has finished or been stopped, in a form that can be stored. It holds no respondents."""

    runs: str = ""  # as Parquet in base 64. Release 0.2 kept only the target.
    made_from: str = ""


def _made_from(work: Work) -> str:
    return f"{work.result().outcome.responses.fingerprint} {__version__}"


def _replications(work: Work, target: Target, progress: Progress) -> "Replications":
    from dif_widgets.api.results import Result
    from dif_widgets.simulation.run import Replications

    result = Result(work.result(progress).outcome.parts[target.grouping])
    if target.task:
        return Replications(result.task(target.task).outcome, {}, RUNS, SEED)
    # One run of a screen studies a tenth of its items, and one of a panel a tenth of its raters.
    runs = min(10 * RUNS // result.verdicts["item"].nunique(), RUNS)
    return Replications(result.outcome, {}, max(runs, FEWEST_RUNS), SEED)


def _unpacked(work: Work, kept: Estimate, progress: Progress) -> "Study":
    return _replications(work, kept, progress).study(pd.read_parquet(io.BytesIO(b64decode(kept.runs))))


class Power:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.target: Target | None = None
        self.simulation: Study | None = None  # of the runs so far
        self.problem: DIFError | None = None
        self.kept: Estimate | None = None
        self._work: Work | None = None

    @property
    def settled(self) -> "Study | None":
        """Return the simulation once it has finished or been stopped, and None while it runs."""
        return None if self.runner.job else self.simulation

    def withdraw(self) -> None:
        self.runner.abandon()
        self.target, self.simulation, self.problem, self.kept, self._work = None, None, None, None, None

    def estimate(self, work: Work, target: Target) -> None:
        self.withdraw()
        self.target, self._work = target, work
        self.runner.start(partial(self._refine, work, target), self._settle, self._fail)

    def stop(self) -> None:
        with self.runner.lock:
            if self.runner.job and not self.kept:
                self._settle(self.simulation)
            self.runner.cancel()

    def take_up(self, work: Work) -> None:
        """Show the estimate that was kept, as it stood, unless other data or another release made it."""
        if (kept := self.kept) is None or self.target:
            return
        target = Target(task=kept.task, grouping=kept.grouping)
        if kept.grouping not in work.result().outcome.parts or (kept.runs and kept.made_from != _made_from(work)):
            self.withdraw()
        elif kept.runs:
            self.target, self._work = target, work
            self.runner.start(partial(_unpacked, work, kept), partial(setattr, self, "simulation"), self._fail)
        else:
            self.estimate(work, target)

    def _settle(self, study: "Study | None") -> None:
        self.simulation = study
        if study and self.target and self._work:
            runs = b64encode(study.runs.to_parquet(compression="zstd")).decode()
            self.kept = Estimate(**vars(self.target), runs=runs, made_from=_made_from(self._work))

    def _fail(self, error: DIFError) -> None:
        self.simulation, self.problem = None, error

    def _refine(self, work: Work, target: Target, progress: Progress) -> "Study":
        """Run the simulation and deliver interim curves. It begins in this process, since workers start slowly."""
        due, shown = monotonic() + REDRAW_SECONDS, 0
        replications = _replications(work, target, progress)

        def report(stage: str) -> None:
            nonlocal due, shown
            if replications.rounds > shown and monotonic() >= due:
                study = replications.study()
                self.runner.deliver(partial(setattr, self, "simulation", study))
                due, shown = monotonic() + REDRAW_SECONDS, replications.rounds
            progress(stage)

        while replications.rounds < replications.planned and (not replications.rounds or monotonic() < due):
            replications.run(replications.rounds + 1, 1, progress)
        replications.run(replications.planned, -1, report)
        return replications.study()
