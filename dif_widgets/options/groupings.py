"""The options that say who is compared with whom: one grouping or several, in bands or crossed."""

import math
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from dif_widgets.errors import SpecError, quoted
from dif_widgets.names import fold, spelled_in

from . import checks as check
from .fields import as_tuple

CROSS = " × "
ALL = "all"  # as `compare`: every group against what the groups agree on
LEVELS = check.one_or_several(check.level)
Grouping = tuple[str, ...]  # its columns; several are crossed


def name_of(grouping: Grouping) -> str:
    return CROSS.join(grouping)


def groupings_in(chosen: Mapping[str, Any]) -> list[Grouping]:
    return [as_tuple(one) for one in as_tuple(chosen.get("group"))]


def must_name_groups(chosen: Mapping[str, Any]) -> bool:
    """Say whether the groups must be named.

    Those of a list of groupings or of an amount are found in the data, and so are all groups unless `focal` lists them.
    """
    if has_no_reference(chosen) and isinstance(chosen.get("focal"), Mapping | None):
        return False
    return not (isinstance(chosen.get("group"), list | tuple) or chosen.get("bands") or chosen.get("trends"))


def is_a_trend(chosen: Mapping[str, Any], column: str) -> bool:
    return fold(column) in map(fold, as_tuple(chosen.get("trends")))


def holds_amounts(chosen: Mapping[str, Any], column: str) -> bool:
    """Say whether a column of `group` holds amounts, for bands or a trend, so that its values are no groups."""
    return is_a_trend(chosen, column) or spelled_in(chosen.get("bands") or {}, column) is not None


def has_no_reference(chosen: Mapping[str, Any]) -> bool:
    return chosen.get("compare") == ALL


def said_of(said: Any, grouping: Grouping) -> Any:
    """Return what `focal` or `reference` says about one grouping."""
    if not isinstance(said, Mapping):
        return said
    return said.get(spelled_in(said, name_of(grouping)))


def check_group(option: str, value: Any) -> Any:
    checked = check.one_or_several(check.one_or_several(check.name))(option, value)
    seen = set()
    for grouping in groupings_in({"group": checked}):
        if (columns := frozenset(map(fold, grouping))) in seen:
            raise SpecError(f"`{option}` lists {quoted(name_of(grouping))} twice.", option)
        seen.add(columns)
    return checked


def check_levels(option: str, value: Any) -> Any:
    """Check one or more levels, or those by grouping. A crossed grouping is a tuple of its columns, or has “×”."""
    if not isinstance(value, Mapping):
        return None if value is None else LEVELS(option, value)
    named = {name_of(check.several(check.name)(option, key)): levels for key, levels in value.items()}
    return check.by_column(LEVELS, 'values by grouping, such as {"sex": "F"}')(option, named) or None


def _cut_points(option: str, value: Any) -> tuple[float, ...]:
    points = check.several(check.number(math.isfinite, "a list of numbers"))(option, value)
    if not points or any(low >= high for low, high in pairwise(points)):
        raise SpecError(f"`{option}` needs cut points in rising order, such as [30, 45], not {value!r}.", option)
    return tuple(int(point) if point.is_integer() else point for point in points)


check_bands = check.by_column(_cut_points, 'cut points by column, such as {"age": [30, 45]}')
