"""What allowing for DIF does to people's scores. The scores themselves are never in a report."""

from typing import Any

import pandas as pd

from dif_widgets.data.disclosure import MIN_SHOWN
from dif_widgets.errors import listing, quoted
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Heading, Text
from dif_widgets.present.document.numbers import fixed, whole
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.screen.wording import baseline
from dif_widgets.workflows.screen.outcome import ScreenOutcome
from dif_widgets.workflows.screen.scores.changes import ScoreChanges

MAX_GROUPS_DRAWN = 4
HIDDEN = "hidden"


def changes_of(result: ScreenOutcome) -> list[ScoreChanges]:
    """Return the changes on each scale that has something flagged. Elsewhere no score changes, so nothing is fitted."""
    return [
        ScoreChanges(scores=own, counted=result.counted_in(own.scale), cut_score=result.spec.cut_score)
        for own in result.scoring.scales
        if own.allows_for_dif
    ]


def _people(count: float) -> str:
    return HIDDEN if pd.isna(count) else whole(int(count))


def _unit(result: ScreenOutcome) -> str:
    return f"SDs of {result.spec.trait} in {baseline(result)}"


def _table(result: ScreenOutcome, changes: ScoreChanges) -> Table:
    crossing = [
        TableColumn("cross_up", "Cross the cut: Upwards", _people),
        TableColumn("cross_down", "Cross the cut: Downwards", _people),
    ]
    layout = columns(
        TableColumn("level", "Group"),
        TableColumn("people", "People", whole),
        TableColumn("mean_change", "Change: Mean", fixed),
        TableColumn("sd_change", "Change: SD", fixed),
        TableColumn("beyond_se", "Change: Beyond its error", _people),
        *([] if changes.cut is None else crossing),
    )
    note = (
        f"Allowing for DIF minus ignoring it, in {_unit(result)}. “Beyond its error” counts the people whose score "
        "moves by more than its standard error."
    )
    if changes.cut is not None:
        note += (
            f" The cut is the score that, ignoring DIF, as many people reach as have a total of {changes.cut_score:g} "
            "or more."
        )
    if result.spec.weights or result.spec.matches:
        note += " People are counted without weights."
    if changes.scores.responses.people is not None:
        note += " A person with several occasions has their mean change, and is counted if any occasion counts."
    if changes.summary.isna().any(axis=None):
        note += f" A count is {HIDDEN} if it would tell of fewer than {MIN_SHOWN} people."
    return Table(
        name="score_changes",
        caption="How people's scores change when DIF is allowed for",
        frame=changes.summary.assign(**({"scale": changes.scores.scale.name} if result.has_scales else {})),
        layout=layout,
        note=note,
    )


def _in_words(row: Any, has_cut: bool) -> str:
    way = "rise" if row.mean_change > 0 else "fall"
    text = f"Scores move most in {quoted(row.level)}, where they {way} by {fixed(abs(row.mean_change))} SD on average."
    if not round(row.mean_change, 2):
        text = f"Scores move most in {quoted(row.level)}, where rises and falls cancel on average."
    if not has_cut or pd.isna(row.cross_up + row.cross_down):
        return text
    if not row.cross_up + row.cross_down:
        return f"{text} Nobody there crosses the cut."
    up, down = (f"{count:,.0f} people" if count else "nobody" for count in (row.cross_up, row.cross_down))
    return f"{text} There, {up} would come to reach the cut, and {down} would drop below it."


def _on_one_scale(result: ScreenOutcome, changes: ScoreChanges) -> list[Block]:
    if problem := changes.scores.problem:
        return [Text(f"People cannot be scored. {problem}")]
    if (summary := changes.summary).empty:
        return [Text("Too few people have a score for the changes to be shown.")]
    moved = (summary["mean_change"] ** 2 + summary["sd_change"] ** 2).nlargest(MAX_GROUPS_DRAWN).index
    text = _in_words(next(summary.loc[moved].itertuples()), changes.cut is not None)
    groups = zip(changes.scores.responses.groups.names, changes.scores.doubts, strict=True)
    if unscored := [quoted(name) for name, doubt in groups if doubt]:
        text += f" DIF cannot be allowed for in {listing(unscored)}, as nothing shows which items are fair there."
    drawn = {name: changes.histograms[name] for name in summary["level"][sorted(moved)]}
    which = "each group" if len(drawn) == len(summary) else f"the {len(drawn)} groups whose scores move most"
    figure = Figure(
        name="score_changes",
        caption=f"The changes in {which}. Right of zero, a person's score is higher once DIF is allowed for.",
        alt=f"A histogram of the changes in people's scores, for {which}.",
        draw=lambda: charts.changes.score_changes(drawn, f"Change in the score (SDs of {result.spec.trait})"),
    )
    return [Text(text), _table(result, changes), figure]


def score_changes(result: ScreenOutcome) -> list[Block]:
    text = (
        "Everyone was scored twice by an item response model: once with every item the same for all, and once with "
        "each group's own curves for what is flagged. A score is the posterior mean (EAP) under one standard normal "
        "prior, so it does not depend on the average of the person's group. This report holds no one's score."
    )
    blocks: list[Block] = [Text(text)]
    for changes in changes_of(result):
        heading = [Heading(f"On {changes.scores.scale.described}")] if result.has_scales else []
        blocks += [*heading, *_on_one_scale(result, changes)]
    return blocks
