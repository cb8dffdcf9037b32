"""Marking what each value of the chosen columns means."""

import ipywidgets as w

from dif_widgets.errors import DIFError, quoted
from dif_widgets.options.base import ALL_ITEMS
from dif_widgets.widgets.controls.basics import Field, Fold, grid, replace_children, row, show, stack, watch
from dif_widgets.widgets.controls.column_card import ColumnCard
from dif_widgets.widgets.model.columns.marks import ValueMarks

from .base import View
from .earlier_coding import EarlierCoding


class ValuesView(View):
    def build(self) -> list[w.Widget]:
        self._problem_seen: DIFError | None = None
        self._main = grid([], "wide")
        self._opened = grid([], "wide")
        self._filled_for: set[str] = set()  # the columns; a key can add items on this step
        self.other = watch(w.Dropdown(description="Show the values of"), self._show_other)
        self._more = Fold("Other columns", stack(row(Field(self.other)), self._opened))
        self._earlier = EarlierCoding(self.state)
        return [self._earlier, self._main]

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
        """Show cards for the group, the item and any column that needs a decision, and put the rest in a menu."""
        work, workflow = self.state.work, self.state.workflow
        first: list[str] = []
        rest: list[str] = []
        assert work
        assert workflow
        for name, role in sorted(work.to_mark.items(), key=lambda pair: pair[1] != "group"):
            urgent = role in ("group", "item") or name == self.state.choices.get("ability")
            suspects = ValueMarks(workflow=workflow, choices={}, column=work.column(name)).suspects
            (first if urgent or suspects else rest).append(name)
        replace_children(self._main, [self._card(name) for name in first])
        self.other.options = [*rest, *self.state.draft.named("items")]
        self._filled_for = set(work.columns)

    def update(self) -> None:
        work = self.state.work
        if self.state.page is not None and work and work.loaded and set(work.columns) != self._filled_for:
            self._fill()
        if self._filled_for and self.state.problem is not self._problem_seen:
            self._problem_seen = self.state.problem
            self._open_the_column_at_fault()
        self.fields = {control.entry.option: control for control in self.controls}
        for card in self._cards:
            self.fields[f"column {card.column.name}"] = card
            card.update()
        show(self._more, self.other.options)
        self._earlier.update()

    @property
    def _cards(self) -> list[ColumnCard]:
        return [*self._main.children, *self._opened.children]

    def _open_the_column_at_fault(self) -> None:
        """Open the card of the column that an error names. A value can be suspect in one item but not among all."""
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
