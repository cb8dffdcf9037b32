"""Why items show DIF: how much it varies over the items, and how much of that their traits explain."""

import numpy as np
import pandas as pd

from dif_widgets.errors import listing, quoted
from dif_widgets.present.document.blocks import Block, Text
from dif_widgets.present.document.numbers import chi_square, confidence, fixed, p_value, precise, span
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.sections.crossed import model_table
from dif_widgets.present.wording.terms import several_groups
from dif_widgets.stats.inference import ChiSquare, Effect
from dif_widgets.workflows.models.nested import group_names
from dif_widgets.workflows.screen.classical.random_items import RandomItems
from dif_widgets.workflows.screen.outcome import ScreenOutcome

OPENING = (
    "A mixed model takes both people and items as random, and lets the gap between the groups vary from item to item "
    "(Van den Noortgate & De Boeck, 2005). The average gap counts as a difference in {trait}, and an item's departure "
    "from it as DIF."
)
EQUAL_SLOPES = (
    "The model gives every item the same slope. Where the groups differ in {trait}, items that tell people apart "
    "more sharply will therefore seem to show DIF here, though not in the verdict."
)


def _unit(model: RandomItems) -> str:
    if not model.varying.summary.linear:
        return "log odds"
    return "standard deviations" if model.standardised else "points"


def _evidence(test: ChiSquare) -> str:
    return chi_square(test.statistic, test.df, test.p_value)


def _by_group(result: ScreenOutcome, amounts: list[str]) -> str:
    names = result.responses.groups.names[1:]
    if not several_groups(result):
        return amounts[0]
    return listing(f"{amount} for {quoted(name)}" for amount, name in zip(amounts, names, strict=True))


def _variation(result: ScreenOutcome, model: RandomItems) -> str:
    varies = model.varies.p_value < result.spec.alpha
    opening = "The gap varies over the items" if varies else "There is no clear sign that the gap varies over the items"
    spreads = _by_group(result, [f"{fixed(np.sqrt(variance))} {_unit(model)}" for variance in model.variances[0]])
    return f"{opening} ({_evidence(model.varies)}). Its standard deviation is estimated as {spreads}."


def _explanation(result: ScreenOutcome, model: RandomItems) -> str:
    traits = listing(map(quoted, result.spec.item_traits))
    test = model.traits_matter
    shares = _by_group(result, [f"{share:.0%}" if np.isfinite(share) else "none" for share in model.shares_explained])
    if test.p_value >= result.spec.alpha:
        return (
            f"There is no clear sign that DIF goes with {traits} ({_evidence(test)}). The estimated share of its "
            f"variance that is explained, {shares}, is within chance."
        )
    left = _by_group(result, [fixed(np.sqrt(variance)) for variance in model.variances[1]])
    return (
        f"DIF goes with {traits} ({_evidence(test)}), which explains {shares} of its variance. The standard deviation "
        f"that is left is {left}."
    )


def _trait_table(result: ScreenOutcome, model: RandomItems) -> Table:
    groups, fitted, rows = result.responses.groups, model.explained.summary, []
    for contrast, gap in zip(groups.contrasts, group_names(groups.contrasts), strict=True):
        for trait in (trait for trait in model.traits if f"{gap}:{trait}" in fitted.params):
            effect = Effect(fitted.params[f"{gap}:{trait}"], fitted.bse[f"{gap}:{trait}"])
            rows.append((trait, contrast.level, *effect.interval(result.spec.alpha), effect.p_value))
    layout = columns(
        TableColumn("trait", "Trait"),
        TableColumn("focal", "Focal group", groups.name_of),
        TableColumn("estimate", "Change in the gap", precise),
        TableColumn("ci_low", f"{confidence(result.spec.alpha)} interval", span, ["ci_high"]),
        TableColumn("p_value", "p", p_value),
    )
    note = (
        f"In {_unit(model)}, per unit of a number, or against the first item's category. A positive change means "
        "higher scores for the "
        "focal group. These are associations, not causes."
    )
    frame = pd.DataFrame(rows, columns=["trait", "focal", "estimate", "ci_low", "ci_high", "p_value"])
    return Table(
        name="item_traits",
        caption="How DIF goes with the items' traits",
        frame=frame,
        layout=layout,
        note=note,
        text_columns=2,
    )


def random_items(result: ScreenOutcome) -> list[Block]:
    model = result.random_items
    assert model
    opening = Text(OPENING.format(trait=result.spec.trait))
    if not model.converged:
        return [opening, Text("It did not converge on these data, so it says nothing about them.")]
    blocks: list[Block] = [opening, Text(_variation(result, model))]
    models = {"Gap varies": model.varying.summary}
    if model.traits:
        blocks += [Text(_explanation(result, model)), _trait_table(result, model)]
        models["Gap goes with traits"] = model.explained.summary
    note = ""
    if model.standardised:
        note = "The items are on different scales, so each was put in its own standard deviations."
    return [
        *blocks,
        model_table("crossed_models", models, "items", note),
        Text(EQUAL_SLOPES.format(trait=result.spec.trait)),
    ]
