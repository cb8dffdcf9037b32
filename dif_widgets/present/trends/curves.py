"""Each item's gap along the amount: in words, as a curve with its band, and in tables."""

from math import nan

import numpy as np
import pandas as pd

from dif_widgets.errors import quoted
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Heading, Text
from dif_widgets.present.document.numbers import confidence, p_value, span, whole
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.screen.items import MAX_CURVES, worst_items
from dif_widgets.present.screen.wording import item_title, status
from dif_widgets.present.wording.direction import direction_heading, who_scores_lower
from dif_widgets.present.wording.sizes import MEASURES, size_text
from dif_widgets.thresholds import MIN_BAND
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Hypothesis
from dif_widgets.workflows.trends.outcome import TrendOutcome


def amount_text(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def reach(result: TrendOutcome) -> str:
    """Name the amounts over which a gap is sized."""
    low, _, high = map(amount_text, result.shapes.knots)
    return f"{quoted(result.amount)} from {low} to {high}"


def _finding(result: TrendOutcome, item: str) -> Finding:
    return result.as_answered(result.findings[result.index_of(item)])


def _factor(result: TrendOutcome, item: str) -> float:
    """Return what turns the model's gap into a standard size, with the sign of the answers given."""
    return _finding(result, item).scale.factor * (-1 if item in result.reversed_items else 1)


def curve(result: TrendOutcome, item: str) -> pd.DataFrame:
    gaps = (gap.times(_factor(result, item)).interval(result.spec.alpha) for gap in result.trends[item].curve)
    return pd.DataFrame(gaps).assign(amount=result.shapes.grid)


def curves_frame(result: TrendOutcome) -> pd.DataFrame:
    """Return every tested item's curve, in its standard units."""
    frames = [
        curve(result, item).assign(item=item, measure=_finding(result, item).scale.measure) for item in result.trends
    ]
    names = ["item", "amount", "estimate", "low", "high", "measure"]
    frame = pd.concat(frames, ignore_index=True)[names] if frames else pd.DataFrame(columns=names)
    return frame.rename(columns={"low": "ci_low", "high": "ci_high"})


def figure(result: TrendOutcome, item: str) -> Figure | None:
    item = result.spec.items[result.index_of(item)]
    if (trend := result.trends.get(item)) is None:
        return None
    dots = pd.DataFrame({"amount": result.shapes.band_amounts, "gap": trend.by_band * _factor(result, item)})
    title = f"Gap ({MEASURES[_finding(result, item).scale.measure]})"
    return Figure(
        name="trend",
        caption=f"{quoted(item)} along {quoted(result.amount)}, among {result.spec.measured.peers}, with a "
        f"{confidence(result.spec.alpha)} band. Above zero, answers are higher than the average person's. A fair "
        "item's line is flat. Dots are ranges of people, with no shape imposed.",
        alt=f"The item's gap against {result.amount}, as a line within a band, with dots.",
        draw=lambda: charts.trends.gap_along(curve(result, item), dots[trend.people >= MIN_BAND], result.amount, title),
    )


def _sized(result: TrendOutcome, finding: Finding) -> str:
    gaps = curve(result, finding.subject)
    highest, lowest = (amount_text(gaps["amount"][at]) for at in (gaps["estimate"].idxmax(), gaps["estimate"].idxmin()))
    size = size_text(abs(finding.widest.estimate), finding.scale.measure)
    return (
        f"Over {reach(result)}, the gap spans {size}: answers are highest at {highest} and lowest at {lowest}. "
        f"{direction_heading(result)}: {who_scores_lower(result, finding)}."
    )


def item_view(result: TrendOutcome, item: str) -> list[Block]:
    finding, drawn = _finding(result, item), figure(result, item)
    text = f"{finding.reason} {_sized(result, finding)}" if finding.flagged else finding.reason
    return [Text(text), *([drawn] if drawn else [])]


def flagged_items(result: TrendOutcome) -> list[Block]:
    names = worst_items(result)
    blocks = [
        block for name in names[:MAX_CURVES] for block in (Heading(item_title(result, name)), *item_view(result, name))
    ]
    if len(names) > MAX_CURVES:
        blocks.insert(0, Text(f"Curves are drawn for the first {MAX_CURVES} of the {len(names)} items to review."))
    return blocks or [Text("No item was flagged.")]


def _row(result: TrendOutcome, item: str) -> dict[str, object]:
    finding, row = _finding(result, item), dict.fromkeys(["line", "line_p", "bend", "bend_p"], nan)
    if trend := result.trends.get(item):
        for name in ("line", "bend"):
            effect = trend.estimates.effect(name).times(_factor(result, item))
            row |= {name: effect.estimate, f"{name}_p": effect.p_value}
    size = dict(zip(("size", "low", "high"), finding.size() if finding.gaps else [nan] * 3, strict=True))
    about = {"item": item, "verdict": status(finding).partition(",")[0], "people": result.people_answering(finding)}
    return (
        about
        | size
        | {"p_adjusted": finding.rows[Hypothesis.UNIFORM].p_adjusted, **row, "measure": finding.scale.measure}
    )


def summary_table(result: TrendOutcome) -> Table:
    layout = columns(
        TableColumn("item", "Item"),
        TableColumn("verdict", "Verdict"),
        TableColumn("people", "People", whole),
        TableColumn("size", "Span of the gap: Size", size_text, ["measure"]),
        TableColumn("low", "Span of the gap: Interval", span, ["high"]),
        TableColumn("p_adjusted", "Adjusted p", p_value),
        TableColumn("line", "Shape: Line"),
        TableColumn("bend", "Shape: Bend"),
    )
    note = (
        f"Over {reach(result)}, its 10th and 90th percentiles. The span is the gap's largest value less its smallest. "
        "It is negative if the gap falls or, where the gap turns, dips. The line is the change from one end to the "
        "other, and the bend how far the middle lies above that line."
    )
    frame = pd.DataFrame([_row(result, item) for item in result.spec.items])
    caption = f"Every item along {quoted(result.amount)}"
    return Table(name="trends", caption=caption, frame=frame, layout=layout, note=note, text_columns=2)


def course(result: TrendOutcome) -> list[Block]:
    """Return how the trait itself changes along the amount."""
    trait, frame = result.spec.measured, result.course
    if frame.empty:
        return [Text(f"The items do not agree on how {trait} changes along {quoted(result.amount)}.")]
    text = (
        f"{trait.title} itself can change along {quoted(result.amount)}, and a fair test will show that. The model "
        f"lets it take any course, and compares only {trait.peers}."
    )
    if not result.has_scales:
        first, last = frame.iloc[0], frame.iloc[-1]
        change = last["mean"] - first["mean"]
        text += (
            f" Around {amount_text(last['amount'])} it is {abs(change):.2f} SD {'higher' if change > 0 else 'lower'} "
            f"than around {amount_text(first['amount'])}."
        )
    drawn = Figure(
        name="course",
        caption=f"Average {trait} along {quoted(result.amount)}, with the items' gaps taken out. Each point is a range "
        f"of about {whole(float(np.median(frame['rows'])))} people, so small wiggles are chance.",
        alt=f"A line of average {trait} against {result.amount}.",
        draw=lambda: charts.trends.course(frame, result.amount, f"{trait.title} (SDs from the average)"),
    )
    return [Text(text), drawn]
