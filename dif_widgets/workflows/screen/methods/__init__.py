"""A module for each classical method in `registry`. Its `run` yields an `ItemTest` for every item and focal group."""

from collections.abc import Callable, Iterator

from dif_widgets.workflows.screen.classical.comparators import Context, ItemTest

from . import crossed, irt_lr, logistic, lord, mh, raju, sibtest, standardization


def _multilevel(context: Context) -> Iterator[ItemTest]:
    from .multilevel import run  # which loads that whole workflow

    return run(context)


RUNNERS: dict[str, Callable[[Context], Iterator[ItemTest]]] = {
    "mh": mh.run,
    "logistic": logistic.run,
    "standardization": standardization.run,
    "sibtest": sibtest.run,
    "lord": lord.run,
    "raju": raju.run,
    "irt_lr": irt_lr.run,
    "multilevel": _multilevel,
    "crossed": crossed.run,
}
