"""The screen's Values step, which also asks for the answer key and how blanks are scored."""

from dataclasses import replace

from dif_widgets.options.kinds import Blanks
from dif_widgets.widgets.model.inputs import COMPARE, AnswerKey, BlanksMenu, Number

from . import blockers
from .steps import COVARIATE_KINDS, VALUES

FORMS = "Type or paste the answers in order, as in ACADB, or a line for each item, as in “Q1: A”. "
SPECIAL_ANSWERS = "“BC” needs both marks, “B or C” accepts either, and “20=2, 10=1” gives points. Tab confirms."


SCORED_VALUES = replace(
    VALUES,
    inputs=[
        *(entry for entry in VALUES.inputs if entry.option != "labels"),
        COMPARE,
        *COVARIATE_KINDS,
        AnswerKey(option="key", label="Answer key, if the items hold the options chosen", hint=FORMS + SPECIAL_ANSWERS),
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
    blocker=blockers.on_values_and_key,
)
