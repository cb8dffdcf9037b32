"""The Mantel-Haenszel test of a binary item."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from .arrays import Bools, Floats, Ints
from .inference import ChiSquare, Effect

MAX_EXACT_STRATA = 200
BINS = 20


@dataclass(frozen=True)
class MantelHaenszel:
    test: ChiSquare
    log_odds: Effect  # focal against reference
    strata: int
    binned: bool


def quantile_bins(score: Floats, count: int) -> Ints:
    """Bins of about equal size; tied scores stay together."""
    edges = np.quantile(score, np.arange(1, count) / count, method="lower")
    return np.unique(np.searchsorted(edges, score), return_inverse=True)[1]


def mantel_haenszel(response: Floats, focal: Bools, score: Floats) -> MantelHaenszel | None:
    """Each score is a stratum, unless there are too many. None if no stratum compares the groups."""
    from statsmodels.stats.contingency_tables import StratifiedTable  # slow to import, and needed only here

    levels, strata = np.unique(score, return_inverse=True)
    binned = levels.size > min(MAX_EXACT_STRATA, score.size / 4)
    if binned:
        strata = quantile_bins(score, min(BINS, max(score.size // 20, 2)))
    count = int(strata.max()) + 1
    cell = (2 * ~focal + (response == 0)) * count + strata
    tables = np.bincount(cell, minlength=4 * count).reshape(2, 2, count).astype(float)
    tables = tables[:, :, (tables.sum(axis=0).all(axis=0)) & (tables.sum(axis=1).all(axis=0))]
    if not tables.size:
        return None
    groups, answers, total = tables.sum(axis=1), tables.sum(axis=0), tables.sum(axis=(0, 1))
    excess = (tables[0, 0] - groups[0] * answers[0] / total).sum()
    variance = (groups.prod(axis=0) * answers.prod(axis=0) / (total**2 * (total - 1))).sum()
    # statsmodels does not floor the continuity correction at zero.
    statistic = float(max(abs(excess) - 0.5, 0) ** 2 / variance)
    with np.errstate(divide="ignore", invalid="ignore"):
        pooled = StratifiedTable(tables)
        log_odds = Effect(float(pooled.logodds_pooled), float(pooled.logodds_pooled_se))
    return MantelHaenszel(ChiSquare(statistic, 1, float(chdtrc(1, statistic))), log_odds, count, bool(binned))
