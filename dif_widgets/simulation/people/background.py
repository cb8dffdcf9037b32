"""A simulated test whose groups differ in background, on which some items depend."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import expit

from dif_widgets.options.base import Spec
from dif_widgets.options.fields import option
from dif_widgets.progress import Progress
from dif_widgets.simulation.design import NUMBER, Score
from dif_widgets.verdict.vocabulary import CALIBRATED
from dif_widgets.workflows.background.outcome import MatchedOutcome
from dif_widgets.workflows.dispatch import fit_unchecked
from dif_widgets.workflows.screen.options import ScreenSpec

from .base import PlainTest

LEARNERS = 0.35


@dataclass(frozen=True, kw_only=True)
class Backgrounds(PlainTest):
    """The focal group has more learners of the language, and lower incomes. Both lower ability."""

    analysis_options: ClassVar[tuple[str, ...]] = (*PlainTest.analysis_options, "max_ratio", "caliper", "distance")
    methods: ClassVar[dict[str, str]] = {
        CALIBRATED: "Verdict",
        "unmatched": "Calibrated test, unmatched",
        "mh": "Mantel-Haenszel, unmatched",
    }

    background_effect: float = option(NUMBER, -1.3)  # of being a learner on the studied items, in logits
    hidden_effect: float = option(NUMBER, 0.0)  # of one SD of a third fact, which the analysis is not given
    sorting: float = option(NUMBER, 1.0)  # how strongly background decides the group; 0 is not at all
    gap: float = option(NUMBER, 0.3)  # how much lower the focal group's ability is at equal background, in SDs

    @property
    def has_one_gap(self) -> bool:
        """Say whether `dif` is the gap that is estimated. Background that varies within the groups dilutes it."""
        return super().has_one_gap and not (self.dif and (self.background_effect or self.hidden_effect))

    def draw(self, rng: Generator) -> pd.DataFrame:
        learner, (income, hidden) = rng.binomial(1, LEARNERS, self.people), rng.normal(size=(2, self.people))
        leaning = 2 * (learner - LEARNERS) - 0.6 * income + 0.6 * hidden
        focal = rng.binomial(1, expit(self.sorting * leaning - 0.4))
        ability = rng.normal(0.3 - 0.5 * learner + 0.3 * income - self.gap * focal)
        besides = np.outer(self.background_effect * learner + self.hidden_effect * hidden, self.is_studied)
        return self.answers(rng, ability, focal * 1.0, besides).assign(group=focal, learner=learner, income=income)

    def spec(self, **options: Any) -> Spec:
        covariates = ["learner", "income"]
        return ScreenSpec(items=self.names, group="group", focal=1, covariates=covariates, methods=["mh"], **options)

    def analyse(self, spec: Spec, data: pd.DataFrame, progress: Progress) -> list[Score]:
        outcome = fit_unchecked(spec, data, progress)
        assert isinstance(outcome, MatchedOutcome)
        findings = outcome.findings, outcome.before.findings, outcome.by_method["mh"]
        return list(map(self._score, self.methods, findings))
