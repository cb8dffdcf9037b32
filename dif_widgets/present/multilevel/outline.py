"""The outline of a multilevel report, and the words of its paper."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import pandas as pd

from dif_widgets.errors import counted
from dif_widgets.present.document.blocks import Block, Text
from dif_widgets.present.document.numbers import chi_square, fixed, thousandths
from dif_widgets.present.outline import Builders
from dif_widgets.present.series.outline import SeriesOutline
from dif_widgets.present.series.wording import SeriesWording
from dif_widgets.present.wording import apa
from dif_widgets.workflows.models.nested import SINGLE_LEVEL, Model
from dif_widgets.workflows.multilevel.outcome import PUBLISHED, MultilevelOutcome

from .clusters import clusters
from .sample import sample

METHOD = (
    "People in one cluster tend to answer alike, so the models give each cluster a level of its own. The series "
    "follows Chen Kaptur, Liu, Kaptur, Peterman, Zhang, Kern and Anderson, “Examining Differential Item Functioning "
    "(DIF) in Self-Reported Health Survey Data: Via Multilevel Modeling” (arXiv:2408.13702): "
    "an empty model, one with {trait} and group, one that adds their interaction, and that last one "
    "again without clusters. All are fitted by maximum likelihood, with the Laplace approximation for logit "
    "models."
)
UNWEIGHTED = "No survey weights were used, so the results describe this sample and not a wider population."


@dataclass(frozen=True)
class QuestionWording(SeriesWording):
    result: MultilevelOutcome

    published_method = PUBLISHED
    model_numbers: ClassVar = {Model.NULL: 0, Model.UNIFORM: 1, Model.NONUNIFORM: 2, SINGLE_LEVEL: 3}
    blocks = "clusters"
    comparator = "Single level"
    comparator_does = "Ignoring the clusters"
    counts_residual_df = False

    @property
    def series_described(self) -> str:
        return (
            f". The series consists of multilevel {self.units.family} models. In the null model, "
            f"{self.analysis.models[Model.NULL].icc:.1%} of the variation lies between clusters (the intraclass "
            "correlation)."
        )

    @property
    def models_note(self) -> str:
        note = (
            "Model 1 is tested against a model without the group, and Model 2 against Model 1. All R² values are "
            "Nakagawa's, Model 3's too. In Models 2 and 3 the group term is the gap where "
            f"{self.trait} is zero, so compare them with each other and not with Model 1."
        )
        if self.result.clusters.study.cluster_covariates:
            note += (
                " In every model it is the gap where the cluster covariates are zero, which may lie outside the data; "
                "the table of tests gives it at their average."
            )
        return note

    @property
    def model_checks(self) -> list[Block]:
        sentences = []
        for term, test in self.result.proportional_odds.items():
            name = self.trait if term == "ability" else term
            if test is None:
                sentences.append(f"For {name} this could not be checked, because some answers are too rare.")
                continue
            outcome = "does not hold" if test.p_value < self.result.spec.alpha else "is not contradicted"
            sentences.append(f"For {name} it {outcome}: {chi_square(test.statistic, test.df, test.p_value)}.")
        opening = "The models assume proportional odds: one effect at every step of the scale."
        return [Text(" ".join([opening, *sentences]))] if sentences else []

    @property
    def forest_models(self) -> tuple[str, ...]:
        return () if self.result.clusters.study.cluster_covariates else (Model.NONUNIFORM, SINGLE_LEVEL)

    @property
    def curves_described(self) -> str:
        return "Lines are Model 2, averaged over the clusters."


class MultilevelOutline(SeriesOutline[MultilevelOutcome]):
    noun = "item"
    wording = QuestionWording
    method = METHOD

    def data(self) -> list[Block]:
        return sample(self.result.clusters.study, self.result.notes)

    def before_models(self) -> Builders:
        return {}

    def after_tests(self) -> Builders:
        return {"clusters": ("Differences between clusters", self.each_item(partial(clusters, self.result.clusters)))}

    def models_for_a_paper(self) -> str:
        return (
            "A multilevel approach to DIF in survey data was applied (Chen Kaptur et al., 2024). Nested multilevel "
            f"{self.wordings[0].units.family} models (Swanson et al., 2002) were fitted by maximum likelihood, with "
            "marginal and conditional R² (Nakagawa & Schielzeth, 2013)."
        )

    def results_paragraphs(self) -> list[str]:
        details, null = self.result.clusters, self.result.only.models[Model.NULL]
        text = f"The data came from {counted(details.study.clusters.count, 'cluster')}."
        if null.converged:
            text += f" The null model's intraclass correlation was {thousandths(null.icc).removeprefix('0')}."
        if test := details.test:
            verb = "varied" if details.varies else "did not vary"
            text += (
                f" The gap {verb} significantly over the clusters, χ² = {fixed(test.statistic)}, {apa.p(test.p_value)}."
            )
        return [*super().results_paragraphs(), text]

    def own_limits(self) -> list[str]:
        return [] if self.result.spec.weights else [UNWEIGHTED]

    def tables(self) -> dict[str, pd.DataFrame]:
        details = self.result.clusters
        return super().tables() | {"cluster_effects": details.levels, "cluster_dif": details.dif}
