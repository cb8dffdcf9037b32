"""What a screen asks about background. Its two steps are the propensity workflow's, once a column is chosen."""

from dataclasses import replace

from dif_widgets.widgets.model.columns.advice import Holds
from dif_widgets.widgets.model.inputs import Columns

from . import propensity
from .pages import sections

BACKGROUND = Columns(
    option="covariates",
    label="Background",
    hint="Optional: match the groups on these first, to see whether a gap goes with the group or with its background.",
    several=True,
    holds=Holds.BACKGROUND,
)
MATCHING_STEPS = (
    replace(propensity.COVARIATES, title="Screen the covariates", page=sections("covariates"), needs="covariates"),
    replace(
        propensity.MATCHING,
        title="Match the groups and check the balance",
        why="Full matching puts people with a similar background side by side, so that background cannot pass for "
        "DIF. Check the balance before you look at any result.",
        inputs=[entry for entry in propensity.MATCHING.inputs if entry.option not in ("method", "ratio")],
        needs="covariates",
    ),
)
