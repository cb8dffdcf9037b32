"""Conditional logistic regression on matched sets."""

import numpy as np
from scipy.special import expit, logit

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Blocks, Floats, Keys
from dif_widgets.stats.fit import Fit
from dif_widgets.stats.newton import MAX_STEPS, Iterate, maximise
from dif_widgets.stats.reuse import reusable

NEVER = -1e200  # the log of an empty sum; finite, so that differences stay defined


def _subset_moments(terms: Floats, eta: Floats, chosen: int) -> tuple[Floats, Floats, Floats]:
    """Return the log total odds of all subsets of `chosen` members, and odds-weighted moments of their summed terms.

    `terms` is terms by members by sets. Members join one at a time; slot k holds the subsets of size k.
    """
    count, size, sets = terms.shape
    log_total = np.full((chosen + 1, sets), NEVER)
    log_total[0] = 0
    mean = np.zeros((count, chosen + 1, sets))
    cov = np.zeros((count, count, chosen + 1, sets))
    for member in range(size):
        joined = log_total[:-1] + eta[member]
        log_total[1:] = np.logaddexp(log_total[1:], joined)
        share = np.exp(joined - log_total[1:])
        shift = mean[:, :-1] + terms[:, member, None] - mean[:, 1:]
        cov[:, :, 1:] += share * (cov[:, :, :-1] - cov[:, :, 1:] + (1 - share) * shift[:, None] * shift)
        mean[:, 1:] += share * shift
    return log_total[-1], mean[:, -1], cov[:, :, -1]


class _Exact:
    def __init__(self, terms: Floats, response: Floats, sets: Blocks) -> None:
        # Counting the rarer answer, with the terms' signs turned, gives the same likelihood from smaller subsets.
        turned = sets.spread(sets.mean(response) > 0.5)
        terms = np.where(turned, -1, 1) * sets.centre(terms)
        response = np.where(turned, 1 - response, response)
        chosen = sets.sum(response).astype(int)
        self.observed = sets.sum(terms * response)
        self.batches = [
            (which[same], terms[:, members[same].T], int(count))
            for which, members in sets.by_size()
            for count in np.unique(chosen[which])
            if count and (same := chosen[which] == count).any()
        ]

    def evaluate(self, coef: Floats) -> tuple[float, Floats, Floats]:
        """Return the log likelihood, each set's score and the information."""
        llf, scores = float((coef @ self.observed).sum()), self.observed.copy()
        information = np.zeros((coef.size, coef.size))
        for which, terms, chosen in self.batches:
            still_working()
            log_total, mean, cov = _subset_moments(terms, np.tensordot(coef, terms, axes=1), chosen)
            llf -= log_total.sum()
            scores[:, which] -= mean
            information += cov.sum(axis=-1)
        return llf, scores, information


class _Saddlepoint:
    """The likelihood of large sets: the profile likelihood plus half the log of each intercept's information.

    That is the conditional likelihood to within 1/m² in a set of m (Barndorff-Nielsen and Cox, 1979).
    """

    def __init__(self, terms: Floats, response: Floats, sets: Blocks) -> None:
        self.terms, self.response, self.sets = sets.centre(terms), response, sets

    def evaluate(self, coef: Floats) -> tuple[float, Floats, Floats]:
        """Return the log likelihood, each person's score and the information."""
        sets, response = self.sets, self.response
        eta = coef @ self.terms + sets.spread(logit(sets.mean(response)))
        for _ in range(MAX_STEPS):
            still_working()
            chance = expit(eta)
            weights = chance * (1 - chance) + 1e-300
            step = sets.sum(response - chance) / sets.sum(weights)
            if np.abs(step).max() < 1e-10:
                break
            eta = eta + sets.spread(np.sign(step) * np.log1p(np.abs(step)))
        terms, total = sets.centre(self.terms, weights), sets.sum(weights)
        llf = response @ eta - np.logaddexp(0, eta).sum() + np.log(total).sum() / 2
        residuals = response - chance + weights * (0.5 - chance) / sets.spread(total)
        return float(llf), terms * residuals, (terms * weights) @ terms.T


@reusable
def fit_conditional_logit(terms: Floats, response: Keys, sets: Blocks, units: Blocks | None = None) -> Fit:
    """Fit a conditional logistic regression.

    It is exact, except in the sets that `units` splits into people. Some set must hold both answers.
    """
    large = sets.spread(sets.is_split_into(units or sets))
    mixed = sets.spread(sets.mean(response * 1.0) % 1 > 0)
    parts = [
        kind(terms[:, members], response[members] * 1.0, Blocks(sets.codes[members]))
        for kind, members in ((_Exact, ~large), (_Saddlepoint, large & mixed))
        if members.any()
    ]

    def evaluate(coef: Floats) -> Iterate[tuple[Floats, Floats, Floats]]:
        llfs, scores, informations = zip(*(part.evaluate(coef) for part in parts), strict=True)
        information = np.sum(informations, axis=0)
        cov = np.linalg.pinv(information, hermitian=True)
        by_unit = np.hstack(scores)
        step = cov @ by_unit.sum(axis=1)
        return Iterate(sum(llfs), step, np.abs(step).max(initial=0), (information, cov, by_unit))

    coef, last, settled = maximise(evaluate, np.zeros(len(terms)))
    information, cov, scores = last.parts
    converged = settled and bool((np.linalg.eigvalsh(information) > 1e-6).all())
    return Fit(coef=coef, cov=cov, llf=last.llf, n_params=coef.size, converged=converged, influence=cov @ scores)
