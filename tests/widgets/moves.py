"""A user's moves in a wizard that has no browser."""

import dif_widgets as dw
from dif_widgets.api.specs import public_class
from dif_widgets.widgets.model import opening
from dif_widgets.widgets.model.columns.mark_edits import with_mark
from dif_widgets.widgets.model.columns.marks import ValueMarks
from dif_widgets.workflows.registry import WORKFLOWS

EVERY_WORKFLOW = list(map(public_class, WORKFLOWS))


def view(wizard):
    return wizard._stage.children[0]


def part(wizard, kind):
    return next(one for one in view(wizard).parts if isinstance(one, kind))


def go(wizard, key):
    state = wizard.state
    state.go(state.step_called(key))
    state.wait()
    return state.step.key


def example(workflow):
    wizard = dw.wizard()
    opening.choose_workflow(wizard.state, workflow)
    opening.open_example(wizard.state, wizard.state.examples[0])
    wizard.state.wait()
    return wizard


def at_roles(data, workflow):
    wizard = dw.wizard(data)
    opening.choose_workflow(wizard.state, workflow)
    go(wizard, "roles")
    return wizard


def coding_of(state, column):
    return ValueMarks(workflow=state.workflow, choices=state.choices, column=column)


def mark(wizard, column, value, meaning):
    state = wizard.state
    values = state.work.column(column)
    state.edit(**with_mark(coding_of(state, values), values.level_indices(value), meaning))


def descendants(widget):
    """Those that are on show."""
    if widget.layout.display != "none":
        yield widget
        for child in getattr(widget, "children", ()):
            yield from descendants(child)


def text(widget):
    """What its HTML parts and its buttons say."""
    parts = (getattr(one, name, "") for one in descendants(widget) for name in ("description", "value"))
    return " ".join(said for said in parts if isinstance(said, str))


def press(wizard, label):
    (found,) = (one for one in descendants(wizard) if getattr(one, "description", None) == label)
    assert not found.disabled
    if hasattr(found, "click"):
        found.click()
    else:
        found.value = not found.value
    wizard.state.wait()
