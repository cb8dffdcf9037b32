"""Mantel-Haenszel for a binary item, Mantel's test for any other, and the generalised test for several groups."""

from collections.abc import Iterator

from dif_widgets.stats.classical.strata import Clustering, mantel
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.scales import ETS_DELTA
from dif_widgets.verdict.vocabulary import Hypothesis, Status
from dif_widgets.workflows.models.mantel_haenszel import banding_note, mh_row
from dif_widgets.workflows.screen.classical.comparators import (
    NO_OVERLAP,
    Context,
    ItemTest,
    answers_scale,
    each_item,
    uniform,
)
from dif_widgets.workflows.screen.classical.matching_score import Matched

SEPARATED = "Separation: at every matching score, the answers of one group never lie below the other's."


def _clustering(context: Context, pair: Matched) -> Clustering | None:
    if (clusters := context.study.responses.clusters) is None:
        return None
    return Clustering.of(pair.item.points, pair.groups.focal, pair.strata[0], clusters[pair.people])


def _test(context: Context, pair: Matched) -> ItemTest:
    scale, (strata, banded) = answers_scale(pair.item, ETS_DELTA, pair.counts), pair.strata
    table = pair.table(strata).pair(1)
    row, gap = mh_row(table, pair.item, pair.contrast, scale, context.alpha, 1, _clustering(context, pair))
    if gap is None:
        return ItemTest(rows=[row], obstacle=SEPARATED if row.status == Status.SEPARATION else NO_OVERLAP)
    return ItemTest(rows=[row], reading=uniform(gap), scale=scale, notes=[banding_note(strata)] if banded else [])


def _omnibus(context: Context, matched: Matched, pairs: list[Matched]) -> list[Row]:
    if (test := mantel(matched.table(matched.strata[0]))) is None:
        return []
    if clusterings := [clustering for pair in pairs if (clustering := _clustering(context, pair))]:
        test = max(clusterings, key=lambda clustering: clustering.design_effect).test(test)
    row = Row(subject=matched.item.name, contrast=matched.groups.overall, method="mh", effect=Hypothesis.UNIFORM)
    return [row.tested(test)]


def run(context: Context) -> Iterator[ItemTest]:
    clustered = context.study.responses.clusters is not None
    return each_item(context, "mh", [Hypothesis.UNIFORM], _test, _omnibus, by_person=clustered)
