"""The items' correlations within groups, and the starting values that they give."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from dif_widgets.stats.arrays import Floats, weighted_median

from .answers import Answers
from .form import Form
from .parts import OWN_SHARE

MAX_DIRECT = 300  # items; past this, Lanczos iteration is faster
MAX_LOADING, LEAST_OWN_VARIANCE = 0.97, 0.01  # these keep starting values finite


def leading(matrix: Floats) -> tuple[float, Floats]:
    """Return a symmetric matrix's largest eigenvalue, and its vector."""
    if len(matrix) > MAX_DIRECT and matrix.any():
        values, vectors = eigsh(matrix, 1, which="LA", v0=np.abs(matrix).sum(axis=1), tol=1e-6)
    else:
        values, vectors = eigh(matrix, subset_by_index=[len(matrix) - 1] * 2, check_finite=False)
    return float(values[0]), vectors[:, 0]


@dataclass(frozen=True, kw_only=True)
class Correlations:
    """The correlation of each pair of items, among the people who answered both. Counts are weighted."""

    answered: Floats  # groups by items
    means: Floats  # groups by items
    sds: Floats  # within groups, pooled
    together: Floats  # items by items, with 0 on the diagonal
    matrix: Floats  # with 0 on the diagonal, and where nobody answered both
    items_each: float  # how many items the average person answered

    @classmethod
    def of(cls, answers: Answers) -> "Correlations":
        count, totals = answers.item_count, answers.totals[:, :-1]
        answered = np.add.reduceat(totals, answers.first_feature, axis=1)
        answered[:, answers.continuous] = totals[:, answers.first_feature[answers.continuous]]
        sums = np.add.reduceat(totals * np.concatenate(answers.points), answers.first_feature, axis=1)
        means = sums / np.maximum(answered, 1e-12)
        together, products = np.zeros((2, count, count))
        for block in answers.blocks:
            asked, points = answers.scored(block)
            pairs, root = np.ix_(block.items, block.items), np.sqrt(block.weights)
            centred = (points - asked * means[block.group, block.items, None]) * root
            asked = asked * root
            together[pairs] += asked @ asked.T
            products[pairs] += centred @ centred.T
        products /= np.maximum(together, 1e-12)
        sds = np.sqrt(np.maximum(np.diag(products), 1e-24))
        matrix = np.clip(products / np.outer(sds, sds), -1, 1)
        np.fill_diagonal(matrix, 0)
        np.fill_diagonal(together, 0)
        items_each = float(answered.sum() / answers.totals[:, -1].sum())
        return cls(answered=answered, means=means, sds=sds, together=together, matrix=matrix, items_each=items_each)

    @cached_property
    def loadings(self) -> Floats:
        """Return each item's correlation with one common factor, by weighted least squares. Most are positive."""
        weighted, loadings = self.matrix * self.together, np.zeros(len(self.matrix))
        count, sets = connected_components(self.together > 0, directed=False)
        for linked in (np.flatnonzero(sets == label) for label in range(count)):
            signs = np.where(leading(weighted[np.ix_(linked, linked)])[1] < 0, -1.0, 1.0)
            loadings[linked] = signs / 2
        for _ in range(8):
            fitted = weighted @ loadings / np.maximum(self.together @ loadings**2, 1e-12)
            loadings = np.clip((loadings + fitted) / 2, -MAX_LOADING, MAX_LOADING)
        for linked in (sets == label for label in range(count)):
            loadings[linked] *= majority_sign(loadings[linked])
        return loadings

    @property
    def pooled_means(self) -> Floats:
        return np.average(self.means, axis=0, weights=self.answered)

    @property
    def posterior_sd(self) -> float:
        """Return the rough posterior SD of the trait, for a person who answered the usual number of items."""
        information = np.average(self.loadings**2 / (1 - self.loadings**2), weights=self.answered.sum(axis=0))
        return float(1 / np.sqrt(1 + self.items_each * information))

    def start(self, form: Form) -> Floats:
        """Return coded starting values with every item tied. A group's mean is the median of what its items suggest."""
        coded = np.zeros((len(self.means), form.size))
        totals = form.answers.totals.sum(axis=0)
        loadings = np.where(np.abs(self.loadings) < 0.05, 0.05, self.loadings)
        gaps, base = np.zeros(len(self.means)), self.answered.copy()
        base[1:] *= not form.answers.has_reference  # the gaps are from the reference group, or else from everyone
        base_means = (base * self.means).sum(axis=0) / np.maximum(base.sum(axis=0), 1e-12)
        for group in range(1, gaps.size):
            weights = loadings**2 * np.minimum(base.sum(axis=0), self.answered[group])
            suggested = (self.means[group] - base_means) / self.sds / loadings
            if weights.any():
                gaps[group] = np.clip(weighted_median(suggested, weights), -3, 3)
        gaps[1:] -= 0 if form.answers.has_reference else gaps[1:].mean()
        # The items' totals belong to the pooled trait, whose mean is not the groups' plain average.
        sizes = form.answers.totals[:, -1]
        pooled_mean = np.average(gaps, weights=sizes) - gaps.mean()
        pooled_sd = np.sqrt(1 + np.cov(gaps, aweights=sizes, ddof=0))
        pooled = loadings * pooled_sd / np.sqrt(1 + loadings**2 * (pooled_sd**2 - 1))
        for batch in form.batches:
            coded[0, batch.positions] = batch.model.start(totals[batch.features], pooled[batch.items])
        coded[0, form.slopes] /= pooled_sd
        coded[0, form.intercepts] -= coded[0, form.slopes] * pooled_mean
        coded[0, form.trait_positions] = form.trait.standard_normal
        coded[1:, form.trait_positions[0]] = gaps[1:]
        return coded

    def allowance_for_parts(self, form: Form) -> Floats:
        """Return what to add to the parameters of a fit with one trait, to start the fit in which parts have their own.

        What a part's items share beyond one factor is its own variance. They follow its trait that much more closely.
        """
        residuals, change = self.matrix - np.outer(self.loadings, self.loadings), np.zeros(form.size)
        closer = self.loadings.copy()
        for part, positions in enumerate(form.part_positions):
            inside = form.parts == part
            sums, pairs = ((own * self.together)[inside].sum(axis=0) for own in (residuals, 1))
            within, across = (sums[side].sum() / max(pairs[side].sum(), 1) for side in (inside, ~inside))
            own, general = max(within - across, LEAST_OWN_VARIANCE), self.loadings[inside] ** 2
            closer[inside] = np.copysign(np.sqrt(general + own).clip(max=MAX_LOADING), closer[inside])
            change[positions[OWN_SHARE]] = np.log(own / max(general.mean(), LEAST_OWN_VARIANCE))
        totals = form.answers.totals.sum(axis=0)
        for batch in form.batches:
            new, old = (batch.model.start(totals[batch.features], own[batch.items]) for own in (closer, self.loadings))
            change[batch.positions] = new - old
        return change


def majority_sign(values: Floats) -> float:
    """Return the sign that most values have. A tie goes to the larger sum, so that their order never decides."""
    return -1.0 if (np.sign(values).sum(), values.sum()) < (0, 0) else 1.0
