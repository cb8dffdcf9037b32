"""Newton's method with step halving, for the logit, the conditional logit and the latent regression."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from dif_widgets.progress import still_working

from .arrays import Floats

Parts = TypeVar("Parts")

MAX_STEPS = 50
MAX_HALVINGS = 30
SETTLED = 1e-7
# The estimates of a separated model keep moving by about one logit a step, for next to no gain in log likelihood.
STILL_MOVING, NO_GAIN, RUNAWAY = 0.1, 1e-9, 1e6


class Iterate(NamedTuple, Generic[Parts]):
    """A model evaluated at one point, with the step that it proposes from there."""

    llf: float
    step: Floats
    length: float  # of the step, in units of order one, such as logits
    parts: Parts  # whatever the caller needs from the last point


def maximise(
    evaluate: Callable[[Floats], Iterate[Parts]], point: Floats, tolerance: float = SETTLED, steps: int = MAX_STEPS
) -> tuple[Floats, Iterate[Parts], bool]:
    """Return the last point, the model there, and whether its step has become shorter than `tolerance`."""
    here = evaluate(point)
    for _ in range(steps):
        still_working()
        if not tolerance <= here.length < RUNAWAY:
            return point, here, bool(here.length < tolerance)
        for halvings in range(MAX_HALVINGS):
            there = evaluate(moved := point + here.step / 2**halvings)
            if there.llf >= here.llf - 1e-11 * abs(here.llf) - 1e-12:
                break
        if there.llf - here.llf < NO_GAIN and here.length > STILL_MOVING:
            return moved, there, False
        point, here = moved, there
    return point, here, False
