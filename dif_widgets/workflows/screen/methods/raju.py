"""Raju's signed and unsigned areas between the groups' expected-score curves."""

from collections.abc import Iterator
from dataclasses import replace

from dif_widgets.stats.latent.classical.curves import CurvePair
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.verdict.vocabulary import Hypothesis
from dif_widgets.workflows.screen.classical.comparators import Context, ItemTest, crossing

from .irt import each_modelled_item, linked


def _test(context: Context, row: Row, curves: CurvePair, scale: EffectScale) -> ItemTest:
    gap, signed, unsigned = curves.signed_gap, curves.signed_area, curves.unsigned_area
    whole = row.tested(unsigned).estimated(unsigned, context.alpha, scale)
    return ItemTest(
        rows=[
            replace(row, effect=Hypothesis.UNIFORM).tested(signed).estimated(signed, context.alpha, scale),
            replace(whole, effect_size=curves.ncdif, effect_measure="ncdif"),
        ],
        reading=crossing(gap, curves.unsigned_gap, curves.rising),
        scale=scale,
        sizes={Hypothesis.UNIFORM: (gap, scale)},
    )


def run(context: Context) -> Iterator[ItemTest]:
    return each_modelled_item(context, "raju", [Hypothesis.UNIFORM, Hypothesis.JOINT], linked, _test)
