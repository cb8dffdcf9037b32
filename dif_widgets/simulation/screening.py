"""What the designs for a screen share. A run's score is the share of its studied items that are flagged."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from dif_widgets.options import checks as check
from dif_widgets.options.fields import option
from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.scales import ETS_DELTA, EffectScale
from dif_widgets.verdict.vocabulary import Dif, Where

from .design import Design, Score

ANALYSIS = ("alpha", "rule", "purify", "score", "p_adjust", "rating_model", "guessing")
STUDIED_SHARE = 0.1


def studied_among(errors: Floats, tested: int) -> Ints:
    """Return the indices of those to give DIF: a tenth of the number tested, from the best measured to the worst."""
    count = max(round(STUDIED_SHARE * tested), 1)
    return np.argsort(errors, kind="stable")[((np.arange(count) + 0.5) / count * errors.size).astype(int)]


@dataclass(frozen=True, kw_only=True)
class ScreenDesign(Design):
    analysis_options: ClassVar[tuple[str, ...]] = ANALYSIS

    @property
    @abstractmethod
    def studied_items(self) -> list[str]: ...

    @property
    def verdicts_per_run(self) -> int:
        return len(self.studied_items)

    def _score(self, method: str, findings: Sequence[Finding]) -> Score:
        """Score one method's findings on the studied items. The estimate is that of the first which was tested."""
        names = set(self.studied_items)
        studied = [finding for finding in findings if finding.subject in names]
        if not (tested := [finding for finding in studied if finding.dif != Dif.UNTESTABLE]):
            return Score(method=method, failed=True)
        estimate, low, high = tested[0].gaps[Where.AVERAGE]
        return Score(
            method=method,
            flagged=sum(finding.flagged for finding in studied) / len(studied),
            inconclusive=sum(finding.dif == Dif.INCONCLUSIVE for finding in studied) / len(studied),
            estimate=estimate,
            ci_low=low,
            ci_high=high,
        )


@dataclass(frozen=True, kw_only=True)
class NumberedTest(ScreenDesign):
    """A made-up test with the items Q1, Q2 and so on, of which the first few are studied."""

    people: int = option(check.whole(30), 2000)
    items: int = option(check.whole(3), 20)
    studied: int = option(check.whole(1), 2)
    ratings: bool = option(check.flag, False)

    @property
    def rows(self) -> int:
        return self.people

    @property
    def names(self) -> list[str]:
        return [f"Q{number + 1}" for number in range(self.items)]

    @property
    def studied_items(self) -> list[str]:
        return self.names[: self.studied]

    @property
    def is_studied(self) -> Bools:
        return np.arange(self.items) < self.studied

    @property
    def scale(self) -> EffectScale:
        return ETS_DELTA
