"""What DIF does to each focal group's test scores and pass rate."""

from collections.abc import Sequence

import numpy as np

from dif_widgets.data.disclosure import MIN_SHOWN
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import DataError
from dif_widgets.stats.arrays import Bools
from dif_widgets.stats.latent.dif.impact import ScoreCurves
from dif_widgets.workflows.screen.prepare import ScreenStudy, total

from .measurement import Measurement

COLUMNS = (
    *("focal", "score_gap", "flagged", "against", "in_favour", "net", "net_low", "net_high"),
    *("unsigned", "unsigned_low", "unsigned_high", "items_each"),
)
PASS_COLUMNS = (
    "reference_pass_rate",
    "pass_rate",
    "fair_pass_rate",
    "pass_change",
    "pass_change_low",
    "pass_change_high",
)


def check_cut_score(study: ScreenStudy) -> None:
    if (cut := study.spec.cut_score) is None:
        return
    given = [item.points[item.answered] for item, usable in zip(study.items, study.usable, strict=True) if usable]
    lowest = sum(min(float(own.min()), 0) for own in given)
    highest = sum(float(own.max()) for own in given)
    if not lowest < cut <= highest:
        problem = f"totals can be at most {highest:g}" if cut > highest else "everyone would pass"
        fix = "Give the lowest passing total, in points."
        raise DataError(f"`cut_score` is {cut:g}, and {problem}. {fix}", "cut_score")


def _between_totals(items: Sequence[Item], cut: float) -> float:
    """Return the cut halfway between the lowest total that passes and the one below, where totals move in steps."""
    if all(item.categorical for item in items):
        worth = np.concatenate([item.worth for item in items])
        for step in (1, 0.5, 0.25):
            if not (worth % step).any():
                return float(np.ceil(cut / step - 1e-9) * step - step / 2)
    return cut


def impact_row(
    measured: Measurement, curves: ScoreCurves | None, counted: Bools, cut: float | None, alpha: float
) -> dict[str, float]:
    """Return what DIF does to the total of the `counted` items, or without `curves` only what was observed."""
    responses = measured.responses
    if responses.groups.sizes.min() < MIN_SHOWN:
        return {}
    totals, codes, weights = total(responses.items, counted), responses.groups.codes, responses.weights
    means = np.bincount(codes, totals * weights, 2) / np.bincount(codes, weights, 2)
    row = {"score_gap": means[1] - means[0]}
    if cut is not None:
        rates = np.bincount(codes, (totals >= cut - 1e-9) * weights, 2) / np.bincount(codes, weights, 2)
        row |= {"reference_pass_rate": rates[0], "pass_rate": rates[1]}
        cut = _between_totals([item for item, kept in zip(responses.items, counted, strict=True) if kept], cut)
    if curves is None:
        return row
    found = curves.impact(np.isin(measured.item_indices, np.flatnonzero(counted)), cut)
    row |= {"against": np.minimum(found.by_item, 0).sum(), "in_favour": np.maximum(found.by_item, 0).sum()}
    for name, effect in {"net": found.signed, "unsigned": found.unsigned, "pass_change": found.pass_change}.items():
        if effect:
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), effect.interval(alpha), strict=True))
    if cut is not None:
        row["fair_pass_rate"] = float(np.clip(row["pass_rate"] - row["pass_change"], 0, 1))

    return row | {"unsigned_low": max(row["unsigned_low"], 0.0), "items_each": found.items_each}
