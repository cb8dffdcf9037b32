"""What the methods that rest on an item response model have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from dif_widgets.progress import working_on
from dif_widgets.stats.arrays import Bools
from dif_widgets.stats.inference import ChiSquare
from dif_widgets.stats.latent.classical.curves import CurvePair
from dif_widgets.stats.latent.classical.linking import link
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.verdict.vocabulary import Hypothesis
from dif_widgets.workflows.screen.classical.comparators import Context, ItemTest, answers_scale, crossing, untestable
from dif_widgets.workflows.screen.classical.irt_models import IrtPair

UNSTABLE = "The item response model did not converge for this item: its slope runs to zero or to infinity."
NO_ANCHOR = "No anchor can be tested in both groups, so their scales cannot be linked."
Fitted = TypeVar("Fitted")


def each_modelled_item(
    context: Context,
    method: str,
    effects: Sequence[Hypothesis],
    fit: Callable[[IrtPair, Bools], Iterable[Fitted | None]],
    test: Callable[[Context, Row, Fitted, EffectScale], ItemTest],
) -> Iterator[ItemTest]:
    """Run an IRT method on every item and focal group.

    `fit` takes a pair of groups and the anchors among its items. `test` fills in one item's blank joint row.
    """
    for pair in context.models.pairs:
        contrast = pair.responses.groups.contrasts[0]
        anchors = context.anchors[pair.item_indices]
        problem = pair.problem or ("" if anchors.any() else NO_ANCHOR)
        with working_on(context.progress, "Fitting the IRT methods' models"):
            fitted = {} if problem else dict(zip(pair.items, fit(pair, anchors), strict=True))
        for index, item in enumerate(pair.responses.items):
            context.progress(f"Testing {item.name}")
            reason = context.set_aside.get(index) or pair.obstacles[index] or problem
            if not reason and context.anchors[index] and anchors.sum() == 1:
                reason = "It is the only anchor."
            if reason or (found := fitted[index]) is None:
                yield untestable(method, effects, item.name, contrast, reason or UNSTABLE)
            else:
                row = Row(subject=item.name, contrast=contrast, method=method, effect=Hypothesis.JOINT)
                yield test(context, row, found, answers_scale(item))


def linked(pair: IrtPair, anchors: Bools) -> list[CurvePair | None]:
    reference, focal = pair.apart
    return link(reference, focal, anchors, pair.irt_model)


def joint_test(context: Context, row: Row, test: ChiSquare, curves: CurvePair, scale: EffectScale) -> ItemTest:
    """Return one test of both kinds of DIF, sized by the average gap in expected points."""
    gap = curves.signed_gap
    return ItemTest(
        rows=[row.tested(test).estimated(gap, context.alpha, scale)],
        reading=crossing(gap, curves.unsigned_gap, curves.rising),
        scale=scale,
        sizes={Hypothesis.JOINT: (gap, scale)},
    )
