"""Comparing groups within strata of a matching score: Mantel-Haenszel, Mantel's test and standardization."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc

from dif_widgets.stats.arrays import Floats, Ints, Keys, number
from dif_widgets.stats.inference import ChiSquare, Effect
from dif_widgets.thresholds import MAX_EXACT_STRATA, PEOPLE_PER_BIN, PEOPLE_PER_STRATUM, SCORE_BINS


def quantile_bins(score: Floats, count: int) -> Ints:
    """Return each score's bin, of about equal size. Tied scores stay together."""
    edges = np.quantile(score, np.arange(1, count) / count, method="lower")
    return number(np.searchsorted(edges, score))


def stratify(score: Keys) -> tuple[Ints, bool]:
    """Return each person's stratum, and whether the scores were too many to have one each and so were binned."""
    exact = number(score)
    if exact.max() < min(MAX_EXACT_STRATA, score.size / PEOPLE_PER_STRATUM):
        return exact, False
    return quantile_bins(score, min(SCORE_BINS, max(score.size // PEOPLE_PER_BIN, 2))), True


@dataclass(frozen=True)
class Strata:
    """Counts, sums and sums of squares of an item's points, as groups by strata. The reference group comes first."""

    people: Floats
    sums: Floats
    squares: Floats

    @classmethod
    def of(cls, points: Keys, groups: Ints, strata: Ints, count: int, people: Keys | None = None) -> "Strata":
        """Add up the points by group and stratum. `people` says how many each entry stands for, if not one."""
        width = int(strata.max()) + 1
        sums = points * (1.0 if people is None else people)
        cell = groups * width + strata
        totals = (np.bincount(cell, weights, count * width) for weights in (people, sums, sums * points))
        return cls(*(total.reshape(count, width).astype(float) for total in totals))

    def pair(self, group: int) -> "Strata":
        """Return the reference and one other group, in the strata that hold both."""
        where = np.ix_([0, group], (self.people[0] > 0) & (self.people[group] > 0))
        return Strata(self.people[where], self.sums[where], self.squares[where])

    @property
    def means(self) -> Floats:
        return self.sums / np.maximum(self.people, 1)

    @property
    def pooled_variance(self) -> Floats:
        people = self.people.sum(axis=0)
        spread = self.squares.sum(axis=0) - self.sums.sum(axis=0) ** 2 / np.maximum(people, 1)
        return np.maximum(spread, 0) / np.maximum(people - 1, 1)


def mantel(strata: Strata, correction: float = 0) -> ChiSquare | None:
    """Test whether the groups' mean answers differ within strata. Return None if no stratum can tell.

    For two groups and a binary item, with a correction of 0.5, this is the Mantel-Haenszel test.
    """
    total = np.maximum(strata.people.sum(axis=0), 1)
    excess = (strata.sums - strata.people * strata.sums.sum(axis=0) / total).sum(axis=1)[1:]
    weighted = strata.people * strata.pooled_variance
    variance = (np.diag(weighted.sum(axis=1)) - (weighted / total) @ strata.people.T)[1:, 1:]
    if np.linalg.eigvalsh(variance)[0] < 1e-10:
        return None
    excess = np.sign(excess) * np.maximum(np.abs(excess) - correction, 0)
    statistic = float(excess @ np.linalg.solve(variance, excess))
    return ChiSquare(statistic, excess.size, float(chdtrc(excess.size, statistic)))


def common_log_odds(pair: Strata) -> Effect:
    """Return Mantel and Haenszel's log odds ratio of a binary item, focal against reference.

    It is infinite under separation. Its variance is that of Robins, Breslow and Greenland (1986), whose letters these
    are.
    """
    reference_yes, focal_yes = pair.sums
    reference_no, focal_no = pair.people - pair.sums
    people = pair.people.sum(axis=0)
    r, s = focal_yes * reference_no / people, focal_no * reference_yes / people
    p = (focal_yes + reference_no) / people
    q = (focal_no + reference_yes) / people
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = (p @ r / r.sum() ** 2 + (p @ s + q @ r) / (r.sum() * s.sum()) + q @ s / s.sum() ** 2) / 2
        return Effect(float(np.log(r.sum() / s.sum())), float(np.sqrt(variance)))


def standardised_difference(pair: Strata) -> Effect:
    """Return the gap in mean answers, averaged over the focal group's scores. Its error is that under no DIF."""
    weights = pair.people[1] / pair.people[1].sum()
    variance = weights**2 @ (pair.pooled_variance * (1 / pair.people).sum(axis=0))
    return Effect(float(weights @ (pair.means[1] - pair.means[0])), float(np.sqrt(variance)))


@dataclass(frozen=True)
class Clustering:
    """How much clustering inflates the variance of a comparison within strata."""

    design_effect: float
    df: float

    @classmethod
    def of(cls, points: Keys, contrast: Keys, strata: Ints, clusters: Ints) -> "Clustering":
        """Estimate the design effect.

        `contrast` indicates the focal group, or is any other term whose effect is tested.
        """
        people = np.maximum(np.bincount(strata), 1)
        group, answer = (values - (np.bincount(strata, values) / people)[strata] for values in (contrast * 1.0, points))
        scores, weights = group * answer, np.bincount(clusters, group**2)
        # What a common gap would put in each cluster is signal, not noise.
        shares = weights / max(weights.sum(), 1e-300)
        left = np.bincount(clusters, scores) - scores.sum() * shares
        count = int((weights > 0).sum())
        robust = (left**2 / np.maximum(1 - shares, 1e-9)).sum()
        return cls(max(float(robust / max(scores @ scores, 1e-300)), 1.0), max(count - 1, 1))

    def test(self, test: ChiSquare) -> ChiSquare:
        statistic = test.statistic / self.design_effect
        return ChiSquare(statistic, test.df, float(fdtrc(test.df, self.df, statistic / test.df)))

    def effect(self, effect: Effect) -> Effect:
        return Effect(effect.estimate, effect.se * self.design_effect**0.5, self.df)
