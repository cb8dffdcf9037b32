"""What is said of a table's shape and of its values holds for that table alone, and never follows to another unasked.

Last year's key, or its row for the key, would score this year's answers wrongly and without a word.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .data_source import DataSource
from .draft import Draft
from .guide import Guides

SHAPES = ("long", "occasion")  # each comes with its `person`


def _coding(guides: Guides) -> set[str]:
    """Return the options that say what values mean, in any workflow."""
    steps = (step for guide in guides.by_name.values() for step in guide.steps)
    return {option for step in steps if step.key == "values" for option in step.options}


def _shape(choices: Mapping[str, Any]) -> dict[str, Any]:
    said = {name: choices[name] for name in (*SHAPES, "person") if name in choices}
    return said if said.keys() & SHAPES else {}


def _without(choices: Mapping[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: value for name, value in choices.items() if name not in names}


def _fits(draft: Draft, data: DataSource) -> bool:
    long = draft.options.get("long", {})
    return all(map(data.has, long.values())) and not draft.absent_columns(data)


def moved_to(data: DataSource, draft: Draft, guides: Guides) -> Draft:
    """Return the draft for these data. Other data get only its roles and methods, and earlier data all that they had.

    Choices that came without data, as from a spec, belong to the first data that have their columns.
    """
    if draft.origin is None:
        return replace(draft, origin=data.origin) if _fits(draft, data) else draft
    if draft.origin == data.origin:
        return draft
    aside = {**draft.put_aside, draft.origin: replace(draft, put_aside={})}
    earlier = aside.pop(data.origin, None)
    if earlier and earlier.workflow is draft.workflow:
        return replace(earlier, put_aside=aside)
    choices = _without(draft.choices, {*_coding(guides), *_shape(draft.choices)})
    return replace(draft, choices=choices, origin=data.origin, put_aside=aside)


def on_offer(data: DataSource, draft: Draft, guides: Guides) -> tuple[str, dict[str, Any]] | None:
    """Return the latest other table whose values the user coded, and the changes that apply that coding here.

    Nothing is on offer if these data have a coding already, or lack the columns.
    """
    coding = _coding(guides)
    others = (other for other in reversed(list(draft.put_aside.values())) if coding & other.options.keys())
    if not draft.workflow or coding & draft.options.keys() or not (other := next(others, None)):
        return None
    # What was said of a role's columns does not hold for other columns.
    inputs = [entry for step in guides.of(draft.workflow).steps for entry in step.inputs]
    roles = {role: draft.choices.get(role) for role in draft.workflow.roles()}
    said = {name: value for name, value in other.edited(roles, inputs).choices.items() if name in coding}
    fitting = (changes for changes in (said, said | _shape(other.choices)) if _fits(draft.edited(changes, ()), data))
    changes = next(fitting, None)
    return (str(other.origin), changes) if changes else None
