"""How blanks are scored. “Not reached” goes by the order of the items, which a long file may not give."""

import ipywidgets as w

from dif_widgets.errors import DIFError, quoted
from dif_widgets.names import fold
from dif_widgets.options.kinds import Blanks
from dif_widgets.present.document.blocks import Notice
from dif_widgets.widgets.model.inputs import Menu
from dif_widgets.widgets.model.state import WizardState

from .basics import Field, as_html, button, grid, hint, row, show, stack, write
from .control import Control

UNKNOWN = Notice(
    "First give the order of the items",
    ["The file's rows do not show it, and “not reached” depends on it. Correct the list, or confirm it."],
    "caution",
)


class BlanksControl(Control):
    def __init__(self, state: WizardState, entry: Menu) -> None:
        self._asking = False
        self._listed: tuple[str, ...] = ()
        self.order = Field(w.Textarea(description="The items in the order in which they were shown", rows=6))
        self._source = w.HTML()
        self._box = stack(self._source, grid([self.order], "wide"), row(button("Use this order", self._use, "primary")))
        super().__init__(state, entry, w.Dropdown(description=entry.label, options=list(entry.choices)))
        self.children = [stack(grid([Field(self.control, entry.hint)], "compact"), self.error, self._box)]

    @property
    def _in_rows(self) -> list[str] | None:
        data = self.state.columns_source
        return data.item_order if data else None

    def _edit(self, shown: str) -> None:
        with self.state.lock:
            if self._following:
                return
            needs_order = self.entry.meant(shown) == Blanks.WRONG_UNTIL_LAST and "long" in self.state.draft.options
            self._asking = needs_order and self._in_rows is None
            if self._asking:
                self.show_choice()
                self.update()
            else:
                super()._edit(shown)

    def _use(self) -> None:
        with self.state.lock:
            items = {fold(item): item for item in self.state.draft.named("items")}
            typed = [fold(line) for line in self.order.control.value.splitlines() if line.strip()]
            wrong = [name for name in dict.fromkeys([*typed, *items]) if name not in items or typed.count(name) != 1]
            fault = (
                f"List each item once, on a line of its own. See {quoted(items.get(wrong[0], wrong[0]))}."
                if wrong
                else ""
            )
            self.order.complain(DIFError(fault) if fault else None)
            if not fault:
                self._asking = False
                self.state.edit(items=[items[name] for name in typed], blanks=Blanks.WRONG_UNTIL_LAST.value)

    def update(self) -> None:
        super().update()
        options, items = self.state.draft.options, self.state.draft.named("items")
        needed = "long" in options and (self._asking or options.get("blanks") == Blanks.WRONG_UNTIL_LAST)
        show(self._box, needed)
        if needed:
            write(self._source, as_html([UNKNOWN]) if self._asking else hint(self._about(items)))
            if items != self._listed:
                self._listed, self.order.control.value = items, "\n".join(items)

    def _about(self, items: tuple[str, ...]) -> str:
        if self._in_rows is None:
            return "Items that were not reached are found by this order."
        chosen = list(map(fold, items))
        if chosen == [name for name in map(fold, self._in_rows) if name in chosen]:
            return "This is the order of each person's rows."
        return "Check this order: each person's rows have another."
