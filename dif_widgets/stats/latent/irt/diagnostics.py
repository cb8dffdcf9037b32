"""How well the items measure, and whether they measure one thing."""

from dataclasses import dataclass

import numpy as np

from dif_widgets.stats.arrays import Floats

from .correlations import Correlations, leading
from .likelihood import Likelihood
from .model import Calibration


@dataclass(frozen=True, kw_only=True)
class Dimensions:
    """The largest pattern in the correlations that one trait leaves unexplained."""

    strength: float  # its eigenvalue, over that of the trait. Two equal traits correlated r give (1 - r) / (1 + r).
    over_chance: float  # its eigenvalue, over the largest that sampling error alone would give
    pattern: Floats  # each item's part in it


def _covariances(fit: Calibration) -> tuple[Floats, Floats]:
    """Return the covariances that the trait gives the items within groups, and each item's whole variance."""
    sizes, count = fit.form.answers.totals[:, -1], len(fit.form.models)
    common, unique = np.zeros((count, count)), np.zeros(count)
    for parameters, shares, size in zip(fit.parameters, fit.shares, sizes / sizes.sum(), strict=True):
        mean, variance = fit.form.moments(parameters, fit.form.trait.nodes)
        centred = mean - (mean @ shares)[:, None]
        common += size * (centred * shares) @ centred.T
        unique += size * variance @ shares
    return common, np.diag(common) + unique


def loadings(fit: Calibration) -> Floats:
    """Return each item's correlation with its own expected score, signed as its slope."""
    common, variances = _covariances(fit)
    return np.sign(fit.slopes) * np.sqrt(np.diag(common) / variances)


def implied_correlations(fit: Calibration) -> Floats:
    """Return the correlations within groups that a model of one trait gives the items."""
    common, variances = _covariances(fit)
    return common / np.sqrt(np.outer(variances, variances))


def dimensions(correlations: Correlations, implied: Floats, signs: Floats) -> Dimensions:
    """Measure the largest pattern in the residual correlations.

    Pairs count by how many people answered both, so booklets are judged on the pairs that they hold.
    """
    weights = correlations.together / max(correlations.together.max(), 1e-12)
    second, pattern = leading(without_twins((correlations.matrix - implied) * weights, signs))
    # Wigner's law: the eigenvalues of noise reach twice the root of a row's summed variances.
    chance = 2 * np.sqrt((weights**2 / np.maximum(correlations.together, 1)).sum(axis=1).max())
    return Dimensions(
        strength=second / max(leading(implied * weights)[0], 1e-12),
        over_chance=second / max(chance, 1e-12),
        pattern=pattern,
    )


def without_twins(residuals: Floats, signs: Floats) -> Floats:
    """Cap each residual correlation at its items' next highest, since two parts of one question are no second trait."""
    aligned = residuals * np.outer(signs, signs)
    runner_up = np.partition(aligned, -2, axis=1)[:, -2]
    return np.minimum(aligned, np.maximum.outer(runner_up, runner_up))


def reliabilities(likelihood: Likelihood, fit: Calibration) -> Floats:
    """Return, for each group, the share of the trait's variance that people's posterior means recover."""
    nodes, sums = fit.form.trait.nodes, np.zeros((len(fit.coded), 4))
    for block, _, posterior, _ in likelihood.posteriors(fit.form.tables(fit.parameters)):
        mean = nodes @ posterior
        sums[block.group] += np.stack([np.ones(mean.size), mean, mean**2, nodes**2 @ posterior]) @ block.weights
    _, mean, recovered, whole = (sums / sums[:, :1]).T
    return (recovered - mean**2) / (whole - mean**2)
