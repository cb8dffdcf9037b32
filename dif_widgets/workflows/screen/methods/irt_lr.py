"""The IRT likelihood-ratio test: the groups fitted together, with the item free against tied."""

from collections.abc import Iterator

from dif_widgets.stats.arrays import Bools
from dif_widgets.stats.inference import ChiSquare
from dif_widgets.stats.latent.classical.curves import CurvePair
from dif_widgets.stats.latent.classical.likelihood_ratio import likelihood_ratios
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.verdict.vocabulary import Hypothesis
from dif_widgets.workflows.screen.classical.comparators import Context, ItemTest
from dif_widgets.workflows.screen.classical.irt_models import IrtPair

from .irt import each_modelled_item, joint_test


def _fit(pair: IrtPair, anchors: Bools) -> Iterator[tuple[ChiSquare, CurvePair] | None]:
    return likelihood_ratios(pair.together, anchors, pair.irt_model, pair.rating_model)


def _test(context: Context, row: Row, fitted: tuple[ChiSquare, CurvePair], scale: EffectScale) -> ItemTest:
    return joint_test(context, row, *fitted, scale)


def run(context: Context) -> Iterator[ItemTest]:
    return each_modelled_item(context, "irt_lr", [Hypothesis.JOINT], _fit, _test)
