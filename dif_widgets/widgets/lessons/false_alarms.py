"""Lesson 5: how a DIF test can fool you."""

from functools import cached_property
from typing import ClassVar

from dif_widgets.present.charts.style import Chart
from dif_widgets.present.document.blocks import Block
from dif_widgets.present.document.numbers import fixed, p_clause
from dif_widgets.simulation.multilevel import Survey

from .base import Lesson, Slider, fitted, row_of
from .exercise import Exercise, Unit

SCORES = 3
CLUSTERS = 25
SLOPE = 1.5  # of the task on ability


def _design(gap: float, reliability: float, people: int, dif: float = 0) -> Survey:
    """Return a design whose clusters do not differ, so that only error in the ability scores can mislead."""
    return Survey(
        kind="continuous",
        slope=SLOPE,
        clusters=CLUSTERS,
        size=people // CLUSTERS,
        icc=0,
        gap=gap,
        dif=dif,
        reliabilities=(reliability,) * SCORES,
    )


def _bias(design: Survey) -> float:
    """Return the expected bias of Model 1's gap, in points.

    Adjusting for scores removes only the reliable share of a gap in ability. The reliability of their sum is
    Spearman and Brown's.
    """
    each = design.reliabilities[0]
    together = SCORES * each / (1 + (SCORES - 1) * each)
    return -SLOPE * design.gap * (1 - together)


class FalseAlarms(Lesson):
    number = 5
    sliders: ClassVar = {
        "gap": Slider(label="Real gap in ability (SD)", low=0, high=1.5, step=0.1, start=1),
        "reliability": Slider(label="Reliability of each ability score", low=0.4, high=0.99, step=0.01, start=0.5),
        "people": Slider(label="People", low=500, high=5000, step=500, start=1500),
    }
    chart_alt = "The estimated group effect with its interval, by the published models and the calibrated test."

    def explore(self, **values: float) -> tuple[Chart, str]:
        design = _design(values["gap"], values["reliability"], int(values["people"]))
        result = fitted(design, self.seed)
        published, calibrated = (row_of(result, method) for method in ("multilevel", "calibrated"))
        words = (
            f"The task has no DIF. The published Model 1 estimates a gap of {fixed(published.estimate)} points "
            f"({p_clause(published.p_value)}), and the calibrated test {fixed(calibrated.estimate)} "
            f"({p_clause(calibrated.p_adjusted)}). Over many samples Model 1 would average {fixed(_bias(design))}: "
            "that is its bias."
        )
        if published.p_value >= result.spec.alpha:
            words += " It raises no alarm here."
        elif abs(_bias(design)) < published.se / 2:
            words += " With so little bias, its alarm here is chance, which strikes about one sample in twenty."
        else:
            words += " It raises a false alarm here."
        return result.plot("group_effect"), words

    @cached_property
    def truth(self) -> Survey:
        dif = -0.5 if self.seed % 2 else 0.0
        return _design(gap=round(self.rng.uniform(0.8, 1.2), 1), reliability=0.55, people=3000, dif=dif)

    def exhibits(self) -> list[Block]:
        return [self.figure("group_effect")]

    @cached_property
    def exercises(self) -> list[Exercise]:
        published, calibrated = (row_of(self.result, method) for method in ("multilevel", "calibrated"))
        explanation = (
            f"The true gap is {fixed(self.truth.dif)} points, and the calibrated estimate is "
            f"{fixed(calibrated.estimate)}. Model 1's, {fixed(published.estimate)}, also holds part of a real gap in "
            f"ability of {self.truth.gap:g} SD."
        )
        if not calibrated.ci_low <= self.truth.dif <= calibrated.ci_high:
            explanation += " By chance your interval misses the truth, as a few in a hundred do."
        return [
            Exercise(
                question="Read the chart of your own task. Was DIF built into it?",
                options=("Yes", "No"),
                answer="Yes" if self.truth.dif else "No",
                explanation=explanation,
            ),
            Exercise(
                question=(
                    "In the explorer, set the gap to 1 and the reliability to 0.5. Go from 500 people to 5,000. What "
                    "happens to Model 1's false alarm?"
                ),
                options=("It goes away", "It becomes more certain", "Nothing"),
                answer="It becomes more certain",
                explanation="Its error is bias, not chance. More people shrink the interval around the wrong value.",
            ),
            Exercise(
                question=(
                    "The published series tests for uniform and for nonuniform DIF, at 5% each. Take the two tests as "
                    "independent. With no DIF and no bias, in what percentage of studies is at least one significant? "
                    "Give two decimals."
                ),
                answer=9.75,
                tolerance=0.06,
                unit=Unit.PERCENT,
                explanation=(
                    "1 − 0.95² is 9.75%. The calibrated test gives each 2.5%, so that together they spend at most 5%."
                ),
            ),
        ]
