"""Lesson 4: matching, balance and hidden bias."""

from functools import cached_property
from typing import ClassVar

from dif_widgets.present.charts.style import Chart
from dif_widgets.present.document.blocks import Block
from dif_widgets.present.document.numbers import fixed
from dif_widgets.simulation.propensity import Exam
from dif_widgets.thresholds import GOOD_BALANCE

from .base import Lesson, Slider, fitted, row_of
from .exercise import Exercise, Unit


class MatchingAndBias(Lesson):
    number = 4
    sliders: ClassVar = {
        "measured": Slider(label="Background traits measured, of 5", low=1, high=5, step=1, start=5),
        "effect": Slider(label="Effect of background on the task", low=0, high=1.5, step=0.1, start=0.8),
        "cap": Slider(label="Most partners for one person", low=3, high=12, step=1, start=8),
    }
    chart_alt = "Each measured trait's difference between the groups, before and after matching."

    def explore(self, **values: float) -> tuple[Chart, str]:
        design = Exam(background_effect=values["effect"])
        measured = design.spec().named("covariates")[: int(values["measured"])]
        result = fitted(design, self.seed, covariates=measured, max_ratio=int(values["cap"]))
        assert result.matching
        worst = round(result.matching.worst_difference, 3)
        return result.plot("love"), (
            f"The task has no DIF. Balance on what was measured is {'good' if worst <= GOOD_BALANCE else 'poor'}: the "
            f"largest difference left is {fixed(worst, 3)}, against an aim of {GOOD_BALANCE:g}. The estimated gap is "
            f"{fixed(row_of(result, 'calibrated').estimate)} points."
        )

    @cached_property
    def truth(self) -> Exam:
        return Exam(dif=-round(self.rng.uniform(0.5, 0.8), 1), background_effect=0.5)

    def exhibits(self) -> list[Block]:
        return [self.figure("love"), self.figure("sensitivity")]

    @cached_property
    def exercises(self) -> list[Exercise]:
        assert self.result.matching
        trait = self.result.matching.balance.loc["background0"]
        before, after = round(trait["smd_before"], 3), round(trait["smd_after"], 3)
        return [
            Exercise(
                question=(
                    f"In your data, background0 has a standardised difference of {fixed(before, 3)} before matching "
                    f"and {fixed(after, 3)} after. By what percentage did matching reduce its size?"
                ),
                answer=100 * (1 - abs(after / before)),
                tolerance=1.0,
                unit=Unit.PERCENT,
                explanation=(
                    "Percent bias reduction is 100 × (1 − |after / before|). Read it beside the difference itself, "
                    "because it is erratic when the groups hardly differed to begin with."
                ),
            ),
            Exercise(
                question=(
                    "In the explorer, measure only one trait. Balance looks good. Can you trust the estimated gap?"
                ),
                options=("Yes", "No"),
                answer="No",
                explanation=(
                    "A balance table shows only what was measured. The other four traits still differ between the "
                    "groups, and their effect passes for DIF."
                ),
            ),
            Exercise(
                question=(
                    "In your sensitivity chart, follow the line “Adjusted for ability”. At about which Gamma does it "
                    "cross 0.05?"
                ),
                answer=self.result.critical_gamma or 1.0,
                tolerance=0.15,
                explanation=(
                    "A hidden trait would have to multiply the odds of being in the focal group by about that much to "
                    f"explain the gap away. Your task really has DIF of {fixed(self.truth.dif, 1)} points."
                ),
            ),
        ]
