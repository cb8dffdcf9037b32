"""Small building blocks for controls and views: layout, messages and charts."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from itertools import groupby
from typing import Any

import ipywidgets as w
import traitlets as t

from dif_widgets.errors import DIFError, quoted
from dif_widgets.present.document import html
from dif_widgets.present.document.blocks import Block, Figure

from .browser import ChartView

Labels = Mapping[str, str]  # the wizard's words for options


def styled(widget: Any, *classes: str) -> Any:
    for name in classes:
        widget.add_class(f"dif-{name}")
    return widget


def stack(*children: w.Widget) -> w.VBox:
    return styled(w.VBox(children), "stack")


def row(*children: w.Widget) -> w.HBox:
    return styled(w.HBox(children), "row")


def grid(children: Iterable[w.Widget], *classes: str) -> w.Box:
    return styled(w.Box(list(children)), "grid", *classes)


class Fold(w.VBox):
    """Content behind a button, which unlike an accordion's header can be reached by keyboard."""

    def __init__(self, title: str, content: w.Widget, opened: bool = False) -> None:
        self.toggle = styled(w.ToggleButton(opened, description=title), "fold")
        super().__init__([watch(self.toggle, lambda value: show(content, value)), content])
        styled(self, "stack")
        show(content, opened)


class Button(w.Button):
    """A button that the browser only shows as disabled, and whose clicks the kernel refuses while it is.

    A click confirms what was being typed, and that may be what enables the button. It also keeps the keyboard's focus.
    """

    disabled = t.Bool(False)

    @t.observe("disabled")
    def _show_state(self, change: object) -> None:
        (self.add_class if self.disabled else self.remove_class)("dif-disabled")

    def click(self) -> None:
        if not self.disabled:
            super().click()


def button(label: str, action: Callable[[], object], *classes: str) -> w.Button:
    widget = styled(Button(description=label), *classes)
    widget.on_click(lambda _: action())
    return widget


def watch(widget: Any, action: Callable[[Any], object]) -> Any:
    widget.observe(lambda change: action(change["new"]), "value")
    return widget


def show(widget: w.Widget, visible: object) -> None:
    widget.layout.display = None if visible else "none"


def hint(text: str) -> str:
    return f'<div class="dif-hint">{escape(text)}</div>'


def plain(error: DIFError, labels: Labels | None = None) -> str:
    """Return the error's message as HTML, with the wizard's labels in place of the names of Python options."""
    words, text = labels or {}, re.sub(r" \(`\w+`\)", "", str(error))
    return escape(re.sub(r"`(\w+)`", lambda found: quoted(words.get(found[1], found[1].replace("_", " "))), text))


def sentence(error: DIFError | None, labels: Labels | None = None) -> str:
    return f'<div class="dif-notice dif-error" role="alert">{plain(error, labels)}</div>' if error else ""


def working(stage: str) -> str:
    return f'{escape(stage)}…<progress aria-label="Working"></progress>'


def write(widget: w.HTML, content: str) -> None:
    """Set the widget's HTML, and hide the widget while it is empty so that it takes no room."""
    widget.value = content
    show(widget, content)


class Field(w.VBox):
    """A control with its hint, and room for an error about it."""

    def __init__(self, control: w.Widget, about: str = "") -> None:
        self.control, self.error = control, w.HTML()
        super().__init__([control, w.HTML(hint(about)), self.error] if about else [control, self.error])
        styled(self, "field")
        self.complain(None)

    def complain(self, error: DIFError | None, labels: Labels | None = None) -> None:
        write(self.error, sentence(error, labels))


def as_html(blocks: Iterable[Block]) -> str:
    return html.render([block.to_json() for block in blocks])


class LiveFigure(w.VBox):
    """A chart with its caption, or why there can be none. It is redrawn in place, so that the page holds still."""

    def __init__(self, figure: Figure) -> None:
        self._chart: ChartView | None = None
        self._caption = w.HTML()
        super().__init__([self._caption])
        self.draw(figure)

    def draw(self, figure: Figure) -> None:
        from dif_widgets.present.charts.style import as_spec

        try:
            if self._chart:
                self._chart.spec = as_spec(figure.draw())
            else:
                self._chart = ChartView(as_spec(figure.draw()), figure.alt)
                self.children = [self._chart, self._caption]
        except DIFError as error:
            self._caption.value = sentence(error)
        else:
            self._caption.value = f'<p class="dif-note">{escape(figure.caption)}</p>'


def panel(blocks: Sequence[Block]) -> list[w.Widget]:
    """Return widgets that show a report's blocks, with live charts."""
    widgets: list[w.Widget] = []
    for is_figure, run in groupby(blocks, lambda block: isinstance(block, Figure)):
        if is_figure:
            widgets += [LiveFigure(figure) for figure in run if isinstance(figure, Figure)]
        else:
            widgets.append(w.HTML(as_html(run)))
    return widgets


def discard(widget: w.Widget) -> None:
    """Close a widget and all its parts, which would otherwise live on in the kernel and the browser."""
    parts = [*getattr(widget, "children", ()), getattr(widget, "layout", None), getattr(widget, "style", None)]
    widget.close()
    for part in filter(None, parts):
        discard(part)


def replace_children(box: w.Box, children: Sequence[w.Widget]) -> None:
    old, box.children = box.children, tuple(children)
    for child in old:
        discard(child)
