"""What a lesson holds for one seed: an explorer with sliders, the student's own results, and exercises on them."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from dif_widgets.api.results import Result
from dif_widgets.api.specs import public_class
from dif_widgets.data.columns.codebook import Entry, Source, attach
from dif_widgets.present.charts.style import Chart
from dif_widgets.present.document.blocks import Block, Figure
from dif_widgets.present.document.tables import Table
from dif_widgets.present.outlines import outline_of
from dif_widgets.simulation.multilevel import Survey
from dif_widgets.simulation.propensity import Exam
from dif_widgets.verdict.rows import Row
from dif_widgets.workflows.registry import workflow_of

from .exercise import Exercise

SIMULATED = Source(example="lesson")
SHARED_SEED = "0"  # of a student who has given none


@dataclass(frozen=True, kw_only=True)
class Slider:
    label: str
    low: float
    high: float
    step: float
    start: float


def fitted(design: Exam | Survey, seed: int, **options: Any) -> Result:
    """Simulate data from the design and analyse them. `options` replace those of the design's own spec."""
    labels: dict[str, Entry] = {"group": {"values": [(0, "Reference"), (1, "Focal")]}}
    if len(design.reliabilities) == 1:
        labels["score0"] = {"label": "Ability score"}
        options["reliability"] = design.reliabilities[0]  # known, since the lesson made the score
    data = attach(design.draw(np.random.default_rng(seed)), labels, SIMULATED)
    spec = design.spec()
    return public_class(workflow_of(spec))(**spec.options() | options).fit(data)


def row_of(result: Result, method: str, effect: str = "uniform", item: str | None = None) -> Row:
    return next(
        row
        for row in result.outcome.rows
        if (row.method, row.effect) == (method, effect) and item in (None, row.subject)
    )


class Lesson(ABC):
    number: ClassVar[int]
    exercise_numbers: ClassVar = (1, 2, 3)
    sliders: ClassVar[dict[str, Slider]]
    chart_alt: ClassVar[str]

    def __init__(self, seed: int) -> None:
        self.seed, self.rng = seed, np.random.default_rng(seed)

    @classmethod
    def for_seed(cls, seed: str) -> Self:
        """Return the lesson for any text. Handed-in answers are marked by it, so this rule must never change."""
        return cls(int.from_bytes(hashlib.sha256(f"{cls.number} {seed}".encode()).digest()[:4]))

    @abstractmethod
    def explore(self, **values: float) -> tuple[Chart, str]:
        """Return the explorer's chart and sentence for these slider values."""

    @cached_property
    @abstractmethod
    def truth(self) -> Any:
        """Return the design from which the student's own data are made."""

    @cached_property
    def result(self) -> Result:
        return fitted(self.truth, self.seed)

    @abstractmethod
    def exhibits(self) -> list[Block]:
        """Return the charts and tables of `result` that the exercises are about."""

    @cached_property
    @abstractmethod
    def exercises(self) -> list[Exercise]: ...

    def figure(self, name: str, item: str | None = None) -> Figure:
        return outline_of(self.result.outcome).chart(name, item)

    def table(self, name: str) -> Table:
        return outline_of(self.result.outcome).find(Table, name)
