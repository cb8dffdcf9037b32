"""Who is analysed, and in which clusters."""

from collections.abc import Iterable

import pandas as pd

from dif_widgets.data.disclosure import MIN_SHOWN, breakdowns_shown, pooled_counts
from dif_widgets.data.notes import Note, Topic
from dif_widgets.errors import counted, quoted
from dif_widgets.present.document.blocks import Block, Text
from dif_widgets.present.document.numbers import NOT_AVAILABLE, whole
from dif_widgets.present.document.tables import Table, formatted
from dif_widgets.present.sections.people import notes_on, people
from dif_widgets.workflows.multilevel.prepare import MultilevelStudy

MAX_ROWS = 25
MAX_ANSWER_COLUMNS = 6


def _counts(study: MultilevelStudy) -> pd.DataFrame:
    item = study.item
    counts = {
        f"Group: {name}": counts for name, counts in zip(study.responses.groups.names, study.members, strict=True)
    }
    if len(item.categories) <= MAX_ANSWER_COLUMNS:
        counts |= {
            f"Answer: {name}": study.clusters.sum(item.values == code) for code, name in enumerate(item.categories)
        }
    return pd.DataFrame({"Cluster": study.cluster_names, **counts, "People": study.clusters.sizes})


def _without_small_cells(counts: pd.DataFrame) -> pd.DataFrame:
    """Return the counts, with a row's groups or its answers blank where they could point to someone."""
    counts = counts.astype(dict.fromkeys(counts.columns[1:], "Int64"))
    for breakdown in ("Group: ", "Answer: "):
        own = [name for name in counts if name.startswith(breakdown)]
        counts.loc[~breakdowns_shown(counts[own].to_numpy(int), of_answers=breakdown == "Answer: "), own] = pd.NA
    return counts


def _count_text(count: int) -> str:
    return NOT_AVAILABLE if pd.isna(count) else whole(count)


def _table(study: MultilevelStudy) -> Table:
    counts = _counts(study)
    named = counts["Cluster"].notna().to_numpy()
    frame = _without_small_cells(pooled_counts(counts, named, "cluster"))
    total = _without_small_cells(pd.DataFrame([{"Cluster": "All", **counts.drop(columns="Cluster").sum()}]))
    page = frame
    if named.sum() > MAX_ROWS:
        largest = frame.index.isin(frame.head(named.sum()).nlargest(MAX_ROWS, "People").index)
        page = pooled_counts(frame, largest, "cluster")
        page.iloc[-1, 0] = counted(len(counts) - MAX_ROWS, "other cluster")
    layout = formatted(**dict.fromkeys(frame.columns[1:], _count_text))
    notes = [] if named.all() else [f"Clusters are pooled so that no row stands for under {MIN_SHOWN} people."]
    if frame.isna().any(axis=None):
        notes.append(
            f"A row's groups or answers are left out where a count is under {MIN_SHOWN}, where all gave one answer, or "
            "where subtraction would reveal that of another row."
        )
    return Table(
        name="clusters",
        caption="People in each cluster",
        frame=frame,
        layout=lambda _: layout(pd.concat([page, total])),
        note=" ".join(notes),
    )


def sample(study: MultilevelStudy, notes: Iterable[Note]) -> list[Block]:
    sizes = study.clusters.sizes
    extent = " to ".join(f"{size:,}" for size in sorted({sizes.min(), sizes.max()}))
    if sizes.min() < MIN_SHOWN:
        extent = f"up to {sizes.max():,}" if sizes.max() >= MIN_SHOWN else f"under {MIN_SHOWN}"
    summary = (
        f"People are nested in {sizes.size:,} clusters of {quoted(study.responses.columns[study.spec.cluster].title)}, "
        f"with {extent} people each."
    )
    return [
        *people(study.responses),
        *notes_on(notes, Topic.DATA, Topic.ABILITY, Topic.COVARIATES, Topic.CLUSTERS),
        Text(summary),
        _table(study),
    ]
