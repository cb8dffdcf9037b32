"""Inputs that name columns, and the roles that several workflows ask for in the same words."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dif_widgets.options.groupings import groupings_in

from .advice import Holds
from .chooser import Chooser
from .groupings import with_groupings
from .inputs import Control, Input, Number, Tick

if TYPE_CHECKING:
    from .state import WizardState


@dataclass(frozen=True, kw_only=True)
class Columns(Input):
    wide = True
    several: bool = False
    lone: bool = False  # of several, one alone is stored as a name and not as a list
    holds: Holds = Holds.ANYTHING
    ask: str = ""  # what to say while a needed one is not chosen

    @property
    def whole_test(self) -> bool:
        return self.holds is Holds.ANSWERS and self.several and not self.lone

    def control(self, state: "WizardState") -> Control:
        return ColumnsControl(state, self)

    def meant(self, shown: list[str]) -> Any:
        if len(shown) == 1 and (self.lone or not self.several):
            return shown[0]
        return list(shown) or None

    def changes(self, names: list[str], choices: Mapping[str, Any]) -> dict[str, Any]:
        """The edit that gives the role to these columns."""
        return {self.option: self.meant(names)}


@dataclass(frozen=True, kw_only=True)
class GroupColumns(Columns):
    def changes(self, names: list[str], choices: Mapping[str, Any]) -> dict[str, Any]:
        crossed = [one for one in groupings_in(choices) if len(one) > 1 and set(one) <= set(names)]
        return with_groupings(choices, [*((name,) for name in names), *crossed])


class ColumnsControl(Control):
    """A role that is asked for away from the Roles step."""

    def __init__(self, state: "WizardState", entry: Columns) -> None:
        super().__init__(state, entry, Chooser(state, [entry]), hint="")

    def update(self) -> None:
        self.control.update()


GROUP = GroupColumns(
    option="group",
    label="Group",
    hint="The groups to compare, such as gender. Tick several columns for one audit over them all.",
    several=True,
    lone=True,
    holds=Holds.GROUPS,
    ask="Choose the column that says which group each person is in.",
)
SURVEY = (
    Columns(
        option="weights", label="Survey weights", hint="To describe the population.", holds=Holds.WEIGHTS, folded=True
    ),
    Columns(option="strata", label="Survey strata", hint="From the sampling design.", folded=True),
    Columns(option="psu", label="Sampling units (PSU)", hint="From the sampling design.", folded=True),
    Columns(
        option="replicates",
        label="Replicate weights",
        hint="In place of strata and units.",
        several=True,
        holds=Holds.WEIGHTS,
        folded=True,
    ),
    Number(
        option="replicate_multiplier",
        label="Replicates' multiplier",
        hint="As the publisher states it, such as 0.05 for 4/80.",
        blank="Implied by the weights",
        folded=True,
    ),
)
# Every Roles step ends with those of these that its spec has, unless it asks for them in words of its own.
SHARED = (
    Columns(
        option="person", label="Person", hint="An ID, if a person may have several rows.", holds=Holds.IDS, folded=True
    ),
    *SURVEY,
    Tick(
        option="distinct_people",
        label="Every row is a different person",
        hint="Even if some rows look like repeats.",
        folded=True,
    ),
    Number(option="alpha", label="False-alarm rate (alpha)", folded=True),
)
