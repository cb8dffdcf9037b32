"""Matched sets: picks the algorithm for each stratum and turns its links into sets and weights."""

from dataclasses import dataclass

import numpy as np

from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Blocks, Bools, Floats, Ints
from dif_widgets.stats.reuse import reusable

from .caliper import Line, assign_within, cover_within
from .line import RESOLUTION, Bounds, match_on_line, positions
from .space import match_in_space

UNMATCHED = -1


@dataclass(frozen=True, kw_only=True)
class MatchingRule:
    full: bool
    limit: int  # full matching: the cap on either side; otherwise partners for each member of the smaller group
    caliper: float = np.inf  # on the score
    coordinates: Floats | None = None  # where given, distances are Euclidean in these and not on the score


@reusable
def match(score: Floats, focal: Bools, strata: Ints, rule: MatchingRule) -> Ints:
    """Return each person's matched set, numbered to rise with the score, or UNMATCHED."""
    anchor = focal if 2 * focal.sum() <= focal.size else ~focal
    order = np.argsort(strata, kind="stable")
    links = [
        _match_stratum(people, score, anchor, rule)
        for people in np.split(order, Blocks(strata[order]).starts[1:])
        if anchor[people].any() and not anchor[people].all()
    ]
    still_working()
    first, second = np.hstack([np.empty((2, 0), dtype=np.int64), *links])
    hub = np.where(np.bincount(second, minlength=focal.size)[second] > 1, second, first)
    hubs = np.unique(hub)
    number = np.empty(focal.size, dtype=np.int64)
    number[hubs[np.argsort(score[hubs], kind="stable")]] = np.arange(hubs.size)
    sets = np.full(focal.size, UNMATCHED)
    sets[first] = sets[second] = number[hub]
    return sets


def _match_stratum(people: Ints, score: Floats, anchor: Bools, rule: MatchingRule) -> Ints:
    still_working()
    anchors, others = people[anchor[people]], people[~anchor[people]]
    if rule.coordinates is not None:
        return match_in_space(
            anchors, others, score, rule.coordinates, full=rule.full, limit=rule.limit, caliper=rule.caliper
        )
    people = people[np.argsort(positions(score[people]), kind="stable")]
    position = positions(score[people])
    if np.isinf(rule.caliper) and (not rule.full or smallest_cap(anchors.size, others.size) <= rule.limit):
        return people[match_on_line(position, anchor[people], *_bounds(anchors.size, others.size, rule))]
    # One step short, so that rounding the scores lets no link past the caliper.
    reach = max(int(min(rule.caliper, 2) * RESOLUTION) - 1, 0)
    line = Line(position=position, anchor=anchor[people], reach=reach)
    return people[(cover_within if rule.full else assign_within)(line, rule.limit)]


def _bounds(anchors: int, others: int, rule: MatchingRule) -> tuple[Bounds, Bounds]:
    if rule.full:
        return (1, rule.limit), (1, rule.limit)
    if others >= anchors * rule.limit:
        return (rule.limit, rule.limit), (0, 1)
    return (1, rule.limit) if others >= anchors else (0, 1), (1, 1)


def smallest_cap(first: int, second: int) -> int:
    return -(-max(first, second) // min(first, second))


def set_counts(sets: Ints, focal: Bools) -> tuple[Ints, Ints]:
    """Count the focal and the reference members of each set."""
    matched, count = sets != UNMATCHED, sets.max() + 1
    return np.bincount(sets[matched & focal], minlength=count), np.bincount(sets[matched & ~focal], minlength=count)


def focal_weights(sets: Ints, focal: Bools, weights: Floats) -> Floats:
    """Rescale the reference members' weights within each set, so that they resemble the focal members.

    Each group's matched members keep their total weight.
    """
    matched = sets != UNMATCHED
    in_focal, in_reference = (np.bincount(sets[matched], (weights * own)[matched]) for own in (focal, ~focal))
    reference = (in_focal / in_reference)[sets] * in_reference.sum() / in_focal.sum()
    return matched * weights * np.where(focal, 1, reference)


def total_distance(sets: Ints, focal: Bools, coordinates: Floats) -> float:
    """Return the sum of the distances of every focal-reference pair within a set."""
    references = np.flatnonzero((sets != UNMATCHED) & ~focal)
    references = references[np.argsort(sets[references], kind="stable")]
    members = np.flatnonzero((sets != UNMATCHED) & focal)
    sizes = set_counts(sets, focal)[1]
    starts, total = np.cumsum(sizes) - sizes, 0.0
    for turn in range(sizes.max()):
        members = members[sizes[sets[members]] > turn]
        partners = references[starts[sets[members]] + turn]
        total += np.linalg.norm(coordinates[:, members] - coordinates[:, partners], axis=0).sum()
    return float(total)


def mahalanobis_coordinates(terms: Floats, focal: Bools) -> Floats:
    """Return coordinates in which the pooled within-group covariance is the identity."""
    means = np.where(focal, terms[:, focal].mean(axis=1, keepdims=True), terms[:, ~focal].mean(axis=1, keepdims=True))
    pooled = (terms - means) @ (terms - means).T / (focal.size - 2)
    return np.linalg.solve(np.linalg.cholesky(pooled), terms)
