"""One item's curves in two groups, and the classical measures of how far apart they lie."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.inference import ChiSquare, Effect
from dif_widgets.stats.latent.irt.items import ItemModel
from dif_widgets.thresholds import STABLE_SLOPES

DIFFERENCE_STEP = 1e-7
# Raju's areas run over the whole line. These points are dense in the middle, and outreach the flattest curve.
WHOLE_LINE = np.sinh(np.linspace(-6.2, 6.2, 1241))
WIDTHS = np.gradient(WHOLE_LINE)


@dataclass(frozen=True, kw_only=True)
class CurvePair:
    model: ItemModel
    points: Floats
    parameters: Floats  # the reference group's, then the focal group's, on one scale
    cov: Floats  # of those, flattened
    focal_traits: Floats
    focal_shares: Floats

    @property
    def signed_gap(self) -> Effect:
        """Return the gap in expected points, averaged over the focal group."""
        return self._effect(lambda pairs: self._gaps(pairs, self.focal_traits) @ self.focal_shares)

    @property
    def unsigned_gap(self) -> float:
        return float(np.abs(self._gaps(self.parameters[None], self.focal_traits)[0]) @ self.focal_shares)

    @property
    def rising(self) -> bool:
        """Return whether the gap grows with the trait."""
        return bool(self.parameters[1, 0] > self.parameters[0, 0])

    @property
    def ncdif(self) -> float:
        """Return Raju, van der Linden and Fleer's (1995) mean squared gap."""
        return float(self._gaps(self.parameters[None], self.focal_traits)[0] ** 2 @ self.focal_shares)

    @property
    def signed_area(self) -> Effect:
        """Return the signed area between the expected-score curves.

        For a 2PL item, it is the reference difficulty minus the focal one.
        """
        return self._effect(lambda pairs: self._gaps(pairs, WHOLE_LINE) @ WIDTHS)

    @property
    def unsigned_area(self) -> Effect:
        return self._effect(lambda pairs: np.abs(self._gaps(pairs, WHOLE_LINE)) @ WIDTHS)

    def lord(self, slopes_differ: bool) -> ChiSquare:
        """Return Wald's test that the groups have the same difficulty at every step, and the same slope."""

        def differences(pairs: Floats) -> Floats:
            own = pairs.reshape(-1, pairs.shape[2])
            difficulties = -(own[:, 1:2] + self.model.steps(own[:, 2:])) / own[:, :1]
            compared = np.column_stack([difficulties, own[:, 0]]) if slopes_differ else difficulties
            return compared[1::2] - compared[::2]

        found, cov = self._delta_method(differences)
        statistic = float(found @ np.linalg.solve(cov, found))
        return ChiSquare(statistic, found.size, float(chdtrc(found.size, statistic)))

    def _gaps(self, pairs: Floats, traits: Floats) -> Floats:
        """Return focal minus reference expected points, for each of several pairs of parameters."""
        own = pairs.reshape(-1, pairs.shape[2])
        expected = self.model.moments(own[:, :1] * traits + own[:, 1:2], own[:, 2:], self.points[None])[0]
        return expected[1::2] - expected[::2]

    def _delta_method(self, function: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
        nudges = DIFFERENCE_STEP * np.eye(self.parameters.size + 1, self.parameters.size, -1)
        values = function(self.parameters + nudges.reshape(-1, *self.parameters.shape)).reshape(len(nudges), -1)
        jacobian = (values[1:] - values[0]) / DIFFERENCE_STEP
        return values[0], jacobian.T @ self.cov @ jacobian

    def _effect(self, function: Callable[[Floats], Floats]) -> Effect:
        value, variance = self._delta_method(function)
        return Effect(float(value[0]), float(np.sqrt(max(variance[0, 0], 0))))


def stable(slopes: Floats) -> bool:
    return bool(((np.abs(slopes) > STABLE_SLOPES[0]) & (np.abs(slopes) < STABLE_SLOPES[1])).all())
