"""Every check on a user's table, in order. They run once, before any model is fitted.

Each stops the analysis with a message that names the column and the way out. None changes what is read.
"""

import numpy as np
import pandas as pd

from dif_widgets.data.columns.amounts import is_an_amount
from dif_widgets.data.reading import Selection, responses_of, select
from dif_widgets.data.responses import Responses
from dif_widgets.options.base import Spec
from dif_widgets.options.groupings import holds_amounts
from dif_widgets.progress import still_working

from .final_marks import refuse_final_marks
from .occasions import refuse_false_occasions
from .repeats import refuse_repeats
from .score_codes import refuse_score_codes
from .stray_answers import refuse_stray_answers
from .suspects import refuse_codes_and_wild_values, refuse_undeclared
from .totals import refuse_totals
from .unkeyed import refuse_option_numbers, refuse_unkeyed


def checked_responses(spec: Spec, table: pd.DataFrame) -> Responses:
    """Read a user's table, and stop wherever it may not be what it seems."""
    selection = select(spec, table)
    columns, keys, rows = selection.columns, selection.keys, selection.rows
    still_working()
    refuse_totals(spec, columns, rows)
    refuse_score_codes(spec, selection.unkeyed)
    refuse_codes_and_wild_values(spec, columns, rows, keys)
    still_working()
    refuse_repeats(spec, selection.data, columns, rows, selection.groups.codes)
    refuse_stray_answers(spec, keys, rows)
    refuse_unkeyed(spec, selection.unkeyed, keys)
    still_working()
    responses = responses_of(selection)
    refuse_option_numbers(spec, responses.items)
    if spec.named("rater"):
        refuse_final_marks(responses)
    if spec.named("occasion"):
        refuse_false_occasions(responses)
    _refuse_suspect_amounts(selection)
    return responses


def _refuse_suspect_amounts(selection: Selection) -> None:
    """Check the covariates whose numbers are amounts, and the groupings that are in bands or trends."""
    spec = selection.spec
    covariates = (*spec.named("covariates"), *spec.named("cluster_covariates"))
    for name, column in selection.columns.items():
        if holds_amounts(vars(spec), name):
            refuse_undeclared(spec, column, np.flatnonzero(~column.absent))
        elif name in covariates:
            rows = selection.rows[~column.absent[selection.rows]]
            if rows.size and is_an_amount(spec, column, rows):
                refuse_undeclared(spec, column, rows)
