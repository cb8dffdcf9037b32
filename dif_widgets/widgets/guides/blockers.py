"""What is still to be chosen or mended on a step, before the later steps open."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dif_widgets.data.checks.unkeyed import holds_letters
from dif_widgets.data.columns.column import Column
from dif_widgets.errors import DIFError, SpecError, listing, quoted
from dif_widgets.widgets.model.covariates import covariate_columns, needs_a_kind
from dif_widgets.widgets.model.guide import Situation, Unfinished
from dif_widgets.widgets.model.inputs import Columns, Input, worded

ROWS_LOOKED_AT = 1000  # for letters among the answers


def on_start(now: Situation) -> DIFError | None:
    return None if now.draft.workflow else Unfinished("Choose a kind of score.")


def on_data(now: Situation) -> DIFError | None:
    if not now.data:
        return Unfinished("Load some data.")
    try:
        now.draft.shaped(now.data)
    except DIFError as error:
        return DIFError(str(error), "long")
    return None


def on_roles(inputs: Sequence[Input], now: Situation) -> DIFError | None:
    draft, asked = now.draft, {entry.option for entry in inputs}
    if not (draft.workflow and now.data):
        return None
    for role, names in draft.absent_columns(now.data).items():
        return DIFError(f"These data have no column {listing(map(quoted, names), 3, 'or')}.", role)
    # Only this step's own choices count, so that one on a later step cannot close the way to itself.
    own = replace(draft, choices={name: value for name, value in draft.options.items() if name in asked})
    for entry in inputs:
        if entry.option in own.needed:
            ask = worded(entry.ask, draft.choices) if isinstance(entry, Columns) else ""
            return Unfinished(ask or own.needed[entry.option] or f"Choose {quoted(entry.label)}.", entry.option)
    stand_ins: dict[str, Any] = {"focal": "any"} if "focal" in own.needed else {}
    try:
        draft.workflow(**(own.options | stand_ins))
    except SpecError as error:
        if error.field in asked:
            return error
    return None


def on_values(now: Situation) -> DIFError | None:
    if "focal" in now.draft.needed:
        return Unfinished("Mark one value of the group column as focal.", "focal")
    return None


def on_values_and_key(now: Situation) -> DIFError | None:
    """Ask for the focal group and about any covariates, and then for a key if the items hold letters."""
    if found := on_values_and_covariates(now):
        return found
    data = now.data
    said = now.draft.options.keys() & {"key", "key_row", "kind", "order", "target"}
    if data and not said:
        head = data.head.head(ROWS_LOOKED_AT)
        if any(holds_letters(Column(head, item)) for item in now.draft.named("items") if data.has(item)):
            return Unfinished("Give the answer key, or say what the letters mean.", "key")
    return None


def on_values_and_covariates(now: Situation) -> DIFError | None:
    """Ask for the focal group, and then whether newly picked covariates are amounts or categories."""
    if found := on_values(now):
        return found
    draft, work = now.draft, now.work
    if not work or draft.newly_picked.isdisjoint(draft.scopes["categorical"].columns):
        return None
    if not work.loaded:
        return Unfinished("Check the values of the background columns.")
    asked = [quoted(column.name) for column in covariate_columns(draft, work) if needs_a_kind(draft, column)]
    return Unfinished(f"Amounts or categories? Say which for {listing(asked, 3)}.") if asked else None
