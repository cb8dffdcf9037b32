"""The outline of a screen of matched groups: a screen's, with the matching and what it changed."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd

from dif_widgets.errors import listing, quoted
from dif_widgets.present.document.blocks import Block, Points, Text
from dif_widgets.present.document.numbers import whole
from dif_widgets.present.outline import Brief, Builders
from dif_widgets.present.propensity import stage_one
from dif_widgets.present.screen.outline import ScreenOutline
from dif_widgets.workflows.background.outcome import MatchedOutcome

from . import changes

MAX_NAMED = 8
LIMITS = [
    "Matching holds equal only the background that was measured. A gap that remains may go with some that was not.",
    "Background that follows from being in the group, such as the courses taken, can explain away a real unfairness.",
]
FOR_A_PAPER = (
    "Groups were first balanced on {} by optimal full matching (Hansen & Klopfer, 2006), following the two-stage "
    "method (Chen, Liu & Zumbo, 2020). The reference group was weighted to the focal group, and standard errors took "
    "the weights as fixed. Changes in the gaps were apportioned among the covariates (Gelbach, 2016)."
)


class MatchedOutline(ScreenOutline):
    result: MatchedOutcome

    @property
    def _background(self) -> str:
        columns = self.result.responses.columns
        return listing((quoted(columns[name].title) for name in self.result.spec.covariates), MAX_NAMED)

    def sections(self) -> Builders:
        plain = super().sections()
        added: dict[str, Builders] = {
            "items": {"background": ("The group, or its background?", partial(changes.section, self.result))},
            "data": {
                "covariates": ("Covariates", partial(stage_one.covariates, self.result.matching.study)),
                "matching": ("Matching", self._matching),
            },
        }
        plain["answer"] = plain["answer"][0], partial(self._saying_so, plain["answer"][1])
        plain["limits"] = plain["limits"][0], partial(_with_limits, plain["limits"][1])
        return {key: own for name in plain for key, own in {name: plain[name], **added.get(name, {})}.items()}

    def _saying_so(self, build: Callable[[], list[Block]]) -> list[Block]:
        """Return a first page whose opening question says that background is held equal."""
        blocks = build()
        at, question = next((at, block) for at, block in enumerate(blocks) if isinstance(block, Text))
        blocks[at] = Text(f"{question.text} The groups were first matched on {self._background}.")
        return blocks

    def conclusions(self) -> list[Block]:
        return self._saying_so(super().conclusions)

    def _matching(self) -> list[Block]:
        matching = self.result.matching
        reference, focal = map(quoted, self.result.responses.groups.names)
        worth = (
            f"The sets became weights, which give {reference} the background of {focal}. So weighted, it is as "
            f"informative as {whole(matching.effective_sizes[0])} people. Every gap, mean and pass rate outside the "
            "item analysis and the classical methods is that of the weighted groups."
        )
        opening, *rest = stage_one.matchings(matching)
        return [opening, Text(worth), *rest]

    def about(self, item: str) -> list[Block]:
        reasons = [Text(change.reason) for change in self.result.changes if change.item == item and change.reason]
        return [*super().about(item), *reasons]

    def brief(self, charts: int) -> Brief:
        brief = super().brief(charts)
        return replace(brief, how=f"The groups were first made alike in {self._background}. {brief.how}")

    def methods_paragraph(self) -> str:
        return f"{FOR_A_PAPER.format(self._background)} {super().methods_paragraph()}"

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"background_shares": changes.shares_frame(self.result)}

    def row_tables(self) -> dict[str, Callable[[], pd.DataFrame]]:
        return super().row_tables() | {"matched_data": self.result.matching.matched_data}


def _with_limits(build: Callable[[], list[Block]]) -> list[Block]:
    return [Points([*LIMITS, *block.points]) if isinstance(block, Points) else block for block in build()]
