"""The view for each step."""

from dif_widgets.widgets.model.state import WizardState

from .base import View
from .data import DataView
from .report.view import ReportView
from .review import ReviewView
from .roles import RolesView
from .start import StartView
from .values import ValuesView

# By the step's key. Any other step shows just its inputs and its page.
OWN_VIEWS = {
    "start": StartView,
    "data": DataView,
    "roles": RolesView,
    "values": ValuesView,
    "items": ReviewView,
    "report": ReportView,
}


def view_of(state: WizardState) -> View:
    """Return a new view of the current step."""
    return OWN_VIEWS.get(state.step.key, View)(state)
