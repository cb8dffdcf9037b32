"""The Laplace approximation to a logit mixed model's likelihood, with its exact gradient."""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Blocks, Floats, Ints, invert, matvec, transform
from dif_widgets.stats.regression.logit import Trials

from .random_terms import RandomTerms
from .working import State, WorkingModel

# How far the modes may be from exact, in logits. Newton's method finishes them together with the parameters.
NEAR_MODES = 0.1
# A search by gradients needs them closer, and a measured Hessian closer still.
ROUGH_MODES = 1e-4
EXACT_MODES = 1e-6
MAX_MODE_STEPS = 200
INFEASIBLE = 1e30
# In logits. Separated data drive a random effect's SD without bound, until the identity is rounded out of I + L'ZWZL.
MAX_SPREAD = 1e3
# From this many trials a block, one matrix product for each is quicker than passes over all the trials.
LARGE_BLOCK = 500


@cache
def _pairs(size: int) -> tuple[Ints, Ints, Ints, Floats]:
    """Return the rows and columns of a symmetric matrix's distinct entries, their numbering, and its indicators."""
    rows, columns = np.tril_indices(size)
    pair_numbers = np.empty((size, size), dtype=np.int64)
    pair_numbers[rows, columns] = pair_numbers[columns, rows] = np.arange(rows.size)
    return rows, columns, pair_numbers, np.eye(rows.size)[pair_numbers.ravel()]


class Evaluation(NamedTuple):
    """The likelihood at one point. Derivatives allow for the modes moving."""

    point: Floats
    state: State
    llf: float  # as it would be at exact modes
    gradient: Floats  # of its negative
    per_trial: Floats  # its derivative for each trial's linear predictor
    per_gap: Floats  # and for each gap in the spacing term
    drift: Floats  # the Lagrange multipliers of the equations that fix the modes


class Laplace:
    def __init__(self, trials: Trials, random: RandomTerms, blocks: Blocks) -> None:
        """Prepare the likelihood of these trials, whose clusters are `blocks`."""
        self.trials, self.random, self.blocks, self.tolerance = trials, random, blocks, ROUGH_MODES
        z = random.values.take(trials.cells, axis=1)
        # The first random term is always the intercept, so products with it need no work.
        rows, columns, self.pair_numbers, self.pair_of_entry = _pairs(random.size)
        self.slope_terms = list(z[1:])
        self.products = [z[row] * z[column] for row, column in zip(rows[1:], columns[1:], strict=True)]
        self.ridge = 1e-6 * np.eye(len(trials.terms))
        self.reach = np.abs(z).max(axis=1)
        # The search for the standardised modes starts from what the guide predicts, or else from the last ones.
        self.guide: WorkingModel | None = None
        self.modes = random.starting_modes(blocks.count)

    def spread(self, per_block: Floats, terms: list[Floats]) -> Floats:
        """Return, for each trial, its block's first value plus the others times the terms.

        There may be several rows.
        """
        total = self.blocks.spread(per_block[..., 0])
        for column, term in enumerate(terms, start=1):
            total += self.blocks.spread(per_block[..., column]) * term
        return total

    def sums(self, values: Floats, terms: list[Floats]) -> Floats:
        """Return, for each block, the values' sum and then their sums against the terms. There may be several rows."""
        if not terms:
            return self.blocks.sum(values)[..., None]
        sums = np.empty((*values.shape[:-1], self.blocks.count, 1 + len(terms)))
        sums[..., 0] = self.blocks.sum(values)
        for column, term in enumerate(terms, start=1):
            sums[..., column] = self.blocks.sum(values * term)
        return sums

    def state(self, coef: Floats, factor: Floats) -> State:
        fixed = coef.dot(self.trials.terms)
        modes = self.guide.at(coef, factor)[0] if self.guide else self.modes
        for _ in range(MAX_MODE_STEPS):
            still_working()
            eta = self.spread(modes.dot(factor.T), self.slope_terms)
            eta += fixed
            chance, residuals, weights = self.trials.derivatives(eta)
            totals = self.sums(residuals, self.slope_terms)
            information = self.sums(weights, self.products).take(self.pair_numbers, axis=1)
            inverse, log_det = invert(self.random.prior_precision + transform(information, factor.T))
            slopes = totals.dot(factor) - modes
            step = matvec(inverse, slopes)
            logits = np.abs(step.dot(factor.T)).dot(self.reach)
            if (furthest := logits.max()) < self.tolerance:
                break
            # Shortening a move of d logits to log(1 + d) guarantees a gain, with no line search.
            if furthest > NEAR_MODES:
                step *= np.where(logits < NEAR_MODES, 1, np.log1p(logits) / (logits + 1e-12))[:, None]
            modes = modes + step
        self.modes = modes
        return State(
            coef=coef,
            factor=factor,
            modes=modes,
            llf=self.trials.log_likelihood(eta, chance) - (float(np.vdot(modes, modes)) + log_det) / 2,
            chance=chance,
            residuals=residuals,
            weights=weights,
            totals=totals,
            information=information,
            inverse=inverse,
            mode_covs=transform(inverse, factor),
            mode_slopes=slopes,
            mode_distance=float(np.vdot(step, slopes)),
        )

    def split(self, point: Floats) -> tuple[Floats, Floats]:
        fixed = len(self.trials.terms)
        return point[:fixed], self.random.factor(point[fixed:])

    def feasible(self, point: Floats) -> bool:
        fixed = len(self.trials.terms)
        return max(map(abs, point[fixed:].tolist())) <= MAX_SPREAD and self.trials.spacing.in_order(point[:fixed])

    def evaluate(self, point: Floats) -> Evaluation:
        coef, factor = self.split(point)
        spacing, per_gap = self.trials.spacing.evaluate(coef)
        state = self.state(coef, factor)
        direct = self.leverages(state)
        direct *= state.weights
        direct *= state.chance - 0.5
        pulled = self.sums(direct, self.slope_terms) + state.totals
        drift = matvec(state.inverse, pulled.dot(factor) - state.modes)
        moved = drift.dot(factor.T)
        per_trial = state.residuals + direct - state.weights * self.spread(moved, self.slope_terms)
        per_factor = (pulled - matvec(state.information, moved)).T.dot(state.modes) + state.totals.T.dot(drift)
        size = len(factor)
        volume = state.information.reshape(-1, size).dot(factor).reshape(state.inverse.shape)
        per_factor -= volume.transpose(1, 0, 2).reshape(size, -1).dot(state.inverse.reshape(-1, size))
        per_coef = self.trials.terms.dot(per_trial)
        if per_gap.size:
            per_coef += self.trials.spacing.gradient(per_gap)
        return Evaluation(
            point=point,
            state=state,
            llf=state.llf + spacing + float(np.vdot(drift, state.mode_slopes)) - state.mode_distance / 2,
            gradient=-np.concatenate([per_coef, per_factor[self.random.free]]),
            per_trial=per_trial,
            per_gap=per_gap,
            drift=drift,
        )

    def leverages(self, state: State) -> Floats:
        """Return, for each trial, the variance that its block's effects leave in its linear predictor."""
        return self.spread(state.mode_covs.reshape(self.blocks.count, -1).dot(self.pair_of_entry), self.products)

    def objective(self, point: Floats) -> tuple[float, Floats]:
        if not self.feasible(point):
            return INFEASIBLE, np.zeros(point.size)
        here = self.evaluate(point)
        return -here.llf, here.gradient

    def working_model(self, state: State) -> WorkingModel:
        spacing, (gram, cross) = self.trials.spacing, self._weighted_products(state.weights)
        gram += self.ridge
        if spacing.counts.size:
            gram += spacing.information(spacing.evaluate(state.coef)[1])
        return WorkingModel(random=self.random, state=state, gram=gram, cross=cross)

    def _weighted_products(self, weights: Floats) -> tuple[Floats, Floats]:
        """Return X'WX, and each block's Z'WX."""
        terms, count = self.trials.terms, len(self.trials.terms)
        if weights.size < LARGE_BLOCK * self.blocks.count:
            weighted = terms * weights
            return weighted.dot(terms.T), self.sums(weighted, self.slope_terms).transpose(1, 2, 0).copy()
        products = np.array([own @ (own[:count] * weights[trials]).T for trials, own in self._block_terms])
        return products[:, :count].sum(axis=0), products[:, count:].copy()

    @cached_property
    def _block_terms(self) -> list[tuple[slice, Floats]]:
        """Return each block's trials, with their fixed and then their random terms."""
        terms = np.vstack([self.trials.terms, np.ones(self.trials.cells.size), *self.slope_terms])
        spans = map(slice, self.blocks.starts, self.blocks.starts + self.blocks.sizes)
        return [(trials, terms[:, trials]) for trials in spans]

    def rough_hessian(self, point: Floats) -> Floats:
        """Return an approximate Hessian that is positive definite wherever the point is."""
        working = self.guide or self.working_model(self.state(*self.split(point)))
        state, count = working.state, len(working.gram)
        hessian = np.zeros((point.size, point.size))
        hessian[:count, :count] = working.fixed_information(state.mode_covs)
        hessian[count:, count:] = self.random.curvature(state.information, state.factor, state.inverse)
        return hessian
