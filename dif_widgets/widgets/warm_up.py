"""Slow one-off preparations, started while the user is still choosing."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from dif_widgets.present.charts.renderer import javascript_bundle

_background = ThreadPoolExecutor(max_workers=1)


def _import_slow_modules() -> None:
    import dif_widgets.api.results
    import dif_widgets.datasets
    import dif_widgets.present.charts.style
    import dif_widgets.present.multilevel.outline
    import dif_widgets.present.propensity.outline
    import dif_widgets.present.raters.outline
    import dif_widgets.present.screen.outline
    import dif_widgets.workflows.multilevel.fit
    import dif_widgets.workflows.propensity.fit
    import dif_widgets.workflows.raters.fit
    import dif_widgets.workflows.screen.fit  # noqa: F401


@cache
def libraries() -> Future[None]:
    return _background.submit(_import_slow_modules)


@cache
def vega_bundle() -> Future[str]:
    return _background.submit(javascript_bundle, "globalThis.difEmbed = vegaEmbed;")


def begin() -> None:
    libraries()
    vega_bundle()
