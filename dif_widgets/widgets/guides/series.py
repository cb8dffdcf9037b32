"""What the two workflows that fit a model series both ask."""

from dataclasses import replace

from dif_widgets.present.document.blocks import Block, Figure
from dif_widgets.progress import Progress
from dif_widgets.widgets.model.columns.advice import Holds
from dif_widgets.widgets.model.inputs import Columns, NumberOrRange, Question, Tick
from dif_widgets.widgets.model.work import Work

from . import blockers, steps
from .pages import sections

ABILITY = Columns(
    option="ability",
    label="Ability",
    hint="One score, or several to add up.",
    several=True,
    lone=True,
    holds=Holds.SCORES,
    ask="Choose at least one ability score.",
)
ABOUT_ABILITY = (
    Question(
        option="includes_item",
        label="Does that score include the item?",
        choices={"No, it is a separate score": False, "Yes, it is a total that holds the item": True},
        hint="If so, the item is taken out of it. Left in, it would pass for DIF.",
        about="ability",
    ),
    NumberOrRange(
        option="reliability",
        label="Reliability of the ability score",
        blank="Unknown: 0.7 to 1",
        hint="A number such as 0.85, or a range such as 0.8 to 0.9. The verdict must hold for the whole range.",
        about="ability",
    ),
    Tick(
        option="trust_ability",
        label="Trust every ability score",
        hint="Otherwise each is checked against the others, and one that seems unfair is set aside or doubted.",
        about="ability",
    ),
)
_answer = sections("answer")


def _answer_beside_the_slider(work: Work, progress: Progress) -> list[Block]:
    """Return the report's answer without the chart of reliability, which the slider draws itself."""
    blocks = _answer(work, progress)
    return [block for block in blocks if not (isinstance(block, Figure) and block.name == "reliability")]


VALUES = replace(
    steps.VALUES,
    inputs=[*steps.VALUES.inputs, *steps.COVARIATE_KINDS],
    blocker=blockers.on_values_and_covariates,
)
REPORT = replace(steps.REPORT, page=_answer_beside_the_slider)
