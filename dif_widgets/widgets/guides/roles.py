"""The roles that several workflows ask for in the same words."""

from dif_widgets.widgets.model.columns.advice import Holds
from dif_widgets.widgets.model.inputs import Columns, GroupColumns, Number, Phrase, Tick

GROUP = GroupColumns(
    option="group",
    label="Group",
    hint="The groups to compare, such as gender. Tick several columns for one audit over them all.",
    several=True,
    lone=True,
    holds=Holds.GROUPS,
    ask="Choose the column that says which group each person is in.",
)
SURVEY = (
    Columns(
        option="weights", label="Survey weights", hint="To describe the population.", holds=Holds.WEIGHTS, folded=True
    ),
    Columns(option="strata", label="Survey strata", hint="From the sampling design.", folded=True),
    Columns(option="psu", label="Sampling units (PSU)", hint="From the sampling design.", folded=True),
    Columns(
        option="replicates",
        label="Replicate weights",
        hint="In place of strata and units.",
        several=True,
        holds=Holds.WEIGHTS,
        folded=True,
    ),
    Number(
        option="replicate_multiplier",
        label="Replicates' multiplier",
        hint="The publisher's figure as a decimal, such as 0.05 for 4/80.",
        blank="Implied by the weights",
        folded=True,
    ),
)
# Every Roles step ends with those of these that its spec has, unless it asks for them in words of its own.
SHARED = (
    Phrase(
        option="trait",
        label="What is measured?",
        hint="What a higher score means more of, such as “anxiety” or “reading skill”. The report uses this word.",
    ),
    Columns(
        option="person", label="Person", hint="An ID, if a person may have several rows.", holds=Holds.IDS, folded=True
    ),
    Columns(
        option="occasion",
        label="Occasion",
        hint="If the same people answered more than once. Make it the group too, to test for drift.",
        holds=Holds.GROUPS,
        folded=True,
    ),
    *SURVEY,
    Tick(
        option="distinct_people",
        label="Every row is a different person",
        hint="Even if some rows look like repeats.",
        folded=True,
    ),
    Number(option="alpha", label="False-alarm rate (alpha)", folded=True),
)
