"""The test behind each rater's verdict. Raters are the items of a latent model, one model for each pool."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import hypot

import numpy as np
from scipy.special import ndtri

from dif_widgets.data.ratings import Marks, means, pools
from dif_widgets.errors import counted, quoted
from dif_widgets.stats.arrays import Ints, number
from dif_widgets.stats.inference import Effect
from dif_widgets.stats.latent.raters.comparison import RaterGap, compare_raters
from dif_widgets.stats.latent.raters.scripts import Scripts
from dif_widgets.thresholds import ABILITY_ENDS, MIN_GROUP
from dif_widgets.verdict.evidence import Evidence, Reading
from dif_widgets.verdict.vocabulary import Where

from .prepare import RaterStudy

NO_SPREAD = "The rater gave every shared script the same mark."
NO_PARTNER = "No rater who is linked to this one has enough shared marks from both groups to compare with."
NO_AGREEMENT = "The raters' marks of the same scripts hardly agree, so nothing says which scripts are alike."
NOT_CONVERGED = "The model did not converge."
NO_MAJORITY = (
    "The linked raters disagree about the gap between the groups, and no clear majority says which of them is right. "
    "Marks of the same scripts by further raters would settle it."
)


@dataclass(frozen=True, kw_only=True)
class RaterTest:
    """The evidence on one rater's gap for one focal group."""

    evidence: Evidence
    scale_use: float = np.nan  # the SD of the rater's expected marks, over the pool's median; negative if reversed


def _usable(marks: Marks) -> Marks:
    """Return the shared marks of raters who have enough of them, and enough variety, to go on the common scale."""
    while marks.size:
        varied = np.bincount(marks.raters, np.abs(marks.points - means(marks.points, marks.raters)[marks.raters]))
        kept = marks.shared & ((np.bincount(marks.raters) >= MIN_GROUP) & (varied > 1e-9))[marks.raters]
        if kept.all():
            break
        marks = marks.take(kept)
    return marks


def headcounts(marks: Marks, raters: int, groups: int) -> Ints:
    """Return how many people each rater marked, as raters by groups."""
    if not marks.size:
        return np.zeros((raters, groups), dtype=np.int64)
    pairs = marks.averaged()
    return np.bincount(pairs.raters * groups + pairs.groups, minlength=raters * groups).reshape(raters, groups)


def examine(study: RaterStudy, focal_code: int) -> list[RaterTest]:
    """Test every rater's gap between the reference group and the focal group of this code."""
    groups, count = study.responses.groups, len(study.raters)
    marks = study.modelled.take(np.isin(study.modelled.groups, [0, focal_code]))
    marks = replace(marks, groups=np.minimum(marks.groups, 1))
    shared, usable = marks.take(marks.shared), _usable(marks)
    counts = headcounts(usable, count, 2)
    found: dict[int, RaterTest] = {}
    if usable.size:
        linked = pools(usable.scripts, usable.raters, count)
        for pool in np.unique(linked[usable.raters]):
            members = np.flatnonzero(linked == pool)
            own = usable.take(linked[usable.raters] == pool)
            found |= dict(zip(members, _test_pool(study, focal_code, own, counts[members]), strict=True))
    tested = []
    for rater, (name, own_counts) in enumerate(zip(study.raters, headcounts(shared, count, 2), strict=True)):
        evidence = Evidence(
            subject=name, contrast=groups.contrasts[focal_code - 1], scale=study.scale, obstacle=NO_PARTNER
        )
        one = found.get(rater, RaterTest(evidence=evidence))
        if (fewest := own_counts.min()) < MIN_GROUP:
            group = quoted(groups.names[focal_code if own_counts[1] == fewest else 0])
            some = f"only {counted(fewest, 'member')}" if fewest else "no member"
            reason = f"The rater shares {some} of {group} with other raters; at least {MIN_GROUP} are needed."
            one = replace(one, evidence=replace(evidence, obstacle=reason))
        elif rater not in found and np.ptp(shared.points[shared.raters == rater]) == 0:
            one = replace(one, evidence=replace(evidence, obstacle=NO_SPREAD))
        tested.append(one)
    return tested


def _test_pool(study: RaterStudy, focal_code: int, marks: Marks, counts: Ints) -> Iterator[RaterTest]:
    contrast = study.responses.groups.contrasts[focal_code - 1]
    comparable = counts.min(axis=1) >= MIN_GROUP
    blanks = [
        Evidence(subject=study.raters[at], contrast=contrast, scale=study.scale) for at in np.unique(marks.raters)
    ]
    if comparable.sum() < 2:
        yield from (RaterTest(evidence=replace(blank, obstacle=NO_PARTNER)) for blank in blanks)
        return
    scripts = Scripts(
        scripts=marks.scripts,
        people=marks.people,
        raters=number(marks.raters),
        groups=marks.groups,
        points=marks.points,
        continuous=study.continuous and not study.banded,
    )
    comparison = compare_raters(
        scripts,
        smallest=study.scale.bounds[0] / study.scale.factor,
        comparable=comparable,
    )
    obstacle = NO_PARTNER if comparison.agree else NO_AGREEMENT
    if not comparison.converged:
        obstacle = NOT_CONVERGED
    usual = np.median(np.abs(comparison.spreads)) if comparison.agree else np.nan
    for index, blank in enumerate(blanks):
        evidence = replace(blank, obstacle=obstacle)
        if gap := comparison.gaps.get(index):
            evidence = replace(blank, readings=(_reading(gap),), unsettled=NO_MAJORITY if gap.disputed else "")
        yield RaterTest(evidence=evidence, scale_use=comparison.spreads[index] / usual)


def _reading(gap: RaterGap) -> Reading:
    gaps = {Where.AVERAGE: gap.average}
    for where, quality in zip((Where.LOW, Where.HIGH), ndtri(ABILITY_ENDS).tolist(), strict=True):
        error = hypot(gap.average.se, quality * gap.change.se)
        gaps[where] = Effect(gap.average.estimate + quality * gap.change.estimate, error, gap.average.df)
    return Reading(gaps=gaps, change=gap.change)
