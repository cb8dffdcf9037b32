"""Edits to the groupings that keep what was said about each of them."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from dif_widgets.options.fields import as_tuple
from dif_widgets.options.groupings import (
    ALL,
    Grouping,
    groupings_in,
    has_no_reference,
    must_name_groups,
    name_of,
    said_of,
)

SIDES = ("focal", "reference")


def one_or_list(values: Sequence[Any]) -> Any:
    """Return values as a spec holds them: one by itself, several as a list, and none as None."""
    return values[0] if len(values) == 1 else list(values) or None


def with_groupings(choices: Mapping[str, Any], groupings: Sequence[Grouping], as_list: bool = False) -> dict[str, Any]:
    """Return the changes that select these groupings. One column alone is one comparison, unless wanted `as_list`."""
    listed = list(map(one_or_list, groupings))
    alone = len(listed) == 1 and isinstance(listed[0], str) and not (as_list or has_no_reference(choices))
    kept = {name for grouping in groupings for name in grouping}
    bands = {name: cuts for name, cuts in choices.get("bands", {}).items() if name in kept}
    crossed = {name for grouping in groupings if len(grouping) > 1 for name in grouping}
    trends = [name for name in choices.get("trends", ()) if name in kept - crossed]
    group = listed[0] if alone else listed or None
    return _keeping_sides(choices, {"group": group, "bands": bands or None, "trends": trends or None})


def with_no_reference(choices: Mapping[str, Any], wanted: bool, as_list: bool) -> dict[str, Any]:
    """Return the changes that set every group against the others, or against a reference again."""
    compare = {"compare": ALL if wanted else None}
    return with_groupings({**choices, **compare}, groupings_in(choices), as_list) | compare | dict.fromkeys(SIDES)


def with_bands(choices: Mapping[str, Any], column: str, cuts: Any) -> dict[str, Any]:
    """Return the changes that cut a column into bands, and forget the groups named by its old values or bands."""
    bands = {name: own for name, own in (choices.get("bands", {}) | {column: cuts}).items() if own}
    return _keeping_sides(choices, {"bands": bands or None}, forget=column)


def with_trend(choices: Mapping[str, Any], column: str, wanted: bool) -> dict[str, Any]:
    """Return the changes that make a column an amount or undo that. An amount has no bands, crossings or sides."""
    trends = [*(name for name in choices.get("trends", ()) if name != column), *([column] if wanted else [])]
    changes: dict[str, Any] = {"trends": trends or None}
    if wanted:
        changes["bands"] = {name: cuts for name, cuts in choices.get("bands", {}).items() if name != column} or None
        parted = [[(name,) for name in one] if column in one else [one] for one in groupings_in(choices)]
        if (groupings := list(dict.fromkeys(chain(*parted)))) != groupings_in(choices):
            changes["group"] = list(map(one_or_list, groupings))
    return _keeping_sides(choices, changes, forget=column)


def with_sides(choices: Mapping[str, Any], grouping: Grouping, sides: Mapping[str, Any]) -> dict[str, Any]:
    """Return the changes that set `focal` or `reference` for one grouping."""
    if must_name_groups(choices):
        return dict(sides)
    said = {side: _by_grouping(choices, side) | {name_of(grouping): levels} for side, levels in sides.items()}
    return {
        side: {name: levels for name, levels in own.items() if levels is not None} or None for side, own in said.items()
    }


def _by_grouping(choices: Mapping[str, Any], side: str) -> dict[str, Any]:
    said = {name_of(grouping): said_of(choices.get(side), grouping) for grouping in groupings_in(choices)}
    return {name: levels for name, levels in said.items() if levels is not None}


def _keeping_sides(choices: Mapping[str, Any], changes: dict[str, Any], forget: str | None = None) -> dict[str, Any]:
    after = {**choices, **changes}
    names = [name_of(grouping) for grouping in groupings_in(after) if forget not in grouping]
    for side in SIDES:
        kept = {name: levels for name, levels in _by_grouping(choices, side).items() if name in names}
        changes[side] = next(iter(kept.values()), None) if must_name_groups(after) else kept or None
    if must_name_groups(after) and not must_name_groups(choices) and len(as_tuple(changes["focal"])) > 1:
        changes["focal"] = None  # not every workflow takes several
    return changes
