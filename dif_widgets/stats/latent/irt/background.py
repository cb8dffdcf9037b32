"""What a person's background adds to what their answers say about their trait: a latent regression (Mislevy, 1991).

Each person's prior is their group's density times exp(trait * background'b - c * trait²/2). For a normal density that
is the usual regression with a free variance; any other keeps its shape.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Floats, Ints
from dif_widgets.stats.newton import Iterate, maximise

from .likelihood import Likelihood, normalised
from .model import Calibration

PEOPLE_AT_ONCE = 20_000
MAX_STEPS = 30
SETTLED = 0.02**0.5  # in standard errors: a shorter step would gain under 0.01 in log likelihood


@dataclass(frozen=True, kw_only=True)
class Traits:
    """Everyone's distribution over the trait's nodes."""

    nodes: Floats
    log_likelihoods: Floats  # people by nodes
    log_densities: Floats  # groups by nodes
    groups: Ints
    weights: Floats

    @classmethod
    def of(cls, fit: Calibration) -> "Traits":
        answers = fit.form.answers
        return cls(
            nodes=fit.form.trait.nodes,
            log_likelihoods=Likelihood(fit.form).by_person(fit.parameters),
            log_densities=np.log(np.maximum(fit.shares, 1e-300)),
            groups=answers.groups,
            weights=answers.weights,
        )

    def _parts(self, tilts: Floats) -> Iterator[tuple[Floats, Floats]]:
        """Yield the log prior and the log posterior.

        `tilts` are each person's coefficients of the trait and of -trait²/2.
        """
        for start in range(0, self.groups.size, PEOPLE_AT_ONCE):
            still_working()
            people = slice(start, start + PEOPLE_AT_ONCE)
            prior = self.log_densities[self.groups[people]] + tilts[people] @ self._statistics
            yield prior, prior + self.log_likelihoods[people]

    @property
    def _statistics(self) -> Floats:
        return np.stack([self.nodes, -(self.nodes**2) / 2])

    def expect(self, functions: Floats, tilts: Floats | None = None) -> Floats:
        """Return each person's posterior mean of each function (rows) of the nodes."""
        tilts = np.zeros((self.groups.size, 2)) if tilts is None else tilts
        return np.hstack([functions @ normalised(posterior.T)[0] for _, posterior in self._parts(tilts)])

    def _evaluate(self, tilts: Floats) -> tuple[float, Floats]:
        """Return the log likelihood, and each person's derivatives by their tilts."""
        logs, scores = [], []
        for log_prior, log_posterior in self._parts(tilts):
            prior, below = normalised(log_prior.T)
            posterior, above = normalised(log_posterior.T)
            logs.append(above - below)
            scores.append(self._statistics @ (posterior - prior))
        return float(np.concatenate(logs) @ self.weights), np.hstack(scores)

    def regress(self, background: Floats) -> Floats:
        """Return the tilts that maximise the likelihood, by scoring on the cross-product of people's scores.

        `background` has a row for each term, and must span the groups' indicators.
        """

        def tilts(coef: Floats) -> Floats:
            return np.column_stack([coef[:-1] @ background, np.full(self.groups.size, coef[-1])])

        def evaluate(coef: Floats) -> Iterate[None]:
            llf, by_tilt = self._evaluate(tilts(coef))
            scores = np.vstack([background * by_tilt[0], by_tilt[1]])
            gradient = scores @ self.weights
            step = np.linalg.lstsq((scores * self.weights) @ scores.T, gradient, rcond=None)[0]
            return Iterate(llf, step, abs(gradient @ step) ** 0.5, None)

        return tilts(maximise(evaluate, np.zeros(len(background) + 1), SETTLED, MAX_STEPS)[0])
