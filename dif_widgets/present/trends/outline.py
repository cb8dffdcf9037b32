"""The outline of a screen along an amount. It keeps those of a screen's sections that speak of no group."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from dif_widgets.data.notes import Topic
from dif_widgets.errors import SpecError, counted, listing, quoted
from dif_widgets.present.document.blocks import Block, Figure, Points, Text
from dif_widgets.present.outline import Brief, Builders
from dif_widgets.present.screen import answer, context, item_analysis, measurement, paper, parts
from dif_widgets.present.screen.items import worst_items
from dif_widgets.present.screen.outline import ScreenOutline
from dif_widgets.present.screen.wording import ADJUSTMENTS
from dif_widgets.present.sections.first_page import standings_in_words
from dif_widgets.present.sections.people import notes_on
from dif_widgets.present.wording import apa
from dif_widgets.present.wording.direction import direction_heading, who_scores_lower
from dif_widgets.verdict.adjustment import Adjustment
from dif_widgets.verdict.vocabulary import Hypothesis
from dif_widgets.workflows.trends.outcome import TrendOutcome

from . import curves

KEPT = ("answer", "items", "parts", "data", "item_analysis", "model", "method", "tests", "limits")
LIMITS = [
    "Along an amount, a gap may follow a line or one bend. One that turns more often is at best called inconclusive, "
    "and one that lies beyond the 10th or the 90th percentile can be missed.",
    "Along an amount, only the average gap is tested, not one that differs between the steps of a rating or from one "
    "level of the trait to another. Blanks are not compared, and the effect on totals is not added up.",
]


class TrendOutline(ScreenOutline):
    result: TrendOutcome

    def sections(self) -> Builders:
        result = self.result
        sections = {name: own for name, own in super().sections().items() if name in KEPT}
        own: dict[str, Callable[[], list[Block]]] = {
            "items": partial(curves.flagged_items, result),
            "item_analysis": self._item_analysis,
            "model": self._model,
            "method": lambda: [Text(self._method()), *notes_on(result.notes, Topic.COMPARATORS)],
            "limits": lambda: [Points([*LIMITS, *context.limit_points(result)])],
        }
        sections |= {name: (sections[name][0], build) for name, build in own.items()}
        along: Builders = {
            "trends": ("All items, along an amount", lambda: [curves.summary_table(result)]),
            "course": (f"{result.spec.measured.title} along an amount", partial(curves.course, result)),
        }
        return self.with_after(sections, "parts" if "parts" in sections else "items", along)

    def _item_analysis(self) -> list[Block]:
        least = curves.amount_text(self.result.shapes.amounts[self.result.responses.groups.focal].min())
        split = (
            f"For these tables alone, {quoted(self.result.amount)} is split in two, with {least} and over as higher."
        )
        return [*item_analysis.item_analysis(self.result), Text(split)]

    def _model(self) -> list[Block]:
        if not self.result.fitted:
            return [Text(measurement.NO_MODEL)]
        opening = f"Anchors are taken to work alike all along {quoted(self.result.amount)}."
        anchors = (measurement.anchors_text(self.result, model) for model in self.result.fitted.values())
        return [Text(" ".join([opening, *anchors])), *notes_on(self.result.notes, Topic.MEASUREMENT)]

    def _method(self) -> str:
        result, spec, amount = self.result, self.result.spec, quoted(self.result.amount)
        knots = listing(map(curves.amount_text, result.shapes.knots))
        sentences = [
            f"Along {amount}, an item response model was fitted by marginal maximum likelihood (Bock & Aitkin, 1981), "
            f"with the distribution of {spec.trait} estimated in each of {counted(len(result.shapes.terms), 'range')}.",
            *context.about_the_model(result),
            f"The model served only to predict each answer from the person's other answers. The answers were then "
            f"regressed on a natural cubic spline in {amount}, with knots at {knots} (Harrell, 2015) and that "
            "prediction as an offset.",
            "The spline's two terms had a joint Wald test that allows for error in linking.",
            context.design(result),
            f"An item was listed for review if that test was significant at {spec.alpha:g} "
            f"{ADJUSTMENTS[spec.p_adjust]}, and its gap's largest value less its smallest, between the outer knots, "
            "was at least moderate.",
        ]
        return " ".join(filter(None, sentences))

    def about(self, item: str) -> list[Block]:
        return curves.item_view(self.result, item)

    def impact(self) -> None:
        return None

    def impact_left(self, dropped: Sequence[str]) -> list[Block]:
        return []

    def brief(self, charts: int) -> Brief:
        result = self.result
        how = f"Along {quoted(result.amount)}, each item was followed among {result.spec.measured.peers}."
        shown = [block for item in worst_items(result)[:charts] for block in self.about(item)]
        return Brief(how=how, own=[Text(f"{self.terms.why} {how}"), *shown])

    def methods_paragraph(self) -> str:
        return " ".join(filter(None, [item_analysis.scoring(self.result), self._method()]))

    def results_paragraphs(self) -> list[str]:
        result, sentences = self.result, [standings_in_words(self.result, self.noun)]
        adjusted = result.spec.p_adjust != Adjustment.NONE
        for finding in (finding for finding in result.worst_first if finding.flagged):
            test, gap = finding.rows[Hypothesis.UNIFORM], apa.gap(finding, finding.size(), finding.scale.measure)
            sentences.append(
                f"Item {quoted(finding.subject)} showed {finding.magnitude} DIF, "
                f"{apa.chi_square(test.statistic, test.df, test.p_adjusted, adjusted)}, with a span of {gap}, over "
                f"{curves.reach(result)} ({direction_heading(result).lower()}: {who_scores_lower(result, finding)})."
            )
        return [" ".join([*sentences, *paper.flagged_parts(result)])]

    def tables(self) -> dict[str, pd.DataFrame]:
        result = self.result
        return {
            "review": answer.review_table(result).frame,
            "bundles": parts.bundles_frame(result),
            "item_analysis": result.item_analysis.items,
            "trends": curves.summary_table(result).frame,
            "trend_curves": curves.curves_frame(result),
            "course": result.course,
        }

    def chart(self, name: str, item: str | None) -> Figure:
        if (name == "trend") != (item is not None):
            raise SpecError('Along an amount, `item` goes with the chart of that item, as in plot("trend", item="Q1").')
        if item is None:
            return super().chart(name, item)
        if figure := curves.figure(self.result, item):
            return figure
        raise SpecError(f"{quoted(item)} could not be tested, so it has no curve.")
