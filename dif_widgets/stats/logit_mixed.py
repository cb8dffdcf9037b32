"""Logit mixed models by the Laplace approximation, with its exact gradient."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from .arrays import Blocks, Floats, Ints, invert
from .fit import Fit, RandomEffects
from .logit import Trials, fit_logit, sum_scores
from .optimise import minimise
from .random_terms import RandomTerms

MODE_TOLERANCE = 1e-7
MAX_MODE_STEPS = 200
INFEASIBLE = 1e30


@dataclass(frozen=True)
class _State:
    """The likelihood's pieces at the blocks' modes."""

    llf: float
    chance: Floats
    residuals: Floats
    weights: Floats
    totals: Floats  # residuals summed against each random term
    information: Floats
    inverse: Floats


class _Laplace:
    def __init__(self, trials: Trials, random: RandomTerms, clusters: Ints) -> None:
        self.trials, self.random = trials, random
        self.blocks = Blocks(clusters[trials.cells])
        self.z = random.values[:, trials.cells]
        self.size = len(self.z)
        self.products = (self.z[:, None] * self.z).reshape(self.size**2, -1)
        self.reach = np.abs(self.z).max(axis=1)
        self.modes = np.zeros((self.blocks.count, self.size))  # standardised; each search starts from the last

    def along(self, effects: Floats) -> Floats:
        return np.einsum("ki,ki->i", self.z, self.blocks.spread(effects.T))

    def state(self, coef: Floats, factor: Floats) -> _State:
        fixed = coef @ self.trials.terms
        for _ in range(MAX_MODE_STEPS):
            eta = fixed + self.along(self.modes @ factor.T)
            chance, residuals, weights = self.trials.derivatives(eta)
            totals = self.blocks.sum(self.z * residuals).T
            information = self.blocks.sum(self.products * weights).T.reshape(-1, self.size, self.size)
            inverse, log_det = invert(np.eye(self.size) + factor.T @ information @ factor)
            step = np.einsum("jkl,jl->jk", inverse, totals @ factor - self.modes)
            if np.abs(step).max() < MODE_TOLERANCE:
                break
            # Shortening a move of d logits to log(1 + d) guarantees a gain, with no line search.
            logits = np.abs(step @ factor.T) @ self.reach + 1e-12
            self.modes = self.modes + step * np.where(logits < 0.1, 1, np.log1p(logits) / logits)[:, None]
        llf = self.trials.log_likelihood(eta) - ((self.modes**2).sum() + log_det) / 2
        return _State(llf, chance, residuals, weights, totals, information, inverse)

    def scores(self, state: _State, factor: Floats) -> tuple[Floats, Floats]:
        """Derivatives for each trial's linear predictor and for the factor, allowing for the modes moving."""
        mode_covs = (factor @ state.inverse @ factor.T).reshape(-1, self.size**2)
        leverage = np.einsum("ki,ki->i", self.products, self.blocks.spread(mode_covs.T))
        direct = state.weights * (state.chance - 0.5) * leverage
        pull = (self.blocks.sum(self.z * direct).T + state.totals) @ factor - self.modes
        drift = np.einsum("jkl,jl->jk", state.inverse, pull)
        per_trial = state.residuals + direct - state.weights * self.along(drift @ factor.T)
        per_factor = self.blocks.sum(self.z * per_trial) @ self.modes + state.totals.T @ drift
        return per_trial, per_factor - (state.information @ factor @ state.inverse).sum(axis=0)

    def split(self, point: Floats) -> tuple[Floats, Floats]:
        fixed = len(self.trials.terms)
        return point[:fixed], self.random.factor(point[fixed:])

    def objective(self, point: Floats) -> tuple[float, Floats]:
        coef, factor = self.split(point)
        spacing, slopes = self.trials.spacing.evaluate(coef)
        if not np.isfinite(spacing):
            return INFEASIBLE, np.zeros(point.size)
        state = self.state(coef, factor)
        per_trial, per_factor = self.scores(state, factor)
        per_coef = self.trials.terms @ per_trial + self.trials.spacing.terms @ slopes
        return -state.llf - spacing, -np.concatenate([per_coef, per_factor[self.random.free]])

    def curvature(self, coef: Floats, factor: Floats) -> Floats:
        state, spacing = self.state(coef, factor), self.trials.spacing
        weighted = self.trials.terms * state.weights
        cross = np.stack([self.blocks.sum(weighted * term).T for term in self.z], axis=-1) @ factor
        shared = np.tensordot(cross @ state.inverse, cross, axes=([0, 2], [0, 2]))
        fixed = weighted @ self.trials.terms.T - shared + spacing.information(spacing.evaluate(coef)[1])
        return block_diag(
            fixed + 1e-6 * np.eye(len(fixed)), self.random.curvature(state.information, factor, state.inverse)
        )


def fit_logit_mixed(trials: Trials, random: RandomTerms, clusters: Ints) -> Fit:
    """`clusters` numbers each cell's cluster in rising order."""
    model, plain, count = _Laplace(trials, random, clusters), fit_logit(trials), len(trials.terms)
    coef, factor = plain.coef if plain.converged else trials.start, random.starting_factor()
    optimum = minimise(model.objective, np.r_[coef, factor[random.free]], model.curvature(coef, factor))
    coef = optimum.point[:count]
    factor = random.snapped(optimum.point[count:], lambda trial: model.state(coef, trial).llf)
    state = model.state(coef, factor)
    spacing, slopes = trials.spacing.evaluate(coef)
    scores = sum_scores(trials, trials.terms * model.scores(state, factor)[0], slopes, clusters)
    return Fit(
        coef,
        optimum.cov[:count, :count],
        state.llf + spacing,
        optimum.point.size,
        # Data that separate the single-level model separate this one too, however flat the likelihood has become.
        optimum.converged and plain.converged,
        random=RandomEffects(factor @ factor.T, factor, model.modes @ factor.T, factor @ state.inverse @ factor.T),
        influence=np.linalg.pinv(np.linalg.pinv(optimum.cov)[:count, :count]) @ scores,
    )
