"""Binary and cumulative logit models with crossed random effects, by Laplace's approximation and its exact gradient."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse import csr_array

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.fit import LOGIT_VARIANCE, Fit
from dif_widgets.stats.mixed.laplace import EXACT_MODES, INFEASIBLE, MAX_MODE_STEPS
from dif_widgets.stats.optimise import minimise, snapped
from dif_widgets.stats.regression.logit import Trials, fit_logit
from dif_widgets.stats.reuse import reusable

from .fit import SAME_LIKELIHOOD, SMALL, CrossedFit, random_effects, starting_roots
from .links import Crossing
from .posterior import Pair, Posterior, roots_of

STARTING_SDS = (1.5, 0.7)
NEAR = 0.1  # in logits: a shorter move changes the weights so little that the same factorisation serves again
MAX_ROOT = 100.0


@dataclass(frozen=True, kw_only=True)
class _CrossedLogitState:
    """The likelihood's pieces at the modes, by trial."""

    llf: float
    posterior: Posterior
    chance: Floats
    residuals: Floats
    weights: Floats


class _Laplace:
    def __init__(self, crossing: Crossing, trials: Trials) -> None:
        self.crossing, self.trials = crossing, trials
        self.links = crossing.link_of_mark[trials.cells]
        self.by_link = csr_array((np.ones(self.links.size), (self.links, np.arange(self.links.size))))
        self.modes = np.zeros(crossing.people.size + crossing.units.size)  # each search starts from the last

    def _random_part(self, roots: Pair) -> Floats:
        people, units = self.crossing.factors
        effects = self.modes[people.size :].reshape(units.count, -1) @ roots[1].T
        by_link = roots[0][0, 0] * self.modes[people.levels] + np.einsum("ja,ja->j", units.terms, effects[units.levels])
        return by_link[self.links]

    def state(self, coef: Floats, roots: Pair) -> _CrossedLogitState:
        """Find the modes by Newton's method, and end on a factorisation made at them."""
        eta = coef @ self.trials.terms + self._random_part(roots)
        posterior = None
        longest = np.inf
        for _ in range(MAX_MODE_STEPS):
            chance, residuals, weights = self.trials.derivatives(eta)
            fresh = not EXACT_MODES / 10 < longest < NEAR
            if fresh or posterior is None:
                still_working()
                posterior = Posterior(self.crossing, roots, self.by_link @ weights)
            step = posterior.solve(posterior.totals(self.by_link @ residuals) - self.modes)
            move = posterior.predict(step)[self.links]
            longest = max(np.abs(move).max(), np.abs(step).max())
            if fresh and longest < EXACT_MODES:
                break
            length = 1.0 if longest < 1 else self._safe_length(eta, step, move)
            self.modes, eta = self.modes + length * step, eta + length * move
        assert posterior is not None
        llf = self.trials.log_likelihood(eta) - (self.modes @ self.modes + posterior.log_det) / 2
        return _CrossedLogitState(
            llf=float(llf), posterior=posterior, chance=chance, residuals=residuals, weights=weights
        )

    def _safe_length(self, eta: Floats, step: Floats, move: Floats) -> float:
        def density(length: float) -> float:
            return (
                self.trials.log_likelihood(eta + length * move) - float(((self.modes + length * step) ** 2).sum()) / 2
            )

        before = density(0)
        return next((length for length in 0.5 ** np.arange(30) if density(length) > before), 0.0)

    def split(self, point: Floats) -> tuple[Floats, Pair]:
        fixed = len(self.trials.terms)
        return point[:fixed], roots_of(self.crossing, point[fixed:])

    def objective(self, point: Floats) -> tuple[float, Floats]:
        """Return the negative log likelihood and its gradient.

        The log determinant depends on the weights, and so on how the modes drift with the parameters.
        """
        coef, roots = self.split(point)
        spacing, slopes = self.trials.spacing.evaluate(coef)
        if not np.isfinite(spacing) or np.abs(point[coef.size :]).max() > MAX_ROOT:
            return INFEASIBLE, np.zeros(point.size)
        state = self.state(coef, roots)
        posterior, spread = state.posterior, state.posterior.spread()
        direct = state.weights * (state.chance - 0.5) * spread.of_link[self.links]
        drift = posterior.solve(posterior.totals(self.by_link @ direct))
        per_trial = state.residuals + direct - state.weights * posterior.predict(drift)[self.links]
        per_root = (
            posterior.by_roots(self.by_link @ per_trial, posterior.at_links(self.modes))
            + posterior.by_roots(self.by_link @ state.residuals, posterior.at_links(drift))
            - posterior.by_roots(posterior.weights, spread.with_link)
        )
        per_coef = self.trials.terms @ per_trial + self.trials.spacing.gradient(slopes)
        return -state.llf - spacing, -np.r_[per_coef, per_root]

    def curvature(self, point: Floats) -> Floats:
        """Return a rough Hessian, as if the working response were normal."""
        coef, roots = self.split(point)
        state, spacing = self.state(coef, roots), self.trials.spacing
        weighted = self.trials.terms * state.weights
        fixed = weighted @ self.trials.terms.T - state.posterior.absorbed(self.by_link @ weighted.T)
        fixed += spacing.information(spacing.evaluate(coef)[1]) + 1e-6 * np.eye(coef.size)
        random = state.posterior.average_information(self.modes, self.by_link @ state.residuals)
        return block_diag(fixed, random + np.diag(1 + np.diag(random) / 2))


@reusable
def fit_crossed_logit(crossing: Crossing, trials: Trials, after: CrossedFit | None = None) -> CrossedFit:
    """Fit a logit model with crossed random effects.

    Each mark is a cell of `trials`. Standard errors come from the full Hessian.
    """
    model = _Laplace(crossing, trials)
    count = len(trials.terms)
    plain = fit_logit(trials)
    roots = starting_roots(crossing, STARTING_SDS, after)
    # Random effects flatten the marginal curve by about this much (Zeger, Liang and Albert, 1988).
    coef = (plain.coef if plain.converged else trials.start) * np.sqrt(1 + roots @ roots / LOGIT_VARIANCE)
    start = np.r_[after.fit.coef if after and after.fit.coef.size == count else coef, roots]
    optimum = minimise(model.objective, start, model.curvature(start))
    coef = optimum.point[:count]
    roots = snapped(
        optimum.point[count:], lambda trial: model.state(coef, roots_of(crossing, trial)).llf, SMALL, SAME_LIKELIHOOD
    )
    state = model.state(coef, roots_of(crossing, roots))
    people, units = random_effects(state.posterior, state.posterior.spread(), model.modes, 1.0)
    llf = state.llf + trials.spacing.evaluate(coef)[0]
    converged = optimum.converged and plain.converged
    fit = Fit(
        coef=coef, cov=optimum.cov[:count, :count], llf=llf, n_params=start.size, converged=converged, random=units
    )
    return CrossedFit(fit=fit, people=people, units=units, posterior=state.posterior, variance=1.0)
