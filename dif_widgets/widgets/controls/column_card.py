"""One column's values, each with a menu of what it may mean."""

from html import escape
from typing import Any

import ipywidgets as w
import numpy as np

from dif_widgets.data.columns.column import Column
from dif_widgets.errors import DIFError, counted, listing, quoted
from dif_widgets.options.base import ALL_ITEMS
from dif_widgets.widgets.model.columns.advice import MAX_GROUPS
from dif_widgets.widgets.model.columns.mark_edits import with_kind, with_mark, with_order_confirmed
from dif_widgets.widgets.model.columns.marks import ValueMarks
from dif_widgets.widgets.model.inputs import worded
from dif_widgets.widgets.model.state import WizardState

from .basics import Field, button, hint, row, show, stack, styled, watch, write
from .browser import ValueTable

KINDS = {"Yes/no": "binary", "Rating scale": "ordinal", "Continuous score": "continuous"}
TITLES = {
    "item": "Item",
    "group": "Group",
    "ability": "Ability",
    "cluster": "Cluster",
    "covariates": "Covariate",
    "items": "Item",
}


class ColumnCard(Field):
    def __init__(self, state: WizardState, column: Column) -> None:
        self.state, self.column, self._quiet = state, column, False
        self._coding: ValueMarks | None = None
        self._usual = self.coding.usual_order  # kept, so that the rows hold still once it is confirmed
        self._about, self._table = w.HTML(), ValueTable(content=self._content())
        self._table.on_msg(lambda _, message, buffers: self.mark([message["key"]], message["mark"]))
        self._advice = w.HTML()
        self._suggestion = row(
            button("Mark them as missing", lambda: self.mark(self.coding.undecided, "missing")), self._advice
        )
        kinds = [kind for kind in KINDS.items() if kind[1] in self.coding.workflow.kinds]
        self.kind = watch(w.Dropdown(description="Kind of item", options=kinds), self._choose_kind)
        self._code = w.Text(description="If a value means “missing”, type it and press Enter", continuous_update=False)
        styled(watch(self._code, self._add_code), "minor")
        self._order = w.HTML()
        self._confirm = row(
            button("This order is right", lambda: self.state.edit(**with_order_confirmed(self.coding))),
            self._order,
        )
        super().__init__(stack(self.kind, self._confirm, self._table, self._suggestion, self._code))
        self.children = [self._about, self.error, self.control]  # a long table would push an error out of view
        styled(self, "cell")

    @property
    def coding(self) -> ValueMarks:
        assert self.state.workflow
        if self._coding is None or self._coding.choices is not self.state.choices:
            choices = {**self.state.choices, "compare": self.state.draft.options.get("compare")}  # if it applies
            self._coding = ValueMarks(workflow=self.state.workflow, choices=choices, column=self.column)
        return self._coding

    def mark(self, indices: list[int], mark: str) -> None:
        with self.state.lock:
            self.state.edit(**with_mark(self.coding, indices, mark))

    def _choose_kind(self, kind: str) -> None:
        if not self._quiet:
            self.state.edit(**with_kind(kind))

    def _add_code(self, text: str) -> None:
        if text.strip():
            indices, self._code.value = self.column.level_indices(text), ""
            if indices:
                self.mark(indices, "missing")
            else:
                self.state.fail(DIFError(f"{quoted(self.column.name)} has no value {quoted(text)}.", self.column.field))

    def _content(self) -> dict[str, Any]:
        coding, rows = self.coding, []
        listed = [index for index in dict.fromkeys([*self._usual, *coding.listed]) if index in coding.marked]
        for index in listed:
            value = coding.values[index]
            label = self.column.label(value)
            rows.append((index, f"{value} ({label})" if label else str(value), f"{coding.counts[index]:,}"))
        marked = [coding.marked[index] for index in listed]
        name = "All items" if self.column.name == ALL_ITEMS else self.column.name
        header = ["Value", self._unit[1].capitalize(), "Meaning"]
        return {"column": name, "header": header, "rows": rows, "marks": list(coding.offered.items()), "marked": marked}

    @property
    def _unit(self) -> tuple[str, str]:
        """Return what a value's count is of, as one and as several. A long file's rows have been gathered by person."""
        if self.column.name == ALL_ITEMS:
            return "answer", "answers"
        return ("person", "people") if "long" in self.state.draft.options else ("row", "rows")

    def _facts(self) -> str:
        coding, column = self.coding, self.column
        facts, numbers = [column.entry.get("label", "")], column.level_numbers
        partly = len(coding.listed) < len(coding.values)
        if partly:
            real = np.delete(numbers, coding.listed)
            extent = f", from {real.min():g} to {real.max():g}" if np.isfinite(real).all() else ""
            facts.append(f"{counted(real.size, 'different value')}{extent}")
        if coding.role == "group" and len(coding.values) > MAX_GROUPS:
            amounts = ", unless they are amounts such as age: then give cut points below" * column.stored_as_numbers
            facts.append(f"Too many values for a group, as in an ID. Go back and choose another column{amounts}")
        if declared := column.entry.get("missing"):
            codes = listing(f"{column.describe(code)} ({counted(count, *self._unit)})" for code, count in declared)
            facts.append(f"Declared missing in the file: {codes}")
        if blank := int(column.blank.sum()):
            facts.append(f"Blank: {counted(blank, *self._unit)}")
        return ". ".join(filter(None, facts))

    def update(self) -> None:
        coding, column = self.coding, self.column
        title = f"{worded(TITLES.get(column.field or '', 'Column'), self.state.choices)}: {column.name}"
        title = "All items" if column.name == ALL_ITEMS else title
        self._about.value = f"<h3>{escape(title)}</h3>{hint(self._facts())}"
        self._table.content = self._content()
        codes = listing(str(coding.values[index]) for index in coding.undecided)
        write(self._advice, hint(f"Possible slips, or codes for a missing answer: {codes}."))
        show(self._suggestion, coding.undecided)
        usual = " < ".join(str(coding.values[index]) for index in coding.usual_order)
        order = f"The usual order is: {usual}" if usual else "The steps are in alphabetical order"
        write(self._order, hint(f"{order}. Change the steps, or confirm."))
        show(self._confirm, coding.order_unconfirmed)
        show(self._code, len(coding.listed) < len(coding.values))
        show(self.kind, column.field == "item" and not (coding.one_of_several or coding.keyed))
        if column.field == "item":
            self._quiet, self.kind.value = True, coding.kind
            self._quiet = False
