"""Design-based regression with linearised standard errors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dif_widgets.stats.arrays import Blocks, Floats, Ints
from dif_widgets.stats.inference import Estimates
from dif_widgets.stats.mixed.cells import Cells
from dif_widgets.stats.regression.linear import fit_linear
from dif_widgets.stats.regression.logit import expand, fit_logit
from dif_widgets.stats.reuse import reusable

from .effects import Design, matrix


@dataclass(frozen=True, kw_only=True)
class SurveyDesign:
    """A survey's weights, sampling units and strata or replicates.

    Sampling units whose rows were all dropped still count: the analysed rows are a domain of the full design.
    """

    weights: Floats
    units: Ints
    stratum_of_unit: Ints
    # With replicate weights, in place of strata: units by replicates of replicate weight over full weight, less 1.
    deviations: Floats | None = None
    multiplier: float | None = None  # of each replicate's squared deviation in the variance, if the user gave one

    @cached_property
    def implied_multipliers(self) -> Floats:
        """Return the multiplier of each replicate that makes one unit's squared deviations add up to 1.

        That is the textbook value in the jackknife, balanced replication, Fay's method, successive differences and the
        bootstrap alike. Recalibration adds noise to the deviations, and so lowers it.
        """
        assert self.deviations is not None
        squares = self.deviations**2
        shares = squares / np.maximum(squares.sum(axis=1, keepdims=True), 1e-12)
        return shares.sum(axis=0) / np.maximum(squares.sum(axis=0), 1e-12)

    @cached_property
    def df(self) -> int:
        present = np.unique(self.units)
        if self.deviations is not None:
            own = self.deviations[present]
            return min(int(np.linalg.matrix_rank(own.T @ own, rtol=1e-6, hermitian=True)), present.size - 1)
        return int(present.size - np.unique(self.stratum_of_unit[present]).size)

    def take(self, rows: Ints) -> "SurveyDesign":
        return replace(self, weights=self.weights[rows], units=self.units[rows])

    def variance(self, influence: Floats, units: Ints) -> Floats:
        """Return the covariance of a total, by replicate weights or for units drawn with replacement within strata.

        A stratum's only unit is centred on the mean of all units, which errs on the side of caution.
        """
        strata = self.stratum_of_unit
        totals = np.array([np.bincount(units, row, minlength=strata.size) for row in influence])
        if self.deviations is not None:
            moves = totals @ self.deviations
            return (moves * (self.multiplier or self.implied_multipliers)) @ moves.T
        drawn = np.bincount(strata)
        for row in totals:
            row -= np.where(drawn > 1, np.bincount(strata, row) / drawn, row.mean())[strata]
        totals *= np.sqrt(drawn / np.maximum(drawn - 1, 1))[strata]
        return totals @ totals.T


@reusable
def fit_survey(
    cells: Cells, named: Design, design: SurveyDesign, cluster_effects: bool, clustered: bool
) -> Estimates | None:
    """Fit a design-based regression, or return None if it does not converge.

    Cells hold weighted counts and lie within one sampling unit each. `clustered` also treats the clusters as the
    sampling units, for tests to take the more cautious of the two.
    """
    terms, keep = matrix(named), np.ones(cells.rows.size, dtype=bool)
    if cells.categorical:
        if cluster_effects:
            # A cluster that gives only the lowest or only the highest answer has an infinite intercept and no say.
            totals = cells.blocks.sum(cells.response)
            keep = cells.blocks.spread(np.minimum(totals[1:].sum(axis=0), totals[:-1].sum(axis=0)) > 0)
        if not keep.any():
            return None
        trials = expand(cells.response[:, keep]).with_terms(terms[:, keep])
        absorbed = Blocks(cells.clusters[keep][trials.cells]) if cluster_effects else None
        fit = fit_logit(trials, absorbed, influence=True)
    else:
        fit = fit_linear(terms, cells.response, cells.sizes, cells.blocks if cluster_effects else None, influence=True)
    if not fit.converged or fit.influence is None:
        return None
    cov = design.variance(fit.influence, design.units[cells.rows[keep]])
    if not clustered:
        return Estimates(names=list(named), coef=fit.coef, covs=(cov,), df=design.df)
    df, totals = max(cells.blocks.count - 2, 1), cells.blocks.sum(fit.influence)
    covs = cov, totals @ totals.T * cells.blocks.count / df
    return Estimates(names=list(named), coef=fit.coef, covs=covs, df=min(design.df, df))
