"""How clusters differ: in their overall level, and in their DIF."""

import numpy as np
import pandas as pd

from dif_widgets.data.disclosure import MIN_SHOWN
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Text
from dif_widgets.present.document.numbers import fixed, p_clause, p_value, precise, span
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.series.wording import SeriesWording
from dif_widgets.stats.inference import ChiSquare
from dif_widgets.workflows.models.nested import Model
from dif_widgets.workflows.multilevel.clusters import ClusterDetails
from dif_widgets.workflows.series.calibration import Basis

MAX_ROWS = 25
WITHOUT_GAPS = {Basis.SURVEY: "The design-based test", Basis.BETWEEN: "A comparison between clusters"}


def _left_out(shown: int, of: int, need: str) -> str:
    if shown == of:
        return ""
    return f" So that nobody is singled out, only {shown:,} of {of:,} are shown, each with at least {MIN_SHOWN} {need}."


def _levels(words: SeriesWording, details: ClusterDetails) -> list[Block]:
    if (table := details.levels).empty:
        return []
    figure = Figure(
        name="cluster_effects",
        caption=f"How far each cluster lies above or below the average cluster at equal {words.trait}, with "
        f"{words.confidence} intervals (Model 1). This is not DIF: it moves both groups alike."
        + _left_out(len(table), details.study.clusters.count, "people"),
        alt="Each cluster's estimated level with its interval, in rising order.",
        draw=lambda: charts.effects.caterpillar(table, f"Cluster effect ({words.units.model})"),
    )
    return [figure]


def _variation(words: SeriesWording, details: ClusterDetails, test: ChiSquare) -> str:
    spreads = ", ".join(
        precise(gaps.variation.spread, 0.1 if words.categorical else None) + words.whose(contrast, " for “{}”")
        for contrast, gaps in details.gaps.items()
    )
    finding = (
        "DIF differs from cluster to cluster"
        if details.varies
        else "There is no clear sign that DIF differs by cluster"
    )
    if details.study.cluster_covariates:
        finding += ", beyond what the cluster covariates explain"
    return (
        f"{finding} (χ² = {fixed(test.statistic)}, {p_clause(test.p_value)}). The standard deviation of the "
        f"gap over clusters, in {words.units.model}, is estimated as {spreads}."
    )


def _moderators(words: SeriesWording, details: ClusterDetails) -> list[Block]:
    if (table := details.moderators).empty:
        return []
    shares = []
    for contrast, gaps in details.gaps.items():
        share, whose = gaps.variation.explained, words.whose(contrast, " for “{}”")
        shares.append(f"{share:.0%}{whose}" if np.isfinite(share) else f"none{whose}, as there is none to explain")
    layout = columns(
        TableColumn("covariate", "Cluster covariate"),
        TableColumn("focal", "Focal group", words.responses.groups.name_of),
        TableColumn("estimate", "Change in the gap"),
        TableColumn("ci_low", f"{words.confidence} interval", span, ["ci_high"]),
        TableColumn("p_value", "p", p_value),
    )
    return [
        Text(f"Of the variance of DIF over clusters, the cluster covariates explain {', '.join(shares)}."),
        Table(
            name="cluster_covariates",
            caption="How DIF goes with the clusters' traits",
            frame=table,
            layout=layout,
            note=f"In {words.units.model}, per unit of the covariate. These are associations, not causes.",
            text_columns=2,
        ),
    ]


def _per_cluster(words: SeriesWording, details: ClusterDetails) -> list[Block]:
    table = details.dif
    if table.empty:
        return [Text(f"No cluster's own gap is shown, because each must rest on {MIN_SHOWN} people of each group.")]
    whose = {contrast.level: words.whose(contrast) for contrast in details.gaps}
    name = TableColumn("cluster", "Cluster", lambda cluster, level: cluster + whose[level], ["focal"])
    figure = Figure(
        name="cluster_dif",
        caption=f"The gap within each cluster, with {words.confidence} intervals. Estimates are drawn towards the "
        "average, the more so the less the clusters differ; with no sign of variation they coincide."
        + _left_out(table["cluster"].nunique(), details.study.clusters.count, "people of each group"),
        alt="Each cluster's estimated gap between the groups with its interval, in rising order.",
        draw=lambda: charts.effects.caterpillar(
            table.assign(cluster=name.cells(table)),
            f"Focal minus reference ({words.units.model})",
        ),
    )
    cells = columns(
        name,
        TableColumn("people", "People"),
        TableColumn("estimate", "Gap"),
        TableColumn("ci_low", f"{words.confidence} interval", span, ["ci_high"]),
    )

    def widest(gaps: pd.DataFrame) -> pd.DataFrame:
        return cells(gaps.loc[gaps["estimate"].abs().nlargest(MAX_ROWS).index])

    caption = "The gap in each cluster" if len(table) <= MAX_ROWS else f"The {MAX_ROWS} clusters with the widest gaps"
    listed = Table(name="cluster_dif", caption=caption, frame=table, layout=widest)
    return [figure, listed] if details.varies or details.study.cluster_covariates else [figure]


def clusters(details: ClusterDetails, words: SeriesWording) -> list[Block]:
    levels = _levels(words, details) if words.analysis.models[Model.UNIFORM].converged else []
    if (test := details.test) is None:
        what = next((WITHOUT_GAPS[one.basis] for one in words.calibrations), "An analysis without a verdict")
        return [Text(f"{what} does not estimate DIF by cluster."), *levels]
    return [
        Text(_variation(words, details, test)),
        *_moderators(words, details),
        *_per_cluster(words, details),
        *levels,
    ]
