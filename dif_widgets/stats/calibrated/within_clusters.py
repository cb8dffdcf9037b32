"""Calibrated tests in clustered data.

Cluster means keep differences between clusters out of the group effect (Mundlak, 1978), and a random slope lets
that effect differ by cluster. Clusters, not people, then supply the degrees of freedom.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.fit import Fit
from dif_widgets.stats.inference import ChiSquare, Effect, Estimates, variance_test
from dif_widgets.stats.mixed.cells import Cells
from dif_widgets.stats.reuse import reusable
from dif_widgets.thresholds import SPARE_CLUSTERS

from .effects import (
    Design,
    GroupEffects,
    identifies,
    matrix,
    nested_designs,
    numbered,
    shift_term,
    spline_terms,
    without_redundant,
)


def moderator_term(group: int, trait: int) -> str:
    return f"group[{group}]:trait[{trait}]"


@dataclass(frozen=True, kw_only=True)
class Predictors:
    """The predictors of each cell, with ability and the covariates standardised."""

    ability: Floats
    groups: Floats
    covariates: Floats
    traits: Floats  # of the clusters

    @property
    def moderators(self) -> Design:
        return {
            moderator_term(group, trait): members * values
            for group, members in enumerate(self.groups)
            for trait, values in enumerate(self.traits)
        }

    @property
    def controls(self) -> Design:
        return numbered("covariate", self.covariates) | numbered("trait", self.traits)


@dataclass(frozen=True, kw_only=True)
class ClusterVariation:
    """How one group's effect differs over clusters."""

    test: ChiSquare  # of all the groups' slopes together
    spread: float
    effects: Floats
    errors: Floats
    moderators: tuple[Effect, ...]  # for each trait
    explained: float  # the share of the effect's variance that the traits account for


def cluster_means(cells: Cells, terms: Floats) -> Floats:
    return cells.blocks.spread(cells.blocks.mean(terms, cells.sizes))


def _with_means(cells: Cells, design: Design, averaged: Floats) -> Design:
    means = cluster_means(cells, averaged)
    return without_redundant(design | numbered("mean", means - means.mean(axis=1, keepdims=True)))


@dataclass(frozen=True, kw_only=True)
class MixedComparison:
    effects: GroupEffects
    uniform: Fit


@dataclass(frozen=True, kw_only=True)
class WithinClusters(MixedComparison):
    """The comparison within clusters, with what is needed to ask how it varies."""

    cells: Cells
    given: Predictors
    design: Design
    slopes: Floats  # the random terms, of which the last are the groups'
    nonuniform: Fit

    def variation(self) -> list[ClusterVariation]:
        """Return how each focal group's effect differs over the clusters."""
        cells, given, count = self.cells, self.given, len(self.given.groups)
        level = self.slopes[:-count]
        test = variance_test(cells.fit_for_sandwich(matrix(self.design), level, self.uniform), self.uniform)
        unexplained = self.uniform
        if moderators := given.moderators:
            plain = {name: term for name, term in self.design.items() if name not in moderators}
            unexplained = cells.fit_for_sandwich(matrix(plain), self.slopes, self.uniform, len(level))
        return [self._variation(group, test, unexplained) for group in range(count)]

    def _variation(self, group: int, test: ChiSquare, unexplained: Fit) -> ClusterVariation:
        assert self.uniform.random
        assert unexplained.random
        random, slope = self.uniform.random, group - len(self.given.groups)
        moderators = [moderator_term(group, trait) for trait in range(len(self.given.traits))]
        where = [list(self.design).index(name) for name in (shift_term(group), *moderators)]
        profile = np.vstack([np.ones(self.cells.blocks.count), self.given.traits[:, self.cells.blocks.starts]])
        uncertainty = np.einsum("aj,ab,bj->j", profile, self.uniform.cov[np.ix_(where, where)], profile)
        total, left = unexplained.random.cov[slope, slope], random.cov[slope, slope]
        return ClusterVariation(
            test=test,
            spread=float(np.sqrt(total)),
            effects=self.uniform.coef[where] @ profile + random.modes[:, slope],
            errors=np.sqrt(uncertainty + random.mode_covs[:, slope, slope]),
            moderators=tuple(map(self.effects.uniform.effect, moderators)),
            explained=float(np.clip(1 - left / total, 0, 1)) if total > 0 else np.nan,
        )


def _fit_in_turn(
    cells: Cells, designs: Sequence[Design], slopes: Floats, split: int = 0, starts: Sequence[Fit | None] = (None, None)
) -> tuple[Cells, list[Fit]] | None:
    """Fit each design, or return None if one does not converge.

    If one needs quadrature, all use it, and the cells that come back say so.
    """
    fits: list[Fit] = []
    for terms, start in zip(map(matrix, designs), starts, strict=True):
        fit = cells.fit_for_sandwich(terms, slopes, start or (fits[-1] if fits else None), split)
        if cells.need_quadrature(terms, slopes, fit):
            return _fit_in_turn(replace(cells, by_quadrature=True), designs, slopes, split)
        if not fit.converged:
            return None
        fits.append(fit)
    return cells, fits


@reusable
def compare_within(
    cells: Cells, given: Predictors, clusters: int, random_ability: bool, after: WithinClusters | Fit | None = None
) -> WithinClusters | None:
    """Compare the groups within clusters, or return None if those are too few or a fit does not converge.

    `clusters` counts those that hold both groups. `after` is a similar comparison or uniform model of the same cells,
    to start from.
    """
    groups = given.groups
    ability = given.ability
    df = clusters - 1 - len(given.traits)
    controls = given.moderators | given.controls | numbered("spline", spline_terms(ability, cells.sizes))
    averaged = np.vstack([groups, ability, given.covariates])
    shares = cluster_means(cells, groups)
    uniform, nonuniform = nested_designs(groups, ability, controls)
    uniform = _with_means(cells, uniform, averaged)
    # Steeper clusters with more focal members would otherwise pass for nonuniform DIF.
    nonuniform |= numbered("share:ability", shares * ability)
    nonuniform = _with_means(cells, nonuniform, np.vstack([averaged, groups * ability]))
    if df < 1 or not identifies(nonuniform, len(groups)) or given.moderators.keys() - uniform.keys():
        return None

    level = np.vstack([np.ones(ability.size), ability])[: 2 if random_ability else 1]
    # The slopes are kept uncorrelated with the level. With few or uneven clusters that correlation runs to one,
    # and the average effect is then extrapolated to clusters of which the data hold almost nothing.
    slopes = np.vstack([level, groups - shares])
    starts = (after.uniform, after.nonuniform) if isinstance(after, WithinClusters) else (after, None)
    cells = after.cells if isinstance(after, WithinClusters) else cells
    if not (fitted := _fit_in_turn(cells, (uniform, nonuniform), slopes, len(level), starts)):
        return None
    cells, (shifted, tilted) = fitted

    def estimates(design: Design, fit: Fit) -> Estimates:
        # Maximum likelihood variances run low with few clusters; the sandwich also covers slopes left fixed.
        return Estimates(names=list(design), coef=fit.coef, covs=(fit.cov, fit.robust_cov * (clusters - 1) / df), df=df)

    effects = GroupEffects(
        uniform=estimates(uniform, shifted), nonuniform=estimates(nonuniform, tilted), groups=len(groups)
    )
    return WithinClusters(
        effects=effects, cells=cells, given=given, design=uniform, slopes=slopes, uniform=shifted, nonuniform=tilted
    )


@reusable
def compare_between(cells: Cells, given: Predictors) -> MixedComparison | None:
    """Compare groups that do not meet within clusters.

    Return None if a fit does not converge or the clusters are too few.
    """
    groups, ability, clusters = given.groups, given.ability, cells.blocks.count
    spare = clusters - 1 - len(groups) - len(given.traits) - len(given.moderators)
    # Each cluster mean costs one of the few degrees of freedom, so ability's goes in only if some are left.
    averaged = ability[None][: 1 if spare > SPARE_CLUSTERS else 0]
    controls = given.moderators | given.controls | numbered("spline", spline_terms(ability, cells.sizes))
    uniform, nonuniform = (_with_means(cells, design, averaged) for design in nested_designs(groups, ability, controls))
    if spare < 1 or not identifies(nonuniform, len(groups)):
        return None
    slopes = np.vstack([np.ones(ability.size), ability])
    df = spare - len(averaged)
    if not (fitted := _fit_in_turn(cells, (uniform, nonuniform), slopes)):
        return None
    cells, (shifted, tilted) = fitted

    def estimates(design: Design, fit: Fit) -> Estimates:
        covs = fit.cov * clusters / df, fit.robust_cov * (clusters - 1) / df
        return Estimates(names=list(design), coef=fit.coef, covs=covs, df=df)

    effects = GroupEffects(
        uniform=estimates(uniform, shifted), nonuniform=estimates(nonuniform, tilted), groups=len(groups)
    )
    return MixedComparison(effects=effects, uniform=shifted)
