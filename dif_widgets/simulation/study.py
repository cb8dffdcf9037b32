"""What a simulation study found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dif_widgets.verdict.vocabulary import CALIBRATED

from .design import Design

ENOUGH_POWER = 0.8
Z_95 = 1.96


def _mean_and_error(name: str, values: pd.Series) -> dict[str, float]:
    """Return the values' mean and its standard error, which is NaN for a single value."""
    error = values.std(ddof=0) / np.sqrt(len(values)) if len(values) > 1 else np.nan
    return {name: values.mean(), f"{name}_se": error}


def _wilson(share: pd.Series, error: pd.Series, trials: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Return Wilson's 95% interval, which keeps its width when a few runs all agree.

    One run's verdicts may be correlated, so they count as the number of independent ones that would give the same
    standard error, and never as more than there are.
    """
    variance = share * (1 - share)
    size = np.fmin(variance / error**2, trials)
    centre = share + Z_95**2 / (2 * size)
    margin = Z_95 * np.sqrt(variance / size + Z_95**2 / (4 * size**2))
    low, high = ((limit / (1 + Z_95**2 / size)).clip(0, 1) for limit in (centre - margin, centre + margin))
    return low, high


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Study:
    designs: list[Design]
    alpha: float
    conditions: list[dict[str, Any]]
    varied: list[str]
    runs: pd.DataFrame  # a row for each condition, run and method
    planned_runs: int  # for each condition
    seed: int

    @property
    def runs_done(self) -> int:
        """Return how many runs of each condition are done."""
        return int(self.runs["run"].max()) + 1

    @property
    def finished(self) -> bool:
        return self.runs_done == self.planned_runs

    @property
    def summary(self) -> pd.DataFrame:
        """Return a copy of the table with a row for each condition and method, and Monte Carlo standard errors.

        `flagged` is the false-alarm rate where there is no DIF, and otherwise the power; a failed fit flags nothing.
        Bias and coverage are over the fits that worked, and only where the gap is the same at every ability.
        """
        return self._summary.copy()

    @cached_property
    def _summary(self) -> pd.DataFrame:
        rows = []
        for (number, method), runs in self.runs.groupby(["condition", "method"], sort=False):
            design, good = self.designs[number], runs[~runs["failed"]]
            known = good if design.has_one_gap else good.iloc[:0]
            covered = (known["ci_low"] <= design.dif) & (design.dif <= known["ci_high"])
            rows.append(
                {name: self.conditions[number][name] for name in self.varied}
                | {
                    "method": method,
                    "true_size": design.dif * design.scale.factor,
                    "has_dif": bool(design.dif or design.tilt),
                }
                | {"runs": len(runs), "failed": len(runs) - len(good)}
                | _mean_and_error("flagged", runs["flagged"].fillna(0))
                | _mean_and_error("inconclusive", runs["inconclusive"].fillna(0))
                | _mean_and_error("bias", known["estimate"] - design.dif)
                | _mean_and_error("coverage", covered * 1.0)
            )
        return pd.DataFrame(rows)

    def interval(self, name: str) -> tuple[pd.Series, pd.Series]:
        """Return the 95% Monte Carlo interval of "flagged", "coverage" and so on, for each row of `summary`."""
        summary = self.summary
        value, error = summary[name], summary[f"{name}_se"]
        if name == "bias":
            return value - Z_95 * error, value + Z_95 * error
        if name == "coverage":
            return _wilson(value, error, summary["runs"] - summary["failed"])
        per_run = [design.verdicts_per_run for design in self.designs for _ in design.methods]
        return _wilson(value, error, summary["runs"] * per_run)

    @property
    def detectable(self) -> float | None:
        """Return the size of DIF that a power curve finds four times in five, or infinity if no size tried was."""
        return self.size_found(self.summary["flagged"]) if self.varied == ["dif"] else None

    def size_found(self, power: pd.Series) -> float:
        """Return the size of DIF at which `power` reaches four in five. Its rates follow the rows of `summary`."""
        verdicts = self.summary["method"] == CALIBRATED
        # A size that was tried in both directions counts by the one that is harder to find.
        curve = power[verdicts].groupby(self.summary["true_size"].abs()).min()
        rising = curve.cummax().to_numpy()
        if (reached := int(np.searchsorted(rising, ENOUGH_POWER))) == rising.size:
            return np.inf
        around = slice(max(reached - 1, 0), reached + 1)
        return float(np.interp(ENOUGH_POWER, rising[around], curve.index.to_numpy()[around]))
