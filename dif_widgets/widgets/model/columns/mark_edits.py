"""Turning a new mark on a column's values into changes to the wizard's choices."""

from typing import Any

from dif_widgets.names import Level, fold
from dif_widgets.options.groupings import must_name_groups

from .groupings import one_or_list, with_sides
from .marks import ValueMarks

Changes = dict[str, Any]
OPPOSITE = {"focal": "reference", "reference": "focal", "target": "other", "other": "target"}


def with_mark(coding: ValueMarks, indices: list[int], mark: str) -> Changes:
    """Return the changes to the choices that give the values at these indices the mark."""
    marks = coding.marked | _displaced(coding, indices, mark) | dict.fromkeys(indices, mark)

    def having(option: str) -> list[Level]:
        return [coding.values[index] for index in sorted(marks) if marks[index] == option]

    def not_in_this_column(option: str) -> list[Level]:
        return [value for value in coding.declared(option) if not coding.column.level_indices(value)]

    changes: Changes = {}
    for option in coding.offered.keys() & set(coding.own_options):
        values = not_in_this_column(option) + having(option) if coding.one_of_several else having(option)
        changes[option] = (values or None) if option == "other" else one_or_list(values)
    if changes and coding.role == "group":
        changes = with_sides(coding.choices, (coding.column.name,), changes)
    if coding.ranked_by_hand:
        order = [index for index in coding.order if index not in indices]
        if mark != "missing":
            order[int(mark) : int(mark)] = indices
        changes["order"] = [coding.values[index] for index in order]
    real = [coding.values[index] for index in coding.suspects if marks.get(index) == "valid"]
    changes["missing"] = _by_column(coding, "missing", having("missing") + not_in_this_column("missing"))
    changes["valid"] = _by_column(coding, "valid", real)
    return changes


def _displaced(coding: ValueMarks, indices: list[int], mark: str) -> dict[int, str]:
    """Return the new marks of other values, where only one value can have this mark."""
    if OPPOSITE.get(mark) not in coding.offered:
        return {}
    if len(coding.answers) == 2 and set(indices) <= set(coding.answers):
        return dict.fromkeys(coding.answers, OPPOSITE[mark])
    holders = [index for index, own in coding.marked.items() if own == mark]
    if not must_name_groups(coding.choices):
        return dict.fromkeys(holders, "focal") if mark == "reference" else {}
    return dict.fromkeys(holders, "") if mark == "focal" and coding.workflow.max_focal_groups == 1 else {}


def _by_column(coding: ValueMarks, option: str, codes: list[Level]) -> dict[str, Any]:
    name = coding.column.name
    others = {other: kept for other, kept in coding.choices.get(option, {}).items() if fold(other) != fold(name)}
    return others | {name: codes}


def with_kind(kind: str) -> Changes:
    return {"kind": kind, "target": None, "other": None, "order": None}


def with_order_confirmed(coding: ValueMarks) -> Changes:
    return {"order": [coding.values[index] for index in coding.order]}
