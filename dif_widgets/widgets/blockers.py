"""What is still to be chosen or mended on a step, before the later steps open."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from dif_widgets.errors import DIFError, SpecError, listing, quoted

from .controls import Unfinished
from .roles import Columns
from .views.roles import absent_columns

if TYPE_CHECKING:
    from .state import WizardState


def on_start(state: "WizardState") -> DIFError | None:
    return None if state.workflow else Unfinished("Choose a kind of score.")


def on_data(state: "WizardState") -> DIFError | None:
    if not state.data:
        return Unfinished("Load some data.")
    try:
        state.draft.shaped(state.data)
    except DIFError as error:
        return DIFError(str(error), "long")
    return None


def on_roles(state: "WizardState") -> DIFError | None:
    draft, step = state.draft, state.step_called("roles")
    if not (draft.workflow and state.data):
        return None
    for role, names in absent_columns(state).items():
        return DIFError(f"These data have no column {listing(map(quoted, names), 3, 'or')}.", role)
    # Only this step's own choices count, so that one on a later step cannot close the way to itself.
    own = replace(draft, choices={name: value for name, value in draft.options.items() if name in step.options})
    for entry in step.inputs:
        if entry.option in own.needed:
            ask = entry.ask if isinstance(entry, Columns) else ""
            return Unfinished(ask or own.needed[entry.option] or f"Choose {quoted(entry.label)}.", entry.option)
    stand_ins: dict[str, Any] = {"focal": "any"} if "focal" in own.needed else {}
    try:
        draft.workflow(**(own.options | stand_ins))
    except SpecError as error:
        if error.field in step.options:
            return error
    return None


def on_values(state: "WizardState") -> DIFError | None:
    if "focal" in state.draft.needed:
        return Unfinished("Mark one value of the group column as focal.", "focal")
    return None
