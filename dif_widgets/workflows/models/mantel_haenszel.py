"""The Mantel-Haenszel row of a binary item, or Mantel's for any other, with its ETS class."""

from dataclasses import replace

import numpy as np

from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.scoring.items import Item
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Ints
from dif_widgets.stats.classical.strata import Clustering, Strata, common_log_odds, mantel, standardised_difference
from dif_widgets.stats.inference import Effect
from dif_widgets.thresholds import ETS_ALPHA
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.verdict.vocabulary import Hypothesis, Magnitude, Status


def mh_row(
    pair: Strata,
    item: Item,
    contrast: Contrast,
    scale: EffectScale,
    alpha: float,
    family: int = 1,
    clustering: Clustering | None = None,
) -> tuple[Row, Effect | None]:
    """Return the test's row and effect: a binary item's common log odds ratio, or else a standardised difference."""
    row = Row(subject=item.name, contrast=contrast, method="mh", effect=Hypothesis.UNIFORM)
    binary = item.kind == Kind.BINARY
    if (test := mantel(pair, correction=0.5 if binary else 0)) is None:
        return replace(row, status=Status.UNTESTABLE), None
    effect = common_log_odds(pair) if binary else standardised_difference(pair)
    if clustering:
        test, effect = clustering.test(test), clustering.effect(effect)
    row = row.tested(test, family)
    if not np.isfinite(effect.estimate):
        return replace(row, status=Status.SEPARATION), None
    letter = scale.letter(scale.magnitude(effect) if test.p_value < ETS_ALPHA else Magnitude.NEGLIGIBLE)
    return replace(row.estimated(effect, alpha / family, scale), magnitude=letter), effect


def banding_note(strata: Ints) -> Note:
    bands = strata.max() + 1
    text = f"For Mantel-Haenszel, the matching score had too many values and was cut into {bands} bands of equal size."
    return Note(text, Topic.COMPARATORS)
