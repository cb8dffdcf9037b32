"""The table in which columns are given their roles."""

from collections.abc import Sequence
from html import escape
from typing import Any

import ipywidgets as w

from dif_widgets.errors import listing, quoted
from dif_widgets.names import fold
from dif_widgets.widgets.model.columns import advice
from dif_widgets.widgets.model.columns.profiles import Profile
from dif_widgets.widgets.model.inputs import Columns, worded
from dif_widgets.widgets.model.state import WizardState

from .basics import Field, button, row, show, styled
from .browser import ColumnTable
from .control import Control


def _row(profile: Profile) -> list[Any]:
    share = profile.blank_share
    blanks = "" if not share else "<1%" if share < 0.005 else f"{share:.0%}"
    return [profile.name, profile.label, profile.kind, profile.extent, blanks, profile.bars]


class Chooser(Field):
    """A table in which columns are chosen for one role or several.

    The browser sends only the columns that were ticked or unticked, and is sent each role's columns in return.
    """

    def __init__(self, state: WizardState, roles: Sequence[Columns]) -> None:
        data = state.columns_source
        assert data
        self.state = state
        self.roles = {role.option: role for role in roles}
        self.data = data
        self._profiles = self._on_offer(roles)
        self._spelling = {fold(one.name): one.name for one in self._profiles}
        self._unfit = {role.holds.name: self._objections(role) for role in roles}
        self._likely = {role.option: self._proposed(role) for role in roles}
        self._fault: object = None
        table = ColumnTable(columns=list(map(_row, self._profiles)), unfit=self._unfit, note=self.data.described)
        table.on_msg(lambda _, message, buffers: self._receive(message))
        super().__init__(table)
        self._before: tuple[int, dict[str, Any]] = (-1, {})  # the revision that a move made, and the choices before it
        self._said, self._undo = w.HTML(), button("Undo", self._undo_move)
        self._move = styled(row(self._said, self._undo), "move")
        self.children = [self.error, table, self._move]  # below the table, an error could be out of view
        self.update()

    def _on_offer(self, roles: Sequence[Columns]) -> list[Profile]:
        scope = self.state.draft.scopes.get(roles[0].option) if len(roles) == 1 else None
        allowed = set(map(fold, scope.columns)) if scope else None
        return [one for one in self.data.profiles if allowed is None or fold(one.name) in allowed]

    def _objections(self, role: Columns) -> dict[str, str]:
        every_row = not self.data.described
        return {one.name: reason for one in self._profiles if (reason := advice.objection(one, role.holds, every_row))}

    def _proposed(self, role: Columns) -> list[str]:
        suitable = [one for one in self._profiles if one.name not in self._unfit[role.holds.name]]
        if role.whole_test:
            return advice.proposed_test(suitable)
        # Replicate weights are named like any other weight, so a name cannot tell them.
        return [] if role.several and role.holds is advice.Holds.WEIGHTS else advice.proposed(suitable, role.holds)

    def _label(self, option: str) -> str:
        return worded(self.roles[option].label, self.state.choices)

    def _chosen(self, option: str) -> list[str]:
        """Return the columns that have this role, in the data's own spelling."""
        names = self.state.draft.named(option)
        return [name if name in self.data.names else self._spelling.get(fold(name), name) for name in names]

    def _rivals(self, option: str) -> list[str]:
        """Return the roles in use that a column cannot have beside this one."""
        draft = self.state.draft
        assert draft.workflow
        others = (other for other in self.roles if other != option and other in draft.options)
        return [other for other in others if not draft.may_share(option, other)]

    def pick(self, option: str, add: Sequence[str] = (), remove: Sequence[str] = (), bulk: bool = False) -> None:
        """Add columns to a role, or remove them from it.

        An added column leaves any role that it cannot keep. In `bulk`, columns that are taken or unfit are passed over.
        """
        role = self.roles[option]
        with self.state.lock:
            held = {other: self._chosen(other) for other in self._rivals(option)}
            if bulk:
                barred = set(self._unfit[role.holds.name]).union(*held.values())
                add = [name for name in add if name not in barred]
            gone, moved = set(remove), set(add)
            kept = [name for name in self._chosen(option) if name not in gone and (role.several or not add)]
            changes = {option: list(dict.fromkeys([*kept, *add]))}
            if role.whole_test:
                changes[option] = self.data.with_added(kept, add)  # a typed key and “not reached” go by the order
            left = {other: taken for other, names in held.items() if (taken := [*filter(moved.__contains__, names)])}
            changes |= {other: [name for name in held[other] if name not in moved] for other in left}
            before = dict(self.state.choices)
            edits = (self.roles[name].changes(names, self.state.choices) for name, names in changes.items())
            self.state.edit(**{name: value for edit in edits for name, value in edit.items()})
            if left:
                self._tell_of_move(role, left, before)

    def _tell_of_move(self, role: Columns, left: dict[str, list[str]], before: dict[str, Any]) -> None:
        moves = (f"{listing(map(quoted, names), 3)} from {self._label(other)}" for other, names in left.items())
        text = f"Moved {listing(moves)} to {self._label(role.option)}: a column cannot have both roles."
        self._said.value = f'<span role="alert">{escape(text)}</span>'
        self._before = self.state.revision, before
        self.update()

    def _undo_move(self) -> None:
        with self.state.lock:
            self.state.edit(**dict.fromkeys(self.state.choices) | self._before[1])

    def _receive(self, message: dict[str, Any]) -> None:
        with self.state.lock, self.control.hold_sync():
            self.control.heard = message["count"]
            self.pick(message["option"], message.get("add", ()), message.get("remove", ()), message.get("bulk", False))

    def update(self) -> None:
        show(self._move, self._before[0] == self.state.revision)
        self.control.roles = [self._described(role) for role in self.roles.values() if self.state.draft.asks(role)]

    def _described(self, role: Columns) -> dict[str, Any]:
        taken = set(self._chosen(role.option)).union(*map(self._chosen, self._rivals(role.option)))
        return {
            "option": role.option,
            "label": self._label(role.option),
            "hint": role.hint,
            "several": role.several,
            "holds": role.holds.name,
            "rare": role.folded and len(self.roles) > 1,
            "needed": role.option in self.state.draft.needed,
            "chosen": self._chosen(role.option),
            "likely": [name for name in self._likely[role.option] if name not in taken],
            "together": role.whole_test,
        }

    def turn_to(self, option: str | None, fault: object) -> None:
        """Open the tab of the role that a new problem is about."""
        if fault != self._fault and option in self.roles:
            self.control.active = option
        self._fault = fault


class ColumnsControl(Control):
    """A table of columns for a role that is asked for away from the Roles step."""

    def __init__(self, state: WizardState, entry: Columns) -> None:
        super().__init__(state, entry, Chooser(state, [entry]), hint="")

    def update(self) -> None:
        self.control.update()
