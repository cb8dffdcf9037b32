"""Checks on a spec's options taken together, once each has passed its own."""

from collections.abc import Callable, Mapping
from typing import Any

from dif_widgets.errors import SpecError, did_you_mean, quoted
from dif_widgets.names import fold

from .fields import Role, Scope, names_in
from .groupings import groupings_in, must_name_groups, name_of


def refuse_two_roles(
    chosen: Mapping[str, Any], roles: Mapping[str, Role], may_share: Callable[[str, str], bool]
) -> None:
    """Refuse a column that has two roles, unless those two may share a column."""
    seen: dict[str, list[str]] = {}
    for name, role in roles.items():
        for column in names_in(chosen[name]):
            for earlier in seen.setdefault(fold(column), []):
                if earlier != name and not may_share(earlier, name):
                    both = f"{roles[earlier].meaning} and {role.meaning}"
                    raise SpecError(f"{quoted(column)} cannot be both {both}. Give it one role.", name)
            seen[fold(column)].append(name)


def refuse_misshapen_levels(chosen: Mapping[str, Any]) -> None:
    """Refuse `focal` or `reference` if it is by column for a lone `group`, or is not for several groupings."""
    groupings = groupings_in(chosen)
    for name in ("focal", "reference"):
        said = chosen[name]
        by_grouping = isinstance(said, Mapping)
        if by_grouping and must_name_groups(chosen):
            raise SpecError(f"With one `group`, `{name}` is just its value or values, with no column.", name)
        if said is not None and not by_grouping and len(groupings) > 1:
            example = f"{{{name_of(groupings[0])!r}: {said!r}}}"
            raise SpecError(f"With several groupings, give `{name}` by column, as in {example}.", name)


def refuse_out_of_scope(chosen: Mapping[str, Any], scopes: Mapping[str, Scope]) -> None:
    """Refuse an option, such as `missing`, that speaks of a column which the other options have not chosen."""
    for name, scope in scopes.items():
        allowed = set(map(fold, scope.columns))
        for column in chosen[name] or ():
            if fold(column) not in allowed:
                hint = did_you_mean(column, scope.columns)
                raise SpecError(f"`{name}` names {quoted(column)}, which is not {scope.meaning}.{hint}", name)
