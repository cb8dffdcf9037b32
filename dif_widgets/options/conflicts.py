"""Checks on a spec's options taken together, once each has passed its own."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from dif_widgets.errors import SpecError, did_you_mean, quoted
from dif_widgets.names import fold

from .groupings import groupings_in, must_name_groups, name_of

if TYPE_CHECKING:
    from .base import Spec


def refuse_conflicts(spec: "Spec") -> None:
    _check_roles(spec)
    _check_groups(spec)
    _check_scopes(spec)
    for name, situation in spec.inapplicable(vars(spec)).items():
        if getattr(spec, name) != spec.defaults()[name]:
            raise SpecError(f"`{name}` does not apply {situation}.", name)
    for name, problem in spec.lacking(vars(spec)).items():
        raise SpecError(problem, name)


def _check_roles(spec: "Spec") -> None:
    roles = spec.roles()
    seen: dict[str, list[str]] = {}
    for name, role in roles.items():
        for column in spec.named(name):
            for earlier in seen.setdefault(fold(column), []):
                if earlier != name and not spec.may_share(vars(spec), earlier, name):
                    both = f"{roles[earlier].meaning} and {role.meaning}"
                    raise SpecError(f"{quoted(column)} cannot be both {both}. Give it one role.", name)
            seen[fold(column)].append(name)


def _check_groups(spec: "Spec") -> None:
    groupings = groupings_in(vars(spec))
    for name, said in (("focal", spec.focal), ("reference", spec.reference)):
        by_grouping = isinstance(said, Mapping)
        if by_grouping and must_name_groups(vars(spec)):
            raise SpecError(f"With one `group`, `{name}` is just its value or values, with no column.", name)
        if said is not None and not by_grouping and len(groupings) > 1:
            example = f"{{{name_of(groupings[0])!r}: {said!r}}}"
            raise SpecError(f"With several groupings, give `{name}` by column, as in {example}.", name)


def _check_scopes(spec: "Spec") -> None:
    for name, scope in spec.scopes(vars(spec)).items():
        allowed = set(map(fold, scope.columns))
        for column in getattr(spec, name) or ():
            if fold(column) not in allowed:
                hint = did_you_mean(column, scope.columns)
                raise SpecError(f"`{name}` names {quoted(column)}, which is not {scope.meaning}.{hint}", name)
