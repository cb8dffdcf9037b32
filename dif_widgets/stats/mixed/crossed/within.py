"""How raters mark, from differences within people alone: mark = person + rater's level + rater's slope × ability.

People and levels are fixed effects, as the limit of a crossed model whose variances grow. Slopes have a weak prior,
for raters with few shared marks. Its mean is a line in the rater's share of focal members, whose trend is not shrunk:
that trend is the part of the slopes that would pass for DIF.
"""

from dataclasses import dataclass

import numpy as np

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Floats, Ints
from dif_widgets.stats.reuse import reusable
from dif_widgets.thresholds import RATER_SLOPE_SD

from .links import Crossing
from .posterior import Posterior

# In residual SDs. Levels are shrunk by a millionth at most, and the people take the common level of linked raters.
PEOPLE_SD, LEVEL_SD = 1e5, 1e3


@dataclass(frozen=True, kw_only=True)
class Trend:
    """The trend of the raters' slopes in their share of focal members, by partitioned regression."""

    focal_shares: Floats
    estimate: float
    modes: Floats  # of the effects, fitted to the trend's own term
    information: float


@dataclass(frozen=True, kw_only=True)
class WithinPeople:
    """The raters' levels and slopes, fitted within people.

    Only differences between linked raters mean anything. In each pool, the average mark's effects are zero.
    """

    posterior: Posterior
    pools: Ints  # for each rater
    counts: Ints  # of each rater's marks
    modes: Floats
    error_variance: float
    trend: Trend

    @property
    def effects(self) -> Floats:
        """Return each rater's level, and then each rater's slope."""
        effects = self.posterior.roots[1] @ self.posterior.by_level(self.modes)[1].T
        effects[1] += self.trend.estimate * self.trend.focal_shares
        return effects - self._pool_sums(effects * self._shares)

    def variance(self, contrast: Floats) -> float:
        """Return the variance of a weighted sum of `effects`, whose shape the weights have."""
        centred = contrast - self._shares * self._pool_sums(contrast)
        people = np.zeros(self.posterior.crossing.people.size)
        standardised = np.r_[people, (centred.T @ self.posterior.roots[1]).ravel()]
        on_trend = centred[1] @ self.trend.focal_shares - standardised @ self.trend.modes
        return self.error_variance * float(
            standardised @ self.posterior.solve(standardised) + on_trend**2 / self.trend.information
        )

    @property
    def _shares(self) -> Floats:
        """Return each rater's share of their pool's marks."""
        return self.counts / np.bincount(self.pools, self.counts)[self.pools]

    def _pool_sums(self, values: Floats) -> Floats:
        return np.array([np.bincount(self.pools, row)[self.pools] for row in values])


@reusable
def fit_within_people(
    people: Ints, raters: Ints, pools: Ints, ability: Floats, focal: Floats, points: Floats
) -> WithinPeople:
    """Fit each rater's level and slope from differences within people.

    A rater marks a person once. `ability` is each person's, standardised; `focal` and `points` are each mark's.
    """
    crossing = Crossing(people, raters, ability[None])
    counts, order = np.bincount(raters), np.argsort(crossing.link_of_mark)
    focal_shares = np.bincount(raters, focal) / counts - focal.mean()
    by_link, term = (points - points.mean())[order], (focal_shares[raters] * ability[people])[order]
    df = points.size - crossing.people.count - crossing.units.count + pools.max() + 1

    def posterior_with(slope_sd: float) -> Posterior:
        still_working()
        return Posterior(crossing, (np.array([[PEOPLE_SD]]), np.diag([LEVEL_SD, slope_sd])), np.ones(points.size))

    left = _fitted(posterior_with(0), by_link)[1]
    error_sd = np.sqrt(left @ left / df) if df > 0 else points.std()
    posterior = posterior_with(min(RATER_SLOPE_SD * points.std() / error_sd, LEVEL_SD))
    (modes, left), (term_modes, term_left) = _fitted(posterior, by_link), _fitted(posterior, term)
    information = float(term_left @ term_left) + LEVEL_SD**-2
    estimate = float(term_left @ left) / information
    left -= estimate * term_left
    return WithinPeople(
        posterior=posterior,
        pools=pools,
        counts=counts,
        modes=modes - estimate * term_modes,
        error_variance=float(left @ left) / df if df > 0 else float(points.var()),
        trend=Trend(focal_shares=focal_shares, estimate=estimate, modes=term_modes, information=information),
    )


def _fitted(posterior: Posterior, values: Floats) -> tuple[Floats, Floats]:
    """Return the modes, and the residuals of the penalised fit, which include the modes themselves."""
    modes = posterior.solve(posterior.totals(values))
    return modes, np.concatenate([values - posterior.predict(modes), modes])
