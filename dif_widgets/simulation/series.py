"""What the simulated designs of the propensity and the multilevel workflow share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.random import Generator

from dif_widgets.data.reading import unchecked_responses
from dif_widgets.errors import SpecError
from dif_widgets.options import checks as check
from dif_widgets.options.base import Spec
from dif_widgets.options.fields import option
from dif_widgets.progress import Progress
from dif_widgets.stats.arrays import Bools, Floats, Keys
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.vocabulary import CALIBRATED, KINDS_OF_DIF, Dif, Hypothesis
from dif_widgets.workflows.dispatch import fit_unchecked
from dif_widgets.workflows.multilevel.fit import Verdicts, find_verdicts
from dif_widgets.workflows.multilevel.options import MultilevelSpec
from dif_widgets.workflows.multilevel.prepare import prepare
from dif_widgets.workflows.outcome import Outcome
from dif_widgets.workflows.registry import workflow_of

from .design import NUMBER, POSITIVE, SHARE, Design, Score

PUBLISHED = "published"
# How sharply the chance of a missing answer rises, in logits for one SD of its cause.
MISSING_SLOPE = 1.0


def reliabilities(name: str, value: Any) -> tuple[float, ...]:
    if not (values := np.atleast_1d(value).tolist()):
        raise SpecError(f"`{name}` needs one value for each ability score, and at least one.", name)
    return tuple(check.number(lambda one: 0 < one <= 1, "above 0 and at most 1")(name, one) for one in values)


@dataclass(frozen=True, kw_only=True)
class SeriesDesign(Design):
    methods: ClassVar = {PUBLISHED: "Published series", CALIBRATED: "Calibrated test"}

    def analyse(self, spec: Spec, data: pd.DataFrame, progress: Progress) -> list[Score]:
        """Score the calibrated test by its verdicts, and the series by whether either of its tests is significant."""
        outcome = _tests(spec, data, progress)
        findings, first = outcome.findings, outcome.findings[0].contrast
        series = [
            row
            for row in outcome.rows
            if row.method in (PUBLISHED, workflow_of(spec).name) and row.effect in KINDS_OF_DIF
        ]
        published = Score(method=PUBLISHED, failed=True)
        calibrated = Score(method=CALIBRATED, failed=True)
        if all(row.ok for row in series):
            flagged = any(row.p_adjusted < spec.alpha for row in series if not row.contrast.omnibus)
            uniform = next(row for row in series if (row.effect, row.contrast) == (Hypothesis.UNIFORM, first))
            published = _scored(PUBLISHED, uniform, flagged, inconclusive=False)
        if findings[0].dif != Dif.UNTESTABLE:
            flagged = any(finding.flagged for finding in findings)
            inconclusive = not flagged and any(finding.dif == Dif.INCONCLUSIVE for finding in findings)
            calibrated = _scored(CALIBRATED, findings[0].rows[Hypothesis.UNIFORM], flagged, inconclusive)
        return [published, calibrated]


def _tests(spec: Spec, data: pd.DataFrame, progress: Progress) -> Outcome | Verdicts:
    """Fit what is scored. In a multilevel analysis, that spares the costly checks of proportional odds."""
    if isinstance(spec, MultilevelSpec):
        return find_verdicts(prepare(spec, unchecked_responses(spec, data)), progress)
    return fit_unchecked(spec, data, progress)


def _scored(method: str, row: Row, flagged: bool, inconclusive: bool) -> Score:
    return Score(
        method=method,
        flagged=flagged,
        inconclusive=inconclusive,
        estimate=row.estimate,
        ci_low=row.ci_low,
        ci_high=row.ci_high,
    )


@dataclass(frozen=True, kw_only=True)
class InventedSeries(SeriesDesign):
    """A design that owes nothing to a user's data."""

    gap: float = option(NUMBER, 0.0)  # how far the focal group's true ability lies below the other's, in SDs
    focal_spread: float = option(POSITIVE, 1.0)
    reliabilities: Sequence[float] = option(reliabilities, (1.0,))
    score_dif: float = option(NUMBER, 0.0)  # in the first ability score
    missing: float = option(SHARE, 0.0)
    # At random, by the first ability score, or by the answer in the focal group.
    missingness: str = option(check.one_of("MCAR", "MAR", "MNAR"), "MCAR")

    @property
    def shared_options(self) -> dict[str, Any]:
        names = [f"score{number}" for number in range(len(self.reliabilities))]
        return {"group": "group", "ability": names if len(names) > 1 else names[0]}

    def _scores(self, rng: Generator, ability: Floats, focal: Bools) -> dict[str, Floats]:
        """Draw noisy measures of an ability whose variance is about one."""
        errors = (np.sqrt((1 - reliability) / reliability) for reliability in self.reliabilities)
        scores = {
            f"score{number}": ability + error * rng.normal(size=ability.size) for number, error in enumerate(errors)
        }
        return scores | {"score0": scores["score0"] + self.score_dif * focal}

    def _with_holes(self, rng: Generator, answers: Keys, score: Floats, focal: Bools) -> Keys:
        if not self.missing:
            return answers
        standard = (answers - answers.mean()) / (answers.std() or 1)
        cause = {"MCAR": np.zeros(score.size), "MAR": -score, "MNAR": -standard * focal}[self.missingness]
        leaning = MISSING_SLOPE * cause + rng.logistic(size=score.size)
        return np.where(leaning > np.quantile(leaning, 1 - self.missing), np.nan, answers)
