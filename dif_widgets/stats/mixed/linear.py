"""Linear mixed models, by maximum likelihood."""

from dataclasses import dataclass

import numpy as np

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Blocks, Floats, invert, matvec, transform
from dif_widgets.stats.batches import combination, cross_products
from dif_widgets.stats.fit import Fit, RandomEffects
from dif_widgets.stats.optimise import minimise
from dif_widgets.stats.regression.linear import profiled_likelihood

from .random_terms import RandomTerms


@dataclass(frozen=True, kw_only=True)
class _State:
    llf: float
    coef: Floats
    gram: Floats  # generalised cross-products of the terms
    squares: float
    totals: Floats  # residuals summed against each random term
    modes: Floats
    inverse: Floats


def _sums(columns: list[Floats], against: Floats, blocks: Blocks) -> Floats:
    return np.array([blocks.sum(column * against) for column in columns])


class _Profile:
    """The likelihood with the coefficients and the residual variance solved out. It needs only per-block sums."""

    def __init__(self, columns: list[Floats], random: RandomTerms, blocks: Blocks) -> None:
        self.count, self.random = columns[0].size, random
        self.gram = cross_products(columns)
        self.information = np.stack([blocks.sum(random.values * term).T for term in random.values], axis=1)
        self.cross = np.stack([_sums(columns, term, blocks).T for term in random.values], axis=1)

    def state(self, factor: Floats) -> _State:
        still_working()
        inverse, log_det = invert(self.random.prior_precision + transform(self.information, factor.T))
        shrunk = np.einsum("jab,jbp->jap", transform(inverse, factor), self.cross)
        gram = self.gram - np.tensordot(self.cross, shrunk, axes=([0, 1], [0, 1]))
        coef = np.linalg.lstsq(gram[:-1, :-1], gram[:-1, -1], rcond=None)[0]
        squares = max(float(gram[-1, -1] - gram[-1, :-1] @ coef), 1e-12)
        totals = np.tensordot(self.cross, np.append(-coef, 1), axes=1)
        modes = matvec(inverse, totals @ factor)
        llf = profiled_likelihood(squares, self.count) - log_det / 2
        return _State(
            llf=llf, coef=coef, gram=gram[:-1, :-1], squares=squares, totals=totals, modes=modes, inverse=inverse
        )

    def objective(self, point: Floats) -> tuple[float, Floats]:
        factor = self.random.factor(point)
        state = self.state(factor)
        left = state.totals - matvec(self.information, state.modes @ factor.T)
        volume = np.einsum("jka,ab,jbl->kl", self.information, factor, state.inverse)
        return -state.llf, (volume - self.count / state.squares * left.T @ state.modes)[self.random.free]


def fit_linear_mixed(terms: Floats, response: Floats, random: RandomTerms, blocks: Blocks, influence: bool) -> Fit:
    """Fit a linear mixed model, with the usual generalised least squares standard errors."""
    centre, spread = response.mean(), response.std()
    columns = [*terms, random.values[0], (response - centre) / spread]  # the first random term is the intercept
    model, factor = _Profile(columns, random, blocks), random.starting_factor
    curvature = random.curvature(model.information, factor, model.state(factor).inverse)
    optimum = minimise(model.objective, factor[random.free], curvature)
    factor = random.snapped(optimum.point, lambda trial: model.state(trial).llf)
    state = model.state(factor)
    scale = state.squares / response.size * spread**2
    effects = state.modes @ factor.T
    inverse, pull = np.linalg.pinv(state.gram), None
    if influence:
        fitted = combination(state.coef, columns[:-1]) + (random.values * blocks.spread(effects.T)).sum(axis=0)
        pull = inverse @ _sums(columns[:-1], columns[-1] - fitted, blocks) * spread
    coef = state.coef * spread
    coef[-1] += centre
    mode_covs = scale * transform(state.inverse, factor)
    return Fit(
        coef=coef,
        cov=inverse * scale,
        llf=state.llf - response.size * float(np.log(spread)),
        n_params=coef.size + optimum.point.size + 1,
        converged=optimum.converged,
        scale=scale,
        random=RandomEffects(cov=scale * factor @ factor.T, factor=factor, modes=effects * spread, mode_covs=mode_covs),
        influence=pull,
    )
