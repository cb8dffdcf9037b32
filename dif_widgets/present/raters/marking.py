"""How the raters mark, whoever the script is from: severity, use of the scale and agreement."""

import numpy as np
import pandas as pd

from dif_widgets.errors import listing, quoted
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Text, cautions
from dif_widgets.present.document.numbers import confidence, fixed, precise, span
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.thresholds import NARROW_SCALE, POOR_AGREEMENT
from dif_widgets.workflows.raters.outcome import RaterOutcome

from . import wording as words
from .gaps import MAX_ROWS

MAX_POOLS = 30
MAX_NAMES = 60


def overall(result: RaterOutcome) -> str:
    """Say how much the raters differ in severity, or return an empty string if the model did not converge."""
    model = result.variation.in_marks["severity"]
    if not model.converged:
        return ""
    if not (spread := float(np.sqrt(model.cov_re.iloc[0, 0]))):
        return "The raters do not differ in how harshly they mark."
    return f"A typical rater is {words.amount(result, spread)} harsher or kinder than the average one."


def _several_pools(result: RaterOutcome) -> bool:
    return result.raters.dropna(subset="severity")["pool"].nunique() > 1


def severity_figure(result: RaterOutcome) -> list[Figure]:
    if (rows := result.raters.dropna(subset="severity")).empty:
        return []
    average = "the average rater of their own pool" if _several_pools(result) else "the average rater"
    title, below = f"Severity ({words.unit(result)})", True
    if answer := result.study.answer:  # whether that answer is harsh or kind, only the reader knows
        rows = rows.assign(severity=-rows["severity"], ci_low=-rows["ci_high"], ci_high=-rows["ci_low"])
        title, below = f"Share given {answer}, against the average", False
    caption = (
        f"Each rater against {average}, with {confidence(result.spec.alpha)} intervals. Above zero, a script is "
        f"{words.treated(result, not below)} by this rater. This is not bias: it moves both groups alike."
    )
    # A count of marks would tell a reader who is behind a code.
    drawn = rows.rename(columns={"rater": "cluster", "severity": "estimate"}).assign(
        people=np.nan if result.coded else rows["marks"]
    )
    return [
        Figure(
            name="severity",
            caption=caption,
            alt="Each rater's severity with its interval, in rising order.",
            draw=lambda: charts.effects.caterpillar(drawn, title, "Rater"),
        )
    ]


def _table(result: RaterOutcome) -> Table:
    shown = [TableColumn("rater", "Rater"), TableColumn("code", "Code")]
    if _several_pools(result):
        shown.append(TableColumn("pool", "Pool"))
    cells = columns(
        *shown,
        TableColumn("marks", "Marks"),
        TableColumn("severity", "Severity", lambda value, high: precise(value, high - value), ["ci_high"]),
        TableColumn("ci_low", f"{confidence(result.spec.alpha)} interval", span, ["ci_high"]),
        TableColumn("scale_use", "Use of scale", fixed),
        TableColumn("agreement", "Agreement", fixed),
        TableColumn("distance", "Distance"),
    )

    def furthest(rows: pd.DataFrame) -> pd.DataFrame:
        flagged = rows["rater"].isin([finding.subject for finding in result.findings if finding.flagged])
        ranks = rows["severity"].abs().fillna(0).rank(ascending=False, method="first")
        return cells(rows[flagged | (ranks <= MAX_ROWS)])

    frame = result.raters.assign(code=list(result.codes.values()))
    selection = f"The {MAX_ROWS} harshest and kindest raters, and any to review"
    return Table(
        name="raters",
        caption="Each rater" if len(frame) <= MAX_ROWS else selection,
        frame=frame,
        layout=furthest,
        note=(
            f"A positive severity means that a script is {words.treated(result, False)}. "
            f"Use of scale is how far the rater's marks move with {result.spec.trait}; 1 is the middle rater. "
            "Agreement is the correlation with the other raters of the same scripts, and distance the average "
            "difference from them. The code stands for the rater in the report for stakeholders."
        ),
        text_columns=2,
    )


def _remarks(result: RaterOutcome) -> list[Block]:
    """Point out raters who disagree or use little of the scale, among those with enough marks for a verdict."""
    rows = result.raters[result.raters["rater"].isin([finding.subject for finding in result.findings if finding.gaps])]
    remarks = {
        "Ranks the scripts the other way round, so check the coding": rows["agreement"] < -POOR_AGREEMENT,
        "Hardly agrees with the other raters": rows["agreement"].abs() <= POOR_AGREEMENT,
        "Uses much less of the scale, which narrows any real gap between the groups but is not counted as bias": (
            (rows["agreement"] > POOR_AGREEMENT) & (rows["scale_use"] < NARROW_SCALE)
        ),
    }
    points = [f"{text}: {listing(map(quoted, rows['rater'][who]))}." for text, who in remarks.items() if who.any()]
    return cautions("Worth a look, whatever the group", points, "info")


def marking(result: RaterOutcome) -> list[Block]:
    model = result.variation.in_marks["severity"]
    blocks: list[Block] = []
    if model.converged:
        people = model.person_variance / (model.person_variance + model.cov_re.iloc[0, 0] + model.scale)
        what = "one rater's mean mark for a person" if len(result.study.tasks) > 1 else "one mark"
        text = (
            f"{overall(result)} Within the groups, {people:.0%} of the variance of {what} is due to the person, "
            f"{model.icc:.0%} to the rater's severity and {1 - people - model.icc:.0%} to chance disagreement."
        )
        blocks.append(Text(text))
    return [*blocks, *severity_figure(result), _table(result), *_remarks(result)]


def pool_table(result: RaterOutcome) -> Table:
    members = result.raters.groupby("pool")["rater"].agg(list)

    def rows(most: int) -> pd.DataFrame:
        return pd.DataFrame({"Pool": members.index.map(str), "Raters": [listing(names, most) for names in members]})

    return Table(
        name="pools",
        caption="The pools of linked raters" if len(members) <= MAX_POOLS else f"The {MAX_POOLS} largest pools",
        frame=rows(len(result.raters)),
        layout=lambda _: rows(MAX_NAMES).head(MAX_POOLS),
        text_columns=2,
    )


def links(result: RaterOutcome) -> list[Block]:
    if result.raters["pool"].max() > 1:
        return [Text("Not all the raters are linked. Each is compared only within their own pool."), pool_table(result)]
    work = "the people that they both marked" if result.study.by_person else "shared scripts"
    return [
        Text(f"All {len(result.raters):,} raters are linked through {work}, so each can be compared with the rest.")
    ]
