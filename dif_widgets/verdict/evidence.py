"""What a workflow has found out about one subject under one contrast, before anything is decided."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.stats.inference import ChiSquare, Effect, Interval
from dif_widgets.thresholds import ONE_SIDED_Z

from .scales import EffectScale
from .vocabulary import CALIBRATED, Hypothesis, Where


@dataclass(frozen=True, kw_only=True)
class StepGaps:
    """A rating's gap at each divide between its answers, in log odds, and the test that those are all the same."""

    gaps: Mapping[str, Effect]  # by the answers above the step, as in “4” or higher
    test: ChiSquare

    @property
    def clearest(self) -> str:
        """Return the step whose gap is surely widest, as a rare answer's may be wide by chance."""
        return max(self.gaps, key=lambda name: abs(self.gaps[name].estimate) - ONE_SIDED_Z * self.gaps[name].se)


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The gap under one set of assumptions: focal minus reference, at equal ability, on the model's scale."""

    gaps: Mapping[Where, Effect]  # the average, and with `change` also those at low and high ability
    change: Effect | None = None  # in the gap, per unit of ability; None where the model has no such term
    steps: StepGaps | None = None
    # An omnibus test over several groups comes first. No adjusted p-value is smaller than its own.
    gates: Mapping[Hypothesis, float] = field(default_factory=dict)
    # For a method that tests by a statistic of its own, such as a chi-square, and not by its estimate.
    p_values: Mapping[Hypothesis, float] = field(default_factory=dict)
    # For a gap whose size is one number but whose test is of several, as a trend's is.
    statistics: Mapping[Hypothesis, ChiSquare] = field(default_factory=dict)

    def p_value(self, hypothesis: Hypothesis) -> float:
        return self.p_values[hypothesis] if hypothesis in self.p_values else self.statistic(hypothesis).p_value

    def statistic(self, hypothesis: Hypothesis) -> Effect | ChiSquare:
        if hypothesis in self.statistics:
            return self.statistics[hypothesis]
        return self.steps.test if self.steps and hypothesis == Hypothesis.STEPS else self.tests[hypothesis]

    @property
    def tests(self) -> dict[Hypothesis, Effect]:
        """Return the estimate that goes with each hypothesis."""
        effects = {
            Hypothesis.UNIFORM: self.gaps[Where.AVERAGE],
            Hypothesis.NONUNIFORM: self.change,
            Hypothesis.STEPS: self.steps and self.steps.gaps[self.steps.clearest],
        }
        return {hypothesis: effect for hypothesis, effect in effects.items() if effect}


@dataclass(frozen=True, kw_only=True)
class Evidence:
    subject: str  # the item or the rater
    contrast: Contrast
    scale: EffectScale
    method: str = CALIBRATED
    # Two readings are the ends of a range of assumptions that the data cannot narrow, such as a score's reliability.
    readings: tuple[Reading, ...] = ()
    doubt: str = ""  # what the answer turns on, should they disagree
    unsettled: str = ""  # why no test can settle the answer, whatever it shows
    obstacle: str = ""  # why there is no reading
    harm: float = 0.0  # in points, per member of the focal group: what the gaps move, either way

    @property
    def hypotheses(self) -> list[Hypothesis]:
        return list(self.readings[0].tests) if self.readings else []

    def weakest(self, hypothesis: Hypothesis) -> Reading:
        """Return the reading that shows this kind of DIF least clearly."""
        return max(self.readings, key=lambda reading: reading.p_value(hypothesis))

    def changes_sign(self, hypothesis: Hypothesis) -> bool:
        """Return whether the effect's sign differs between the readings, so that it is zero within their range."""
        first, last = (self.readings[end].tests[hypothesis].estimate for end in (0, -1))
        return first * last < 0


def spanning(estimate: Effect, readings: list[Effect], alpha: float) -> Interval:
    """Return the interval that holds under every reading."""
    intervals = [effect.interval(alpha) for effect in readings]
    return Interval(estimate.estimate, min(one.low for one in intervals), max(one.high for one in intervals))
