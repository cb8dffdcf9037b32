"""The outline of a propensity report, and the words of its paper."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

import pandas as pd

from dif_widgets.data.notes import Topic
from dif_widgets.errors import listing
from dif_widgets.present.document.blocks import Block
from dif_widgets.present.outline import Brief, Builders
from dif_widgets.present.sections.people import notes_on, people
from dif_widgets.present.series.outline import SeriesOutline
from dif_widgets.present.series.wording import SeriesWording
from dif_widgets.workflows.models.nested import Model
from dif_widgets.workflows.propensity.options import MatchingMethod
from dif_widgets.workflows.propensity.outcome import PUBLISHED, PropensityOutcome

from . import paper, severity, stage_one
from .sensitivity import sensitivity

METHOD = (
    "The analysis has two stages, following Chen, Liu and Zumbo, “A Propensity Score Method for Investigating "
    "Differential Item Functioning in Performance Assessment”. First, people with a similar background are matched "
    "across the groups, so that background cannot explain a difference. Then a series of models asks whether matched "
    "people of equal {trait} still score differently. Rosenbaum's bounds show how much unmeasured background it would "
    "take to change the conclusion."
)
MATCHED = {
    MatchingMethod.FULL: "Groups were balanced by optimal full matching (Hansen & Klopfer, 2006)",
    MatchingMethod.PAIR: "Groups were balanced by optimal pair matching (Rosenbaum, 1989)",
    MatchingMethod.GIVEN: "Existing matched sets were used",
}


@dataclass(frozen=True)
class TaskWording(SeriesWording):
    published_method = PUBLISHED
    model_numbers: ClassVar = {Model.NULL: 1, Model.BASELINE: 2, Model.UNIFORM: 3, Model.NONUNIFORM: 4}
    blocks = "sets"
    comparator = "Without matching"
    comparator_does = "Without matching, a regression on {trait}"
    counts_residual_df = True

    @property
    def series_described(self) -> str:
        if self.categorical:
            return ", centred within each matched set. The series consists of conditional logistic regressions."
        return (
            f", centred within each matched set. In the null model, {self.analysis.models[Model.NULL].icc:.1%} of the "
            "variation in scores lies between sets (the intraclass correlation), which the linear mixed models allow "
            "for."
        )

    @property
    def models_note(self) -> str:
        return "Each test compares a model with the one before it."

    @property
    def curves_described(self) -> str:
        if self.categorical:
            return (
                f"Lines and {self.confidence} bands are from the regression without matching, since a conditional "
                "model has no curve."
            )
        return f"Lines are Model 4, with {self.confidence} bands."

    @property
    def curves_axis(self) -> str:
        return self.ability_axis if self.categorical else f"{self.ability_axis}, relative to the matched set"


class PropensityOutline(SeriesOutline[PropensityOutcome]):
    noun = "task"
    wording = TaskWording
    method = METHOD

    def data(self) -> list[Block]:
        return [*people(self.result.responses), *notes_on(self.result.notes, Topic.DATA, Topic.ABILITY)]

    def before_models(self) -> Builders:
        return {
            "covariates": ("Covariates", partial(stage_one.covariates, self.result.matching.study)),
            "matching": ("Matching", partial(stage_one.matchings, self.result.matching)),
        }

    def after_tests(self) -> Builders:
        sections: Builders = {}
        if self.result.uncorrected:
            sections["severity"] = (
                "The raters' severity",
                self.each_item(partial(severity.with_and_without, self.result)),
            )
        return sections | {
            "sensitivity": ("Sensitivity to hidden bias", self.each_item(partial(sensitivity, self.result)))
        }

    def brief(self, charts: int) -> Brief:
        brief, raters = super().brief(charts), self.result.matching.study.severity
        return replace(brief, how=f"{severity.in_brief(raters)} {brief.how}") if raters else brief

    def methods_paragraph(self) -> str:
        raters = severity.FOR_A_PAPER.format(trait=self.result.spec.measured)
        return super().methods_paragraph() + (f" {raters}" if self.result.uncorrected else "")

    def results_paragraphs(self) -> list[str]:
        tasks = zip(super().results_paragraphs(), self.wordings, strict=True)
        with_bounds = (f"{text} {paper.hidden_bias(self.result, words)}".rstrip() for text, words in tasks)
        return [paper.matched(self.result.matching), *with_bounds]

    def own_limits(self) -> list[str]:
        return [severity.LIMIT] if self.result.uncorrected else []

    def tables(self) -> dict[str, pd.DataFrame]:
        raters = self.result.matching.study.severity
        return super().tables() | ({"raters": severity.rater_table(raters)} if raters else {})

    def models_for_a_paper(self) -> str:
        kinds = {"conditional logistic" if words.categorical else "linear mixed" for words in self.wordings}
        return (
            "A two-stage propensity score method was applied (Chen et al., 2020). "
            f"{MATCHED[self.result.matching.method]}, and nested {listing(sorted(kinds))} models were compared by "
            "likelihood-ratio tests. Sensitivity to hidden bias was assessed with bounds on an M-test (Rosenbaum, "
            "2007)."
        )

    def row_tables(self) -> dict[str, Callable[[], pd.DataFrame]]:
        return {"matched_data": self.result.matching.matched_data}
