"""Running whichever workflow a spec belongs to, on one set of groups. Each is imported when it is first needed."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from dif_widgets.data.reading import unchecked_responses
from dif_widgets.data.responses import Responses
from dif_widgets.options.base import Spec
from dif_widgets.progress import Progress, quiet, working_on
from dif_widgets.stats.threads import one_thread

from .multilevel.options import MultilevelSpec
from .outcome import Outcome
from .propensity.options import PropensitySpec
from .raters.options import RaterSpec
from .screen.options import ScreenSpec

if TYPE_CHECKING:
    from .screen.calibrated.directions import Directions

Fitter = Callable[[Spec, pd.DataFrame, Progress], Outcome]


def fit_responses(responses: Responses, progress: Progress, directions: "Directions | None" = None) -> Outcome:
    """Fit the workflow of the responses' spec. `directions` are a screen's, if an audit has settled them."""
    match spec := responses.spec:
        case PropensitySpec():
            from .propensity.fit import fit as fit_propensity

            return fit_propensity(spec, responses, progress)
        case MultilevelSpec():
            from .multilevel.fit import fit as fit_multilevel

            return fit_multilevel(spec, responses, progress)
        case RaterSpec():
            from .raters.fit import fit as fit_raters

            return fit_raters(spec, responses, progress)
        case ScreenSpec(trends=[_]):
            from .trends.fit import fit as fit_trend

            return fit_trend(spec, responses, progress, directions)
        case ScreenSpec(matches=True):
            from .background.fit import fit as fit_matched

            return fit_matched(spec, responses, progress, directions)
        case ScreenSpec():
            from .screen.fit import fit as fit_screen

            return fit_screen(spec, responses, progress, directions)
    raise TypeError(f"{type(spec).__name__} belongs to no workflow.")


@one_thread()
def fit_unchecked(
    spec: Spec, table: pd.DataFrame, progress: Progress = quiet, directions: "Directions | None" = None
) -> Outcome:
    """Fit a table that needs no checks: it is simulated, or is a part of one that has passed them."""
    with working_on(progress, "Reading the data"):
        responses = unchecked_responses(spec, table)
    return fit_responses(responses, progress, directions)


def fitter_for_parts(everyone: Responses) -> Fitter:
    """Return what fits each analysis of an audit, with whatever its workflow settles once for everyone."""
    if not isinstance(everyone.spec, ScreenSpec):
        return fit_unchecked
    from .screen.fit import shared_directions

    return partial(fit_unchecked, directions=shared_directions(everyone.spec, everyone))
