"""The rows of `result.tests`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import Enum
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.stats.inference import ChiSquare, Effect

from .scales import EffectScale
from .vocabulary import Hypothesis, Status


@dataclass(frozen=True, kw_only=True)
class Row:
    subject: str  # the item or the rater
    contrast: Contrast
    method: str
    effect: Hypothesis
    statistic: float = np.nan
    df: float = np.nan
    p_value: float = np.nan
    p_adjusted: float = np.nan
    estimate: float = np.nan
    se: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    effect_size: float = np.nan
    effect_measure: str = ""
    magnitude: str = ""
    status: Status = Status.OK
    further_sizes: Mapping[str, float] = field(default_factory=dict, compare=False)  # only in its method's own table

    @property
    def ok(self) -> bool:
        return self.status == Status.OK

    def tested(self, test: ChiSquare | Effect, family: int = 1) -> "Row":
        """Return the row with this test's results.

        `family` is the number of tests that share one alpha by Bonferroni's rule.
        """
        adjusted = min(float(family * test.p_value), 1.0)
        return replace(self, statistic=test.statistic, df=float(test.df), p_value=test.p_value, p_adjusted=adjusted)

    def estimated(self, effect: Effect, alpha: float, scale: EffectScale) -> "Row":
        _, low, high = effect.interval(alpha)
        row = replace(self, estimate=effect.estimate, se=effect.se, ci_low=low, ci_high=high)
        if self.effect != Hypothesis.UNIFORM:
            return row
        return replace(row, effect_size=effect.estimate * scale.factor, effect_measure=scale.measure)

    def compared(self, effect: Effect, alpha: float, scale: EffectScale, family: int = 1) -> "Row":
        """Return a tested row with its estimate added, and its magnitude if the effect is uniform."""
        row = self.estimated(effect, alpha / family, scale)
        if self.effect != Hypothesis.UNIFORM:
            return row
        return replace(row, magnitude=scale.grade(effect, self.p_adjusted < alpha, [effect.interval(alpha / family)]))


TEST_COLUMNS = ("item", "focal", *(column.name for column in fields(Row)[2:-1]))
# These columns spell out a record's subject and contrast. Any other is the field of its name.
_SOURCES = {"item": "subject", "focal": "contrast.level", "group": "contrast.grouping"}


def as_table(records: Sequence[Any], columns: Sequence[str]) -> pd.DataFrame:
    """Return findings or rows as a table, with the vocabularies as plain text."""

    def plain(value: Any) -> Any:
        return value.value if isinstance(value, Enum) else value

    return pd.DataFrame(
        {name: list(map(plain, map(attrgetter(_SOURCES.get(name, name)), records))) for name in columns}
    )
