"""A logistic regression of each step of each item on the group, in which the model only predicts.

    logit P(answer above the step) = logit(prediction) + cubic(x) + g λ (gap + tilt x)

Here x is the ability that the person's other answers show, g is -1/2 in the reference and 1/2 in the focal group, and λ
is the band's attenuation. The cubic absorbs whatever the model has wrong about the item in both groups. So `gap` is a
log odds ratio of the answers given, between equally able people, as Mantel-Haenszel's is. For a rating, these are
Penfield's (2007) cumulative step functions.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from dif_widgets.stats.arrays import Floats
from dif_widgets.thresholds import BEND_SD, INTERCEPT_GAP_SD, INTERCEPT_SD, SLOPE_GAP_SD, SLOPE_SD

from .predictions import TINY, BandCounts

PRECISIONS = np.array([INTERCEPT_SD, SLOPE_SD, BEND_SD, BEND_SD, INTERCEPT_GAP_SD, SLOPE_GAP_SD]) ** -2.0
CUBIC, LINE = slice(0, 4), slice(4, 6)
SIDES = np.array([[-0.5], [0.5]])
MAX_ITERATIONS = 60
CONVERGED = 1e-7
LONGEST_STEP = 1.0


def _hermite(ability: Floats) -> Floats:
    """Return polynomials up to the cubic, along a last axis, that are orthonormal for a standard normal ability."""
    terms = [np.ones_like(ability), ability, (ability**2 - 1) / np.sqrt(2), (ability**3 - 3 * ability) / np.sqrt(6)]
    return np.stack(terms, axis=-1)


@dataclass(frozen=True, kw_only=True)
class StepRegressions:
    """The fitted regressions of every step of some items.

    Arrays begin with items by steps. A line is a step's gap and tilt; an item's lines are flattened in pairs.
    """

    bands: BandCounts
    terms: Floats  # by groups and bands, flattened, and by terms
    coef: Floats
    fitted: Floats  # by groups by bands: the chance of passing the step
    inverse: Floats  # of the information, with the priors

    @classmethod
    def fit(cls, bands: BandCounts, shapes: Floats | None = None) -> "StepRegressions":
        """Fit every step at once, by Newton's method.

        `shapes` are two terms for each of any number of groups, which then take the place of the gap and the tilt.
        """
        shape = bands.chances.shape
        cubic = np.broadcast_to(_hermite(bands.ability)[:, None], (*shape, 4))
        line = SIDES[..., None] * cubic[..., :2] if shapes is None else shapes[:, None]
        terms = np.concatenate([cubic, bands.attenuation[..., None] * line], axis=-1)
        terms = terms.reshape(*shape[:2], -1, PRECISIONS.size)
        offset, passed, people = (
            own.reshape(*own.shape[:2], -1, 1) for own in (logit(bands.chances), bands.passed, bands.people[:, None])
        )
        coef = np.zeros((*shape[:2], PRECISIONS.size, 1))
        for _ in range(MAX_ITERATIONS):
            fitted = expit(offset + terms @ coef)
            information = terms.mT @ (people * fitted * (1 - fitted) * terms) + np.diag(PRECISIONS)
            step = np.linalg.solve(information, terms.mT @ (passed - people * fitted) - PRECISIONS[:, None] * coef)
            longest = np.abs(step).max(axis=2, keepdims=True)
            coef += step / np.maximum(longest / LONGEST_STEP, 1)
            if longest.max() < CONVERGED:
                break
        inverse = np.linalg.inv(information)
        return cls(bands=bands, terms=terms, coef=coef[..., 0], fitted=fitted.reshape(shape), inverse=inverse)

    @property
    def lines(self) -> Floats:
        return self.coef[..., LINE].reshape(len(self.coef), -1)

    @cached_property
    def line_information(self) -> Floats:
        return np.linalg.inv(self.inverse[..., LINE, LINE])

    @cached_property
    def influence(self) -> Floats:
        """Return what one answer in each cell of the counts adds to the lines, as items by lines by cells."""
        items, steps = self.coef.shape[:2]
        pulls = self.inverse[..., LINE, :] @ self.terms.mT
        residuals = self.bands.passes[:, None] - self.fitted.reshape(items, steps, -1, 1)
        return (pulls[..., None] * residuals[:, :, None]).reshape(items, 2 * steps, -1)

    @cached_property
    def expected_covariance(self) -> Floats:
        """Return the lines' covariance if the regressions are right and people independent, with the priors' part."""
        items, steps = self.coef.shape[:2]
        chances = np.maximum(-np.diff(self.fitted, axis=1, prepend=1, append=0), 0)
        counts = np.moveaxis(chances * self.bands.people[:, None], 1, -1).reshape(items, 1, -1)
        priors = self.inverse[..., LINE, :] * PRECISIONS @ self.inverse[..., :, LINE]
        apart = np.einsum("isab,st->isatb", priors, np.eye(steps)).reshape(items, 2 * steps, -1)
        return self.influence * counts @ self.influence.mT + apart

    def pooled(self, values: Floats) -> Floats:
        """Average values, which end in groups by bands, over the people of both groups."""
        people = np.expand_dims(self.bands.people, tuple(range(1, values.ndim - 2))) + TINY
        return (values * people).sum(axis=-2) / people.sum(axis=-2)

    @cached_property
    def ability(self) -> Floats:
        """Return each band's mean ability, as items by bands."""
        return self.pooled(self.bands.ability)

    @cached_property
    def midline(self) -> Floats:
        """Return, for each band, the log odds of passing the step, halfway between the groups."""
        return self.pooled(logit(self.bands.chances)) + self.coef[..., CUBIC] @ _hermite(self.ability).mT

    @cached_property
    def slopes(self) -> Floats:
        """Return how far each step's gap would move if the focal group's abilities were all 1 too low."""
        variances = (self.bands.people[:, None] * self.fitted * (1 - self.fitted)).sum(axis=2) + TINY
        shares = variances / variances.sum(axis=-1, keepdims=True)
        centred = self.ability[:, None] - (shares * self.ability[:, None]).sum(axis=-1, keepdims=True)
        spread = (shares * centred**2 * self.pooled(self.bands.attenuation)).sum(axis=-1)
        return (shares * centred * self.midline).sum(axis=-1) / np.maximum(spread, TINY)
