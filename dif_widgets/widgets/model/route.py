"""Where a problem is shown: beside the control that mends it, without closing the way to any other control."""

from collections.abc import Sequence

from dif_widgets.errors import DIFError, SpecError

from .draft import Draft
from .guide import Step


def home_of(error: DIFError, steps: Sequence[Step], preferred: Step) -> Step:
    """Return the step with the control for the option at fault, or the preferred one if none has it."""
    return next((step for step in (preferred, *steps) if error.field in step.options), preferred)


def landing(error: DIFError, steps: Sequence[Step], origin: Step, target: Step, draft: Draft) -> Step:
    """Return the step at which a move from `origin` to `target` ends, if the work for it fails.

    A user who stays or goes back gets the step that they asked for. So does one whose choices there may contradict an
    earlier one, since either side can give way. Anyone else is taken to the control.
    """
    home = home_of(error, steps, target)
    forward = steps.index(target) > steps.index(origin)
    contradiction = isinstance(error, SpecError) and not target.options.isdisjoint(draft.options)
    earlier = steps.index(home) < steps.index(target)
    return home if forward and not (contradiction and earlier) else target
