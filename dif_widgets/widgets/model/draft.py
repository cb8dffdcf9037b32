"""The choices so far, which may be unfinished or at odds with each other."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from dif_widgets.api.specs import PublicSpec
from dif_widgets.errors import DIFError
from dif_widgets.options.drafts import applicable
from dif_widgets.options.fields import Scope, names_in

from .data_source import DataSource
from .inputs import Input


@dataclass(frozen=True, kw_only=True)
class Draft:
    workflow: type[PublicSpec] | None = None
    choices: Mapping[str, Any] = field(default_factory=dict)
    newly_picked: frozenset[str] = frozenset()  # columns that came with no spec, example or saved choices
    origin: str | None = field(default=None, compare=False)  # the data whose shape and values the choices describe
    put_aside: Mapping[str, "Draft"] = field(default_factory=dict, compare=False)  # by origin, the latest last

    @cached_property
    def options(self) -> dict[str, Any]:
        """Return the choices that apply at present."""
        return applicable(self.workflow, self.choices) if self.workflow else {}

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return self.workflow.defaults() if self.workflow else {}

    @cached_property
    def columns(self) -> dict[str, str]:
        """Return the columns in use, each with its first role."""
        return self.workflow.columns_in(self.options) if self.workflow else {}

    @cached_property
    def examined(self) -> frozenset[str]:
        """Return the columns that hold the answers under study."""
        roles = self.workflow.roles() if self.workflow else {}
        return frozenset(name for option, role in roles.items() if role.examined for name in self.named(option))

    @cached_property
    def scopes(self) -> dict[str, Scope]:
        return self.workflow.scopes(self.options) if self.workflow else {}

    @cached_property
    def _askable(self) -> set[str]:
        if not self.workflow:
            return set()
        return set(self.workflow.option_names()) - set(self.workflow.inapplicable(self.defaults | self.options))

    @cached_property
    def needed(self) -> dict[str, str]:
        """Return the options that are still to be chosen, each with what the spec says about it, if anything."""
        if not self.workflow:
            return {}
        required = [name for name in self.workflow.option_names() if name not in self.defaults | self.options]
        return dict.fromkeys(required, "") | self.workflow.lacking(self.defaults | self.options)

    def chosen(self, option: str) -> Any:
        return self.choices.get(option, self.defaults.get(option))

    def named(self, option: str) -> tuple[str, ...]:
        return names_in(self.options.get(option))

    def shaped(self, data: DataSource) -> DataSource:
        """Return the data with a row for each person, widening them if they have a row for each answer."""
        person, long = self.options.get("person"), self.options.get("long")
        return data.widened(person, long, self.options.get("occasion")) if person and long else data

    def shaped_if_possible(self, data: DataSource) -> DataSource:
        """Return the data with a row for each person, or as they are if that fails. The Data step then says why."""
        try:
            return self.shaped(data)
        except DIFError:
            return data

    def absent_columns(self, data: DataSource | None) -> dict[str, list[str]]:
        """Return the chosen columns that these data lack, by role, including the roles chosen on later steps."""
        if not (data and self.workflow):
            return {}
        wide = self.shaped_if_possible(data)
        lacking = {role: [name for name in self.named(role) if not wide.has(name)] for role in self.workflow.roles()}
        return {role: names for role, names in lacking.items() if names}

    def may_share(self, role: str, other: str) -> bool:
        assert self.workflow
        first, second = sorted([role, other], key=self.workflow.option_names().index)
        return self.workflow.may_share(self.choices, first, second)

    def asks(self, entry: Input) -> bool:
        """Return whether an input has a meaning beside the other choices."""
        return entry.option in self._askable and (entry.about is None or entry.about in self.options)

    def edited(self, changes: Mapping[str, Any], inputs: Iterable[Input]) -> "Draft":
        """Return the draft with these changes, in which None puts an option back to its default.

        What was said about a column does not carry over to another.
        """
        changed = {name for name, value in changes.items() if value != self.choices.get(name)}
        stale = [entry.option for entry in inputs if entry.about in changed]
        merged = {**self.choices, **dict.fromkeys(stale), **changes}
        new = replace(self, choices={name: value for name, value in merged.items() if value is not None})
        picked = {name for name, role in new.columns.items() if role != self.columns.get(name)}
        return replace(new, newly_picked=self.newly_picked | picked)

    def switched(self, workflow: type[PublicSpec], inputs: Iterable[Input]) -> "Draft":
        """Return the draft for another workflow. All choices carry over but those about the answers under study."""
        kinds = filter(None, [self.workflow, workflow])
        examined = {name for kind in kinds for name, role in kind.roles().items() if role.examined}
        about_them = [entry.option for entry in inputs if entry.about in examined]
        return replace(self.edited(dict.fromkeys([*examined, *about_them]), ()), workflow=workflow)
