"""The outline of a screen of matched groups: a screen's, with the matching and what it changed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from dif_widgets.errors import quoted
from dif_widgets.present.document.blocks import Block, Points, Text
from dif_widgets.present.document.numbers import whole
from dif_widgets.present.outline import Brief, Builders
from dif_widgets.present.propensity import stage_one
from dif_widgets.present.screen.context import limit_points
from dif_widgets.present.screen.outline import ScreenOutline
from dif_widgets.present.wording.terms import background_of
from dif_widgets.workflows.background.outcome import MatchedOutcome

from . import changes

LIMITS = [
    "Matching holds equal only the background that was measured. A gap that remains may go with some that was not.",
    "Background that follows from being in the group, such as the courses taken, can explain away a real unfairness.",
]
FOR_A_PAPER = (
    "Groups were first balanced on {} by optimal full matching (Hansen & Klopfer, 2006), following the two-stage "
    "method (Chen et al., 2020). The reference group was weighted to the focal group, and standard errors took "
    "the weights as fixed. Changes in the gaps were apportioned among the covariates (Gelbach, 2016)."
)


class MatchedOutline(ScreenOutline):
    result: MatchedOutcome

    def sections(self) -> Builders:
        result, sections = self.result, super().sections()
        sections["limits"] = sections["limits"][0], lambda: [Points([*LIMITS, *limit_points(result)])]
        traced: Builders = {"background": ("The group, or its background?", partial(changes.section, result))}
        matching: Builders = {
            "covariates": ("Covariates", partial(stage_one.covariates, result.matching.study)),
            "matching": ("Matching", self._matching),
        }
        return self.with_after(self.with_after(sections, "items", traced), "data", matching)

    def _matching(self) -> list[Block]:
        matching = self.result.matching
        reference, focal = map(quoted, self.result.responses.groups.names)
        shared = "Sets with nearly the same score share theirs. " * (self.result.spec.distance == "propensity")
        worth = (
            f"The sets became weights, which give {reference} the background of {focal}. {shared}So weighted, "
            f"{reference} is as informative as {whole(matching.effective_sizes[0])} people. Every gap, mean and pass "
            "rate outside the item analysis and the classical methods is that of the weighted groups."
        )
        opening, *rest = stage_one.matchings(matching)
        return [opening, Text(worth), *rest]

    def about(self, item: str) -> list[Block]:
        reasons = [Text(change.reason) for change in self.result.changes if change.item == item and change.reason]
        return [*super().about(item), *reasons]

    def brief(self, charts: int) -> Brief:
        brief = super().brief(charts)
        return replace(brief, how=f"The groups were first made alike in {background_of(self.result)}. {brief.how}")

    def methods_paragraph(self) -> str:
        return f"{FOR_A_PAPER.format(background_of(self.result))} {super().methods_paragraph()}"

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"background_shares": changes.shares_frame(self.result)}

    def row_tables(self) -> dict[str, Callable[[], pd.DataFrame]]:
        return super().row_tables() | {"matched_data": self.result.matching.matched_data}
