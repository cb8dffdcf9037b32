"""The control for each kind of input."""

import ipywidgets as w

from dif_widgets.widgets.model import inputs
from dif_widgets.widgets.model.state import WizardState

from .answer_key import KeyControl
from .blanks import BlanksControl
from .chooser import ColumnsControl
from .control import Control, TickBoxes
from .covariate_kinds import CovariateKindsControl
from .groupings import GroupingsControl
from .long import LongControl
from .occasions import OccasionsControl
from .parts import PartsControl
from .traits import TraitTable
from .wording import WordingControl


def control_for(state: WizardState, entry: inputs.Input) -> Control | None:
    """Return a new control for the input, or None for a plain `Input`, which its step's own view draws."""
    match entry:
        case inputs.AnswerKey():
            return KeyControl(state, entry)
        case inputs.BlanksMenu():
            return BlanksControl(state, entry)
        case inputs.Columns():
            return ColumnsControl(state, entry)
        case inputs.CovariateKinds():
            return CovariateKindsControl(state, entry)
        case inputs.Groupings():
            return GroupingsControl(state, entry)
        case inputs.Long():
            return LongControl(state, entry)
        case inputs.Occasions():
            return OccasionsControl(state, entry)
        case inputs.Parts():
            return PartsControl(state, entry)
        case inputs.Wording():
            return WordingControl(state, entry)
        case inputs.ItemTraits():
            widget = TraitTable(entry.label, state.draft.named("items"))
        case inputs.Question():
            widget = w.RadioButtons(description=entry.label, options=list(entry.choices))
        case inputs.Menu():
            options = [(inputs.worded(label, state.choices), label) for label in entry.choices]
            widget = w.Dropdown(description=entry.label, options=options)
        case inputs.Tick():
            widget = w.Checkbox(description=entry.label, indent=False)
        case inputs.Ticks():
            widget = TickBoxes(entry.label, entry.choices)
        case inputs.Phrase():
            widget = w.Text(description=entry.label, continuous_update=False)
        case inputs.Number():
            widget = w.Text(description=entry.label, placeholder=entry.blank, continuous_update=False)
        case _:
            return None
    return Control(state, entry, widget)
