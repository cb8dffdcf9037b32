"""Testing along a number or putting it into bands, crossing two groupings, and choosing the reference group."""

import re
from functools import partial
from itertools import combinations
from typing import Any

import ipywidgets as w

from dif_widgets.data.people.groupings import group_column
from dif_widgets.errors import DIFError
from dif_widgets.options.fields import names_in
from dif_widgets.options.groupings import Grouping, groupings_in, has_no_reference, is_a_trend, name_of, said_of
from dif_widgets.widgets.model.columns.groupings import (
    with_bands,
    with_groupings,
    with_no_reference,
    with_sides,
    with_trend,
)
from dif_widgets.widgets.model.inputs import COMPARE, Input, typed_number
from dif_widgets.widgets.model.state import WizardState

from .basics import Field, grid, hint, replace_children, show, stack, styled, watch
from .control import Control

MAX_CROSSABLE = 6  # columns, which make 15 pairs
LARGEST = "The largest group"
TREND = "Best for an amount such as age, since a cut point can decide the result. Not for numbers that are codes."
CUTS = "Such as 30, 45. Each starts a new band. Leave it empty if the numbers are codes."


def _cut_points(text: str) -> list[Any]:
    """Return the typed cut points. A comma between digits is a decimal mark only if something else parts them."""
    parts = re.split(r"\s*;\s*|,\s+|\s+", text.strip().strip("[]()"))
    if len(parts) == 1:
        parts = parts[0].split(",")
    return [typed_number(part) for part in parts if part]


class GroupingsControl(Control):
    def __init__(self, state: WizardState, entry: Input) -> None:
        self._amounts, self._asked, self._references = grid([], "wide"), stack(), grid([], "compact")
        self._made: object = None
        self._listing: Field | None = None
        self._no_reference: Field | None = None
        self._trends: list[str] | None = None  # those for which the questions were asked
        heading = w.HTML("<h3>Groupings</h3>")
        super().__init__(state, entry, stack(heading, self._amounts, self._asked, self._references))
        styled(self, "cell")

    def follow(self, column: str, wanted: bool) -> None:
        with self.state.lock:
            self.state.edit(**with_trend(self.state.choices, column, wanted))

    def cut(self, column: str, text: str) -> None:
        with self.state.lock:
            self.state.edit(**with_bands(self.state.choices, column, _cut_points(text)))

    def cross(self, pair: Grouping, wanted: bool) -> None:
        with self.state.lock:
            others = [one for one in groupings_in(self.state.choices) if set(one) != set(pair)]
            singles = [(name,) for name in pair if not any(name in one for one in others)]
            self.state.edit(**with_groupings(self.state.choices, [*others, *([pair] if wanted else singles)]))

    def compare_all(self, wanted: bool) -> None:
        with self.state.lock:
            changes = with_groupings(self.state.choices, groupings_in(self.state.choices), as_list=wanted)
            self.state.edit(**changes | ({"focal": None} if wanted else {}))

    def drop_reference(self, wanted: bool) -> None:
        with self.state.lock:
            as_list = bool(self._listing and self._listing.control.value)
            self.state.edit(**with_no_reference(self.state.choices, wanted, as_list))

    def refer_to(self, grouping: Grouping, value: Any) -> None:
        with self.state.lock:
            self.state.edit(**with_sides(self.state.choices, grouping, {"focal": None, "reference": value}))

    def update(self) -> None:
        work = self.state.work
        if work and work.loaded and self.state.page is not None:
            if self._trends is None:
                self._amounts.children = self._trend_offers()
            if (trends := list(work.options.get("trends", ()))) != self._trends:
                self._trends, self._listing, self._no_reference = trends, None, None
                replace_children(self._asked, self._questions())
            made = [work.options.get(name) for name in ("group", "bands", "missing", "compare")]
            if made != self._made:
                self._made = made
                replace_children(self._references, self._reference_menus())
            if self._listing:
                show(self._listing, not has_no_reference(work.options))
            if self._no_reference:
                show(self._no_reference, self.state.draft.asks(COMPARE))
        show(self._amounts, self._amounts.children)
        show(self.control, self._amounts.children or self._asked.children)

    def _trend_offers(self) -> list[w.Widget]:
        choices, work, offers = self.state.choices, self.state.work, []
        assert work
        for column in map(work.column, names_in(choices["group"]) if "trends" in work.workflow.option_names() else ()):
            if column.stored_as_numbers and len(column.levels.values) > 2:
                label = f"Test along {column.name}, with no cut points"
                tick = w.Checkbox(is_a_trend(choices, column.name), description=label, indent=False)
                offers.append(Field(watch(tick, partial(self.follow, column.name)), TREND))
        return offers

    def _questions(self) -> list[w.Widget]:
        choices, work = self.state.choices, self.state.work
        assert work
        names = [name for name in names_in(choices["group"]) if not is_a_trend(choices, name)]
        groupings = groupings_in(choices)
        fields = []
        several_values = [column for column in map(work.column, names) if len(column.levels.values) > 2]
        for column in several_values:
            if column.stored_as_numbers:
                cuts = ", ".join(map(str, choices.get("bands", {}).get(column.name, ())))
                box = w.Text(cuts, description=f"Cut points for {column.name}", continuous_update=False)
                fields.append(Field(watch(box, partial(self.cut, column.name)), CUTS))
        if len(names) == 1 and several_values and not self._trends:
            listed = not isinstance(choices["group"], str)
            tick = w.Checkbox(listed, description="Compare every group with the reference", indent=False)
            self._listing = Field(watch(tick, self.compare_all), "Groups that are too small are listed as not tested.")
            fields.append(self._listing)
        if several_values or len(names) > 1 or has_no_reference(choices):
            tick = w.Checkbox(has_no_reference(choices), description=COMPARE.label, indent=False)
            self._no_reference = Field(watch(tick, self.drop_reference), COMPARE.hint)
            fields.append(self._no_reference)
        pairs = list(combinations(names, 2)) if len(names) <= MAX_CROSSABLE else []
        questions: list[w.Widget] = []
        if fields:
            questions.append(grid(fields, "compact"))
        if pairs:
            ticks = [self._crossing(pair, set(pair) in map(set, groupings)) for pair in pairs]
            questions += [w.HTML(hint("Also compare the combinations of:")), grid(ticks, "compact")]
        return questions

    def _crossing(self, pair: Grouping, crossed: bool) -> w.Widget:
        return watch(w.Checkbox(crossed, description=name_of(pair), indent=False), partial(self.cross, pair))

    def _reference_menus(self) -> list[w.Widget]:
        """Return a menu of reference groups for each banded or crossed grouping. Other groups have a card."""
        work, menus = self.state.work, []
        assert work
        for grouping in () if has_no_reference(work.options) else groupings_in(work.options):
            try:
                column = group_column(work.spec, grouping, {name: work.marked_column(name) for name in grouping})
            except DIFError:  # the next step says what is wrong
                continue
            if column.made:
                said = said_of(work.options.get("reference"), grouping)
                options = [(LARGEST, None), *zip(column.names, column.values, strict=True)]
                menu = w.Dropdown(
                    description=f"Reference group for {column.name}",
                    options=options,
                    index=1 + column.values.index(said) if said in column.values else 0,
                )
                menus.append(Field(watch(menu, partial(self.refer_to, grouping))))
        return menus
