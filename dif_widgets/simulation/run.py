"""Running a study in rounds, on one process or many. A round is one more run of every condition."""

from collections.abc import Iterable
from contextvars import copy_context
from itertools import product, takewhile
from threading import Event
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import get_active_backend

from dif_widgets.errors import DataError, SpecError
from dif_widgets.options import checks as check
from dif_widgets.options.base import Spec
from dif_widgets.progress import Progress, quiet, still_working, working_on
from dif_widgets.stats.threads import one_thread
from dif_widgets.workflows.multilevel.outcome import MultilevelOutcome
from dif_widgets.workflows.outcome import Outcome
from dif_widgets.workflows.propensity.outcome import PropensityOutcome
from dif_widgets.workflows.raters.outcome import RaterOutcome
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from . import multilevel, propensity, raters, screen
from .design import Design, PowerCurve, Score
from .own import raters as own_raters
from .own import screen as own_screen
from .people.amounts import Ages
from .people.background import Backgrounds
from .people.countries import Countries
from .people.occasions import Waves
from .settings import conditions, set_up
from .study import Study

DESIGNS: dict[str, Design] = {
    "propensity": propensity.Exam(),
    "multilevel": multilevel.Survey(),
    "screen": screen.Quiz(),
    "raters": raters.Panel(),
    "groups": Countries(),
    "amounts": Ages(),
    "background": Backgrounds(),
    "occasions": Waves(),
}


def _replicate(design: Design, spec: Spec, seed: list[int], progress: Progress) -> list[Score]:
    with one_thread():
        try:
            return design.analyse(spec, design.draw(np.random.default_rng(seed)), progress)
        except DataError:
            return [Score(method=method, failed=True) for method in design.methods]


def _power_curve(result: Outcome) -> PowerCurve:
    match list(result.parts.values()):
        case [PropensityOutcome() as part]:
            return propensity.like(part)
        case [MultilevelOutcome() as part]:
            return multilevel.like(part)
        case [ScreenOutcome() as part]:
            return own_screen.like(part)
        case [RaterOutcome() as part]:
            return own_raters.like(part)
    raise SpecError("Power is worked out for one grouping at a time. Choose it with `result.grouping(name)`.")


def _starting_point(source: str | Outcome) -> tuple[Design, dict[str, Any]]:
    """Return a design, and the settings that vary unless the user says otherwise."""
    if isinstance(source, Outcome):
        curve = _power_curve(source)
        return curve.design, {"dif": curve.gaps}
    return DESIGNS[check.one_of(*DESIGNS)("design", source)], {}


class Replications:
    """A study under way. Each data set has a seed of its own, so it does not matter where or when it is run."""

    def __init__(self, source: str | Outcome, settings: dict[str, Any], runs: int, seed: int) -> None:
        self.planned = check.whole(1)("runs", runs)
        self._seed = check.whole(0)("seed", seed)
        design, given = _starting_point(source)
        self._conditions, self._varied = conditions(design, given | settings)
        self._set_ups = [set_up(design, condition) for condition in self._conditions]
        self._scores: dict[tuple[int, int], list[Score]] = {}  # by run and condition

    @property
    def rounds(self) -> int:
        """Return how many rounds are complete."""
        return len(self._scores) // len(self._conditions)

    def run(self, until: int, n_jobs: int, progress: Progress) -> None:
        """Run until that many rounds are complete.

        `progress` hears up to five times a second, and may raise to stop.
        """
        n_jobs = n_jobs if n_jobs == -1 else check.whole(1)("n_jobs", n_jobs)
        total = self.planned * len(self._conditions)
        with working_on(lambda verb: progress(f"{verb} {len(self._scores):,} of {total:,} data sets"), "Simulated"):
            self._run(until, n_jobs)

    def _run(self, until: int, n_jobs: int) -> None:
        # A fit on this process reports the study's stage in place of its own. One on another process cannot report.
        study = copy_context()
        within_a_fit: Progress = (lambda stage: study.run(still_working)) if effective_n_jobs(n_jobs) == 1 else quiet
        wanted = list(product(range(self.rounds, until), range(len(self._conditions))))
        stopped = Event()
        tasks = (
            delayed(_replicate)(*self._set_ups[condition], [self._seed, condition, run], within_a_fit)
            for run, condition in takewhile(lambda _: not stopped.is_set(), wanted)
        )
        as_they_come = get_active_backend()[0].supports_return_generator  # all but joblib's oldest backend
        results: Iterable[list[Score]] = Parallel(n_jobs, return_as="generator" if as_they_come else "list")(tasks)
        try:
            for key, scores in zip(wanted, results, strict=True):
                self._scores[key] = scores
                still_working()
        finally:
            # Dropping the results would make joblib kill its workers, which another study may be using.
            stopped.set()
            list(results)

    def study(self, runs: pd.DataFrame | None = None) -> Study:
        """Return what the complete rounds found, or the study whose `runs` were kept from an earlier time."""
        records = [
            {"condition": condition, "run": run} | vars(score)
            for condition, run in product(range(len(self._conditions)), range(self.rounds))
            for score in self._scores[run, condition]
        ]
        return Study(
            designs=[design for design, _ in self._set_ups],
            alpha=self._set_ups[0][1].alpha,
            conditions=self._conditions,
            varied=self._varied,
            runs=pd.DataFrame(records if runs is None else runs).astype({"flagged": float, "inconclusive": float}),
            planned_runs=self.planned,
            seed=self._seed,
        )
