"""What the wizard asks, as data. A step lists its inputs, and each becomes a control that edits one option."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from math import isfinite
from typing import TYPE_CHECKING, Any, ClassVar

import ipywidgets as w
import traitlets as t

from dif_widgets.options.fields import as_tuple

from .controls import Field, grid, watch

if TYPE_CHECKING:
    from .state import WizardState


@dataclass(frozen=True, kw_only=True)
class Input:
    """As it stands, an option whose control the step's own view draws."""

    wide: ClassVar[bool] = False  # takes a row of its own

    option: str
    label: str
    hint: str = ""
    folded: bool = False  # under "More options"
    about: str | None = None  # the role whose columns it describes: asked once they are chosen, and anew if they change

    def control(self, state: "WizardState") -> "Control | None":
        return None

    def shown(self, value: Any) -> Any:
        """The option's value, as its widget holds it."""
        return value

    def meant(self, shown: Any) -> Any:
        """The widget's value, as the option. None is the default."""
        return shown


class Control(Field):
    """Keeps a widget's `value` and an option in step. For a widget with no value, override `update`."""

    def __init__(self, state: "WizardState", entry: Input, widget: w.Widget, hint: str | None = None) -> None:
        super().__init__(widget, entry.hint if hint is None else hint)
        self.state, self.entry, self._following = state, entry, False
        self.update()
        watch(widget, self._edit)

    def _edit(self, shown: Any) -> None:
        with self.state.lock:
            if not self._following:
                self.state.edit(**{self.entry.option: self.entry.meant(shown)})

    def update(self) -> None:
        self._following = True
        self.control.value = self.entry.shown(self.state.draft.chosen(self.entry.option))
        self._following = False


@dataclass(frozen=True, kw_only=True)
class Menu(Input):
    choices: Mapping[str, Any]  # by their labels

    def control(self, state: "WizardState") -> Control:
        return Control(state, self, w.Dropdown(description=self.label, options=list(self.choices)))

    def shown(self, value: Any) -> str | None:
        wanted = set(map(str, as_tuple(value)))
        return next(
            (label for label, choice in self.choices.items() if set(map(str, as_tuple(choice))) == wanted), None
        )

    def meant(self, shown: str) -> Any:
        return self.choices[shown]


@dataclass(frozen=True, kw_only=True)
class Question(Menu):
    """A menu whose few answers are all in sight."""

    def control(self, state: "WizardState") -> Control:
        return Control(state, self, w.RadioButtons(description=self.label, options=list(self.choices)))


@dataclass(frozen=True, kw_only=True)
class Tick(Input):
    def control(self, state: "WizardState") -> Control:
        return Control(state, self, w.Checkbox(description=self.label, indent=False))

    def shown(self, value: Any) -> bool:
        return bool(value)


class _Boxes(w.VBox):
    """Its value lists the ticked names, in the order in which they were ticked."""

    value: t.List[Any] = t.List()

    def __init__(self, title: str, choices: Mapping[str, Any]) -> None:
        self._boxes = {name: w.Checkbox(description=label, indent=False) for label, name in choices.items()}
        super().__init__([w.HTML(f"<strong>{escape(title)}</strong>"), grid(self._boxes.values(), "compact", "ticks")])
        for name, box in self._boxes.items():
            watch(box, lambda ticked, name=name: self._tick(name, ticked))  # type: ignore[misc]

    def _tick(self, name: Any, ticked: bool) -> None:
        if ticked != (name in self.value):
            self.value = [*self.value, name] if ticked else [other for other in self.value if other != name]

    @t.observe("value")
    def _follow(self, change: object) -> None:
        for name, box in self._boxes.items():
            box.value = name in self.value


@dataclass(frozen=True, kw_only=True)
class Ticks(Input):
    wide = True
    choices: Mapping[str, Any]  # by their labels

    def control(self, state: "WizardState") -> Control:
        return Control(state, self, _Boxes(self.label, self.choices))

    def shown(self, value: Any) -> list[Any]:
        return [name for name in as_tuple(value) if name in self.choices.values()]


def typed_number(typed: str) -> float | str | None:
    """Text that is no number is kept for the spec to refuse. So is “1,200”, whose comma may or may not be decimal."""
    text = typed.strip()
    try:
        number = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return text or None
    if not isfinite(number) or re.fullmatch(r"[-−+]?[1-9]\d{0,2},\d{3}", text):  # JSON has no infinity
        return text
    return int(number) if number.is_integer() else number


@dataclass(frozen=True, kw_only=True)
class Number(Input):
    blank: str = ""  # what an empty box means

    def control(self, state: "WizardState") -> Control:
        return Control(state, self, w.Text(description=self.label, placeholder=self.blank, continuous_update=False))

    def shown(self, value: Any) -> str:
        if value in (None, "auto"):
            return ""
        return f"{value:.15g}" if isinstance(value, int | float) else str(value)

    def meant(self, shown: str) -> Any:
        return typed_number(shown)


@dataclass(frozen=True, kw_only=True)
class NumberOrRange(Number):
    def shown(self, value: Any) -> str:
        return " to ".join(map(super().shown, as_tuple(value)))

    def meant(self, shown: str) -> Any:
        ends = re.split(r"(?<=\d)\s*(?:to|-|–|;|,\s|\s)\s*", shown.strip().strip("[]()"))
        return list(map(typed_number, ends)) if len(ends) == 2 else typed_number(shown)
