"""Lesson 6: a strand is not a biased item."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import altair as alt
import numpy as np
import pandas as pd

from dif_widgets.api.results import Result
from dif_widgets.api.specs import ItemScreen
from dif_widgets.data.columns.codebook import attach
from dif_widgets.errors import listing
from dif_widgets.present.charts.style import WIDTH, Chart, by_group, finish, guide, source, tooltips
from dif_widgets.present.document.blocks import Block, Figure
from dif_widgets.present.document.numbers import fixed
from dif_widgets.simulation.answers import respond
from dif_widgets.thresholds import DELTA_PER_LOGIT
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .base import SIMULATED, Lesson, Slider, row_of
from .exercise import Exercise

CALCULATION = [f"C{number}" for number in range(1, 17)]
GEOMETRY = [f"G{number}" for number in range(1, 9)]
PEOPLE = 4000
ON_TOTAL, ON_STRAND = "Matched on the whole test", "Matched on its own strand"
GAPS_CAPTION = "Each item's gap in ETS delta, with its 95% interval. Below zero, the focal group does worse."
MAP_CAPTION = "How each pair of items still correlates, within groups, once one trait is allowed for. Orange is more."


@dataclass(frozen=True, kw_only=True)
class TwoStrands:
    """A maths test on which the groups are equal at calculation, and differ at geometry."""

    gap: float  # how much lower the focal group's geometry is, in SDs
    correlation: float  # of the two traits, within groups
    biased: str = GEOMETRY[0]
    dif: float = 0  # of that item, in log odds

    def analyse(self, seed: int, **options: Any) -> Result:
        rng, items = np.random.default_rng(seed), np.array(CALCULATION + GEOMETRY)
        focal = np.arange(PEOPLE)[:, None] % 2
        calculation, own = rng.normal(size=(2, PEOPLE, 1))
        geometry = self.correlation * calculation + (1 - self.correlation**2) ** 0.5 * own - self.gap * focal
        trait = np.where(np.isin(items, GEOMETRY), geometry, calculation)
        level = rng.uniform(1.4, 1.7, items.size) * (trait - rng.uniform(-1, 0.6, items.size))
        answers = respond(rng, "binary", level + self.dif * focal * (items == self.biased))
        data = pd.DataFrame(answers, columns=items).assign(group=np.where(focal[:, 0], "Focal", "Reference"))
        spec = ItemScreen(items=CALCULATION + GEOMETRY, group="group", focal="Focal", methods=["mh"], **options)
        return spec.fit(attach(data, {}, SIMULATED))

    def by_strand(self, seed: int) -> Result:
        return self.analyse(seed, scales={"Calculation": CALCULATION, "Geometry": GEOMETRY})


def _screen(result: Result) -> ScreenOutcome:
    assert isinstance(result.outcome, ScreenOutcome)
    return result.outcome


def _gaps(whole: Result, by_strand: Result) -> Chart:
    """Draw Mantel-Haenszel's gaps on the total beside the screen's gaps within each strand."""
    rows = [
        (item, name, *(DELTA_PER_LOGIT * np.array([row.estimate, row.ci_low, row.ci_high])).round(2))
        for name, result, method in ((ON_TOTAL, whole, "mh"), (ON_STRAND, by_strand, "calibrated"))
        for item in CALCULATION + GEOMETRY
        for row in [row_of(result, method, item=item)]
    ]
    look = by_group([ON_TOTAL, ON_STRAND], "matching:N")
    base = source(pd.DataFrame(rows, columns=["item", "matching", "gap", "low", "high"])).encode(
        x=alt.X("item:N", title=None, sort=None), xOffset=alt.XOffset("matching:N", sort=None), color=look["color"]
    )
    title = "Focal minus reference (ETS delta)"
    intervals = base.mark_rule().encode(y=alt.Y("low:Q", title=title), y2="high:Q")
    points = base.mark_point(filled=True, opacity=1, size=45).encode(
        y=alt.Y("gap:Q", title=title), shape=look["shape"], tooltip=tooltips(item="Item", gap="ETS delta#")
    )
    return finish(alt.layer(guide(y=[0]), intervals, points).properties(width=WIDTH, height=240))


def _flagged_by_mh(result: Result) -> list[str]:
    """Return the items in ETS class B or C."""
    return [item for item in CALCULATION + GEOMETRY if row_of(result, "mh", item=item).magnitude != "A"]


def _named(items: Collection[str]) -> str:
    """Count the items in each strand, or name one that is alone."""
    words = []
    for name, strand in (("geometry", GEOMETRY), ("calculation", CALCULATION)):
        own = [item for item in strand if item in items]
        words += own if len(own) < 2 else [f"{'all ' * (own == strand)}{len(own)} {name} items"]
    return listing(words) or "no item"


class StrandOrBias(Lesson):
    number = 6
    sliders: ClassVar = {
        "gap": Slider(label="Real gap in geometry (SD)", low=0, high=1, step=0.1, start=0.7),
        "correlation": Slider(label="Correlation of the strands", low=0.5, high=1, step=0.1, start=0.7),
        "dif": Slider(label="DIF in G1 (log odds)", low=-1.2, high=1.2, step=0.2, start=0),
    }
    chart_alt = "Each item's gap between the groups, matched on the whole test and on the item's own strand."

    def explore(self, **values: float) -> tuple[Chart, str]:
        design = TwoStrands(gap=values["gap"], correlation=values["correlation"], dif=values["dif"])
        whole, by_strand = design.analyse(self.seed), design.by_strand(self.seed)
        parts = [f"{_named(one.bundle.items)} as one part" for one in _screen(whole).flagged_bundles]
        reports = f"reports {listing(parts)}" if parts else "reports no part"
        untold, told = _screen(whole).flagged_items(), _screen(by_strand).flagged_items()
        words = (
            f"On the whole test's total, Mantel-Haenszel flags {_named(_flagged_by_mh(whole))}. "
            f"The screen, told nothing of the strands, {reports}, and flags {_named(untold)}. "
            f"Told that each strand is a scale, it flags {_named(told)}."
        )
        if design.correlation == 1 and design.gap:
            words += " With one trait, the geometry items' gap is a bias that they share, and their own scale hides it."
        elif stray := {*untold, *told} - ({design.biased} if design.dif else set()):
            words += f" No DIF was built into {_named(stray)}, so there the screen raises a false alarm."
        return _gaps(whole, by_strand), words

    @cached_property
    def truth(self) -> TwoStrands:
        gap, dif = round(self.rng.uniform(0.6, 0.8), 1), float(self.rng.choice([-0.9, 0.9]))
        return TwoStrands(gap=gap, correlation=0.7, biased=GEOMETRY[self.seed % len(GEOMETRY)], dif=dif)

    @cached_property
    def result(self) -> Result:
        return self.truth.analyse(self.seed)

    def exhibits(self) -> list[Block]:
        chart = _gaps(self.result, self.truth.by_strand(self.seed))
        gaps = Figure(name="strands", caption=GAPS_CAPTION, alt=self.chart_alt, draw=lambda: chart)
        return [gaps, replace(self.figure("residuals"), caption=MAP_CAPTION)]

    @cached_property
    def exercises(self) -> list[Exercise]:
        truth = self.truth
        on_total = (
            "Against the total it looks the fairest of them, because its bias cancels the real gap."
            if truth.dif > 0
            else "Against the total it is only the worst of many."
        )
        return [
            Exercise(
                question="Look at your gaps, above. DIF was built into just one of your geometry items. Which?",
                options=GEOMETRY,
                answer=truth.biased,
                explanation=(
                    f"{truth.biased} has DIF of {fixed(truth.dif, 1)} log odds, so it alone departs from its strand. "
                    f"The others only show a real gap in geometry of {truth.gap:g} SD. {on_total}"
                ),
            ),
            Exercise(
                question=(
                    "Eight items that were all biased in the same way would also lean to one side. What shows that "
                    "your geometry items are a strand?"
                ),
                options=(
                    "Their gaps are significant",
                    "They go together within each group",
                    "They are harder than the other items",
                ),
                answer="They go together within each group",
                explanation=(
                    "A trait of their own makes them correlate even among people of one group, which is the orange "
                    "block in your heat map. A shared bias only moves one group's answers. Set the explorer's "
                    "correlation to 1 to see the screen then flag them one by one."
                ),
            ),
            Exercise(
                question=(
                    "The screen reports the geometry items as one part, on which the groups differ. What decides "
                    "whether that is unfair?"
                ),
                options=(
                    "Whether the part's gap is large",
                    "Whether it stays with more people",
                    "Whether the test is meant to measure geometry",
                ),
                answer="Whether the test is meant to measure geometry",
                explanation=(
                    "The data would look the same if these items all needed fluent reading, which a maths test should "
                    "not reward. If the trait is meant, make the part a scale. If not, review the part as a whole."
                ),
            ),
        ]
