"""The verdicts on one item, with what a reader needs beside them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.people.groups import Groups
from dif_widgets.data.scoring.items import Item
from dif_widgets.options.trait import TraitWord
from dif_widgets.stats.inference import Interval
from dif_widgets.verdict.evidence import Evidence
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.rule import Rule
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.verdict.vocabulary import CALIBRATED, KINDS_OF_DIF, Dif, Favours, Magnitude, Where

from .calibration import CalibratedTest
from .correction import Assumption, CorrectionMethod
from .disagreement import Disagreement, Published, explain
from .doubts import Doubt, Unsettled, about_ability, about_trust
from .reliability import ReliabilityCurve


@dataclass(frozen=True, kw_only=True)
class SeriesFinding(Finding):
    calibration: CalibratedTest | None = None  # None if the item is untestable
    by_reliability: ReliabilityCurve | None = None
    disagreement: Disagreement | None = None
    unsettled: Unsettled | None = None  # a doubt about ability that makes it inconclusive, whatever the tests show
    rivals: Sequence["SeriesFinding"] = ()  # what is found with each of the scores' rivals as ability

    @property
    def doubt(self) -> Doubt:
        """Return what an inconclusive finding turns on."""
        return self.unsettled.doubt if self.unsettled else Doubt.RELIABILITY

    def in_answers(self, gap: Interval, where: Where = Where.AVERAGE) -> Interval:
        """Return what a gap on the model's scale does to the expected answer of the people there."""
        if not (self.calibration and self.calibration.curve):
            return gap
        curve, weights = self.calibration.curve, self.calibration.comparison.weights
        people = self.calibration.people(self.contrast, where)
        unshifted = curve.expected(0, people, weights)
        return Interval(*(curve.expected(shift, people, weights) - unshifted for shift in gap))


def judge(
    item: Item,
    groups: Groups,
    alpha: float,
    tested: Mapping[Contrast, CalibratedTest | str],
    published: Published,
    trait: TraitWord,
) -> tuple[list[Row], list[SeriesFinding]]:
    """Return an item's rows and findings. `tested` has each focal group's calibrated test, or why there is none."""
    contrasts, rule = groups.contrasts, Rule(alpha=alpha, trait=trait)
    calibrations = {contrast: test for contrast in contrasts if isinstance(test := tested[contrast], CalibratedTest)}
    family = {
        contrast: Evidence(subject=item.name, contrast=contrast, scale=EffectScale.of(item), obstacle=test)
        if isinstance(test := tested[contrast], str)
        else test.evidence(item, contrast)
        for contrast in contrasts
    }

    def judged_with(contrast: Contrast, calibration: CalibratedTest) -> SeriesFinding:
        evidence = family | {contrast: calibration.evidence(item, contrast)}
        found = rule.judge(list(evidence.values()))[contrasts.index(contrast)]
        return SeriesFinding(**vars(found), calibration=calibration)

    rivals = {
        contrast: [judged_with(contrast, rival) for rival in test.rivals] for contrast, test in calibrations.items()
    }
    doubts = {contrast: about_ability(test) for contrast, test in calibrations.items()}
    for contrast, test in calibrations.items():
        if test.rivals and len({_conclusion(one) for one in (judged_with(contrast, test), *rivals[contrast])}) > 1:
            doubts[contrast] = doubts[contrast] or about_trust(test)
    family |= {
        contrast: replace(family[contrast], unsettled=f"{one.why} {one.remedy}")
        for contrast, one in doubts.items()
        if one
    }

    def in_full(finding: Finding) -> SeriesFinding:
        if finding.dif == Dif.UNTESTABLE:
            return SeriesFinding(**vars(finding))
        calibration, unsettled = calibrations[finding.contrast], doubts[finding.contrast]
        return SeriesFinding(
            **vars(finding),
            calibration=calibration,
            by_reliability=None if unsettled else _by_reliability(finding, calibration),
            disagreement=explain(finding, calibration, published, alpha, unsettled is not None),
            unsettled=unsettled,
            rivals=rivals[finding.contrast],
        )

    findings = list(map(in_full, rule.judge(list(family.values()))))
    rows = [row for found in findings for row in found.rows.values()]
    return [*_omnibus_rows(item, groups, findings), *rows], findings


def _conclusion(finding: Finding) -> tuple[Favours, bool] | None:
    """Return what a reader would act on: nothing for a negligible gap, or else whom it favours and if it matters."""
    if finding.magnitude == Magnitude.NEGLIGIBLE:
        return None
    return finding.favours, finding.magnitude != Magnitude.UNDETERMINED


def at_reliability(
    item: Item, findings: Sequence[SeriesFinding], alpha: float, reliability: float
) -> list[SeriesFinding]:
    """Return about what would be found if this reliability were given, from the fits at the range's ends."""
    tests = {
        one.contrast: _narrowed(test, one.by_reliability, reliability) if one.by_reliability else test
        for one in findings
        if (test := one.calibration)
    }
    judged = Rule(alpha=alpha).judge([own.evidence(item, contrast) for contrast, own in tests.items()])
    return [SeriesFinding(**vars(found), calibration=tests[found.contrast]) for found in judged]


def _narrowed(calibration: CalibratedTest, curve: ReliabilityCurve, reliability: float) -> CalibratedTest:
    share = curve.share(reliability)
    (low, high), (at_low, at_high) = calibration.correction.assumptions, calibration.effects
    assumed = Assumption(reliability=reliability, ability=high.ability + share * (low.ability - high.ability))
    correction = replace(calibration.correction, method=CorrectionMethod.GIVEN, assumptions=(assumed,))
    return replace(calibration, correction=correction, effects=[at_high.towards(at_low, share)])


def _omnibus_rows(item: Item, groups: Groups, findings: Sequence[SeriesFinding]) -> list[Row]:
    if not (calibration := findings[0].calibration) or not calibration.gated:
        return []
    weakest = {
        kind: max((tests[kind] for tests in calibration.omnibus), key=lambda test: test.p_value)
        for kind in KINDS_OF_DIF
    }
    return [
        Row(subject=item.name, contrast=groups.overall, method=CALIBRATED, effect=kind).tested(test, len(weakest))
        for kind, test in weakest.items()
    ]


def _by_reliability(finding: Finding, calibration: CalibratedTest) -> ReliabilityCurve | None:
    correction = calibration.correction
    if correction.method != CorrectionMethod.RANGE:
        return None
    low, high = correction.reliabilities
    at_low, at_high = (effects.shift(calibration.contrasts.index(finding.contrast)) for effects in calibration.effects)
    return ReliabilityCurve(
        low=low, high=high, gaps=(at_low, at_high), variance=correction.variance, alpha=finding.interval_alpha
    )
