"""Standardization: the gap in mean answers at each score, averaged over the focal group's scores."""

from collections.abc import Iterator

from dif_widgets.stats.classical.strata import standardised_difference
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.vocabulary import Hypothesis
from dif_widgets.workflows.models.mantel_haenszel import banding_note
from dif_widgets.workflows.screen.classical.comparators import (
    NO_OVERLAP,
    Context,
    ItemTest,
    answers_scale,
    each_item,
    uniform,
)
from dif_widgets.workflows.screen.classical.matching_score import Matched


def _test(context: Context, pair: Matched) -> ItemTest | str:
    scale, (strata, banded) = answers_scale(pair.item, counts=pair.counts), pair.strata
    table = pair.table(strata).pair(1)
    if not table.people.size or not (gap := standardised_difference(table)).se > 0:
        return NO_OVERLAP
    row = Row(subject=pair.item.name, contrast=pair.contrast, method="standardization", effect=Hypothesis.UNIFORM)
    return ItemTest(
        rows=[row.tested(gap).estimated(gap, context.alpha, scale)],
        reading=uniform(gap),
        scale=scale,
        sizes={Hypothesis.UNIFORM: (gap, scale)},
        notes=[banding_note(strata)] if banded else [],
    )


def run(context: Context) -> Iterator[ItemTest]:
    return each_item(context, "standardization", [Hypothesis.UNIFORM], _test)
