"""The records in which a workflow describes its part of the wizard."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from dif_widgets.api.specs import PublicSpec
from dif_widgets.data.columns.codebook import Source, credit_of
from dif_widgets.errors import DIFError
from dif_widgets.options.base import Spec
from dif_widgets.present.document.blocks import Block
from dif_widgets.progress import Progress
from dif_widgets.workflows.registry import workflow_of

from .data_source import DataSource
from .draft import Draft
from .inputs import Input
from .work import Work


class Unfinished(DIFError):
    """A blocker that is no mistake: something is still to be chosen."""


@dataclass(frozen=True, kw_only=True)
class Situation:
    """The choices, data and work by which a step's blocker decides."""

    draft: Draft
    data: DataSource | None
    work: Work | None


Blocker = Callable[[Situation], DIFError | None]
Page = Callable[[Work, Progress], list[Block]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    key: str  # saved choices store it, and it picks the step's view
    label: str
    title: str
    why: str
    inputs: Sequence[Input] = ()
    page: Page | None = None  # what it shows; made in the background
    follows_edits: bool = True  # the page is made again after each change of a choice
    blocker: Blocker | None = None  # what keeps the later steps closed
    needs: str | None = None  # the option without which the step is left out

    @cached_property
    def options(self) -> frozenset[str]:
        return frozenset(entry.option for entry in self.inputs)


@dataclass(frozen=True, kw_only=True)
class Card:
    """What the Start step says about a workflow."""

    title: str
    about: str
    method: str
    action: str


@dataclass(frozen=True, kw_only=True)
class Example:
    """Example data with their roles already chosen. Each workflow has a simulated and a real one."""

    name: str  # in `datasets`
    about: str
    choices: dict[str, Any]
    rest: str | None = None  # the role of all the columns that `choices` leaves over

    @property
    def source(self) -> Source:
        return Source(example=self.name)

    @property
    def credit(self) -> str | None:
        """Return the source of a real example's data, or None for a simulated example."""
        return credit_of(self.source)

    def choices_for(self, workflow: type[PublicSpec], data: pd.DataFrame) -> dict[str, Any]:
        choices = deepcopy(self.choices)
        if self.rest:
            taken = workflow.columns_in(choices)
            choices[self.rest] = [name for name in data.columns if name not in taken]
        return choices


@dataclass(frozen=True, kw_only=True, eq=False)
class Guide:
    card: Card
    examples: Sequence[Example]
    steps: tuple[Step, ...]


@dataclass(frozen=True, kw_only=True)
class Guides:
    """Every workflow's guide, and the steps to show until a workflow is chosen."""

    by_name: Mapping[str, Guide]
    first_steps: tuple[Step, ...]

    def of(self, workflow: type[Spec]) -> Guide:
        return self.by_name[workflow_of(workflow).name]
