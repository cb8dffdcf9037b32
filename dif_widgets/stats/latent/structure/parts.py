"""Finding a test's parts: sets of items that have more in common than one trait explains.

The residual correlations, which are Yen's (1984) Q3 in spirit, are taken within groups and from a model in which every
item's gap is free, so that items which only share a bias are no part. They are clustered by average linkage.
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform
from scipy.special import gammaln

from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.latent.irt.correlations import Correlations
from dif_widgets.stats.latent.irt.diagnostics import without_twins
from dif_widgets.stats.latent.irt.parts import NO_PART
from dif_widgets.thresholds import (
    BY_DIFFICULTY,
    CONSENSUS_REACH,
    DIRECT_DEPENDENCE,
    FEWEST_IN_PART,
    JOINING_Z,
    MIN_OWN_VARIANCE,
    NEAR_COPIES,
    PART_ALPHA,
    REASSIGNMENTS,
)

TIE_BREAK = 1e-6  # far above rounding error, and far below any real difference in z


def residual_correlations(correlations: Correlations, implied: Floats) -> Floats:
    """Return each pair's correlation given the trait, or 0 where nobody answered both."""
    unexplained = np.sqrt(np.maximum(1 - np.diag(implied), 1e-6))
    return (correlations.matrix - implied) / np.outer(unexplained, unexplained) * (correlations.together > 0)


def beyond_chance(z_values: Floats, seen: Bools, members: Bools) -> bool:
    """Say whether a set's pooled z is more than any set of its size would reach by chance, by Boole's inequality."""
    pairs, count, size = np.ix_(members, members), members.size, members.sum()
    log_sets = gammaln(count + 1) - gammaln(size + 1) - gammaln(count - size + 1)
    # Stouffer's z, in which each pair appears twice. The bound solves C(count, size) exp(−z² / 2) = PART_ALPHA.
    pooled = z_values[pairs].sum() / np.sqrt(2 * max(seen[pairs].sum(), 1))
    return bool(size >= FEWEST_IN_PART and pooled > np.sqrt(2 * (log_sets - np.log(PART_ALPHA))))


def find_parts(correlations: Correlations, implied: Floats, known: Ints) -> list[Bools]:
    """Return the members of each part that is found among the items that are in no `known` one.

    Near copies, as the steps of one question may be, would take over any trait that they share with other items. So
    they make a part of their own, even if they are only two.
    """
    if (loose := known == NO_PART).sum() < FEWEST_IN_PART or known.size < 2 * FEWEST_IN_PART:
        return []
    residuals = residual_correlations(correlations, implied)
    strands = _strands(correlations, implied, residuals, known)
    sets = [*strands, loose & ~np.any(strands, axis=0)]
    copies = [own for among in sets for own in _near_copies(residuals, correlations.together, among)]
    strands = [own & ~np.any(copies, axis=0) for own in strands]
    return sorted([*copies, *(own for own in strands if own.sum() >= FEWEST_IN_PART)], key=np.argmax)


def _strands(correlations: Correlations, implied: Floats, residuals: Floats, known: Ints) -> list[Bools]:
    """Return the sets of three or more items that have a trait of their own."""
    loose, seen = known == NO_PART, correlations.together > 0
    uncapped = residuals * np.sqrt(correlations.together)
    z_values = without_twins(uncapped, np.ones(known.size))
    # A capped pair ties with the next highest. It joins first, or the order of the items would decide.
    clusters = _clusters(z_values + TIE_BREAK * (uncapped - z_values), loose)
    found = [own for own in clusters if beyond_chance(z_values, seen, own)]
    for _ in range(REASSIGNMENTS):
        found = found and _reassigned(z_values, found, loose)
    if not found:
        return []
    # The one trait leans towards the strongest part, so the items that are left over may be a part too.
    left_over, given = loose & ~np.any(found, axis=0), [known == part for part in range(known.max() + 1)]
    candidates = [*found, left_over] if FEWEST_IN_PART <= left_over.sum() < max(map(np.sum, found)) else found
    if len(candidates) + len(given) == 2 and (loose & ~np.any(candidates, axis=0)).sum() < FEWEST_IN_PART:
        # Two sets show only how they relate, so one stands for the test: the larger, unless the other was named.
        candidates = (
            [] if given else [min(candidates, key=lambda own: (own.sum(), correlations.pooled_means[own].mean()))]
        )
    return [
        own
        for own in candidates
        if _own_variance(correlations, implied, own, [*candidates, *given]) >= MIN_OWN_VARIANCE
        and not _sorts_by_difficulty(correlations, z_values, own)
    ]


def _near_copies(residuals: Floats, together: Floats, among: Bools) -> list[Bools]:
    """Return the sets of these items that depend on one another strongly, and far more than the rest of them do."""
    if not (pairs := np.outer(among, among) & (together > 0)).any():
        return []
    surely = np.where(pairs, residuals - CONSENSUS_REACH / np.sqrt(np.maximum(together, 1)), -1)
    labels = connected_components(surely - np.median(residuals[pairs]) > DIRECT_DEPENDENCE, directed=False)[1]
    sets = (labels == label for label in np.unique(labels[surely.max(axis=1) > NEAR_COPIES]))
    return [own for own in sets if own.sum() > 1]


def _clusters(z_values: Floats, among: Bools) -> list[Bools]:
    """Join these items, by average linkage, for as long as their residuals correlate positively."""
    own = z_values[np.ix_(among, among)]
    top = max(own.max(), 0)
    labels = np.zeros(among.size, dtype=np.int64)
    labels[among] = fcluster(linkage(squareform(top - own, checks=False), "average"), top - 1e-9, "distance")
    return [labels == label for label in range(1, labels.max() + 1)]


def _reassigned(z_values: Floats, sets: list[Bools], among: Bools) -> list[Bools]:
    """Give each item to the set with which its residuals correlate most, if positively. Linkage never looks back."""
    members = np.array(sets, dtype=float).T
    pulls = z_values @ members / np.sqrt(np.maximum(members.sum(axis=0) - members, 1))
    best = np.where(among & (pulls.max(axis=1) > JOINING_Z), pulls.argmax(axis=1), NO_PART)
    return [best == number for number in range(len(sets)) if (best == number).sum() >= FEWEST_IN_PART]


def _own_variance(correlations: Correlations, implied: Floats, members: Bools, sets: list[Bools]) -> float:
    """Return the share of a set's trait that it does not share with the rest, by Spearman's tetrad relation.

    That is 1 − c(set, rest)² / (c(set, set) c(rest, rest)), where c is the slope of observed on implied correlations.
    """

    def scaling(pairs: Bools) -> float:
        weights = correlations.together * implied * pairs
        return float((weights * correlations.matrix).sum() / max((weights * implied).sum(), 1e-12))

    rest = np.outer(~members, ~members)
    across = rest & ~np.any([np.outer(own, own) for own in sets], axis=0)
    rest = across if (across * correlations.together).any() else rest
    within = scaling(np.outer(members, members)) * scaling(rest)
    return 1 - scaling(np.outer(members, ~members)) ** 2 / within if within > 0 else 0.0


def _sorts_by_difficulty(correlations: Correlations, z_values: Floats, members: Bools) -> bool:
    """Say whether the items' difficulty accounts for most of who is in the set, and of the residuals that it fits.

    Curves of the wrong shape make easy items correlate with easy ones, and hard with hard (McDonald and Ahlawat, 1974).
    """

    def explained(values: Floats) -> float:
        pattern = np.outer(values - values.mean(), values - values.mean()) * (correlations.together > 0)
        return float(np.vdot(pattern, z_values) / max(np.linalg.norm(pattern), 1e-12))

    means = correlations.pooled_means
    ranks = (means[:, None] > means).sum(axis=1) * 1.0
    return bool(
        np.corrcoef(ranks, members)[0, 1] ** 2 > BY_DIFFICULTY
        and explained(ranks) > explained(members * 1.0) * np.sqrt(BY_DIFFICULTY)
    )
