"""SIBTEST and crossing SIBTEST, which always match on the rest score.

The crossing statistic adds up the squared gaps on both sides of a point. A plain shift raises it too, so it is a joint
test.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from dif_widgets.stats.arrays import number
from dif_widgets.stats.classical.sibtest import sibtest
from dif_widgets.stats.inference import Effect
from dif_widgets.stats.reliability import coefficient_alpha
from dif_widgets.thresholds import MIN_MATCHING_ITEMS, SIBTEST_MIN_PEOPLE
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.scales import BETA
from dif_widgets.verdict.vocabulary import Hypothesis
from dif_widgets.workflows.screen.classical.comparators import Context, ItemTest, answers_scale, crossing, each_item
from dif_widgets.workflows.screen.classical.matching_score import Matched

TOO_THIN = (
    f"SIBTEST needs a reliable matching score, and at one of its values {SIBTEST_MIN_PEOPLE} people of each group "
    "whose answers differ."
)


def _test(context: Context, pair: Matched) -> ItemTest | str:
    parts, codes, item = context.score.parts, pair.groups.codes, pair.item
    others = parts & (np.arange(parts.size) != pair.index)
    spread = np.array([np.cov(pair.rest, fweights=pair.counts * (codes == code), ddof=0) for code in (0, 1)])
    reliabilities = coefficient_alpha(context.score.variances[others][:, [0, pair.focal_code]], spread)
    table = pair.table(number(pair.rest))
    if others.sum() < MIN_MATCHING_ITEMS or not (found := sibtest(table, np.unique(pair.rest) * 1.0, reliabilities)):
        return TOO_THIN
    row = Row(subject=item.name, contrast=pair.contrast, method="sibtest", effect=Hypothesis.UNIFORM)
    scale = answers_scale(item, BETA, pair.counts)
    return ItemTest(
        rows=[
            row.tested(found.beta.chi_square).estimated(found.beta, context.alpha, scale),
            replace(row, effect=Hypothesis.JOINT).tested(found.crossing),
        ],
        reading=crossing(found.beta, found.unsigned, found.rising),
        scale=scale,
        sizes={
            Hypothesis.UNIFORM: (found.beta, scale),
            Hypothesis.JOINT: (Effect(found.unsigned, found.beta.se), scale),
        },
    )


def run(context: Context) -> Iterator[ItemTest]:
    return each_item(context, "sibtest", (Hypothesis.UNIFORM, Hypothesis.JOINT), _test)
