"""The offer to make a scale of a part whose items are held back because it moves as a whole."""

from functools import partial
from html import escape
from typing import TYPE_CHECKING

import ipywidgets as w

from dif_widgets.errors import counted
from dif_widgets.widgets.controls.basics import button, replace_children, row, show, styled
from dif_widgets.widgets.model.columns.parts import as_a_scale, screens_in

from .base import StepPart

if TYPE_CHECKING:
    from dif_widgets.api.results import Result
    from dif_widgets.workflows.screen.calibrated.bundles import BundleFinding
    from dif_widgets.workflows.screen.item_sets import ItemSet
    from dif_widgets.workflows.screen.outcome import ScreenOutcome

IF_MEANT = "If what they share is meant to be measured, compare them only with one another."
NO_TOTAL = " The test then has no one total, and so no passing score."


class ScaleOffer(StepPart):
    _result: "Result | None" = None

    def update(self) -> None:
        state = self.state
        asked = "scales" in state.inputs and state.draft.asks(state.inputs["scales"])
        if (result := state.work.fitted if asked and state.work else None) is not self._result:
            self._result = result
            screens = screens_in(result.outcome) if result else []
            held = [(one, screen) for screen in screens for one in screen.bundles if one.holds_back_items]
            by_part: dict[ItemSet, tuple[BundleFinding, ScreenOutcome]] = {}
            for one, screen in sorted(held, key=lambda pair: pair[0].finding.concern, reverse=True):
                by_part.setdefault(one.bundle, (one, screen))
            replace_children(self, [self._offer(*pair) for pair in by_part.values()])
        show(self, self.children)

    def _offer(self, one: "BundleFinding", screen: "ScreenOutcome") -> w.Widget:
        part, differ = one.bundle, "differ" if one.flagged else "may differ"
        which = part.name if part.found else f"the {counted(len(part.items), 'item')} of {part.described}"
        then = IF_MEANT + NO_TOTAL * (screen.spec.cut_score is not None)
        said = w.HTML(f"<b>The groups {differ} on {escape(which)}, as a whole.</b> {then}")
        make = button("Make it a scale", partial(self.state.edit, **as_a_scale(screen, part)))
        return styled(row(said, make), "proposal")
