"""An analysis of a user's table, from start to end: check the data once, and fit each comparison of groups."""

from typing import TYPE_CHECKING

import pandas as pd

from dif_widgets.data.checks.stage import checked_responses
from dif_widgets.options.base import Spec
from dif_widgets.progress import Progress, working_on
from dif_widgets.stats.threads import one_thread

from .dispatch import fit_responses
from .multilevel.options import MultilevelSpec
from .outcome import Outcome
from .propensity.options import PropensitySpec

if TYPE_CHECKING:
    from .multilevel.prepare import MultilevelStudy
    from .propensity.prepare import PropensityStudy


@one_thread()
def analyse(spec: Spec, table: pd.DataFrame, progress: Progress) -> Outcome:
    """Run an audit. Where the spec names its groups, the audit has one part, which is its whole outcome."""
    with working_on(progress, "Checking the data"):
        responses = checked_responses(spec, table)
    if responses.groups.contrasts:
        return fit_responses(responses, progress)
    from .audit.fit import fit_groupings

    return fit_groupings(responses, progress)


@one_thread()
def begin(spec: Spec, table: pd.DataFrame) -> "PropensityStudy | MultilevelStudy":
    """Do the part of a propensity or multilevel analysis that the wizard shows before anything is tested."""
    from .multilevel.prepare import prepare as prepare_multilevel
    from .propensity.fit import begin as prepare_propensity

    responses = checked_responses(spec, table)
    if isinstance(spec, MultilevelSpec):
        return prepare_multilevel(spec, responses)
    assert isinstance(spec, PropensitySpec)
    return prepare_propensity(spec, responses)


@one_thread()
def finish(study: "PropensityStudy | MultilevelStudy", progress: Progress) -> Outcome:
    """Do the rest of an analysis that `begin` started."""
    from .multilevel import fit as multilevel
    from .multilevel.prepare import MultilevelStudy
    from .propensity import fit as propensity

    if isinstance(study, MultilevelStudy):
        return multilevel.fit_study(study, progress)
    return propensity.fit_study(study, progress)
