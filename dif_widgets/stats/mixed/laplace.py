"""The Laplace approximation to a logit mixed model's likelihood, with its exact gradient."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Blocks, Floats, Ints, invert, transform
from dif_widgets.stats.regression.logit import Trials

from .random_terms import RandomTerms
from .working import WorkingModel

# The search can do with rough modes, since the gradient allows for their error. A measured Hessian cannot.
ROUGH_MODES = 1e-4
EXACT_MODES = 1e-7
MAX_MODE_STEPS = 200
INFEASIBLE = 1e30
# In logits. Separated data drive a random effect's SD without bound, until the identity is rounded out of I + L'ZWZL.
MAX_SPREAD = 1e3


@dataclass(frozen=True, kw_only=True)
class State:
    """The likelihood's pieces at the blocks' modes."""

    llf: float
    chance: Floats
    residuals: Floats
    weights: Floats
    totals: Floats  # residuals summed against each random term
    information: Floats
    inverse: Floats


@cache
def _pairs(size: int) -> tuple[Ints, Ints, Ints]:
    """The row and column of each distinct entry of a symmetric matrix, and the matrix of those entries' numbers."""
    rows, columns = np.tril_indices(size)
    places = np.empty((size, size), dtype=np.int64)
    places[rows, columns] = places[columns, rows] = np.arange(rows.size)
    return rows, columns, places


class Laplace:
    def __init__(self, trials: Trials, random: RandomTerms, clusters: Ints) -> None:
        self.trials, self.random, self.tolerance = trials, random, ROUGH_MODES
        self.blocks = Blocks(clusters[trials.cells])
        self.z, self.size = random.values.take(trials.cells, axis=1), random.size
        # The first random term is always the intercept, so products with it need no work.
        rows, columns, self.places = _pairs(self.size)
        self.products = self.z[rows[1:]] * self.z[columns[1:]]
        self.pair_of_entry, self.identity = np.eye(rows.size)[self.places.ravel()], np.eye(self.size)
        self.reach = np.abs(self.z).max(axis=1)
        self.latest: State | None = None
        # Standardised. Each search starts from the last.
        self.modes = random.starting_modes(self.blocks.count)

    def _spread(self, per_block: Floats, terms: Floats) -> Floats:
        """For each trial: its block's first value, plus the others times the terms."""
        total = self.blocks.spread(per_block[:, 0])
        for column, term in enumerate(terms, start=1):
            total += self.blocks.spread(per_block[:, column]) * term
        return total

    def _sums(self, values: Floats, terms: Floats) -> Floats:
        """For each block: the values' sum, then their sums against the terms."""
        if not len(terms):
            return self.blocks.sum(values)[:, None]
        sums = np.empty((self.blocks.count, 1 + len(terms)))
        sums[:, 0] = self.blocks.sum(values)
        for column, term in enumerate(terms, start=1):
            sums[:, column] = self.blocks.sum(values * term)
        return sums

    def state(self, coef: Floats, factor: Floats) -> State:
        fixed = coef @ self.trials.terms
        for _ in range(MAX_MODE_STEPS):
            still_working()
            eta = self._spread(self.modes @ factor.T, self.z[1:])
            eta += fixed
            chance, residuals, weights = self.trials.derivatives(eta)
            totals = self._sums(residuals, self.z[1:])
            information = self._sums(weights, self.products)[:, self.places]
            inverse, log_det = invert(self.identity + transform(information, factor.T))
            step = np.einsum("jkl,jl->jk", inverse, totals @ factor - self.modes)
            if np.abs(step).max() < self.tolerance:
                break
            # Shortening a move of d logits to log(1 + d) guarantees a gain, with no line search.
            logits = np.abs(step @ factor.T) @ self.reach + 1e-12
            if logits.max() >= 0.1:
                step *= np.where(logits < 0.1, 1, np.log1p(logits) / logits)[:, None]
            self.modes = self.modes + step
        llf = self.trials.log_likelihood(eta, chance) - ((self.modes**2).sum() + log_det) / 2
        self.latest = State(
            llf=llf,
            chance=chance,
            residuals=residuals,
            weights=weights,
            totals=totals,
            information=information,
            inverse=inverse,
        )
        return self.latest

    def scores(self, state: State, factor: Floats) -> tuple[Floats, Floats, float]:
        """Derivatives for each trial's linear predictor and for the factor, allowing for the modes moving.

        Also what the log likelihood would gain if the modes were exact, to first order.
        """
        mode_covs = transform(state.inverse, factor)
        paired = mode_covs.reshape(self.blocks.count, -1) @ self.pair_of_entry
        direct = self._spread(paired, self.products)
        direct *= state.weights
        direct *= state.chance - 0.5
        pulled = self._sums(direct, self.z[1:]) + state.totals
        drift = np.einsum("jkl,jl->jk", state.inverse, pulled @ factor - self.modes)
        moved = drift @ factor.T
        per_trial = state.residuals + direct - state.weights * self._spread(moved, self.z[1:])
        per_mode = (pulled - np.einsum("jkl,jl->jk", state.information, moved)).T @ self.modes + state.totals.T @ drift
        informed = (state.information.reshape(-1, self.size) @ factor).reshape(state.inverse.shape)
        volume = np.einsum("jka,jal->kl", informed, state.inverse)
        return per_trial, per_mode - volume, float(np.vdot(drift, state.totals @ factor - self.modes))

    def split(self, point: Floats) -> tuple[Floats, Floats]:
        fixed = len(self.trials.terms)
        return point[:fixed], self.random.factor(point[fixed:])

    def objective(self, point: Floats) -> tuple[float, Floats]:
        coef, factor = self.split(point)
        spacing, slopes = self.trials.spacing.evaluate(coef)
        if not np.isfinite(spacing) or np.abs(factor).max() > MAX_SPREAD:
            return INFEASIBLE, np.zeros(point.size)
        state = self.state(coef, factor)
        per_trial, per_factor, remainder = self.scores(state, factor)
        per_coef = self.trials.terms @ per_trial + self.trials.spacing.terms @ slopes
        return -state.llf - remainder - spacing, -np.concatenate([per_coef, per_factor[self.random.free]])

    def working_model(self, coef: Floats, state: State) -> WorkingModel:
        spacing, weighted = self.trials.spacing, self.trials.terms * state.weights
        gram = weighted @ self.trials.terms.T + spacing.information(spacing.evaluate(coef)[1])
        cross = [self.blocks.sum(weighted), *(self.blocks.sum(weighted * term) for term in self.z[1:])]
        return WorkingModel(
            random=self.random,
            gram=gram + 1e-6 * np.eye(len(gram)),
            cross=np.array(cross).transpose(2, 0, 1),
            information=state.information,
        )
