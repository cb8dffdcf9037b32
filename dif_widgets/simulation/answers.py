"""Simulated answers. The examples, the lessons and `dw.simulate` all draw on these."""

import numpy as np
from numpy.random import Generator

from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Floats, Keys

RATING_CUTS = (-1.5, -0.3, 0.6, 1.8)


def respond(rng: Generator, kind: str, level: Floats, noise: Floats | float = 1.0) -> Keys:
    """Draw answers around a level: a score with normal noise, or a logit model's yes/no or five-step rating."""
    if kind == Kind.CONTINUOUS:
        return level + noise * rng.normal(size=level.shape)
    return np.searchsorted([0] if kind == Kind.BINARY else RATING_CUTS, level + rng.logistic(size=level.shape))
