"""The steps that every workflow has."""

from functools import partial

from dif_widgets.widgets.model.guide import Step
from dif_widgets.widgets.model.inputs import CovariateKinds, Groupings, Input, Long, Occasions, Wording

from . import blockers, pages
from .roles import SHARED

ONE_ITEM = (
    "You need a row for each person or each answer, with a column for the item, one for the group and at least one "
    "for ability. Raters' marks have a row for each rating."
)
CHOOSE_ABILITY = (
    "A gap between groups is DIF only if it remains among people of equal ability. "
    "So choose a measure of ability that is close to what the item tests and that you trust to be fair."
)
START = Step(
    key="start",
    label="Start",
    title="What kind of score do you have?",
    why="Differential item functioning (DIF) is when a task or question treats equally able people from two groups "
    "differently. The kind of score decides how equally able people can be found and compared.",
    blocker=blockers.on_start,
)
VALUES = Step(
    key="values",
    label="Values",
    title="Say what the values mean",
    why="The focal group is the one you are concerned about, and the reference group is the one it is compared with. "
    "Codes such as 99 for “no answer” would distort the result if they were read as real values.",
    inputs=[
        Input(option="focal", label="Focal group", about="group"),
        Input(option="reference", label="Reference group", about="group"),
        Input(option="kind", label="Kind of item", about="item"),
        Input(option="target", label="Answer of interest", about="item"),
        Input(option="other", label="Another answer", about="item"),
        Input(option="order", label="Order", about="item"),
        Input(option="missing", label="Missing"),
        Input(option="valid", label="Real value"),
        Groupings(option="bands", label="Cut points"),
        Input(option="trends", label="Test along the amount"),
        Wording(option="labels", label="Wording in the report"),
    ],
    page=pages.load,
    follows_edits=False,
    blocker=blockers.on_values,
)
COVARIATE_KINDS = (
    CovariateKinds(option="categorical", label="Categories"),
    Input(option="quantities", label="Amounts"),
)
REPORT = Step(
    key="report",
    label="Report",
    title="The verdict, and your report",
    why="The verdict rests on a rule that keeps false alarms rare, and it gives the size of any DIF as well as its "
    "significance. The report opens with this answer and then sets out the data, method, tables and limits.",
    page=pages.sections("answer"),
)


def data_step(needed: str = ONE_ITEM) -> Step:
    """Return the Data step. `needed` says which rows and columns the workflow takes."""
    return Step(
        key="data",
        label="Data",
        title="Get your data",
        why=f"{needed} Check the preview, because everything that follows depends on the file being read as you "
        "meant it.",
        inputs=[
            Input(option="sheet", label="Sheet, data frame or file"),
            Input(option="header_row", label="Row with the column names"),
            Input(option="decimal", label="Decimal mark"),
            Input(option="encoding", label="Text encoding"),
            Input(option="positions", label="Fixed-width columns"),
            Input(option="split", label="Column with the string"),
            Input(option="join", label="Second file"),
            Long(option="long", label="A row for each answer"),
            Occasions(option="occasion", label="Occasion"),
        ],
        blocker=blockers.on_data,
    )


def roles_step(*inputs: Input, why: str = CHOOSE_ABILITY) -> Step:
    own = {entry.option for entry in inputs}
    asked = [*inputs, *(entry for entry in SHARED if entry.option not in own)]
    return Step(
        key="roles",
        label="Roles",
        title="Say which column is which",
        why=why,
        inputs=asked,
        blocker=partial(blockers.on_roles, asked),
    )
