"""Step 2.5 of the propensity workflow: how much hidden bias the conclusion would survive.

The bounds run from a Gamma of 1 to at least 2, and on to the critical value or to 6. Huber's M-statistic is trimmed at
3 times the median absolute difference within sets, or the median non-zero one if most are ties. A two-sided p-value
doubles the smaller side.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dif_widgets.stats.arrays import Blocks, Bools, Floats
from dif_widgets.stats.matching.rosenbaum import Bounds

from .options import PropensitySpec

LEAST_SHOWN = 2.0
MOST_SHOWN = 6.0
MAX_PAIRS = 50_000_000
COLUMNS = ["gamma", "p_value", "p_value_raw"]


@dataclass(frozen=True, kw_only=True)
class Sensitivity:
    table: pd.DataFrame
    critical_gamma: float | None = None  # None when the test is not significant even without hidden bias
    unavailable: str = ""

    @classmethod
    def lacking(cls, why: str) -> "Sensitivity":
        return cls(table=pd.DataFrame(columns=COLUMNS, dtype=float), unavailable=why)


def hidden_bias(spec: PropensitySpec, raw: Floats, adjusted: Floats, focal: Bools, sets: Blocks) -> Sensitivity:
    in_focal = sets.sum(focal.astype(float))
    if (np.minimum(in_focal, sets.sizes - in_focal) > 1).any():
        return Sensitivity.lacking("Rosenbaum's bounds need sets in which one of the groups has a single member.")
    if sets.sizes @ sets.sizes > MAX_PAIRS:
        return Sensitivity.lacking(f"Rosenbaum's bounds need more than {MAX_PAIRS:,} comparisons for sets this large.")
    bounds = Bounds(adjusted, focal, sets), Bounds(raw, focal, sets)
    critical = bounds[0].critical_gamma(spec.alpha, spec.alternative)
    last = np.clip((critical or 0) + 0.1, LEAST_SHOWN, MOST_SHOWN)
    gammas = np.arange(10, int(last * 10) + 1) / 10
    rows = [(gamma, *(bound.p_value(gamma, spec.alternative) for bound in bounds)) for gamma in gammas]
    return Sensitivity(table=pd.DataFrame(rows, columns=COLUMNS), critical_gamma=critical)
