"""The records in which a workflow describes its part of the wizard."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from dif_widgets.errors import DIFError
from dif_widgets.options.base import Spec
from dif_widgets.present.document.blocks import Block
from dif_widgets.progress import Progress
from dif_widgets.workflows.registry import workflow_of

from .examples import Example
from .inputs import Input
from .views.base import StepPart, View
from .work import Work

if TYPE_CHECKING:
    from .state import WizardState

Page = Callable[[Work, Progress], list[Block]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    key: str  # saved choices store it
    label: str
    title: str
    why: str
    inputs: Sequence[Input] = ()
    page: Page | None = None  # what it shows; made in the background
    follows_edits: bool = True  # the page is made again after each change of a choice
    blocker: Callable[["WizardState"], DIFError | None] | None = None  # what keeps the later steps closed
    parts: Sequence[type[StepPart]] = ()  # shown after the page
    view: type[View] = View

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


@dataclass(frozen=True, kw_only=True, eq=False)
class Guide:
    card: Card
    examples: Sequence[Example]
    steps: tuple[Step, ...]


def guide_of(workflow: type[Spec]) -> Guide:
    from .guides import multilevel, propensity, raters, screen

    guides = {"propensity": propensity, "multilevel": multilevel, "screen": screen, "raters": raters}
    return guides[workflow_of(workflow).name].GUIDE
