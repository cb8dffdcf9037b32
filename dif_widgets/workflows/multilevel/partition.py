"""Which focal groups share a model in the calibrated test."""

from dif_widgets.stats.fit import Fit
from dif_widgets.verdict.obstacles import obstacle
from dif_widgets.workflows.series.calibration import CalibratedTest, ReferenceCurve

from .calibrated import QuestionTests, calibrate_together, part_of
from .prepare import MultilevelStudy


def calibrate(study: MultilevelStudy, curve: ReferenceCurve | None, after: Fit | None = None) -> QuestionTests:
    """Run the calibrated test in one model for groups that share clusters with the reference, and one for the rest.

    `after` is the published uniform model, to start from.
    """
    groups = study.responses.groups
    reasons = {code: obstacle(study.item, groups, code, study.ability.raw) for code in groups.focal_codes}
    tested = QuestionTests(
        calibrations={groups.contrasts[code - 1]: reason for code, reason in reasons.items() if reason}
    )
    for within in (True, False):
        codes = [code for code, reason in reasons.items() if not reason and study.comparable_within[code - 1] == within]
        if len(codes) == len(reasons):
            return _together_if_possible(study, curve, gated=len(codes) > 1, after=after)
        if codes:
            tested.add(_together_if_possible(*part_of(study, curve, *study.responses.of_groups(codes)), gated=False))
    return tested


def _together_if_possible(
    study: MultilevelStudy, curve: ReferenceCurve | None, gated: bool, after: Fit | None = None
) -> QuestionTests:
    """Test the groups in one model, or each in its own if they need quadrature, which takes only a few at once."""
    together, apart = calibrate_together(study, curve, gated, after), QuestionTests(calibrations={})
    for code in study.responses.groups.focal_codes if together.unchecked else ():
        apart.add(calibrate_together(*part_of(study, curve, *study.responses.of_groups([code])), gated=False))
    needed = any(isinstance(test, CalibratedTest) and test.by_quadrature for test in apart.calibrations.values())
    return apart if needed else together
