"""Statistics and findings as the APA's style writes them."""

import math

from dif_widgets.errors import quoted
from dif_widgets.present.document.blocks import italic
from dif_widgets.present.document.numbers import fixed, p_clause, precise
from dif_widgets.stats.inference import Interval
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import CALIBRATED, ENDS, Hypothesis
from dif_widgets.workflows.outcome import Outcome

from .sizes import UNITS

SD = italic("SD")


def p(value: float, adjusted: bool = False) -> str:
    return ("adjusted " if adjusted else "") + italic("p") + p_clause(value).removeprefix("p")


def chi_square(statistic: float, df: float, p_value: float, adjusted: bool = False) -> str:
    return f"χ²({df:g}) = {fixed(statistic)}, {p(p_value, adjusted)}"


def with_interval(value: Interval, alpha: float, unit: str) -> str:
    """Write an estimate as in “0.18 SD, 95% CI [0.09, 0.27]”, with more decimals if two would hide the interval."""
    estimate, low, high = (precise(one, value.high - value.low) for one in value)
    return f"{estimate} {unit}, {100 * (1 - alpha):.4g}% CI [{low}, {high}]"


def gap(finding: Finding, size: Interval, measure: str) -> str:
    return with_interval(
        size, finding.interval_alpha, {"sd_units": SD, "ets_delta": "ETS delta"}.get(measure) or UNITS[measure]
    )


def statistic_of(result: Outcome, finding: Finding, hypothesis: Hypothesis, adjusted: bool = True) -> str:
    """Write one of a finding's tests. Only the calibrated tests of a gap and of its slope have a t or z to show."""
    row = finding.rows[hypothesis]
    sign_in_doubt = row.statistic == 0
    if finding.method != CALIBRATED or hypothesis == Hypothesis.STEPS or sign_in_doubt:
        return p(row.p_adjusted, adjusted)
    statistic = -row.statistic if finding.subject in result.reversed_items else row.statistic  # as its gaps are
    symbol = italic("z") if math.isinf(row.df) else f"{italic('t')}({round(row.df, 1):g})"
    return f"{symbol} = {fixed(statistic)}, {p(row.p_adjusted, adjusted)}"


def evidence(result: Outcome, finding: Finding, adjusted: bool = True) -> str:
    """Give the gaps behind a finding, with their test. The finding has the signs of the answers given."""
    measure, trait = finding.widest_scale.measure, result.spec.trait
    if finding.step:
        size = gap(finding, finding.widest, measure)
        test = statistic_of(result, finding, Hypothesis.STEPS, adjusted)
        return f"the gap differed between the steps of the scale, {test}, and was {size}, for {finding.step}"
    if finding.changes_with_ability:
        low, high = (gap(finding, finding.size(end), measure) for end in ENDS)
        test = statistic_of(result, finding, Hypothesis.NONUNIFORM, adjusted)
        return f"the gap changed with {trait}, {test}, from {low}, at low {trait} to {high}, at high {trait}"
    test = statistic_of(result, finding, Hypothesis.UNIFORM, adjusted)
    return f"the average gap was {gap(finding, finding.size(), measure)}, {test}"


def compared(finding: Finding) -> str:
    """Name the two sides of a finding's gap. Along an amount, they are the ends of the line that was fitted."""
    contrast = finding.contrast
    return (
        f"the 90th percentile of {quoted(contrast.grouping)} against the 10th" if contrast.is_a_trend else str(contrast)
    )
