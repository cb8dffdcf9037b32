"""An example, with its roles already chosen. Each workflow's guide has a simulated and a real one."""

from copy import deepcopy
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dif_widgets.api.specs import PublicSpec
from dif_widgets.data.columns.codebook import Source, credit_of

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True)
class Example:
    name: str  # in `datasets`
    about: str
    choices: dict[str, Any]
    rest: str | None = None  # the role of all the columns that `choices` leaves over

    @property
    def source(self) -> Source:
        return Source(example=self.name)

    @property
    def credit(self) -> str | None:
        """None for a simulated example."""
        return credit_of(self.source)

    def choices_for(self, workflow: type[PublicSpec], data: "pd.DataFrame") -> dict[str, Any]:
        choices = deepcopy(self.choices)
        if self.rest:
            taken = workflow.columns_in(choices)
            choices[self.rest] = [name for name in data.columns if name not in taken]
        return choices
