"""The multilevel workflow in the wizard."""

from dif_widgets.present.document.blocks import Block
from dif_widgets.progress import Progress, working_on
from dif_widgets.widgets.model.columns.advice import Holds
from dif_widgets.widgets.model.guide import Card, Example, Guide, Step
from dif_widgets.widgets.model.inputs import Columns, Menu
from dif_widgets.widgets.model.work import Work

from .pages import sections, unless_audit
from .roles import GROUP
from .series import ABILITY, ABOUT_ABILITY, REPORT, VALUES
from .steps import START, data_step, roles_step


def _sample(work: Work, progress: Progress) -> list[Block]:
    from dif_widgets.present.multilevel.sample import sample

    with working_on(progress, "Counting people"):
        study = work.prepared()
    return sample(study, study.notes)


CARD = Card(
    title="A yes/no answer, from people in clusters",
    about="Such as a survey question asked in many regions or schools. You also have a score for the trait behind it. "
    "Rating scales work here too.",
    method="Multilevel model series",
    action="Analyse a yes/no answer",
)
EXAMPLES = (
    Example(
        name="health_survey",
        about=("A simulated survey of 59,069 people: does a question on sadness work alike in large and small cities?"),
        choices={
            "item": "ADDPREV",
            "group": "PDEN10",
            "focal": 1,
            "reference": 2,
            "ability": "KSSLR6MON",
            "target": 1,
            "missing": {"ADDPREV": [85, 94, 97, 98, 99]},
            "cluster": "IREDUHIGHST2",
            "trait": "distress",
        },
    ),
    Example(
        name="prayer_survey",
        about=(
            "A real survey of 64,600 adults across the US states: do equally religious women and men answer a "
            "question on prayer alike?"
        ),
        choices={
            "item": "prayerfreq",
            "group": "gender",
            "focal": "Women",
            "ability": ["religimp", "churchatd"],
            "cluster": "state",
            "trait": "religiosity",
        },
    ),
)
ROLES = roles_step(
    Columns(
        option="item",
        label="Question",
        hint="The answer to examine.",
        holds=Holds.ANSWERS,
        ask="Choose the question to examine.",
    ),
    GROUP,
    ABILITY,
    Columns(
        option="cluster",
        label="Cluster",
        hint="Such as school or region.",
        holds=Holds.CLUSTERS,
        ask="Choose the column that says which cluster each person is in.",
    ),
    *ABOUT_ABILITY,
    Columns(
        option="covariates",
        label="Respondent covariates",
        hint="Also hold these equal.",
        several=True,
        holds=Holds.BACKGROUND,
        folded=True,
    ),
    Columns(
        option="cluster_covariates",
        label="Cluster covariates",
        hint="Traits that may explain DIF.",
        several=True,
        holds=Holds.BACKGROUND,
        folded=True,
    ),
    Menu(
        option="random_slopes",
        label="Random slopes",
        choices={"None": None, "Group": ["group"], "Ability": ["ability"], "Ability and group": ["ability", "group"]},
        hint="Effects that may differ by cluster in Models 1 and 2.",
        folded=True,
    ),
)
SAMPLE = Step(
    key="sample",
    label="Sample",
    title="Check who is analysed",
    why="Every dropped row narrows whom the result speaks for. "
    "The clusters matter too: few or lopsided clusters make any conclusion less certain.",
    page=unless_audit(_sample, "data"),
)
MODELS = Step(
    key="models",
    label="Models",
    title="Fit the model series (Models 0 to 3)",
    why="People in one cluster tend to answer alike, and ignoring that can hide DIF or invent it. "
    "The series adds ability, group and their interaction, and ends with a model that ignores the clusters.",
    page=sections("models"),
)
EFFECTS = Step(
    key="effects",
    label="Effects",
    title="Compare the estimates",
    why="Different methods can disagree about the same gap, and the calibrated test is the one to rely on. "
    "The gap may also differ from one cluster to the next.",
    page=sections("tests", "clusters"),
)
GUIDE = Guide(card=CARD, examples=EXAMPLES, steps=(START, data_step(), ROLES, VALUES, SAMPLE, MODELS, EFFECTS, REPORT))
