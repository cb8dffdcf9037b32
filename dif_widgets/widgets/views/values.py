"""Marking what each value of the chosen columns means."""

from html import escape
from typing import TYPE_CHECKING, Any

import ipywidgets as w
import numpy as np

from dif_widgets.data.columns import Column
from dif_widgets.errors import DIFError, counted, listing, quoted
from dif_widgets.options.base import ALL_ITEMS
from dif_widgets.widgets.browser import ValueTable
from dif_widgets.widgets.coding import Coding
from dif_widgets.widgets.controls import (
    Field,
    Fold,
    button,
    grid,
    hint,
    replace_children,
    row,
    show,
    stack,
    styled,
    watch,
    write,
)

from .base import View

if TYPE_CHECKING:
    from dif_widgets.widgets.state import WizardState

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
    def __init__(self, state: "WizardState", column: Column) -> None:
        self.state, self.column, self._quiet = state, column, False
        self._coding: Coding | None = None
        self._about, self._table = w.HTML(), ValueTable(content=self._content())
        self._table.on_msg(lambda _, message, buffers: self.mark([message["place"]], message["mark"]))
        self._advice = w.HTML()
        self._suggestion = row(
            button("Mark them as missing", lambda: self.mark(self.coding.undecided, "missing")), self._advice
        )
        kinds = [kind for kind in KINDS.items() if kind[1] in self.coding.workflow.kinds]
        self.kind = watch(w.Dropdown(description="Kind of item", options=kinds), self._choose_kind)
        self._code = w.Text(description="If a value means “missing”, type it and press Enter", continuous_update=False)
        styled(watch(self._code, self._add_code), "minor")
        self._confirm = row(
            button("This order is right", lambda: self.state.edit(**self.coding.confirm_order())),
            w.HTML(hint("The steps are in alphabetical order. Change them, or confirm.")),
        )
        choosable = column.field == "item" and not self.coding.one_of_several
        parts = [*[self.kind] * choosable, self._confirm, self._table, self._suggestion, self._code]
        super().__init__(stack(*parts))
        self.children = [self._about, self.error, self.control]  # a long table would push an error out of view
        styled(self, "cell")

    @property
    def coding(self) -> Coding:
        assert self.state.workflow
        if self._coding is None or self._coding.choices is not self.state.choices:
            self._coding = Coding(workflow=self.state.workflow, choices=self.state.choices, column=self.column)
        return self._coding

    def mark(self, places: list[int], mark: str) -> None:
        with self.state.lock:
            self.state.edit(**self.coding.mark(places, mark))

    def _choose_kind(self, kind: str) -> None:
        if not self._quiet:
            self.state.edit(**self.coding.choose_kind(kind))

    def _add_code(self, text: str) -> None:
        if text.strip():
            places, self._code.value = self.column.places(text), ""
            if places:
                self.mark(places, "missing")
            else:
                self.state.fail(DIFError(f"{quoted(self.column.name)} has no value {quoted(text)}.", self.column.field))

    def _content(self) -> dict[str, Any]:
        coding, rows = self.coding, []
        for place in coding.listed:
            label = self.column.label(value := coding.values[place])
            rows.append((place, f"{value} ({label})" if label else str(value), f"{coding.counts[place]:,}"))
        marked = [coding.marked[place] for place in coding.listed]
        name = "All items" if self.column.name == ALL_ITEMS else self.column.name
        return {"column": name, "rows": rows, "marks": list(coding.marks.items()), "marked": marked}

    def update(self) -> None:
        coding, column = self.coding, self.column
        facts, numbers = [column.entry.get("label", "")], coding.column.level_numbers
        if partly := len(coding.listed) < len(coding.values):
            real = np.delete(numbers, coding.listed)
            extent = f", from {real.min():g} to {real.max():g}" if np.isfinite(real).all() else ""
            facts.append(f"{counted(real.size, 'different value')}{extent}")
        if partly and coding.role == "group":
            fix = "give cut points below" if column.stored_as_numbers else "go back and choose another column"
            facts.append(f"That is too many for a group: {fix}")
        if declared := column.entry.get("missing"):
            codes = listing(f"{column.describe(code)} ({counted(count, 'row')})" for code, count in declared)
            facts.append(f"Declared missing in the file: {codes}")
        if blank := int(column.blank.sum()):
            facts.append(f"{counted(blank, 'row')} without a value")
        title = f"{TITLES.get(column.field or '', 'Column')}: {column.name}"
        title = "All items" if column.name == ALL_ITEMS else title
        self._about.value = f"<h3>{escape(title)}</h3>{hint('. '.join(filter(None, facts)))}"
        self._table.content = self._content()
        codes = listing(str(coding.values[place]) for place in coding.undecided)
        write(self._advice, hint(f"Possible slips, or codes for a missing answer: {codes}."))
        show(self._suggestion, coding.undecided)
        show(self._confirm, coding.order_unconfirmed)
        show(self._code, partly)
        show(self.kind, not coding.keyed)
        if column.field == "item":
            self._quiet, self.kind.value = True, coding.kind
            self._quiet = False


class ValuesView(View):
    def build(self) -> list[w.Widget]:
        self._problem_seen: DIFError | None = None
        self._main, self._opened, self._built = grid([], "wide"), grid([], "wide"), False
        self.other = watch(w.Dropdown(description="Show the values of"), self._show_other)
        self._more = Fold("Other columns", stack(row(Field(self.other)), self._opened))
        return [self._main]

    def after_page(self) -> list[w.Widget]:
        return [self._more]

    def _card(self, name: str) -> ColumnCard:
        work = self.state.work
        assert work
        card = ColumnCard(self.state, work.column(name))
        card.update()
        return card

    def _show_other(self, name: str | None) -> None:
        replace_children(self._opened, [self._card(name)] if name else [])

    def _fill(self) -> None:
        """The group, the item and any column that needs a decision are shown at once."""
        work, workflow = self.state.work, self.state.workflow
        first: list[str] = []
        rest: list[str] = []
        assert work
        assert workflow
        for name, role in sorted(work.to_mark.items(), key=lambda pair: pair[1] != "group"):
            urgent = role in ("group", "item") or name == self.state.choices.get("ability")
            suspects = Coding(workflow=workflow, choices={}, column=work.column(name)).suspects
            (first if urgent or suspects else rest).append(name)
        self._main.children = [self._card(name) for name in first]
        self.other.options, self._built = [*rest, *self.state.draft.named("items")], True

    def update(self) -> None:
        if self.state.page is not None and not self._built:
            self._fill()
        if self._built and self.state.problem is not self._problem_seen:
            self._problem_seen = self.state.problem
            self._open_the_column_at_fault()
        self.fields = {control.entry.option: control for control in self.controls}
        for card in self._cards:
            self.fields[f"column {card.column.name}"] = card
            card.update()
        show(self._more, self.other.options)

    @property
    def _cards(self) -> list[ColumnCard]:
        return [*self._main.children, *self._opened.children]

    def _open_the_column_at_fault(self) -> None:
        """A value can be suspect in one item and not among all of them, so an item too has a card of its own."""
        problem = self.state.problem
        settled = not any(card.column.name == ALL_ITEMS and card.coding.undecided for card in self._cards)
        named = [name for name in self.other.options if problem and quoted(name) in str(problem)]
        if problem and problem.field in ("missing", "valid") and named and settled:
            self.other.value, self._more.toggle.value = named[0], True

    def field_at_fault(self) -> Field | None:
        if not (problem := self.state.problem) or self.state.problem_home:
            return None
        entry = self.state.inputs.get(problem.field or "")
        role = entry.about if entry and entry.about not in (None, "score") else "item"
        named = [card for card in self._cards if quoted(card.column.name) in str(problem)]
        in_role = [card for card in self._cards if entry and card.column.field == role]
        return super().field_at_fault() or next(iter(named or in_role), None)
