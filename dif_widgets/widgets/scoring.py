"""Asking for the answer key, and how blanks are scored."""

from dataclasses import replace
from typing import TYPE_CHECKING

from dif_widgets.data.checks.unkeyed import holds_letters
from dif_widgets.data.columns.column import Column
from dif_widgets.errors import DIFError
from dif_widgets.options.kinds import Blanks

from . import blockers
from .controls import Unfinished
from .inputs import Number
from .steps import VALUES
from .views.answer_key import AnswerKey
from .views.blanks import BlanksMenu

if TYPE_CHECKING:
    from .state import WizardState

FORMS = "Type or paste the answers in order, as in ACADB, or a line for each item, as in “Q1: A”. "
MARKS = "“BC” needs both marks, “B or C” accepts either, and “20=2, 10=1” gives points. Tab confirms."
ROWS_LOOKED_AT = 1000


def _blocker(state: "WizardState") -> DIFError | None:
    if found := blockers.on_values(state):
        return found
    data = state.data
    said = state.draft.options.keys() & {"key", "key_row", "kind", "order", "target"}
    if data and not said:
        head = data.head.head(ROWS_LOOKED_AT)
        if any(holds_letters(Column(head, item)) for item in state.draft.named("items") if data.has(item)):
            return Unfinished("Give the answer key, or say what the letters mean.", "key")
    return None


SCORED_VALUES = replace(
    VALUES,
    inputs=[
        *(entry for entry in VALUES.inputs if entry.option != "labels"),
        AnswerKey(option="key", label="Answer key, if the items hold the options chosen", hint=FORMS + MARKS),
        Number(
            option="key_row",
            label="Or the key's row in the data",
            blank="None",
            hint="1 is the first row under the column names. That row is then no person.",
        ),
        BlanksMenu(
            option="blanks",
            label="Blanks and missing codes count as",
            choices={
                "Missing": Blanks.MISSING.value,
                "Wrong": Blanks.WRONG.value,
                "Wrong, unless not reached": Blanks.WRONG_UNTIL_LAST.value,
            },
            hint="Not reached is after a person's last answer. Items outside their booklet are never wrong.",
        ),
        *(entry for entry in VALUES.inputs if entry.option == "labels"),
    ],
    blocker=_blocker,
)
