"""What a simulated design provides. Each workflow has one here, and a `like` that copies a user's own."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import inf, isfinite, nan
from typing import Any, ClassVar

import pandas as pd
from numpy.random import Generator

from dif_widgets.data.responses import Responses
from dif_widgets.errors import quoted
from dif_widgets.options import checks as check
from dif_widgets.options.base import Spec
from dif_widgets.options.fields import option
from dif_widgets.progress import Progress
from dif_widgets.verdict.scales import EffectScale

NUMBER = check.number(isfinite, "a number")
SHARE = check.number(lambda value: 0 <= value < 1, "at least 0 and below 1")
PROPER_SHARE = check.number(lambda value: 0 < value < 1, "between 0 and 1")
POSITIVE = check.number(lambda value: 0 < value < inf, "a positive number")


@dataclass(frozen=True, kw_only=True)
class Score:
    """How one method did on one data set."""

    method: str
    failed: bool = False
    flagged: float = nan
    inconclusive: float = nan
    estimate: float = nan
    ci_low: float = nan
    ci_high: float = nan


@dataclass(frozen=True, kw_only=True)
class Design(ABC):
    """A way to draw data sets and analyse them. Its settings are the fields made with `option`."""

    analysis_options: ClassVar[tuple[str, ...]] = ("alpha",)  # settings that go to the spec
    methods: ClassVar[dict[str, str]]  # those that are scored, with their titles

    dif: float = option(NUMBER, 0.0)  # the focal group's gap at equal ability
    tilt: float = option(NUMBER, 0.0)  # how that changes with one SD of ability

    @abstractmethod
    def draw(self, rng: Generator) -> pd.DataFrame: ...

    @abstractmethod
    def spec(self, **options: Any) -> Spec: ...

    @abstractmethod
    def analyse(self, spec: Spec, data: pd.DataFrame, progress: Progress) -> list[Score]:
        """Analyse one data set, and return a score for each of `methods`."""

    @property
    @abstractmethod
    def rows(self) -> int:
        """Return the number of rows in one data set."""

    @property
    @abstractmethod
    def scale(self) -> EffectScale:
        """Return the scale that converts `dif` to a standard size."""

    @property
    def verdicts_per_run(self) -> int:
        """Return the number of verdicts of which a run's `flagged` is a share."""
        return 1

    @property
    def has_one_gap(self) -> bool:
        """Say whether `dif` is the true gap at every ability, so that an estimate can be compared with it."""
        return not self.tilt

    @property
    def copied(self) -> str:
        """Say what a design made from a user's result is for, and what it does and does not copy."""
        return ""


@dataclass(frozen=True, kw_only=True)
class PowerCurve:
    """A design made from a user's result by `like`, and the values of `dif` to try."""

    design: Design
    gaps: list[float]


def focal_group_named(responses: Responses, code: int) -> str:
    """Name a focal group with its grouping, of which an audit has several."""
    groups = responses.groups
    return f"the group {quoted(groups.names[code])} (by {quoted(responses.columns[groups.column].title)})"
