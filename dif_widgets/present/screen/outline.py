"""The outline of a screen's report."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from dif_widgets.data.people.contrasts import THE_OTHERS
from dif_widgets.errors import SpecError, quoted
from dif_widgets.present.document.blocks import Block, Figure
from dif_widgets.present.outline import Brief, Builders, Outline
from dif_widgets.verdict.finding import Finding
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from . import answer, context, distractors, impact, item_analysis, items, measurement, methods, overview, paper, parts
from .groups import change, grid, invariance, means, pooled, relative
from .random_items import random_items
from .scores.changes import changes_of, score_changes
from .skipping import skipping, skipping_frame
from .wording import rule

ITEM_CHARTS = {
    "item_curves": (items.curves_of, "could not be tested, so it has no curves"),
    "item_steps": (items.steps_of, "is no rating whose steps were tested"),
}


class ScreenOutline(Outline[ScreenOutcome]):
    noun = "item"

    def sections(self) -> Builders:
        sections = {
            "answer": ("The answer", answer.answer),
            "items": ("The items to review", items.flagged_items),
            "change": (f"The change in {self.result.spec.trait}", change.section),
            "relative": ("Gaps relative to the test as a whole", relative.relative),
            "parts": ("The test's parts", parts.parts),
            "impact": ("The effect on scores", impact.impact),
            "score_changes": ("The effect on each person's score", score_changes),
            "overview": ("All items", overview.overview),
            "pooled": ("The undecided gaps", pooled.pooled),
            "crossed": ("Why items show DIF", random_items),
            "data": ("Data", context.data),
            "item_analysis": ("Item analysis", item_analysis.item_analysis),
            "skipping": ("Blanks", skipping),
            "scores": (f"The groups' {self.result.spec.trait}", measurement.scores),
            "invariance": ("Measurement invariance", invariance.invariance),
            "model": ("Anchors and measurement", measurement.model),
            "method": ("Method", context.method),
            "agreement": ("Agreement between methods", methods.agreement),
            "tests": ("All tests", methods.tests),
            "limits": ("Limits", context.limits),
        }
        if len(methods.ran(self.result)) < 2:
            del sections["agreement"]
        if not (self.result.bundles or self.result.has_scales):
            del sections["parts"]
        if not change.applies(self.result):
            del sections["change"]
        if not relative.unsettled(self.result):
            del sections["relative"]
        if self.result.responses.groups.has_reference or not any(one.undecided for one in self.result.findings):
            del sections["pooled"]
        if not changes_of(self.result):
            del sections["score_changes"]
        if not self.result.skipping.gaps:
            del sections["skipping"]
        if not self.result.random_items:
            del sections["crossed"]
        return {name: (title, partial(build, self.result)) for name, (title, build) in sections.items()}

    @staticmethod
    def with_after(sections: Builders, name: str, added: Builders) -> Builders:
        """Return the sections with some added after the one of this name."""
        every = ({key: own, **(added if key == name else {})} for key, own in sections.items())
        return {key: own for part in every for key, own in part.items()}

    def conclusions(self) -> list[Block]:
        return answer.conclusions(self.result)

    def about(self, item: str) -> list[Block]:
        return items.item_view(self.result, item)[1:]

    def wholes(self) -> list[tuple[Finding, str]]:
        return [(one.finding, parts.as_a_whole(self.result, one)) for one in self.result.flagged_bundles]

    def grids(self) -> list[Figure]:
        return grid.grids(self.result)

    def despite_doubt(self) -> list[Block]:
        return relative.despite_doubt(self.result)

    def impact(self) -> pd.DataFrame:
        return self.result.impact

    def brief(self, charts: int) -> Brief:
        figures = {name: items.telling_chart(self.result, name) for name in items.worst_items(self.result)[:charts]}
        alike = self.result.spec.measured.alike
        others = "the other group" if self.result.responses.groups.has_reference else THE_OTHERS
        how = f"On each item, people were compared with members of {others} who were {alike} overall."
        details = {name: distractors.wrong_options(self.result, name) for name in items.worst_items(self.result)}
        return Brief(how=how, curves={name: figure for name, figure in figures.items() if figure}, details=details)

    def impact_left(self, dropped: Sequence[str]) -> list[Block]:
        return impact.impact_left(self.result, dropped)

    def methods_paragraph(self) -> str:
        result = self.result
        parts = [context.calibrated_method(result), context.comparators(result, cited=True), rule(result)]
        return " ".join(filter(None, [item_analysis.scoring(result), *parts]))

    def results_paragraphs(self) -> list[str]:
        apart = " ".join(filter(None, [*means.in_words(self.result), invariance.in_words(self.result)]))
        return [paper.results(self.result), *filter(None, [apart])]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "review": answer.review_table(self.result).frame,
            "impact": self.result.impact,
            "bundles": parts.bundles_frame(self.result),
            "group_means": self.result.distances.means,
            "relative": self.result.distances.relative,
            "pooled": self.result.pooled,
            "steps": overview.steps_frame(self.result),
            "skipping": skipping_frame(self.result),
            "item_parameters": measurement.item_parameters(self.result),
            "agreement": methods.agreement_table(self.result),
            "item_analysis": self.result.item_analysis.items,
            **({"options": self.result.options} if self.result.responses.keys else {}),
        } | methods.method_frames(self.result)

    def chart(self, name: str, item: str | None) -> Figure:
        if (name in ITEM_CHARTS) != (item is not None):
            raise SpecError(
                'In a screen, `item` goes with the chart of that item, as in plot("item_curves", item="Q1").'
            )
        if item is not None:
            draw, why_not = ITEM_CHARTS[name]
            if figure := draw(self.result, item):
                return figure
            raise SpecError(f"{quoted(item)} {why_not}.")
        if name == "residuals" and (figures := parts.residual_charts(self.result)):
            return figures[0]
        if name == "relative" and (figures := relative.relative_charts(self.result)):
            return figures[0]
        if name == "verdict" and (figures := answer.widest_gaps(self.result)):
            return figures[0]
        return self.find(Figure, name)
