"""The power estimate. It has a thread of its own, so that the user can move between steps while it runs."""

from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from dif_widgets.errors import DIFError
from dif_widgets.progress import Progress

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


def _replications(work: Work, target: Target, progress: Progress) -> "Replications":
    from dif_widgets.api.results import Result
    from dif_widgets.simulation.run import Replications

    result = Result(work.result(progress).outcome.parts[target.grouping])
    if target.task:
        return Replications(result.task(target.task).outcome, {}, RUNS, SEED)
    # One run of a screen studies a tenth of its items, and one of a panel a tenth of its raters.
    runs = min(10 * RUNS // result.verdicts["item"].nunique(), RUNS)
    return Replications(result.outcome, {}, max(runs, FEWEST_RUNS), SEED)


class Power:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.target: Target | None = None
        self.simulation: Study | None = None  # of the runs so far
        self.problem: DIFError | None = None

    @property
    def settled(self) -> "Study | None":
        """Return the simulation once it has finished or been stopped, and None while it runs."""
        return None if self.runner.job else self.simulation

    def withdraw(self) -> None:
        self.runner.abandon()
        self.target, self.simulation, self.problem = None, None, None

    def estimate(self, work: Work, target: Target) -> None:
        self.withdraw()
        self.target = target
        keep = partial(setattr, self, "simulation")
        fail = partial(setattr, self, "problem")
        self.runner.start(partial(self._refine, work, target), keep, fail)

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
