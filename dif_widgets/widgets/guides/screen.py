"""The screen in the wizard."""

from dif_widgets.verdict.vocabulary import CALIBRATED
from dif_widgets.widgets.model.columns.advice import Holds
from dif_widgets.widgets.model.guide import Card, Example, Guide, Step
from dif_widgets.widgets.model.inputs import Columns, Input, ItemTraits, Menu, Number, Parts, Tick, Ticks
from dif_widgets.workflows.screen.options import ETS
from dif_widgets.workflows.screen.registry import METHODS

from .background import BACKGROUND, MATCHING_STEPS
from .pages import sections
from .roles import GROUP
from .scoring import SCORED_VALUES
from .steps import REPORT, START, data_step, roles_step

CARD = Card(
    title="Answers to a whole test",
    about="Many items, each right or wrong or on a rating scale. You want to know which of them to look at more "
    "closely.",
    method="Item screen",
    action="Screen a whole test",
)
EXAMPLES = (
    Example(
        name="maths_quiz",
        about="A simulated maths quiz of 4,000 pupils: which of its 20 items are unfair to learners of English?",
        choices={"group": "English", "focal": "Learner"},
        rest="items",
    ),
    Example(
        name="neuroticism_scale",
        about=(
            "A real neuroticism scale, answered by 2,800 people: which of its five ratings work differently for "
            "women and men?"
        ),
        choices={"group": "gender", "focal": "Women", "trait": "neuroticism"},
        rest="items",
    ),
)
DATA = data_step(
    "You need a row for each person, with a column for each item and one for the group. A row for each answer works "
    "too."
)
ROLES = roles_step(
    Columns(
        option="items",
        label="Items",
        hint="All the items of the test.",
        several=True,
        holds=Holds.ANSWERS,
        ask="Choose the items to screen.",
    ),
    GROUP,
    BACKGROUND,
    Columns(
        option="ability",
        label="Ability",
        hint="A fair external score to compare people on.",
        several=True,
        lone=True,
        holds=Holds.SCORES,
        folded=True,
    ),
    Columns(
        option="cluster",
        label="Cluster",
        hint="If people were sampled by school or region.",
        holds=Holds.CLUSTERS,
        folded=True,
    ),
    Columns(option="booklet", label="Booklet", hint="If people were shown different items.", folded=True),
    why="A gap between groups is DIF only if it remains among equally able people. The items themselves show who "
    "those are, so choose every item of the test, and the group. No separate score is needed.",
)
TITLES = {method.title: name for name, method in METHODS.items()}
CHOICES = Step(
    key="methods",
    label="Methods",
    title="Choose the methods and the rule",
    why="An item response model predicts each answer from the person's other answers, and the calibrated test asks "
    "whether a group does better or worse than predicted. Everyone counts, on the items that they answered. Classical "
    "methods can be shown beside it.",
    inputs=[
        Input(option="scales", label="Scales"),
        Parts(option="bundles", label="Does the test have parts, such as subscales or passages?"),
        Menu(
            option="rule",
            label="Flag items by",
            choices={"The calibrated test": CALIBRATED, "Every ETS class B or C": ETS} | TITLES,
            hint="Keep this unless your programme has a policy of its own.",
        ),
        Number(
            option="cut_score",
            label="Passing score",
            blank="None",
            hint="The lowest total that passes, to see the effect on pass rates.",
        ),
        Ticks(option="methods", label="Methods", choices=TITLES, hint="These are shown beside the verdict."),
        ItemTraits(
            option="item_traits",
            label="Traits of the items",
            hint="Optional: what may explain DIF, such as an item's format or its length. Give every item a word or a "
            "number, or upload a table with a column of item names and a column for each trait.",
        ),
        Menu(
            option="p_adjust",
            label="Adjustment for many items",
            choices={"Benjamini-Hochberg": "fdr_bh", "Holm": "holm", "None": "none"},
            folded=True,
        ),
        Menu(
            option="rating_model",
            label="Model for ratings",
            choices={"As the data show": None, "Graded response": "graded", "Partial credit": "partial_credit"},
            folded=True,
        ),
        Menu(
            option="guessing",
            label="Guessing",
            choices={"As the data show": None, "People can guess": True, "Nobody guesses": False},
            folded=True,
        ),
        Menu(
            option="irt_model",
            label="Model for the IRT methods",
            choices={"Two parameters": "2PL", "One parameter": "1PL", "Three, with guessing": "3PL"},
            folded=True,
        ),
        Menu(
            option="score",
            label="Classical matching score",
            choices={"Total score": "total", "Without the item itself": "rest"},
            folded=True,
        ),
        Tick(
            option="purify",
            label="Purify the matching score",
            hint="Takes flagged items out of the classical methods' score.",
            folded=True,
        ),
        Columns(
            option="anchor",
            label="Anchor items",
            hint="Items that you trust to be fair. By default they are found for you.",
            several=True,
            folded=True,
        ),
    ],
    page=sections("item_analysis", "scores", "invariance", "model", "data"),
)
ITEMS = Step(
    key="items",
    label="Items",
    title="Look through the items",
    why="An item needs review only if its gap is both significant and large enough to matter. "
    "Click a row or a point to see an item's curves, and record what to do with it. The report prints your decisions.",
    page=sections(
        "overview",
        "parts",
        "relative",
        "pooled",
        "background",
        "trends",
        "course",
        "change",
        "impact",
        "score_changes",
        "skipping",
        "crossed",
        "agreement",
        "tests",
    ),
)
GUIDE = Guide(
    card=CARD,
    examples=EXAMPLES,
    steps=(START, DATA, ROLES, SCORED_VALUES, *MATCHING_STEPS, CHOICES, ITEMS, REPORT),
)
