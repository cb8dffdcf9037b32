"""Lesson 2: Mantel-Haenszel, logistic regression and Lord's test, on real data."""

from functools import cache, cached_property
from typing import ClassVar

import numpy as np

from dif_widgets.api.results import Result
from dif_widgets.api.specs import ItemScreen
from dif_widgets.datasets import verbal_aggression
from dif_widgets.present.charts.style import Chart
from dif_widgets.present.document.blocks import Block
from dif_widgets.present.document.numbers import fixed, p_clause
from dif_widgets.thresholds import DELTA_PER_LOGIT

from .base import Lesson, Slider, row_of
from .exercise import Exercise

IN_LOG_ODDS = "That is in log odds. Delta has a scale of its own: see its formula, above."


@cache
def _screen() -> Result:
    """Return the screen of the verbal aggression items, which is the same for every seed."""
    data = verbal_aggression()
    methods = ["mh", "logistic", "lord"]
    return ItemScreen(items=data.columns[1:], group="Gender", focal="M", methods=methods, irt_model="1PL").fit(data)


class ClassicalMethods(Lesson):
    number = 2
    sliders: ClassVar = {"item": Slider(label="Item", low=1, high=24, step=1, start=6)}
    chart_alt = "Men's and women's chance of saying yes to one item, against their estimated level of the trait."

    @cached_property
    def result(self) -> Result:
        return _screen()

    @cached_property
    def truth(self) -> str:
        """Return the student's item, which the seed picks, since real data have no known truth."""
        items = self.result.spec.examined
        return items[self.seed % len(items)]

    def explore(self, **values: float) -> tuple[Chart, str]:
        item = self.result.spec.examined[int(values["item"]) - 1]
        mh, logistic = (row_of(self.result, method, item=item) for method in ("mh", "logistic"))
        lord = row_of(self.result, "lord", "joint", item)
        return self.result.plot("item_curves", item), (
            f"{item}. Mantel-Haenszel: odds ratio {fixed(np.exp(-mh.estimate))} for women over men, "
            f"{p_clause(mh.p_value)}. Logistic regression: {p_clause(logistic.p_value)}. Lord's test: "
            f"{p_clause(lord.p_value)}."
        )

    def exhibits(self) -> list[Block]:
        return [self.figure("item_curves", self.truth)]

    @cached_property
    def exercises(self) -> list[Exercise]:
        mh = row_of(self.result, "mh", item=self.truth)
        ratio = round(float(np.exp(-mh.estimate)), 2)
        delta = -DELTA_PER_LOGIT * float(np.log(ratio))
        number = self.result.spec.examined.index(self.truth) + 1
        return [
            Exercise(
                question=(
                    f"Your item is {self.truth}, number {number}. Its Mantel-Haenszel odds ratio, for women over men, "
                    f"is {ratio:.2f}. What is its ETS delta, to two decimals?"
                ),
                answer=delta,
                tolerance=0.03,
                other_units={sign * delta / DELTA_PER_LOGIT: IN_LOG_ODDS for sign in (-1, 1)},
                explanation=(
                    f"Delta is −2.35 × ln({ratio:.2f}). A negative delta means that men say yes less often than women "
                    "with the same total, and a positive one that they do so more often."
                ),
            ),
            Exercise(
                question=(
                    f"Its delta has a standard error of {DELTA_PER_LOGIT * mh.se:.2f}, and its test has "
                    f"{p_clause(mh.p_value)}. Which ETS class is it?"
                ),
                options=("A", "B", "C"),
                answer=mh.magnitude,
                explanation=(
                    f"Its delta is {fixed(delta)}. Look at the test first: an item whose p is .05 or more is "
                    "A, however large its delta. Then go by the size, without its sign."
                ),
            ),
            Exercise(
                question=(
                    "If none of the 24 items had DIF, how many would you expect to have p below .05 by one method?"
                ),
                answer=1.2,
                tolerance=0.25,
                explanation="24 × 0.05 is 1.2. That is why the screen adjusts its p-values for the number of items.",
            ),
        ]
