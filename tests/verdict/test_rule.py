"""The one rule, on made-up evidence."""

import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests

from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.stats.inference import ChiSquare, Effect
from dif_widgets.verdict.adjustment import Adjustment
from dif_widgets.verdict.evidence import Evidence, Reading, StepGaps
from dif_widgets.verdict.rule import Rule
from dif_widgets.verdict.scales import DELTA_BOUNDS, EffectScale
from dif_widgets.verdict.vocabulary import Hypothesis, Magnitude, Where
from tests.helpers import row

DELTAS = EffectScale(measure="ets_delta", factor=1, bounds=DELTA_BOUNDS)


def reading(gap, error=0.1, change=0.0, **more):
    ends = {Where.LOW: Effect(gap - change, error), Where.HIGH: Effect(gap + change, error)}
    return Reading(gaps={Where.AVERAGE: Effect(gap, error)} | ends, change=Effect(change, error), **more)


def steps(*logits, p_value=1e-6):
    return StepGaps(
        gaps={f"step {at}": Effect(gap, 0.05) for at, gap in enumerate(logits)}, test=ChiSquare(9, 1, p_value)
    )


def evidence(*readings):
    return Evidence(
        subject="q", contrast=Contrast(grouping="g", level=1, name="F", reference="M"), scale=DELTAS, readings=readings
    )


def decided(*readings, **rule):
    (finding,) = Rule(alpha=0.05, **rule).judge([evidence(*readings)])
    return f"{finding.dif} {finding.magnitude} {finding.favours}"


@pytest.mark.parametrize(
    ("readings", "verdict"),
    [
        ([], "untestable undetermined neither"),
        ([reading(0.5, error=0)], "untestable undetermined neither"),
        ([reading(0.1)], "none negligible neither"),
        ([reading(0.1, error=0.5)], "none undetermined neither"),
        ([reading(0.5)], "uniform negligible focal"),
        ([reading(0.9)], "uniform undetermined focal"),
        ([reading(-1.2)], "uniform moderate reference"),
        ([reading(-2)], "uniform large reference"),
        ([reading(0, change=1.2)], "nonuniform moderate mixed"),
        ([reading(-1.5, change=0.5)], "nonuniform large reference"),
        ([reading(-1.2), reading(-2)], "uniform moderate reference"),
        ([reading(0), reading(-1.2)], "inconclusive undetermined neither"),
        ([reading(1.2), reading(-1.2)], "inconclusive undetermined neither"),
        ([reading(0), reading(-0.5)], "none negligible neither"),
        # The slope's p is .036, which sharing alpha takes to .071.
        ([reading(0, error=0.35, change=0.735)], "none undetermined neither"),
        ([reading(0, change=0.21)], "none negligible neither"),
        ([reading(0, steps=steps(-0.2, 0.2))], "nonuniform negligible mixed"),
        ([reading(0, steps=steps(0, -1))], "nonuniform large reference"),
        ([reading(0, steps=steps(0, -1, p_value=0.03))], "none undetermined neither"),
        ([reading(0, steps=steps(0, -1, p_value=0.06))], "none negligible neither"),
        ([reading(-1.2, steps=steps(0, -1))], "nonuniform large reference"),
        ([reading(-2, steps=steps(-0.7, -1))], "uniform large reference"),
        ([reading(-2, gates={Hypothesis.UNIFORM: 0.2})], "none undetermined neither"),
    ],
)
def test_each_kind_of_evidence(readings, verdict):
    assert decided(*readings) == verdict


def test_a_rule_may_flag_only_what_is_large_enough():
    assert decided(reading(0.5), least=Magnitude.MODERATE) == "none negligible neither"
    assert decided(reading(1.2), least=Magnitude.MODERATE) == "uniform moderate focal"


@pytest.mark.parametrize(("adjustment", "flagged"), [("none", 3), ("fdr_bh", 2), ("holm", 1), ("bonferroni", 1)])
def test_a_family_shares_one_alpha(adjustment, flagged):
    family = [evidence(reading(gap)) for gap in (0.4, 0.25, 0.2)]
    findings = Rule(alpha=0.05, adjustment=Adjustment(adjustment)).judge(family)
    assert sum(finding.flagged for finding in findings) == flagged


def test_a_possible_bias_is_taken_off_the_statistic_and_added_to_the_interval():
    effect = Effect(-0.5, 0.1, bias=0.2)
    assert effect.statistic == pytest.approx(-3)
    assert effect.interval(0.05) == pytest.approx((-0.5, -0.896, -0.104), abs=1e-4)
    assert Effect(0.1, 0.01, bias=0.2).p_value == 1


def test_the_two_tests_share_one_alpha(writing_result):
    for effect in ("uniform", "nonuniform"):
        test = row(writing_result, "calibrated", effect)
        assert test.p_adjusted == pytest.approx(2 * test.p_value)
        assert (test.p_adjusted < 0.05) == (test.ci_low * test.ci_high > 0)


@pytest.mark.parametrize(
    ("delta", "error", "magnitude"),
    [(0.99, 0.1, "negligible"), (-1.2, 0.1, "moderate"), (1.6, 0.5, "moderate"), (-1.6, 0.3, "large")],
)
def test_the_ets_rule(delta, error, magnitude):
    assert DELTAS.magnitude(Effect(delta, error)) == magnitude


@pytest.mark.slow
@pytest.mark.parametrize("adjustment", [one for one in Adjustment if one != Adjustment.NONE])
def test_adjusted_p_values_are_statsmodels_own(adjustment):
    p_values = (np.random.default_rng(0).random(60) ** 6).round(4).tolist()  # with ties, zeros and some near 1
    assert adjustment.adjust(p_values) == pytest.approx(multipletests(p_values, method=adjustment.value)[1], rel=1e-12)
    assert Adjustment.NONE.adjust(p_values) == p_values
    assert adjustment.adjust([]) == []


def test_the_slope_of_an_item_with_a_real_gap_is_a_follow_up_test():
    """The first item's slope has p = .0019 either way. The second has a real gap, and the other 18 have none."""
    rule = Rule(alpha=0.05, adjustment=Adjustment.BENJAMINI_HOCHBERG, least=Magnitude.MODERATE)
    for gap, dif, p_adjusted in ((0.9, "nonuniform", 0.0387), (0, "none", 0.0774)):
        family = [reading(gap, 0.2, change=0.62), reading(-2), *[reading(0)] * 18]
        finding = rule.judge([evidence(one) for one in family])[0]
        assert (finding.dif, finding.rows["nonuniform"].p_adjusted) == (dif, pytest.approx(p_adjusted, abs=1e-4))
