"""How the gap depends on the reliability of the one ability score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dif_widgets.stats.inference import Effect

STEP = 0.01


@dataclass(frozen=True, kw_only=True)
class ReliabilityCurve:
    """The gap at each reliability, drawn through the fits at the two ends of the range.

    Regression calibration moves the gap in proportion to the odds of error, e / (v - e), where e is one less the
    reliability and v is the score's variance among comparable people (Rosner, Willett and Spiegelman, 1989).
    """

    low: float
    high: float
    gaps: tuple[Effect, Effect]  # at those two reliabilities
    variance: float
    alpha: float  # of each interval

    def _odds(self, reliability: float) -> float:
        return (1 - reliability) / (self.variance - (1 - reliability))

    def share(self, reliability: float) -> float:
        """Return how far this reliability's correction lies from the high end's towards the low end's."""
        return (self._odds(reliability) - self._odds(self.high)) / (self._odds(self.low) - self._odds(self.high))

    def at(self, reliability: float) -> Effect:
        share = self.share(reliability)
        low, high = self.gaps
        estimate = high.estimate + share * (low.estimate - high.estimate)
        return Effect(
            estimate, high.se + share * (low.se - high.se), high.df, high.bias + share * (low.bias - high.bias)
        )

    @property
    def table(self) -> pd.DataFrame:
        inner = np.arange(np.floor(self.low / STEP + 1e-6) + 1, self.high / STEP - 1e-6) * STEP
        rows = [(one, *self.at(one).interval(self.alpha)) for one in (self.low, *inner.round(2), self.high)]
        return pd.DataFrame(rows, columns=["reliability", "estimate", "ci_low", "ci_high"])

    @property
    def stretches(self) -> list[tuple[float, float, int]]:
        """Return each run of reliabilities with one result: its start, its end, and a significant gap's sign or 0."""
        table = self.table
        signs = (table["ci_low"] > 0).astype(int) - (table["ci_high"] < 0).astype(int)
        runs = table["reliability"].groupby([signs.diff().ne(0).cumsum(), signs]).agg(["min", "max"])
        return [(start, end, int(sign)) for (_, sign), start, end in runs.itertuples()]

    @property
    def tipping(self) -> float | None:
        """Return the reliability at which the gap would be zero, or None if measurement error cannot explain it."""
        low, high = (gap.estimate for gap in self.gaps)
        if high * (high - low) <= 0:
            return None
        odds = self._odds(self.high) + high / (high - low) * (self._odds(self.low) - self._odds(self.high))
        reliability = 1 - self.variance * odds / (1 + odds)
        return reliability if reliability > 0 else None
