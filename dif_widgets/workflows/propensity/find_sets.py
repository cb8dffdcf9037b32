"""Giving everyone a matched set, by the spec's matching options."""

import numpy as np

from dif_widgets.errors import MatchError
from dif_widgets.stats.arrays import Ints, combine
from dif_widgets.stats.matching.graph import MAX_DISTANCES, TooManyDistancesError
from dif_widgets.stats.matching.sets import (
    UNMATCHED,
    MatchingRule,
    mahalanobis_coordinates,
    match,
    set_counts,
    smallest_cap,
)

from .options import MatchingMethod
from .prepare import PropensityStudy

AUTO_CAP = 8


def rule_for(study: PropensityStudy, method: MatchingMethod) -> MatchingRule:
    spec = study.spec
    caliper = np.inf if spec.caliper is None else spec.caliper * float(study.propensity.std(ddof=1))
    coordinates = mahalanobis_coordinates(study.terms, study.focal) if spec.distance == "mahalanobis" else None
    return MatchingRule(
        full=method == MatchingMethod.FULL,
        limit=_cap(study) if method == MatchingMethod.FULL else vars(spec)["ratio"],
        caliper=caliper,
        coordinates=coordinates,
    )


def _cap(study: PropensityStudy) -> int:
    sizes, cap = study.responses.groups.sizes, study.spec.max_ratio
    mixed = [pair for pair in zip(*set_counts(study.strata, study.focal), strict=True) if min(pair)]
    needed, (focal, reference) = max(((smallest_cap(*pair), pair) for pair in mixed), default=(1, (1, 1)))
    if isinstance(cap, str):
        return int(max(AUTO_CAP, smallest_cap(2 * sizes.max(), sizes.min()), needed))
    if cap < needed:
        where = " in one stratum of the exact match" if study.spec.exact else ""
        raise MatchError(
            f"Sets of at most 1:{cap} cannot hold {focal:,} focal and {reference:,} reference members{where}. "
            f"The smallest `max_ratio` that works is {needed}.",
            "max_ratio",
        )
    return int(min(cap, sizes.max()))


def matched_sets(study: PropensityStudy, rule: MatchingRule) -> Ints:
    try:
        return match(study.propensity, study.focal, study.strata, rule)
    except TooManyDistancesError as error:
        option, instead = (
            ("caliper", "widen it") if rule.coordinates is None else ("distance", "use the propensity score")
        )
        raise MatchError(
            f"This `{option}` needs {error.needed:,} distances, and the limit is {MAX_DISTANCES:,}. "
            f"Match exactly on a column to split the work (`exact`), or {instead}.",
            option,
        ) from None


def given_sets(study: PropensityStudy, name: str) -> Ints:
    """Number the ready-made sets, split by raters' pools. Someone with no set, or a set of one group, is unmatched."""
    column, rows = study.responses.columns[name], study.responses.rows
    labels = column.levels.codes[rows]
    if study.severity:
        labels = combine(labels, study.severity.pools_of(study.responses))
    labels = np.where(column.absent[rows], UNMATCHED, labels)
    usable = np.r_[np.logical_and(*set_counts(labels, study.focal)), False]
    return np.where(usable, np.cumsum(usable) - 1, UNMATCHED)[labels]
