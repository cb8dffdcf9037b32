"""Empirical Bayes estimates of many gaps, each of which borrows strength from all the others.

Zwick, Thayer and Lewis (1999) do this for DIF with one normal prior. Most gaps are near 0 and a few are wide, so here
the prior is a mixture of normals about 0, whose shares are fitted to all the gaps (Stephens, 2017).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, softmax

from dif_widgets.stats.arrays import Floats
from dif_widgets.thresholds import NARROWEST_GAPS

MAX_ITERATIONS = 500
SETTLED = 1e-5


@dataclass(frozen=True, kw_only=True)
class Shrunken:
    means: Floats
    chances: Floats  # that a gap is at least 1, either way


def shrunken(estimates: Floats, errors: Floats) -> Shrunken:
    """Return the posterior of each gap. All are in units of the smallest gap that matters."""
    widest = 2 * np.sqrt(max((estimates**2 - errors**2).max(), 1))
    priors = NARROWEST_GAPS**2 * 2.0 ** np.arange(2 * np.log2(widest / NARROWEST_GAPS) + 1)[:, None]  # variances
    totals = priors + errors**2
    densities = softmax(-(estimates**2 / totals + np.log(totals)) / 2, axis=0)
    shares = np.full(priors.shape, 1 / priors.size)
    for _ in range(MAX_ITERATIONS):
        posterior = shares * densities
        posterior /= posterior.sum(axis=0)
        # One imagined gap is spread over the mixture, so that a few quiet estimates never rule a wide gap out.
        before, shares = shares, (posterior.sum(axis=1, keepdims=True) + 1 / priors.size) / (estimates.size + 1)
        if np.abs(shares - before).max() < SETTLED:
            break
    means, sds = estimates * priors / totals, errors * np.sqrt(priors / totals)
    beyond = ndtr((means - 1) / sds) + ndtr((-means - 1) / sds)
    return Shrunken(means=(posterior * means).sum(axis=0), chances=(posterior * beyond).sum(axis=0))
