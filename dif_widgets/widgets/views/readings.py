"""Whether a covariate's numbers are amounts or the codes of categories."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import ipywidgets as w
import numpy as np

from dif_widgets.data.columns.amounts import codes_are_labelled, may_be_codes
from dif_widgets.data.columns.column import Column
from dif_widgets.errors import DIFError, listing, quoted
from dif_widgets.names import fold
from dif_widgets.widgets.browser import ValueTable
from dif_widgets.widgets.controls import Fold, Unfinished, hint, show, stack, styled
from dif_widgets.widgets.inputs import Control, Input

if TYPE_CHECKING:
    from dif_widgets.widgets.state import WizardState

MAX_CODES = 100
MARKS = {"": "Choose…", "quantities": "Amounts", "categorical": "Categories"}
ABOUT = (
    "Numbers are amounts if 2 lies halfway between 1 and 3, as with years of schooling. "
    "They are categories if they only name things, as with regions."
)


def _covariates(state: "WizardState") -> list[Column]:
    assert state.work
    return [state.work.marked_column(name) for name in dict.fromkeys(state.draft.scopes["categorical"].columns)]


def _said(state: "WizardState", name: str) -> str:
    """The option that names this column, if either does."""
    return next((option for option in MARKS if fold(name) in map(fold, state.draft.named(option))), "")


def _open_question(state: "WizardState", column: Column) -> bool:
    return column.name in state.draft.newly_picked and not _said(state, column.name) and may_be_codes(column)


def unanswered(state: "WizardState") -> DIFError | None:
    if not state.work or state.draft.newly_picked.isdisjoint(state.draft.scopes["categorical"].columns):
        return None
    if not state.work.loaded:
        return Unfinished("Check the values of the background columns.")
    asked = [quoted(column.name) for column in _covariates(state) if _open_question(state, column)]
    return Unfinished(f"Amounts or categories? Say which for {listing(asked, 3)}.") if asked else None


def _values(column: Column) -> str:
    present = column.present(~column.absent)
    return listing([column.describe(column.levels.values[place]) for place in present], 3 if column.labels else 10)


def _could_be_either(column: Column) -> bool:
    values = column.distinct(np.flatnonzero(~column.absent)) if column.stored_as_numbers else np.empty(0)
    return 2 < values.size <= MAX_CODES and not (values % 1).any()


class ReadingsControl(Control):
    """Doubtful and labelled columns are in plain sight. Other whole numbers can be switched under a fold."""

    def __init__(self, state: "WizardState", entry: Input) -> None:
        self._tables = [styled(ValueTable(), "readings") for _ in range(2)]
        self._main = stack(w.HTML(f"<h3>Amounts or categories?</h3>{hint(ABOUT)}"), self._tables[0])
        self._rest = Fold("Background numbers taken as amounts", self._tables[1])
        for table in self._tables:
            table.on_msg(lambda _, message, buffers: self.answer(message["place"], message["mark"]))
        super().__init__(state, entry, styled(stack(self._main, self._rest), "cell"))

    def answer(self, name: str, mark: str) -> None:
        with self.state.lock:
            draft = self.state.draft
            lists = {option: [one for one in draft.named(option) if fold(one) != fold(name)] for option in MARKS}
            lists[mark].append(name)
            self.state.edit(quantities=lists["quantities"], categorical=lists["categorical"])

    def _mark(self, column: Column) -> str:
        usual = "categorical" if codes_are_labelled(column) else "quantities"
        return _said(self.state, column.name) or ("" if _open_question(self.state, column) else usual)

    def _content(self, columns: list[Column]) -> dict[str, Any]:
        return {
            "column": "Amounts or categories",
            "header": ["Column", "Values", "They are"],
            "rows": [(column.name, column.name, _values(column)) for column in columns],
            "marks": list(MARKS.items()),
            "marked": list(map(self._mark, columns)),
        }

    def update(self) -> None:
        ready = self.state.work and self.state.work.loaded and self.state.page is not None
        columns = list(filter(_could_be_either, _covariates(self.state))) if ready else []
        main = [column for column in columns if may_be_codes(column) or codes_are_labelled(column)]
        rest = [column for column in columns if column not in main]
        for table, box, shown in zip(self._tables, (self._main, self._rest), (main, rest), strict=True):
            table.content = self._content(shown)
            show(box, shown)
        if any(_said(self.state, column.name) == "categorical" for column in rest):
            self._rest.toggle.value = True


@dataclass(frozen=True, kw_only=True)
class CovariateKinds(Input):
    wide = True

    def control(self, state: "WizardState") -> Control:
        return ReadingsControl(state, self)
