"""Reviewing a screen's items: the curve of the one that was clicked, and what to do with each."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import ipywidgets as w

from dif_widgets.present.document.blocks import Heading
from dif_widgets.widgets.controls.basics import Field, panel, replace_children, row, show, stack, styled, watch
from dif_widgets.widgets.controls.browser import ReviewTable

from .base import View
from .report.cover import RemarksInUse
from .scale_offer import ScaleOffer

if TYPE_CHECKING:
    from dif_widgets.verdict.finding import Finding
    from dif_widgets.workflows.outcome import Outcome

LEFT_OUT = "Left out of this analysis"


def _worst_first(outcome: "Outcome") -> list["Finding"]:
    return sorted(outcome.findings, key=lambda finding: finding.concern, reverse=True)


def _in_brief(outcome: "Outcome", item: str) -> str:
    """Return what was found for the item under each grouping that flags it, or under all if none does."""
    from dif_widgets.present.screen.items import item_in_brief

    parts: Mapping[str, Any] = outcome.parts
    flagging = [title for title, part in parts.items() if item in part.flagged_items()]
    return "; ".join(
        " – ".join(filter(None, [title, item_in_brief(parts[title], item)])) for title in flagging or parts
    )


class ReviewView(View):
    def build(self) -> list[w.Widget]:
        self._outcome: Outcome | None = None
        self._dropped: list[str] | None = None
        self.table = ReviewTable()
        self.table.on_msg(lambda _, message, buffers: self.state.decide(**message))
        self._menu = watch(w.Dropdown(description="Look at any item"), self._look_at)
        watch(self.table, lambda item: setattr(self._menu, "value", item))
        self._elsewhere = RemarksInUse(self.state, offer_only=True)
        self._left = stack()
        self._item = styled(w.Box(), "item")
        self._scale = ScaleOffer(self.state)
        self._review = stack(self._elsewhere, self._scale, self.table, self._item, self._left, row(Field(self._menu)))
        return [self._review]

    @property
    def _decisions(self) -> dict[str, dict[str, Any]]:
        return self.state.report_options.get("decisions", {})

    def _look_at(self, item: str | None) -> None:
        from dif_widgets.present.outlines import outline_of

        with self.state.lock:
            if self._outcome and item:
                self.table.value = item
                self._list_items(self._outcome)
                replace_children(self._item, panel([Heading(item), *outline_of(self._outcome).about(item)]))

    def update(self) -> None:
        state = self.state
        fitted = state.work.fitted.outcome if state.work and state.work.fitted and state.page else None
        show(self._review, fitted)
        if fitted is not self._outcome:
            self._outcome, self._dropped = fitted, None
            self._offer_items()
        self._elsewhere.update()
        self._scale.update()
        if self._outcome:
            self._list_items(self._outcome)
            self._show_what_is_left(self._outcome)

    def _offer_items(self) -> None:
        """Fill the menu of items, and show the one of most concern."""
        outcome, self._outcome = self._outcome, None  # nothing is drawn while the menu is filled
        flagged = {finding.subject for finding in outcome.findings if finding.flagged} if outcome else set()
        names = outcome.spec.examined if outcome else ()
        self._menu.options = [(f"{name} (to review)" if name in flagged else name, name) for name in names]
        self._menu.value, self._outcome = None, outcome
        if outcome:
            self._menu.value = _worst_first(outcome)[0].subject

    def _list_items(self, outcome: "Outcome") -> None:
        """List the flagged items, any other with a decision, and the one that is on show."""
        flagged = [finding.subject for finding in _worst_first(outcome) if finding.flagged]
        listed = dict.fromkeys([*flagged, *self._decisions, *filter(None, [self.table.value])])
        self.table.items = examined = list(outcome.spec.examined)
        self.table.rows = [
            {"item": name, "found": _in_brief(outcome, name) if name in examined else LEFT_OUT}
            | {"decision": "", "comment": ""}
            | self._decisions.get(name, {})
            for name in listed
        ]

    def _show_what_is_left(self, outcome: "Outcome") -> None:
        from dif_widgets.present.decisions import dropped, read_decisions
        from dif_widgets.present.outlines import outline_of

        if (gone := dropped(outcome, read_decisions(self._decisions))) != self._dropped:
            self._dropped = gone
            replace_children(self._left, panel(outline_of(outcome).impact_left(gone) if gone else []))
            show(self._left, gone)
