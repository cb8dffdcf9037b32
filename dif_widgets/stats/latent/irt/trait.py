"""The distribution of the trait in one group, on evenly spaced nodes.

Its log density is quadratic, which makes it normal, plus an optional quadratic spline. A normal prior on the spline's
coefficients penalises the third derivative, so the shape stays normal unless the answers say otherwise (Silverman,
1982; Eilers and Marx, 1996; for item response models, Woods and Thissen, 2006).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dif_widgets.stats.arrays import Floats
from dif_widgets.thresholds import SHAPE_KNOTS, SHAPE_REACH, TRAIT_REACH

# The error of the sum over nodes falls like exp(-2 (pi SD / spacing)²), where SD is that of a person's posterior.
SPACING_RANGE = (0.06, 0.4)


@dataclass(frozen=True, kw_only=True)
class Trait:
    """The trait's nodes and log density, whose parameters are the coefficients of x and -x²/2, then the spline's."""

    spacing: float
    flexible: bool

    @cached_property
    def nodes(self) -> Floats:
        half = int(np.ceil(TRAIT_REACH / np.clip(self.spacing, *SPACING_RANGE) - 1e-9))
        return np.linspace(-TRAIT_REACH, TRAIT_REACH, 2 * half + 1)

    @cached_property
    def terms(self) -> Floats:
        """Return the log density's terms, as parameters by nodes.

        The spline leaves a standard normal's mean and variance alone, to first order.
        """
        normal = np.stack([np.ones(self.nodes.size), self.nodes, -(self.nodes**2) / 2])
        if not self.flexible:
            return normal[1:]
        # Few people lie beyond the spline's range, so the tails there keep the normal's shape.
        inner = np.clip(self.nodes, -SHAPE_REACH, SHAPE_REACH)
        spline = np.maximum(inner - np.array(SHAPE_KNOTS)[:, None], 0) ** 2 / 2
        quadratic = inner ** np.arange(3)[:, None]
        weighted = normal * np.exp(normal[2])
        overlap = np.linalg.solve(weighted @ quadratic.T, weighted @ spline.T)
        return np.vstack([normal[1:], spline - overlap.T @ quadratic])

    @property
    def size(self) -> int:
        return len(self.terms)

    @property
    def standard_normal(self) -> Floats:
        return np.eye(self.size)[1]

    def log_density(self, parameters: Floats) -> tuple[Floats, Floats]:
        """Return the log of each node's share, and its derivatives, for each row of parameters."""
        log = parameters @ self.terms
        log -= log.max(axis=1, keepdims=True)
        log -= np.log(np.exp(log).sum(axis=1, keepdims=True))
        return log, self.terms - (np.exp(log) @ self.terms.T)[:, :, None]
