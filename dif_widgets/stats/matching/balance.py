"""Covariate balance between the focal and the weighted reference group."""

from dataclasses import dataclass

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats


@dataclass(frozen=True, kw_only=True)
class Balance:
    focal_mean: Floats
    reference_mean: Floats
    smd: Floats
    variance_ratio: Floats  # not defined for a binary term


def _moments(terms: Floats, weights: Floats) -> tuple[Floats, Floats]:
    shares = weights / weights.sum()
    mean = terms @ shares
    return mean, (terms - mean[:, None]) ** 2 @ shares / max(1 - shares @ shares, 1e-12)


def balance(terms: Floats, focal: Bools, weights: Floats) -> Balance:
    """Compare the groups' weighted means and variances on each term.

    Differences are divided by the focal SD before matching, or by everyone's where that is zero.
    """
    low = terms.min(axis=1, keepdims=True)
    high = terms.max(axis=1, keepdims=True)
    binary = ((terms == low) | (terms == high)).all(axis=1)
    before = terms[:, focal]
    divisor = before.std(axis=1) * np.where(binary, 1, np.sqrt(focal.sum() / (focal.sum() - 1)))
    constant = np.ptp(before, axis=1) == 0
    divisor[constant] = terms[constant].std(axis=1)
    focal_mean, focal_variance = _moments(before, weights[focal])
    reference_mean, reference_variance = _moments(terms[:, ~focal], weights[~focal])
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where(binary, np.nan, focal_variance / reference_variance)
        return Balance(
            focal_mean=focal_mean,
            reference_mean=reference_mean,
            smd=np.nan_to_num((focal_mean - reference_mean) / divisor),
            variance_ratio=ratio,
        )


def bias_reduction(before: Balance, after: Balance) -> Floats:
    """Return the percentage by which matching cut each difference, or NaN where there was none to begin with."""
    return 100 * (1 - np.abs(after.smd / np.where(np.abs(before.smd) < 1e-12, np.nan, before.smd)))
