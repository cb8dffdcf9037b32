"""Items that equally able people leave blank at different rates, and the verdicts that turn on that.

A blank may say nothing, or stand for an answer that would have been wrong, and the data cannot tell which. So where the
groups skip differently, the test is screened with blanks read the other way too.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.scoring.blanks import Unanswered
from dif_widgets.data.scoring.items import Item
from dif_widgets.options.kinds import Blanks
from dif_widgets.stats.arrays import Bools, banded, number
from dif_widgets.stats.inference import Effect
from dif_widgets.stats.latent.dif.skips import skip_counts, skip_gap
from dif_widgets.thresholds import CHANCE_BOUNDS, MIN_GROUP, SKIP_BANDS
from dif_widgets.verdict.adjustment import Adjustment
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Dif, Favours
from dif_widgets.workflows.screen.item_sets import ItemSet
from dif_widgets.workflows.screen.prepare import ScreenStudy

from .bundles import BundleFinding, judge_bundles
from .evidence import rule_of
from .indicators import sampling_design, sampling_of
from .measurement import Measurement

Judge = Callable[[Sequence[Measurement]], list[Finding]]
Measure = Callable[[ScreenStudy], list[Measurement]]
TURNS_ON_BLANKS = (
    "Among {}, the groups leave items blank at different rates, and the verdict turns on what a blank "
    "means. {}. If some people were not shown the item, say which booklet each had."
)
HOW = {
    (False, True): "It is flagged if blanks count as wrong, but not if they are left out",
    (True, False): "It is flagged if blanks are left out, but not if they count as wrong",
    (True, True): "The gap runs one way if blanks are left out, and the other way if they count as wrong",
}


@dataclass(frozen=True, kw_only=True)
class SkipGap:
    item: str
    contrast: Contrast
    gap: Effect  # in the share that left it blank
    p_adjusted: float
    significant: bool

    @property
    def matters(self) -> bool:
        return self.significant and abs(self.gap.estimate) >= CHANCE_BOUNDS[0]


@dataclass(frozen=True, kw_only=True)
class Skipping:
    gaps: Sequence[SkipGap] = ()  # of the items that enough people left blank
    unsettled: dict[tuple[str, Contrast], str] = field(default_factory=dict)  # why a finding turns on blanks
    unsettled_parts: dict[tuple[ItemSet, Contrast], str] = field(default_factory=dict)

    def marked(self, measured: Measurement) -> Measurement:
        """Return the measurement with the reason beside each part whose verdict turns on blanks."""
        own = {part: why for (part, contrast), why in self.unsettled_parts.items() if contrast == measured.contrast}
        return replace(measured, unsettled_parts=own)


def examine_blanks(
    study: ScreenStudy, measurements: list[Measurement], findings: list[Finding], measure: Measure, judge: Judge
) -> Skipping:
    """Compare the groups' skipping, and `findings` with those that the other reading of blanks gives."""
    spec, responses = study.spec, study.responses
    left_out = spec.blanks == Blanks.MISSING
    if left_out and all(item.answered.all() for item in study.items):
        return Skipping()
    if (unanswered := Unanswered.of(spec, responses.columns)) is None:
        return Skipping()
    blank = (unanswered.skipped | unanswered.not_reached)[:, responses.rows]
    if blank.sum(axis=1).max() < MIN_GROUP:
        return Skipping()

    # Ability is always taken from the answers given, or skipping would explain itself.
    without = measurements if left_out else measure(_rescored(study, blank, _left_out))
    gaps = _gaps(study, without, blank)
    if not (differing := {(one.item, one.contrast) for one in gaps if one.significant}):
        return Skipping(gaps=gaps)
    # A wide difference on some items also moves the ability on which all the others are compared.
    widely = {one.contrast for one in gaps if one.matters}
    otherwise = measure(_rescored(study, blank, _counted_wrong)) if left_out else without

    def reason(own: bool, other: bool) -> str:
        return TURNS_ON_BLANKS.format(spec.measured.peers, HOW[(own, other) if left_out else (other, own)])

    def affected(items: Sequence[str], contrast: Contrast) -> bool:
        return contrast in widely or any((item, contrast) in differing for item in items)

    unsettled = {
        (own.subject, own.contrast): reason(own.flagged, other.flagged)
        for own, other in zip(findings, judge(otherwise), strict=True)
        if affected([own.subject], own.contrast) and _conflict(own, other)
    }
    parts, other_parts = (judge_bundles(rule_of(spec), own) for own in (measurements, otherwise))
    unsettled_parts = {
        (own.bundle, own.finding.contrast): reason(True, False)
        for own in parts
        if own.flagged and affected(own.bundle.items, own.finding.contrast)
        if not any(_confirms(other, own) for other in other_parts)
    }
    return Skipping(gaps=gaps, unsettled=unsettled, unsettled_parts=unsettled_parts)


def _confirms(other: BundleFinding, own: BundleFinding) -> bool:
    """Say whether a part that holds most of the same items is flagged the same way. Found parts may differ a little."""
    alike = (other.finding.contrast, other.finding.favours) == (own.finding.contrast, own.finding.favours)
    return alike and 2 * len(set(other.bundle.items) & set(own.bundle.items)) > len(own.bundle.items)


def _conflict(own: Finding, other: Finding) -> bool:
    """Say whether only one of the two flags the item, or they flag it in opposite directions."""
    if Dif.UNTESTABLE in (own.dif, other.dif) or own.dif == Dif.INCONCLUSIVE:
        return False
    return own.flagged != other.flagged or {own.favours, other.favours} == {Favours.FOCAL, Favours.REFERENCE}


def _left_out(item: Item, blank: Bools) -> Item:
    return replace(item, answered=item.answered & ~blank, values=item.values * ~blank)


def _counted_wrong(item: Item, blank: Bools) -> Item:
    """Give the blanks the lowest score that anyone earned."""
    if not item.answered.any():
        return item
    lowest = item.values[item.answered].min()
    return replace(item, answered=item.answered | blank, values=np.where(blank, lowest, item.values))


def _rescored(study: ScreenStudy, blank: Bools, rescore: Callable[[Item, Bools], Item]) -> ScreenStudy:
    items = tuple(rescore(item, own) for item, own in zip(study.items, blank, strict=True))
    return replace(study, responses=replace(study.responses, items=items))


def _gaps(study: ScreenStudy, measurements: Sequence[Measurement], blank: Bools) -> list[SkipGap]:
    """Test each item's gap in skipping for every focal group. The tests share alpha as the screen's do."""
    groups, spec = study.responses.groups, study.spec
    if groups.has_reference:
        found = [
            (item, measured.contrast, gap)
            for measured in measurements
            for item, gap in _item_gaps(measured, blank[:, groups.compared_in(measured.contrast)])
        ]
    else:
        found = list(_gaps_from_others(study, measurements, blank))
    adjusted = Adjustment(spec.p_adjust).adjust([gap.p_value for _, _, gap in found])
    return [
        SkipGap(item=item, contrast=contrast, gap=gap, p_adjusted=p_value, significant=p_value < spec.alpha)
        for (item, contrast, gap), p_value in zip(found, adjusted, strict=True)
    ]


def _item_gaps(measured: Measurement, blank: Bools) -> Iterator[tuple[str, Effect]]:
    if measured.comparison is None:
        return
    responses, design = measured.responses, sampling_design(measured.responses)
    cells = 2 * number(banded(measured.comparison.ability, SKIP_BANDS)) + responses.groups.codes
    for item, own, obstacle in zip(responses.items, blank, measured.obstacles, strict=True):
        if own.sum() >= MIN_GROUP and not obstacle:
            yield item.name, skip_gap(own, cells, responses.weights * (own | item.answered), sampling_of(design))


def _gaps_from_others(
    study: ScreenStudy, measurements: Sequence[Measurement], blank: Bools
) -> Iterator[tuple[str, Contrast, Effect]]:
    """Set each group's skipping against that of everyone else, whose answers are counted only once."""
    groups, weights = study.responses.groups, study.responses.weights
    members = {contrast: np.flatnonzero(groups.codes == code) for code, contrast in enumerate(groups.contrasts)}
    for scale in dict.fromkeys(measured.scale for measured in measurements):
        fitted = [measured for measured in measurements if measured.scale == scale and measured.comparison]
        if not (fitted and (joint := fitted[0].joint)):
            continue
        bands = number(banded(joint.ability, SKIP_BANDS))
        for index, item in enumerate(study.items):
            if blank[index].sum() < MIN_GROUP:
                continue
            shown = weights * (blank[index] | item.answered)
            everyone = skip_counts(blank[index], bands, shown, bands.max() + 1)
            for measured in (own for own in fitted if not own.obstacles[index]):
                assert measured.comparison
                rows, sampling = members[measured.contrast], measured.comparison.stage.sampling
                gap = skip_gap(blank[index, rows], 2 * bands[rows] + 1, shown[rows], sampling, everyone)
                yield item.name, measured.contrast, gap
