"""The item response model behind a screen: the groups' abilities, the anchors, and how well the items measure."""

from itertools import compress

import numpy as np
import pandas as pd

from dif_widgets.data.notes import Topic
from dif_widgets.errors import listing, quoted
from dif_widgets.present import charts
from dif_widgets.present.document.blocks import Block, Figure, Text
from dif_widgets.present.document.numbers import fixed, thousandths
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.sections.people import notes_on
from dif_widgets.thresholds import SECOND_TRAIT
from dif_widgets.workflows.screen.calibrated.evidence import measures_two_things
from dif_widgets.workflows.screen.calibrated.fitted import FittedModel
from dif_widgets.workflows.screen.outcome import ScreenOutcome

from .groups.means import group_means
from .items import MAX_GROUPS_DRAWN, one_reference
from .wording import baseline, model_label, scale_column, trait_axis

MISFIT = (
    "RMSD is the typical distance between the share of a group that gave an answer and the model's chance of it. "
    "It runs higher in a small group. The workbook has every item's parameters and fit."
)
NO_MODEL = "No item response model could be fitted."


def _distributions(result: ScreenOutcome) -> list[Block]:
    models = [model for model in result.fitted.values() if model.comparison.clear_majority][:MAX_GROUPS_DRAWN]
    groups, trait = result.responses.groups, result.spec.trait
    if not models or result.has_scales or not groups.has_reference:
        return []
    frames = [model.distributions for model in models]
    names = [groups.names[0], *(model.measured.contrast.name for model in models)]
    caption = f"How {trait} is distributed in each group, as the model estimates it. The finer shape is uncertain."
    return [
        Figure(
            name="scores",
            caption=caption,
            alt=f"The share of each group at each level of {trait}.",
            draw=lambda: charts.curves.distributions(one_reference(frames[0], frames), names, trait_axis(result)),
        )
    ]


def scores(result: ScreenOutcome) -> list[Block]:
    return [*group_means(result), *_distributions(result)]


def _checks(result: ScreenOutcome) -> Table:
    rows = [
        {
            "focal": contrast.name,
            **({"scale": scale.name} if result.has_scales else {}),
            "ability_gap": model.ability_gap,
            "anchors": int(model.comparison.anchors.sum()),
            "guessing": model.comparison.guessing,
            "reference_reliability": model.reliabilities[0],
            "focal_reliability": model.reliabilities[1],
            "second_trait": model.comparison.dimensions.strength,
            "one_trait": not measures_two_things(model.comparison),
        }
        for (contrast, scale), model in result.fitted.items()
    ]
    layout = columns(
        TableColumn("focal", "Focal group"),
        *scale_column(result),
        TableColumn("anchors", "Anchors"),
        TableColumn("guessing", "Guessing", lambda found: "yes" if found else "no"),
        *[TableColumn("reference_reliability", "Reliability: Reference", fixed)]
        * result.responses.groups.has_reference,
        TableColumn("focal_reliability", "Reliability: Focal", fixed),
        TableColumn("second_trait", "Second trait: Strength", fixed),
        TableColumn("one_trait", "Second trait: Plain", lambda one: "no" if one else "yes"),
    )
    note = (
        f"Reliability is the share of the variance in {result.spec.trait} that a person's answers recover. A second "
        "trait's strength is that of the largest pattern left in the items' correlations, as a share of the first "
        f"trait's. It is plain if it is over {SECOND_TRAIT:g} and well beyond chance."
    )
    return Table(
        name="measurement",
        caption="How the items measure",
        frame=pd.DataFrame(rows),
        layout=layout,
        note=note,
        text_columns=1 + result.has_scales,
    )


def anchors_text(result: ScreenOutcome, model: FittedModel) -> str:
    names = [*result.spec.items, *result.responses.scores]
    anchors = model.measured.anchors
    members = model.measured.scale.among(names) | (np.arange(len(names)) >= len(result.spec.items))
    inside, outside = (list(map(quoted, compress(names, marked))) for marked in (anchors, members & ~anchors))
    if not outside:
        text = "Every item is an anchor."
    elif len(inside) <= len(outside):
        text = f"The {'anchors are' if len(inside) > 1 else 'anchor is'} {listing(inside, 60)}."
    else:
        text = f"Every item is an anchor except {listing(outside, 60)}."
    return f"{label[0].upper()}{label[1:]}: {text}" if (label := model_label(result, model.measured)) else text


def item_parameters(result: ScreenOutcome) -> pd.DataFrame:
    frames = [model.item_parameters for model in result.fitted.values()]
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=["item", "focal", "level"])


def _flagged_parameters(result: ScreenOutcome) -> list[Block]:
    frame = item_parameters(result)
    flagged = {(found.subject, found.contrast.level) for found in result.findings if found.flagged}
    shown = [pair in flagged for pair in zip(frame["item"], frame["focal"], strict=True)]
    if not any(shown):
        return []
    layout = columns(
        TableColumn("item", "Item"),
        TableColumn("level", "Group"),
        TableColumn("model", "Model"),
        TableColumn("slope", "Slope", fixed),
        TableColumn("difficulty", "Location" if result.spec.measured.named else "Difficulty", fixed),
        *([TableColumn("guessing", "Guessing", fixed)] if frame["guessing"][shown].notna().any() else []),
        TableColumn("rmsd", "Misfit (RMSD)", thousandths),
    )
    trait = result.spec.trait
    note = f"Slopes are in logits per SD of {trait} in {baseline(result)}. {MISFIT}"
    if result.reversed_items:
        note += " A reversed item's are for its reversed scoring."
    table = Table(
        name="item_parameters",
        caption="The parameters of the items to review",
        frame=frame,
        layout=lambda every: layout(every[shown]),
        note=note,
        text_columns=3,
    )
    return [table]


def model(result: ScreenOutcome) -> list[Block]:
    if not result.fitted:
        return [Text(NO_MODEL)]
    given = result.spec.anchor or result.spec.ability
    how = "were given" if given else "are the items that agree on the groups' difference"
    return [
        Text(f"Anchors are taken to work alike in the groups, and so put them on one scale. Here they {how}."),
        *(Text(anchors_text(result, fitted)) for fitted in result.fitted.values()),
        _checks(result),
        *notes_on(result.notes, Topic.MEASUREMENT),
        *_flagged_parameters(result),
    ]
