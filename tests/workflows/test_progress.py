from itertools import count
from threading import Event

import numpy as np
import pytest

from dif_widgets import progress as reporting
from tests import designs


class CancelledError(Exception):
    pass


@pytest.mark.slow
@pytest.mark.parametrize(
    ("design", "settings", "stages"),
    [
        (designs.exam, {"caliper": 0.05}, 3),
        (designs.exam, {"distance": "mahalanobis"}, 3),
        (designs.survey, {}, 4),
        (designs.panel, {"people": 400, "raters": 6}, 3),
        (designs.quiz, {"people": 300, "items": 5, "methods": ["irt_lr", "crossed"]}, 4),
    ],
)
def test_every_stage_can_be_stopped_from_within(design, settings, stages, monkeypatch):
    """On a clock that always says that a report is due."""
    spec, data = design(np.random.default_rng(0), **settings)
    monkeypatch.setattr(reporting, "monotonic", count().__next__)
    heard = []
    spec.fit(data, heard.append)
    long_stages = {stage for stage in heard if not stage.startswith("Testing")}
    assert len(long_stages - {"Checking the data"}) == stages

    for stage in long_stages:
        times = count()

        def cancel(current, stage=stage, times=times):
            if current == stage and next(times):
                raise CancelledError

        with pytest.raises(CancelledError):
            spec.fit(data, cancel)
        reporting.still_working()  # the stopped fit hears no more


def test_a_solver_that_cannot_be_stopped_is_left_behind():
    release, reports = Event(), count()

    def cancel(stage):
        if next(reports):
            raise CancelledError

    with pytest.raises(CancelledError), reporting.working_on(cancel, "Matching"):
        reporting.awaited(release.wait)
    release.set()


def test_a_solvers_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        reporting.awaited(lambda: 1 / 0)
