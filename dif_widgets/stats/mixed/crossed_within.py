"""How raters mark, from differences within people alone: mark = person + rater's level + rater's slope × ability.

People and levels are fixed effects, as the limit of a crossed model whose variances grow. Slopes have a weak prior,
for raters with few shared marks. An estimated variance would shrink them so far that, where raters of one kind see
mostly one group, much of the bias would remain.
"""

from dataclasses import dataclass

import numpy as np

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Floats, Ints

from .crossed_links import Crossing
from .crossed_posterior import Posterior

# In residual SDs. Levels are shrunk by a millionth at most, and the people take the common level of linked raters.
PEOPLE_SD, LEVEL_SD = 1e5, 1e3
# In SDs of the marks. A slope on standardised ability lies between 0 and 1 of them, so no spread can be wider.
SLOPE_SD = 0.5


@dataclass(frozen=True, kw_only=True)
class WithinPeople:
    """Only differences between linked raters mean anything. In each pool, the average mark's effects are zero."""

    posterior: Posterior
    pools: Ints  # for each rater
    counts: Ints  # of each rater's marks
    modes: Floats
    error_variance: float

    @property
    def effects(self) -> Floats:
        """Each rater's level, and then each rater's slope."""
        effects = self.posterior.roots[1] @ self.posterior.by_level(self.modes)[1].T
        return effects - self._pool_sums(effects * self._shares)

    def variance(self, contrast: Floats) -> float:
        """Of a weighted sum of `effects`, whose shape the weights have."""
        centred = contrast - self._shares * self._pool_sums(contrast)
        people = np.zeros(self.posterior.crossing.people.size)
        standardised = np.r_[people, (centred.T @ self.posterior.roots[1]).ravel()]
        return self.error_variance * float(standardised @ self.posterior.solve(standardised))

    @property
    def _shares(self) -> Floats:
        """Each rater's share of their pool's marks."""
        return self.counts / np.bincount(self.pools, self.counts)[self.pools]

    def _pool_sums(self, values: Floats) -> Floats:
        return np.array([np.bincount(self.pools, row)[self.pools] for row in values])


def fit_within_people(people: Ints, raters: Ints, pools: Ints, ability: Floats, points: Floats) -> WithinPeople:
    """A rater marks a person once. `ability` is each person's, standardised."""
    crossing = Crossing(people, raters, ability[None])
    by_link = (points - points.mean())[np.argsort(crossing.link_of_mark)]
    df = points.size - crossing.people.count - crossing.units.count + pools.max() + 1

    def solved(slope_sd: float) -> tuple[Posterior, Floats, float]:
        """With the modes, and the penalised sum of squares."""
        still_working()
        posterior = Posterior(crossing, (np.array([[PEOPLE_SD]]), np.diag([LEVEL_SD, slope_sd])), np.ones(points.size))
        modes = posterior.solve(posterior.totals(by_link))
        residuals = by_link - posterior.predict(modes)
        return posterior, modes, float(residuals @ residuals + modes @ modes)

    squares = solved(0)[2]
    error_sd = np.sqrt(squares / df) if df > 0 else points.std()
    posterior, modes, squares = solved(min(SLOPE_SD * points.std() / error_sd, LEVEL_SD))
    return WithinPeople(
        posterior=posterior,
        pools=pools,
        counts=np.bincount(raters),
        modes=modes,
        error_variance=squares / df if df > 0 else float(points.var()),
    )
