"""The verdict on each bundle or found part: the gap that its items share, in points of their total."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dif_widgets.stats.arrays import Bools
from dif_widgets.stats.latent.dif.anchors import shared_gap
from dif_widgets.stats.latent.dif.comparison import ItemComparison
from dif_widgets.stats.latent.dif.impact import points_per_unit
from dif_widgets.verdict.evidence import Evidence, Reading
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.rule import Rule, inconclusive
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.verdict.vocabulary import Magnitude, Where
from dif_widgets.workflows.screen.item_sets import ItemSet

from .measurement import Measurement

NO_OTHER_ANCHORS = "The other parts are compared with it, so it has no gap of its own."
EITHER_IS_GENERAL = (
    "The groups differ on the rest of the test too, and that could account for this gap, since the test has only two "
    "strands and neither shows which is the general trait."
)
ONE_BY_ONE = "Its items differ in total, but it does not move as a whole, so they are judged one by one."
NOTHING_TO_TEST = "None of its items could be compared."


@dataclass(frozen=True, kw_only=True, eq=False)
class BundleFinding:
    bundle: ItemSet
    scale: ItemSet
    finding: Finding  # its gaps are in points of the bundle's total, for a person who took all of it
    moves: bool  # as a whole, so that its items were compared with one another
    divided: bool  # it moves, and no clear majority of its items agrees on how far
    correlation: float  # of its trait with the general one

    @property
    def flagged(self) -> bool:
        return self.finding.flagged

    @property
    def holds_back_items(self) -> bool:
        """Say whether its items cannot be cleared by agreeing with one another."""
        return self.divided or (self.moves and self.finding.magnitude != Magnitude.NEGLIGIBLE)


def judge_bundles(rule: Rule, measurements: Sequence[Measurement]) -> list[BundleFinding]:
    """Return the rule's finding on each part and focal group. They share one alpha, apart from the items'."""
    findings = rule.judge([one for measured in measurements for one in _evidence(measured)])
    every = [(measured, *own) for measured in measurements for own in enumerate(measured.parts)]
    found = []
    for (measured, number, part), finding in zip(every, findings, strict=True):
        comparison = measured.comparison
        assert comparison
        correlation = float(comparison.fit.form.part_traits(comparison.fit.coded[0]).correlations[number])
        moves = number in comparison.linking.moving
        divided = not comparison.majorities[comparison.linking.links[comparison.fit.form.parts == number][0]]
        if finding.flagged and part.found and not moves and not comparison.given_anchors:
            finding = inconclusive(finding, ONE_BY_ONE)
        found.append(
            BundleFinding(
                bundle=part,
                scale=measured.scale,
                finding=finding,
                moves=moves,
                divided=moves and divided,
                correlation=correlation,
            )
        )
    return found


def _evidence(measured: Measurement) -> Iterator[Evidence]:
    if (comparison := measured.comparison) is None or not measured.parts:
        return
    worth = comparison.fit.general_slopes * points_per_unit(comparison.fit)
    for number, part in enumerate(measured.parts):
        members = comparison.fit.form.parts == number
        blank = Evidence(subject=part.name, contrast=measured.contrast, scale=_scale(comparison, members))
        tested = members & measured.tested & np.isfinite(comparison.free_gaps.gaps.values[:, 0])
        others = comparison.linking.of_whole_test & ~members
        if (
            reason := measured.unfit
            or ("" if tested.any() else NOTHING_TO_TEST)
            or ("" if others.any() else NO_OTHER_ANCHORS)
        ):
            yield replace(blank, obstacle=reason)
            continue
        gap = shared_gap(comparison.free_gaps, tested, others)
        # A second reading takes the part for the general trait. A flag must hold under both.
        gaps = [gap, replace(gap, estimate=gap.estimate - leeway)] if (leeway := measured.leeway(number)) else [gap]
        gaps = [own.times(worth[members].sum()) for own in gaps]
        yield replace(
            blank,
            readings=tuple(Reading(gaps={Where.AVERAGE: own}) for own in gaps),
            doubt=EITHER_IS_GENERAL,
            unsettled=measured.unsettled or measured.unsettled_parts.get(part, ""),
            harm=min(abs(own.estimate) for own in gaps),
        )


def _scale(comparison: ItemComparison, members: Bools) -> EffectScale:
    """Return the scale of the members' total, whose SD within groups follows from their correlations."""
    sds = comparison.correlations.sds * members
    # The matrix has a diagonal of 0, so the variances are added.
    variance = float(sds @ comparison.correlations.matrix @ sds + sds @ sds)
    return EffectScale.of_spread(max(variance, 0) ** 0.5)
