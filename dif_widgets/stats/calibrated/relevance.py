"""How well an ability measure predicts an item."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, ndtri

from dif_widgets.stats.arrays import Floats, Keys

from .measurement import ComparedPeople


@dataclass(frozen=True, kw_only=True)
class Relevance:
    """The size of the correlation between ability and an item within the groups, and its F test."""

    correlation: float
    p_value: float


def relevance(answers: Keys, categorical: bool, ability: Floats, comparison: ComparedPeople) -> Relevance:
    """Return how well a standardised ability predicts the answers among comparable people.

    Each group has a slope of its own, so that curves which cross do not cancel.
    """
    outcome, score = (comparison.regress(values * 1.0)[1] for values in (answers, ability))
    members = comparison.members * comparison.weights
    total = float(outcome**2 @ comparison.weights)
    if not total > 0 or score.std() < 1e-6:
        return Relevance(correlation=0.0, p_value=1.0)
    explained = (members @ (score * outcome)) ** 2 / np.maximum(members @ score**2, 1e-12)
    share, df = min(float(explained.sum()) / total, 1 - 1e-12), max(comparison.df - len(members), 1)
    p_value = float(fdtrc(len(members), df, share / (1 - share) * df / len(members)))
    factor = _polyserial_factor(answers, comparison.weights) if categorical else 1.0
    return Relevance(correlation=min(share**0.5 * factor, 1.0), p_value=p_value)


def _polyserial_factor(answers: Keys, weights: Floats) -> float:
    """Return the ratio of the polyserial correlation to Pearson's, which is always low for a rare answer."""
    shares = np.bincount(answers, weights) / weights.sum()
    steps = np.arange(shares.size)
    thresholds = ndtri(np.cumsum(shares)[:-1].clip(1e-12, 1 - 1e-12))
    densities = np.exp(-(thresholds**2) / 2) / np.sqrt(2 * np.pi)
    return float(np.sqrt((steps - steps @ shares) ** 2 @ shares) / densities.sum())
