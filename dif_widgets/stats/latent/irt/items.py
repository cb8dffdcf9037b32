"""The item models. Each depends on the trait only through eta = slope * trait + intercept.

An answer's log likelihood is linear in its features: an indicator for each category, or 1, y and y² for a continuous
answer. Arrays run over items, features, parameters and nodes, in that order. `extras` are the parameters after the
slope and the intercept.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.fit import LOGIT_VARIANCE
from dif_widgets.thresholds import GUESSING_SD, LOG_VARIANCE_PRIOR, MIN_ERROR_VARIANCE, STEP_SD, TYPICAL_GUESSING

TINY = 1e-100  # keeps the log of an impossible answer finite


def _logistic(eta: Floats) -> Floats:
    """Return the logistic function, kept far enough above 0 for its log to be finite."""
    return expit(np.maximum(eta, -200))


@dataclass(frozen=True)
class ItemModel(ABC):
    features: int = 2

    @property
    def extras(self) -> int:
        return self.features - 2

    @property
    def extra_prior(self) -> tuple[float, float]:
        """Return the mean and SD of each extra parameter's normal prior."""
        return 0.0, STEP_SD

    @abstractmethod
    def log_likelihood(self, eta: Floats, extras: Floats) -> tuple[Floats, Floats]:
        """Return each feature's coefficient at each node, and its derivatives by eta and by the extras."""

    @abstractmethod
    def start(self, totals: Floats, loadings: Floats) -> Floats:
        """Return rough parameters, from each feature's total and the item's correlation with the trait."""

    def steps(self, extras: Floats) -> Floats:
        """Return what each step from one category to the next adds to eta."""
        return np.zeros((len(extras), 1))

    def moments(self, eta: Floats, extras: Floats, points: Floats) -> tuple[Floats, Floats]:
        """Return the mean and variance of the item's points at each node. `points` are what each category is worth."""
        chances = np.exp(self.log_likelihood(eta, extras)[0])
        mean, square = ((points[:, None] ** power @ chances)[:, 0] for power in (1, 2))
        return mean, np.maximum(square - mean**2, 0)


def _logit_start(totals: Floats, loadings: Floats) -> tuple[Floats, Floats]:
    """Return slopes and cumulative intercepts, by the normal-ogive relations of Lord and Novick (1968, chapter 16)."""
    # A correlation with a few categories understates that with the response beneath them.
    latent = np.clip(loadings / (0.78 if totals.shape[1] == 2 else 0.92), -0.88, 0.88)
    stretch = 1 / np.sqrt(1 - latent**2)
    shares = (totals + 0.5) / (totals + 0.5).sum(axis=1, keepdims=True)
    above = 1 - shares.cumsum(axis=1)[:, :-1]
    return 0.94 * np.sqrt(LOGIT_VARIANCE) * latent * stretch, logit(above) * stretch[:, None]


class Binary(ItemModel):
    """The two-parameter logistic model, P(1) = logistic(eta)."""

    def log_likelihood(self, eta: Floats, extras: Floats) -> tuple[Floats, Floats]:
        chances = _logistic(eta[:, None] * np.array([[-1.0], [1.0]]))
        return np.log(chances), (chances[:, ::-1] * np.array([[-1.0], [1.0]]))[:, :, None]

    def start(self, totals: Floats, loadings: Floats) -> Floats:
        return np.column_stack(_logit_start(totals, loadings))


class Guessing(ItemModel):
    """The three-parameter model, P(1) = c + (1 - c) logistic(eta). The extra parameter is logit(c)."""

    @property
    def extras(self) -> int:
        return 1

    @property
    def extra_prior(self) -> tuple[float, float]:
        return float(logit(TYPICAL_GUESSING)), GUESSING_SD

    def log_likelihood(self, eta: Floats, extras: Floats) -> tuple[Floats, Floats]:
        guess, knows = expit(extras), _logistic(eta)
        wrong, right = (1 - guess) * _logistic(-eta), guess + (1 - guess) * knows
        derivatives = np.empty((len(eta), 2, 2, eta.shape[1]))
        derivatives[:, 0, 0], derivatives[:, 0, 1] = -knows, -guess
        derivatives[:, 1] = -derivatives[:, 0] * (wrong / right)[:, None]
        return np.log(np.stack([wrong, right], axis=1) + TINY), derivatives

    def start(self, totals: Floats, loadings: Floats) -> Floats:
        """Return rough parameters, with guessing low enough to leave most right answers to knowledge."""
        right = (totals[:, 1] + 0.5) / (totals.sum(axis=1) + 1)
        guess = np.minimum(TYPICAL_GUESSING, right / 3)
        knows = (right - guess) / (1 - guess)
        known = np.column_stack([1 - knows, knows]) * totals.sum(axis=1, keepdims=True)
        return np.column_stack([*_logit_start(known, loadings * np.sqrt(right / knows)), logit(guess)])


class Graded(ItemModel):
    """Samejima's graded model, P(k or more) = logistic(eta + step k).

    The extras are the logs of the distances between steps.
    """

    def steps(self, extras: Floats) -> Floats:
        return np.column_stack([np.zeros(len(extras)), -np.exp(np.minimum(extras, 5)).cumsum(axis=1)])

    def log_likelihood(self, eta: Floats, extras: Floats) -> tuple[Floats, Floats]:
        at_least = np.zeros((len(eta), self.features + 1, eta.shape[1]))
        at_least[:, 0] = 1
        at_least[:, 1:-1] = _logistic(eta[:, None] + self.steps(extras)[:, :, None])
        below = np.ones_like(at_least)
        below[:, 0] = 0
        below[:, 1:-1] = _logistic(-eta[:, None] - self.steps(extras)[:, :, None])
        # As a product, the difference between neighbouring curves keeps its digits in both tails.
        distances = np.exp(np.clip(extras, -30, 5))
        widths = np.ones((len(eta), self.features, 1))
        widths[:, 1:-1, 0] = -np.expm1(-distances)
        log = np.log(at_least[:, :-1] * below[:, 1:] * widths + TINY)
        by_eta = below[:, :-1] - at_least[:, 1:]
        # A distance moves the whole of every category above it, and the upper edge of its own.
        inner = np.arange(1, self.features - 1)
        by_extras = by_eta[:, :, None] * (np.arange(self.features)[:, None] > inner)[:, :, None]
        by_extras[:, inner, inner - 1] = -at_least[:, inner + 1] - 1 / np.expm1(distances)[:, :, None]
        return log, np.concatenate([by_eta[:, :, None], -by_extras * distances[:, None, :, None]], axis=2)

    def start(self, totals: Floats, loadings: Floats) -> Floats:
        slopes, intercepts = _logit_start(totals, loadings)
        return np.column_stack([slopes, intercepts[:, 0], np.log(-np.diff(intercepts))])


class PartialCredit(ItemModel):
    """Muraki's partial credit model, log P(k) / P(k - 1) = eta + step k. The extras are the steps after the first."""

    def steps(self, extras: Floats) -> Floats:
        return np.column_stack([np.zeros(len(extras)), extras])

    def log_likelihood(self, eta: Floats, extras: Floats) -> tuple[Floats, Floats]:
        log = np.zeros((len(eta), self.features, eta.shape[1]))
        log[:, 1:] = (eta[:, None] + self.steps(extras)[:, :, None]).cumsum(axis=1)
        log -= log.max(axis=1, keepdims=True)
        log -= np.log(np.exp(log).sum(axis=1, keepdims=True))
        category = np.arange(self.features)
        terms = np.column_stack([category, category[:, None] >= category[2:]])
        return log, terms[:, :, None] - (terms.T @ np.exp(log))[:, None]

    def start(self, totals: Floats, loadings: Floats) -> Floats:
        slopes = _logit_start(totals, loadings)[0] / np.sqrt(self.features - 1)
        # With the trait held fixed, answers gather nearer the middle than they do overall.
        inward = np.arange(1, self.features) - 0.5 - (totals @ np.arange(self.features) / totals.sum(axis=1))[:, None]
        intercepts = np.diff(np.log(totals + 0.5)) - inward * (slopes**2 * (1 - loadings**2))[:, None]
        return np.column_stack([slopes, intercepts[:, 0], intercepts[:, 1:] - intercepts[:, :1]])


@dataclass(frozen=True)
class Continuous(ItemModel):
    """A normal model of the standardised answer about eta. The extra is the log of its variance above the floor."""

    features: int = 3

    @property
    def extra_prior(self) -> tuple[float, float]:
        return LOG_VARIANCE_PRIOR

    def log_likelihood(self, eta: Floats, extras: Floats) -> tuple[Floats, Floats]:
        excess = np.exp(np.minimum(extras, 20))
        variance = MIN_ERROR_VARIANCE + excess
        squared_error = np.stack([eta**2, -2 * eta, np.ones_like(eta)], axis=1) / variance[:, None]
        constant = np.array([[1.0], [0.0], [0.0]])
        by_eta = np.stack([-eta, np.ones_like(eta), np.zeros_like(eta)], axis=1) / variance[:, None]
        by_extra = (squared_error - constant) * (excess / variance / 2)[:, None]
        log = -(squared_error + constant * np.log(2 * np.pi * variance)[:, None]) / 2
        return log, np.stack([by_eta, by_extra], axis=2)

    def start(self, totals: Floats, loadings: Floats) -> Floats:
        return np.column_stack([loadings, totals[:, 1] / totals[:, 0], np.log(1 - loadings**2)])

    def moments(self, eta: Floats, extras: Floats, points: Floats) -> tuple[Floats, Floats]:
        """Return the points' mean and variance at each node.

        Here `points` are the coefficients of 1, y and y²: the answers' mean, their SD and 0.
        """
        mean, spread = points[:, :1], points[:, 1:2]
        return mean + spread * eta, spread**2 * (MIN_ERROR_VARIANCE + np.exp(extras)) * np.ones_like(eta)
