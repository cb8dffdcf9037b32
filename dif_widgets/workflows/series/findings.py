"""The verdicts on one item, with what a reader needs beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from dif_widgets.data.groups import Groups
from dif_widgets.data.items import Item
from dif_widgets.names import Level
from dif_widgets.stats.inference import Interval
from dif_widgets.verdict.evidence import Evidence
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.rule import Rule
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.verdict.vocabulary import ALL_GROUPS, CALIBRATED, KINDS_OF_DIF, Dif, Where

from .calibration import Calibration
from .correction import CorrectionMethod
from .disagreement import Disagreement, Published, explain
from .reliability import ReliabilityCurve


@dataclass(frozen=True, kw_only=True)
class SeriesFinding(Finding):
    calibration: Calibration | None = None  # None if the item is untestable
    by_reliability: ReliabilityCurve | None = None
    disagreement: Disagreement | None = None

    def in_answers(self, gap: Interval, where: Where = Where.AVERAGE) -> Interval:
        """What a gap on the model's scale does to the expected answer of the people there."""
        if not (self.calibration and self.calibration.curve):
            return gap
        curve, weights = self.calibration.curve, self.calibration.comparison.weights
        people = self.calibration.people(self.focal, where)
        unshifted = curve.expected(0, people, weights)
        return Interval(*(curve.expected(shift, people, weights) - unshifted for shift in gap))


def judge(
    item: Item, groups: Groups, alpha: float, tested: Mapping[Level, Calibration | str], published: Published
) -> tuple[list[Row], list[SeriesFinding]]:
    """`tested` has each focal group's calibrated test, or the reason why there is none."""
    family = [
        Evidence(item=item.name, focal=level, scale=EffectScale.of(item), obstacle=test)
        if isinstance(test := tested[level], str)
        else test.evidence(item, level)
        for level in groups.focal_levels
    ]
    findings = [_in_full(found, tested[found.focal], published, alpha) for found in Rule(alpha=alpha).judge(family)]
    return [*_omnibus_rows(item, findings), *(row for found in findings for row in found.rows.values())], findings


def _omnibus_rows(item: Item, findings: Sequence[SeriesFinding]) -> list[Row]:
    if not (calibration := findings[0].calibration) or not calibration.gated:
        return []
    weakest = {
        kind: max((tests[kind] for tests in calibration.omnibus), key=lambda test: test.p_value)
        for kind in KINDS_OF_DIF
    }
    return [
        Row(item=item.name, focal=ALL_GROUPS, method=CALIBRATED, effect=kind).tested(test, len(weakest))
        for kind, test in weakest.items()
    ]


def _in_full(finding: Finding, calibration: Calibration | str, published: Published, alpha: float) -> SeriesFinding:
    plain = SeriesFinding(**vars(finding))
    if isinstance(calibration, str) or finding.dif == Dif.UNTESTABLE:
        return plain
    return replace(
        plain,
        calibration=calibration,
        by_reliability=_by_reliability(finding, calibration),
        disagreement=explain(finding, calibration, published, alpha),
    )


def _by_reliability(finding: Finding, calibration: Calibration) -> ReliabilityCurve | None:
    correction = calibration.correction
    if correction.method != CorrectionMethod.RANGE:
        return None
    low, high = correction.reliabilities
    at_low, at_high = (effects.shift(calibration.levels.index(finding.focal)) for effects in calibration.effects)
    return ReliabilityCurve(
        low=low, high=high, gaps=(at_low, at_high), variance=correction.variance, alpha=finding.interval_alpha
    )
