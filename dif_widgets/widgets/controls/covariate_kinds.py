"""The control that asks whether a covariate's numbers are amounts or the codes of categories."""

from typing import Any

import ipywidgets as w
import numpy as np

from dif_widgets.data.columns.amounts import codes_are_labelled, may_be_codes
from dif_widgets.data.columns.column import Column
from dif_widgets.errors import listing
from dif_widgets.names import fold
from dif_widgets.widgets.model.covariates import covariate_columns, declared_kind, needs_a_kind
from dif_widgets.widgets.model.inputs import Input
from dif_widgets.widgets.model.state import WizardState

from .basics import Fold, hint, show, stack, styled
from .browser import ValueTable
from .control import Control

MAX_CODES = 100
KINDS = {"": "Choose…", "quantities": "Amounts", "categorical": "Categories"}
ABOUT = (
    "Numbers are amounts if 2 lies halfway between 1 and 3, as with years of schooling. "
    "They are categories if they only name things, as with regions."
)


def _values(column: Column) -> str:
    present = column.present(~column.absent)
    return listing([column.describe(column.levels.values[index]) for index in present], 3 if column.labels else 10)


def _could_be_either(column: Column) -> bool:
    values = column.distinct(np.flatnonzero(~column.absent)) if column.stored_as_numbers else np.empty(0)
    return 2 < values.size <= MAX_CODES and not (values % 1).any()


class CovariateKindsControl(Control):
    """A menu for each covariate of whole numbers. Doubtful and labelled ones are in sight, and the rest folded."""

    def __init__(self, state: WizardState, entry: Input) -> None:
        self._tables = [styled(ValueTable(), "readings") for _ in range(2)]
        self._main = stack(w.HTML(f"<h3>Amounts or categories?</h3>{hint(ABOUT)}"), self._tables[0])
        self._rest = Fold("Background numbers taken as amounts", self._tables[1])
        for table in self._tables:
            table.on_msg(lambda _, message, buffers: self.answer(message["key"], message["mark"]))
        super().__init__(state, entry, styled(stack(self._main, self._rest), "cell"))

    def answer(self, name: str, mark: str) -> None:
        with self.state.lock:
            draft = self.state.draft
            lists = {option: [one for one in draft.named(option) if fold(one) != fold(name)] for option in KINDS}
            lists[mark].append(name)
            self.state.edit(quantities=lists["quantities"], categorical=lists["categorical"])

    def _mark(self, column: Column) -> str:
        usual = "categorical" if codes_are_labelled(column) else "quantities"
        return declared_kind(self.state.draft, column.name) or ("" if needs_a_kind(self.state.draft, column) else usual)

    def _content(self, columns: list[Column]) -> dict[str, Any]:
        return {
            "column": "Amounts or categories",
            "header": ["Column", "Values", "They are"],
            "rows": [(column.name, column.name, _values(column)) for column in columns],
            "marks": list(KINDS.items()),
            "marked": list(map(self._mark, columns)),
        }

    def update(self) -> None:
        work, columns = self.state.work, []
        if work and work.loaded and self.state.page is not None:
            columns = list(filter(_could_be_either, covariate_columns(self.state.draft, work)))
        main = [column for column in columns if may_be_codes(column) or codes_are_labelled(column)]
        rest = [column for column in columns if column not in main]
        for table, box, shown in zip(self._tables, (self._main, self._rest), (main, rest), strict=True):
            table.content = self._content(shown)
            show(box, shown)
        if any(declared_kind(self.state.draft, column.name) == "categorical" for column in rest):
            self._rest.toggle.value = True
