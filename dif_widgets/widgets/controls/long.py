"""The control in which the user says that the data have a row for each answer."""

import ipywidgets as w

from dif_widgets.errors import DIFError, counted, quoted
from dif_widgets.present.document.blocks import Notice
from dif_widgets.progress import Progress
from dif_widgets.widgets.model.data_source import DataSource
from dif_widgets.widgets.model.inputs import Input
from dif_widgets.widgets.model.state import WizardState

from .basics import Field, Fold, as_html, button, grid, hint, row, show, stack, watch, write
from .control import Control

PARTS = {"person": "Column of people", "item": "Column of items", "response": "Column of answers"}


class LongControl(Control):
    def __init__(self, state: WizardState, entry: Input) -> None:
        self._data: DataSource | None = None
        self._said = w.HTML()
        self._accept = button("Read it that way", self.accept, "primary")
        self._undo = button("No, a row is a person", lambda: state.edit(long=None, person=None, occasion=None))
        self.menus = {part: watch(w.Dropdown(description=label), self._chosen) for part, label in PARTS.items()}
        if state.workflow and "occasion" in state.workflow.roles():
            self.menus["occasion"] = watch(w.Dropdown(description="Column of occasions, if any"), self._chosen)
        self._fold = Fold("Is there a row for each answer?", grid(map(Field, self.menus.values()), "compact"))
        super().__init__(state, entry, stack(self._said, row(self._accept, self._undo), self._fold))

    def accept(self) -> None:
        if self._data and self._data.long_shape:
            self._use(self._data.long_shape)

    def _chosen(self, _: object) -> None:
        shape = {part: menu.value for part, menu in self.menus.items()}
        if not self._following and all(shape[part] for part in PARTS):
            self._use(shape)

    def _use(self, shape: dict[str, str]) -> None:
        data = self._data
        person, occasion = shape["person"], shape.get("occasion") or None
        long = {part: shape[part] for part in ("item", "response")}
        assert data

        def widen(progress: Progress) -> None:
            progress("Gathering each person's answers")
            try:
                data.widened(person, long, occasion)
            except DIFError as error:
                raise DIFError(str(error), "long") from error

        self.state.start(widen, lambda _: self.state.edit(person=person, long=long, occasion=occasion))

    def update(self) -> None:
        data, options = self.state.data, self.state.draft.options
        said = {"person": options.get("person"), **options["long"]} if "long" in options else None
        self._following = True
        if data is not self._data:
            self._data = data
            for menu in self.menus.values():
                menu.options = [("Choose…", ""), *((name, name) for name, _ in (data.columns if data else ()))]
                menu.index = 0
        for part, menu in self.menus.items() if said else ():
            name = (options | options["long"]).get(part)
            menu.value = name if data and name in data.names else ""
        self._following = False
        offer = data.long_shape if data and not said else None
        write(self._said, self._describe(said or offer, bool(said)) if data else "")
        show(self._accept, offer)
        show(self._undo, said)
        show(self.control, data and (said or "example" not in data.source))

    def _describe(self, shape: dict[str, str] | None, accepted: bool) -> str:
        if not shape:
            return ""
        person, item, response = (quoted(shape[part]) for part in PARTS)
        how = f"a row for each answer: {person} says whose, {item} to what, and {response} holds it."
        if not accepted:
            return as_html([Notice("These data seem to be long", [f"They have {how}"], "info")])
        wide = self.state.columns_source
        if not wide or wide is self._data:
            return ""
        rows = ("set of answers", "sets of answers") if self.state.draft.named("occasion") else ("person", "people")
        return hint(f"Read as {how} That gives {counted(len(wide.head), *rows)}.")
