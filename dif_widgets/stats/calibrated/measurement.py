"""Measurement error in an ability score.

A noisy score under-adjusts: when the groups differ in ability, part of that gap is read as DIF.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap

import numpy as np

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Blocks, Floats
from dif_widgets.stats.batches import batches, columns, cross_products
from dif_widgets.stats.regression.linear import least_squares
from dif_widgets.stats.reliability import coefficient_alpha


@dataclass(frozen=True, kw_only=True, eq=False)
class PeopleBatch:
    """Some neighbouring people of a comparison, with their own blocks and units."""

    people: slice
    blocks: Blocks
    units: Blocks
    weights: Floats

    def centre(self, values: Floats) -> Floats:
        still_working()
        return self.blocks.centre(values, self.weights)


@dataclass(frozen=True, kw_only=True)
class ComparedPeople:
    """Who is compared with whom: members of one block, given the controls. Observations are sorted by block."""

    groups: Floats
    controls: Floats
    blocks: Blocks
    weights: Floats
    units: Blocks  # that are independent of each other, for a sandwich or a jackknife

    def regress(self, values: Floats, precision: Floats | float = 1.0) -> tuple[Floats, Floats]:
        """Return the group gaps in one row of values, and the residuals."""
        still_working()
        weights = self.weights * precision
        terms = self.blocks.centre(np.vstack([self.groups, self.controls]), weights)
        centred = self.blocks.centre(values, weights)
        coef = least_squares(terms, centred, weights)
        return coef[: len(self.groups)], centred - coef @ terms

    def covariance(self, values: Floats) -> Floats:
        """Return the covariance of several rows of values among comparable people."""
        known = len(self.groups) + len(self.controls)
        products = self._products([*self.groups, *self.controls, *values])
        explained = np.linalg.lstsq(products[:known, :known], products[:known, known:], rcond=None)[0]
        return (products[known:, known:] - products[known:, :known] @ explained) / self.weights.mean() / self.df

    def partial(self, values: list[Floats]) -> dict[PeopleBatch, Floats]:
        """Return the values' residuals from the blocks and the controls, for each batch of people."""
        rows, known = [*self.controls, *values], len(self.controls)
        products = self._products(rows)
        coef = np.linalg.lstsq(products[:known, :known], products[:known, known:], rcond=None)[0]
        centred = ((part, part.centre(columns(rows, part.people))) for part in self.parts)
        return {part: own[known:] - coef.T @ own[:known] for part, own in centred}

    def _products(self, rows: list[Floats]) -> Floats:
        return np.sum(
            [cross_products(part.centre(columns(rows, part.people)), part.weights) for part in self.parts], axis=0
        )

    @cached_property
    def parts(self) -> list[PeopleBatch]:
        """Return batches of people that cut through no block and no unit."""
        size, blocks, units = self.weights.size, self.blocks.codes, self.units.codes
        allowed = np.append(np.flatnonzero(np.logical_and(np.diff(blocks), np.diff(units))) + 1, size)
        ends = np.unique(allowed[np.searchsorted(allowed, [batch.stop for batch in batches(size)])])
        return [
            PeopleBatch(
                people=people, blocks=Blocks(blocks[people]), units=Blocks(units[people]), weights=self.weights[people]
            )
            for people in starmap(slice, pairwise([0, *ends]))
        ]

    @property
    def members(self) -> Floats:
        """Return an indicator for every group, the reference first."""
        return np.vstack([1 - self.groups.sum(axis=0), self.groups])

    @property
    def df(self) -> int:
        return max(self.weights.size - self.blocks.count - len(self.groups) - len(self.controls), 1)

    def variance(self, residuals: Floats) -> Floats:
        return np.einsum("...n,...n,n->...", residuals, residuals, self.weights) / self.weights.mean() / self.df


@dataclass(frozen=True, kw_only=True)
class TrueAbility:
    """Everyone's expected true ability, and the variance that estimating it adds per squared unit of slope."""

    values: Floats
    shift_variance: Floats
    tilt_variance: Floats
    attenuation: float = 1.0  # the share of a true gap in log odds that shows, where that is known
    # What the correction may have missed, for each focal group and per unit of slope.
    shift_bias: Floats | float = 0.0
    tilt_bias: Floats | float = 0.0


def error_variance(components: Floats, comparison: ComparedPeople) -> float:
    """Return the error variance of the components' sum, by coefficient alpha among comparable people."""
    covariance = comparison.covariance(components)
    total = covariance.sum()
    return max(float(total * (1 - coefficient_alpha(np.diag(covariance), total))), 0.0) if total > 0 else 0.0


def true_ability(ability: Floats, error: float, variances: Floats, comparison: ComparedPeople) -> TrueAbility:
    """Estimate everyone's true ability by regression calibration (Carroll and others, 2006).

    `variances` are each group's, from `group_variances`.
    """
    noise = error / variances
    gaps, deviations = own_deviations(ability, variances, comparison)
    return allowing_for_error(ability - noise @ comparison.members * deviations, gaps, noise, variances, comparison)


def own_deviations(ability: Floats, variances: Floats, comparison: ComparedPeople) -> tuple[Floats, Floats]:
    """Return the groups' gaps in a score, and how far each person lies from the true mean of comparable people."""
    precision = 1 / (variances @ comparison.members)
    gaps, residuals = comparison.regress(ability, precision)
    return gaps, residuals + _chance_in_block_means(ability, precision, comparison)


def allowing_for_error(
    values: Floats, gaps: Floats, noise: Floats, variances: Floats, comparison: ComparedPeople
) -> TrueAbility:
    """Return the corrected abilities, with the variance that the correction adds, by the delta method.

    `noise` is each group's share of error in `variances`, and `gaps` are their gaps in ability.
    """
    members, odds = comparison.members, noise / (1 - noise)
    within = comparison.blocks.centre(comparison.groups, comparison.weights) * comparison.weights
    gap_variance = (within**2 @ (variances @ members)) / (within * comparison.groups).sum(axis=1) ** 2
    # A variance estimated from n people has a relative variance of about 2 / n; so has the error's own.
    shifts = noise.mean() ** 2 * gap_variance + (gaps * odds.mean()) ** 2 * 4 / comparison.df
    slopes = odds**2 * 2 / members.sum(axis=1)
    return TrueAbility(values=values, shift_variance=shifts, tilt_variance=slopes[0] + slopes[1:])


def _chance_in_block_means(ability: Floats, precision: Floats, comparison: ComparedPeople) -> Floats:
    """Return the part of a block's mean that comes from who happens to be in it.

    It holds error like any other residual. Left in, it would tilt the groups' slopes apart where blocks are small.
    """
    blocks, weights = comparison.blocks, comparison.weights * precision
    values = np.vstack([ability, comparison.groups, comparison.controls])
    means = values - blocks.centre(values, weights)
    terms = np.vstack([np.ones(ability.size), means[1:]])
    unexplained = means[0] - least_squares(terms, means[0], weights) @ terms
    sampling = blocks.spread(1 / blocks.sum(precision))
    between = np.maximum(np.average(unexplained**2 - sampling, weights=weights), 0)
    return unexplained * sampling / (between + sampling)


def group_variances(ability: Floats, comparison: ComparedPeople) -> Floats:
    """Return each group's variance among comparable people.

    Centring within small blocks would blur the groups' spreads together, so their ratio is taken
    around block means that are shrunk according to their precision.
    """
    pooled = float(comparison.variance(comparison.regress(ability)[1]))
    members = comparison.members
    terms = np.vstack([members, comparison.controls])
    residuals = ability - least_squares(terms, ability, comparison.weights) @ terms
    between = np.maximum(np.average(residuals**2, weights=comparison.weights) - pooled, 0)
    shrinkage = between / (between + pooled / comparison.blocks.sizes + 1e-300)
    squares = (residuals - comparison.blocks.spread(shrinkage * comparison.blocks.mean(residuals))) ** 2
    by_group = (members * comparison.weights) @ squares / (members @ comparison.weights)
    return pooled * by_group / (np.average(squares, weights=comparison.weights) + 1e-300)
