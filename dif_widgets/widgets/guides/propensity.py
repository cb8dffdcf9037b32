"""The propensity workflow in the wizard."""

from dif_widgets.data.notes import Topic
from dif_widgets.present.document.blocks import Block, Heading
from dif_widgets.progress import Progress, working_on
from dif_widgets.widgets.model.columns.advice import Holds
from dif_widgets.widgets.model.guide import Card, Example, Guide, Step
from dif_widgets.widgets.model.inputs import Columns, Menu, Number
from dif_widgets.widgets.model.work import Work

from .pages import sections, unless_audit
from .roles import GROUP
from .series import ABILITY, ABOUT_ABILITY, REPORT, VALUES
from .steps import START, data_step, roles_step


def _covariates(work: Work, progress: Progress) -> list[Block]:
    from dif_widgets.present.propensity.stage_one import covariates
    from dif_widgets.present.sections.people import notes_on, people

    with working_on(progress, "Screening the covariates"):
        study = work.prepared()
    return [
        *covariates(study),
        Heading("Who is analysed"),
        *people(study.responses),
        *notes_on(study.notes, Topic.DATA),
    ]


CARD = Card(
    title="A score on a task",
    about="Such as an essay marked from 0 to 12. You also have other scores for the same people, and facts about their "
    "background to match them on.",
    method="Two-stage propensity workflow",
    action="Analyse a task score",
)
EXAMPLES = (
    Example(
        name="writing_test",
        about="A simulated language test of 1,450 candidates: is a writing task fair to those without a degree?",
        choices={
            "item": "Email_Task",
            "group": "Education",
            "focal": "No degree",
            "ability": ["Essay_Task", "Listening", "Reading", "Speaking"],
        },
        rest="covariates",
    ),
    Example(
        name="high_school_writing",
        about=(
            "Real scores of 200 high school seniors: do boys and girls of the same verbal ability, judged by "
            "reading and social studies, score alike in writing?"
        ),
        choices={
            "item": "write",
            "group": "gender",
            "focal": "male",
            "ability": ["read", "socst"],
            "covariates": ["race", "ses", "schtyp", "prog"],
            "trait": "verbal ability",
        },
    ),
)
ROLES = roles_step(
    Columns(
        option="item",
        label="Task",
        hint="The score to examine, or several.",
        several=True,
        lone=True,
        holds=Holds.ANSWERS,
        ask="Choose the task to examine.",
    ),
    GROUP,
    ABILITY,
    Columns(
        option="covariates",
        label="Background",
        hint="What to match the groups on.",
        several=True,
        holds=Holds.BACKGROUND,
    ),
    *ABOUT_ABILITY,
    Columns(
        option="rater",
        label="Rater",
        hint="If there is a row for each rating. The raters' severity is then taken out.",
        holds=Holds.RATERS,
        folded=True,
    ),
    Columns(
        option="sets",
        label="Ready-made matched sets",
        hint="If you have matched people already.",
        holds=Holds.CLUSTERS,
        folded=True,
    ),
)
COVARIATES = Step(
    key="covariates",
    label="Covariates",
    title="Screen the covariates (step 1.1)",
    why="Covariates describe people's background, and are used to find comparable people across the groups. "
    "Very rare answers make that search unstable, so they are set aside or pooled.",
    inputs=[
        Number(option="min_share", label="Smallest share for an answer", hint="0.05 is 5%. Zero keeps everything.")
    ],
    page=unless_audit(_covariates, "covariates", "data"),
)
MATCHING = Step(
    key="matching",
    label="Matching",
    title="Match the groups and check the balance (steps 1.2 and 1.3)",
    why="Matching puts people with a similar background side by side, so that background cannot pass for DIF. "
    "Choose the method by its balance, before you have seen any result.",
    inputs=[
        Menu(
            option="method",
            label="Method",
            choices={"Full matching": "full", "Pair matching": "pair"},
            hint="Full matching keeps everyone.",
        ),
        Number(
            option="max_ratio",
            label="Most partners for one person",
            hint="Caps the sets in both directions.",
            blank="Automatic",
        ),
        Number(option="ratio", label="Partners for each person", hint="For each member of the smaller group."),
        Menu(
            option="distance",
            label="Distance",
            choices={"Propensity score": "propensity", "Mahalanobis": "mahalanobis"},
            folded=True,
        ),
        Number(
            option="caliper",
            label="Caliper",
            hint="The widest gap allowed, in SDs of the propensity score.",
            blank="None",
            folded=True,
        ),
        Number(option="seed", label="Seed", hint="Decides between equally good matches.", folded=True),
        Columns(
            option="exact",
            label="Match exactly on",
            hint="Partners must share these.",
            several=True,
            holds=Holds.BACKGROUND,
            folded=True,
        ),
    ],
    page=sections("matching"),
)
MODELS = Step(
    key="models",
    label="Models",
    title="Test for DIF on the matched people (steps 2.1 to 2.4)",
    why="Four models add ability, group and their interaction in turn, to see what each contributes. "
    "They can raise false alarms, so a calibrated test follows them.",
    page=sections("models", "tests", "severity"),
)
SENSITIVITY = Step(
    key="sensitivity",
    label="Sensitivity",
    title="Ask what hidden bias could do (step 2.5)",
    why="Matching cannot balance what was never measured. "
    "This shows how strong an unmeasured difference would have to be to change the conclusion.",
    inputs=[
        Menu(
            option="alternative",
            label="Direction of the concern",
            choices={
                "Either direction": "two-sided",
                "Focal group scores lower": "less",
                "Focal group scores higher": "greater",
            },
            hint="Choose it from theory, not from the result.",
        )
    ],
    page=sections("sensitivity"),
)
GUIDE = Guide(
    card=CARD,
    examples=EXAMPLES,
    steps=(START, data_step(), ROLES, VALUES, COVARIATES, MATCHING, MODELS, SENSITIVITY, REPORT),
)
