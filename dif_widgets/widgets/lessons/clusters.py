"""Lesson 3: why clusters matter, through Models 0 to 3."""

from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from dif_widgets.present.charts.style import Chart
from dif_widgets.present.document.blocks import Block
from dif_widgets.present.document.numbers import fixed
from dif_widgets.simulation.multilevel import Survey

from .base import Lesson, Slider, fitted, row_of
from .exercise import Exercise, Unit

# The report's own note would answer exercise 3.
NOTE = "* p < .05, ** p < .01, *** p < .001."


class WhyClustersMatter(Lesson):
    number = 3
    sliders: ClassVar = {
        "icc": Slider(label="Share of variation between clusters", low=0, high=0.4, step=0.05, start=0.2),
        "sorting": Slider(label="Focal members gather in high clusters", low=-2, high=2, step=0.25, start=1),
        "dif": Slider(label="True DIF (log odds)", low=-1, high=1, step=0.1, start=0),
    }
    chart_alt = "The estimated group effect with its interval under each model."

    def explore(self, **values: float) -> tuple[Chart, str]:
        result = fitted(Survey(size=100, icc=values["icc"], sorting=values["sorting"], dif=values["dif"]), self.seed)
        single, mixed = (row_of(result, method).estimate for method in ("single_level", "multilevel"))
        return result.plot("group_effect"), (
            f"The true gap is {fixed(values['dif'])}. Ignoring the clusters gives {fixed(single)}, and Model 1 "
            f"gives {fixed(mixed)}."
        )

    @cached_property
    def truth(self) -> Survey:
        return Survey(size=100, icc=round(self.rng.uniform(0.15, 0.3), 2), sorting=float(self.rng.choice([-1.2, 1.2])))

    def exhibits(self) -> list[Block]:
        return [replace(self.table("models"), note=NOTE)]

    @cached_property
    def exercises(self) -> list[Exercise]:
        models = self.result.models
        single, mixed = (models[name].params["group"] for name in ("single_level", "nonuniform"))
        where = "more" if self.truth.sorting > 0 else "less"
        return [
            Exercise(
                question=(
                    "Before ability and group are taken into account, what share of the variation in your data lies "
                    "between clusters? Answer as in 0.5 or 50%."
                ),
                answer=models["null"].icc,
                unit=Unit.SHARE,
                explanation=(
                    "That is the intraclass correlation of Model 0, τ² / (τ² + σ²). In a logit model σ² is fixed at "
                    "π²/3, or 3.29."
                ),
            ),
            Exercise(
                question=(
                    f"Your group coefficient is {fixed(single)} in Model 3, and {fixed(mixed)} once the clusters are "
                    "in the model. Why do they differ?"
                ),
                options=(
                    "The item has DIF",
                    "The groups live in different kinds of cluster",
                    "The groups differ in ability",
                ),
                answer="The groups live in different kinds of cluster",
                explanation=(
                    f"Your data have no DIF. Focal members gather in clusters where everyone says yes {where} often, "
                    "and a single-level model credits that to the group."
                ),
            ),
            Exercise(
                question="Which model's group coefficient can be compared with that of Model 3?",
                options=("Model 0", "Model 1", "Model 2"),
                answer="Model 2",
                explanation=(
                    "Both include the interaction, so in both the coefficient is the gap at an ability of zero. Model "
                    "1's is the gap at every ability."
                ),
            ),
        ]
