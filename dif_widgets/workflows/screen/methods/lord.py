"""Lord's chi-square: each group calibrated apart, then linked on the anchors."""

from collections.abc import Iterator

from dif_widgets.stats.latent.classical.curves import CurvePair
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.verdict.vocabulary import Hypothesis
from dif_widgets.workflows.screen.classical.comparators import Context, ItemTest

from .irt import each_modelled_item, joint_test, linked


def _test(context: Context, row: Row, curves: CurvePair, scale: EffectScale) -> ItemTest:
    return joint_test(context, row, curves.lord(slopes_differ=context.study.spec.irt_model != "1PL"), curves, scale)


def run(context: Context) -> Iterator[ItemTest]:
    return each_modelled_item(context, "lord", [Hypothesis.JOINT], linked, _test)
