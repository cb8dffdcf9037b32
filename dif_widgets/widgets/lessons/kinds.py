"""Lesson 1: an ability gap is not DIF; uniform and nonuniform DIF."""

from dataclasses import replace
from functools import cached_property
from typing import ClassVar

from dif_widgets.api.results import Result
from dif_widgets.present.charts.style import Chart
from dif_widgets.present.document.blocks import Block
from dif_widgets.present.series.verdict_prose import headline
from dif_widgets.simulation.multilevel import Survey
from dif_widgets.workflows.series.findings import SeriesFinding

from .base import Lesson, Slider, fitted
from .exercise import Exercise

KINDS = {"No DIF": (0.0, 0.0), "Uniform DIF": (-0.9, 0.0), "Nonuniform DIF": (0.0, -0.7)}  # `dif` and `tilt`
CAPTION = "The share with a right answer (“1”) at each ability. Points are observed, and lines are fitted to them."


def _pass_rates(result: Result) -> str:
    reference, focal = result.outcome.responses.data.groupby("group")["answer"].mean()
    return f"{reference:.0%} of the reference group and {focal:.0%} of the focal group answer correctly."


class KindsOfDIF(Lesson):
    number = 1
    sliders: ClassVar = {
        "gap": Slider(label="Real gap in ability (SD)", low=0, high=1.5, step=0.1, start=0.8),
        "dif": Slider(label="Uniform DIF (log odds)", low=-1.5, high=1.5, step=0.1, start=0),
        "tilt": Slider(label="Nonuniform DIF (change in slope)", low=-0.8, high=0.8, step=0.1, start=0),
    }
    chart_alt = "Each group's chance of a right answer against ability."

    def explore(self, **values: float) -> tuple[Chart, str]:
        result = fitted(Survey(gap=values["gap"], dif=values["dif"], tilt=values["tilt"], icc=0), self.seed)
        (finding,) = result.outcome.findings
        assert isinstance(finding, SeriesFinding)
        words = f"{_pass_rates(result)} At equal ability: {headline(finding)}"
        if values["dif"] == values["tilt"] == 0 and result.verdicts["dif"][0] != "none":
            words += " None was built in, so that is chance: it happens in about one sample in twenty."
        return result.plot("item_curves"), words

    @property
    def _kind(self) -> str:
        return list(KINDS)[self.seed % len(KINDS)]

    @cached_property
    def truth(self) -> Survey:
        dif, tilt = KINDS[self._kind]
        return Survey(gap=round(self.rng.uniform(0.5, 1), 1), dif=dif, tilt=tilt, icc=0)

    def exhibits(self) -> list[Block]:
        return [replace(self.figure("item_curves"), caption=CAPTION)]

    @cached_property
    def exercises(self) -> list[Exercise]:
        return [
            Exercise(
                question=f"In your data, {_pass_rates(self.result)} What does that alone tell you about the item?",
                options=("It is biased against the focal group", "It is fair", "Nothing yet"),
                answer="Nothing yet",
                explanation=(
                    f"The focal group's ability is {self.truth.gap:g} SD lower, so even a fair item would show a gap. "
                    "Only a comparison at equal ability can tell."
                ),
            ),
            Exercise(
                question="Look at your item's curves, above. What kind of DIF was built into your data?",
                options=tuple(KINDS),
                answer=self._kind,
                explanation=(
                    "Curves that all but coincide mean no DIF. If one lies below the other throughout, the DIF is "
                    "uniform. If they differ in steepness, so that they cross, it is nonuniform."
                ),
            ),
            Exercise(
                question=(
                    "In the explorer, set both kinds of DIF to zero and widen the gap in ability. What do the two "
                    "curves do?"
                ),
                options=("They move apart", "One becomes much steeper", "They stay together"),
                answer="They stay together",
                explanation=(
                    "A gap in ability moves people along one curve, so more of the focal group sit at its low end. "
                    "DIF gives a group a curve of its own."
                ),
            ),
        ]
