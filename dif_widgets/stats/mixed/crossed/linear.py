"""Linear models with crossed random effects, by maximum likelihood."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Floats, Ints
from dif_widgets.stats.fit import Fit
from dif_widgets.stats.optimise import minimise, snapped
from dif_widgets.stats.regression.linear import profiled_likelihood
from dif_widgets.stats.reuse import reusable

from .fit import SAME_LIKELIHOOD, SMALL, CrossedFit, random_effects, starting_roots
from .links import Crossing
from .posterior import Posterior, Spread, roots_of

SCORING_STEPS = 8
REMAINING_GAIN = 1e-4  # in log likelihood
RIDGE = 1e-3
MAX_ROOT = 1e4  # in residual SDs. Marks that agree exactly would send the variances beyond the arithmetic.


@dataclass(frozen=True, kw_only=True)
class _CrossedLinearState:
    point: Floats
    posterior: Posterior
    llf: float
    coef: Floats
    gram: Floats  # generalised cross-products of the terms
    variance: float
    modes: Floats
    residuals: Floats  # summed by link

    @cached_property
    def spread(self) -> Spread:
        return self.posterior.spread()

    @cached_property
    def _by_squares(self) -> Floats:
        return self.posterior.by_roots(self.residuals, self.posterior.at_links(self.modes)) / self.variance

    @cached_property
    def gradient(self) -> Floats:
        return self._by_squares - self.posterior.by_roots(self.posterior.weights, self.spread.with_link)

    @cached_property
    def information(self) -> Floats:
        """Return the average information about the roots, less the part that the residual variance takes."""
        whole = self.posterior.average_information(self.modes, self.residuals) / self.variance
        taken = 2 * np.outer(self._by_squares, self._by_squares) / self.posterior.weights.sum()
        return whole - taken + RIDGE * np.eye(self.point.size)


class _CrossedProfile:
    """The likelihood with the coefficients and the residual variance solved out. It needs only sums by link."""

    def __init__(self, crossing: Crossing, columns: Floats) -> None:
        self.crossing, self.count = crossing, columns.shape[1]
        self.gram = columns @ columns.T
        self.weights = np.bincount(crossing.link_of_mark).astype(float)
        self.sums = csr_array((np.ones(self.count), (crossing.link_of_mark, np.arange(self.count)))) @ columns.T
        self._last: _CrossedLinearState | None = None

    def state(self, point: Floats) -> _CrossedLinearState:
        if self._last is None or not np.array_equal(self._last.point, point):
            self._last = self._evaluate(point)
        return self._last

    def _evaluate(self, point: Floats) -> _CrossedLinearState:
        still_working()
        posterior = Posterior(self.crossing, roots_of(self.crossing, point.clip(-MAX_ROOT, MAX_ROOT)), self.weights)
        totals = posterior.totals(self.sums)
        solved = posterior.solve(totals)
        gram = self.gram - totals.T @ solved
        coef = np.linalg.lstsq(gram[:-1, :-1], gram[:-1, -1], rcond=None)[0]
        squares = max(float(gram[-1, -1] - gram[-1, :-1] @ coef), 1e-12)
        contrast = np.append(-coef, 1)
        modes = solved @ contrast
        return _CrossedLinearState(
            point=point,
            posterior=posterior,
            llf=profiled_likelihood(squares, self.count) - posterior.log_det / 2,
            coef=coef,
            gram=gram[:-1, :-1],
            variance=squares / self.count,
            modes=modes,
            residuals=self.sums @ contrast - self.weights * posterior.predict(modes),
        )

    def objective(self, point: Floats) -> tuple[float, Floats]:
        state = self.state(point)
        return -state.llf, -state.gradient * (np.abs(point) < MAX_ROOT)

    def maximise(self, start: Floats) -> tuple[Floats, bool]:
        """Return the roots' entries at the maximum, and whether the search converged.

        Scoring on the average information takes few steps, but not near a variance of zero. There BFGS goes on.
        """
        state = self.state(start)
        for _ in range(SCORING_STEPS):
            step = np.linalg.solve(state.information, state.gradient)
            if 0 <= step @ state.gradient / 2 < REMAINING_GAIN:
                return state.point, True
            if not (following := self.state(state.point + step)).llf > state.llf:
                break
            state = following
        optimum = minimise(self.objective, state.point, np.diag(np.abs(np.diag(state.information))))
        return optimum.point, optimum.converged and bool(np.abs(optimum.point).max() < MAX_ROOT)


def _rough_sds(crossing: Crossing, response: Floats) -> tuple[float, float]:
    """Return each factor's rough SD over the residual SD, by one-way moments of a standardised response."""

    def between(levels: Ints) -> float:
        sizes = np.bincount(levels)
        within = (response.size - np.bincount(levels, response) ** 2 @ (1 / sizes)) / max(levels.size - sizes.size, 1)
        return max(1 - float(within), 0.0) if sizes.size < levels.size else 0.0

    people, units = (between(factor.levels[crossing.link_of_mark]) for factor in crossing.factors)
    left = max(1 - people - units, 0.05)
    return float(np.sqrt(people / left)), float(np.sqrt(units / left))


@reusable
def fit_crossed_linear(
    crossing: Crossing, terms: Floats, response: Floats, after: CrossedFit | None = None
) -> CrossedFit:
    """Fit a linear model with crossed random effects.

    Terms are given per mark, without an intercept. Standard errors are the usual generalised least squares ones.
    """
    centre, sd = response.mean(), response.std()
    columns = np.vstack([terms, np.ones(response.size), (response - centre) / sd])
    model = _CrossedProfile(crossing, columns)
    point, converged = model.maximise(starting_roots(crossing, _rough_sds(crossing, columns[-1]), after))
    state = model.state(snapped(point, lambda trial: model.state(trial).llf, SMALL, SAME_LIKELIHOOD))
    coef, variance = state.coef * sd, state.variance * sd**2
    coef[-1] += centre
    people, units = random_effects(state.posterior, state.spread, state.modes * sd, variance)
    llf = state.llf - response.size * float(np.log(sd))
    fit = Fit(
        coef=coef,
        cov=np.linalg.pinv(state.gram) * variance,
        llf=llf,
        n_params=coef.size + point.size + 1,
        converged=converged,
        scale=variance,
        random=units,
    )
    return CrossedFit(fit=fit, people=people, units=units, posterior=state.posterior, variance=variance)
