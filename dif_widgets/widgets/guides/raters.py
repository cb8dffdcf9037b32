"""The rater workflow in the wizard."""

from dataclasses import replace

from dif_widgets.present.document.blocks import Block, Figure
from dif_widgets.progress import Progress
from dif_widgets.widgets.model.columns.advice import Holds
from dif_widgets.widgets.model.guide import Card, Example, Guide, Step
from dif_widgets.widgets.model.inputs import Columns
from dif_widgets.widgets.model.work import Work

from . import steps
from .pages import sections
from .roles import GROUP


def _gaps(work: Work, progress: Progress) -> list[Block]:
    blocks = sections("gaps", "models")(work, progress)
    return [*(block for block in work.result().section("answer").blocks if isinstance(block, Figure)), *blocks]


CARD = Card(
    title="Marks from several raters",
    about="Such as essays that were each marked twice, with a row for each rating. Do some raters treat a group "
    "differently?",
    method="Rater workflow",
    action="Compare raters",
)
EXAMPLES = (
    Example(
        name="marked_essays",
        about="3,600 simulated essays, each marked twice: is any of the 12 markers unfair to learners of English?",
        choices={
            "score": "Essay",
            "person": "Candidate",
            "rater": "Marker",
            "group": "English",
            "focal": "Learner",
        },
    ),
    Example(
        name="lecture_ratings",
        about=(
            "Real ratings of lecturers by students: do some students rate those who teach for other departments "
            "differently from how their fellow students do?"
        ),
        choices={
            "score": "rating",
            "person": "lecturer",
            "rater": "student",
            "group": "teaching",
            "focal": "Service",
            "trait": "teaching quality",
        },
    ),
)
DATA = steps.data_step(
    "You need a row for each rating, with columns for the mark, the person who was marked, their group and the rater."
)
ROLES = steps.roles_step(
    Columns(
        option="score",
        label="Mark",
        hint="The marks, or a column for each task or criterion.",
        several=True,
        lone=True,
        holds=Holds.ANSWERS,
        ask="Choose the column of marks.",
    ),
    Columns(
        option="person",
        label="Person",
        hint="The ID of whoever was marked.",
        holds=Holds.IDS,
        ask="Choose the column that says who was marked.",
    ),
    Columns(
        option="rater",
        label="Rater",
        hint="Who gave the mark.",
        holds=Holds.RATERS,
        ask="Choose the column that says who gave each mark.",
    ),
    GROUP,
    Columns(option="task", label="Task", hint="Only if a person has rows for several tasks.", holds=Holds.TASKS),
    why="Each rater is compared with the others who marked the same work, so no ability score is needed. "
    "At least some people must have been marked by two raters.",
)
VALUES = replace(
    steps.VALUES,
    inputs=[replace(entry, about="score") if entry.about == "item" else entry for entry in steps.VALUES.inputs],
)
MARKING = Step(
    key="marking",
    label="Marking",
    title="See how the raters mark",
    why="Raters differ in how harsh they are and in how much of the scale they use. Neither is bias, so both are "
    "measured first. That needs raters who are linked through shared scripts.",
    page=sections("marking", "data"),
)
GAPS = Step(
    key="gaps",
    label="Gaps",
    title="Compare each rater's gap with the others'",
    why="A rater needs review only if their gap between the groups is both significant and large enough to matter. "
    "With few marks the verdict is undetermined, which is not the same as fair.",
    page=_gaps,
)
GUIDE = Guide(
    card=CARD,
    examples=EXAMPLES,
    steps=(steps.START, DATA, ROLES, VALUES, MARKING, GAPS, steps.REPORT),
)
