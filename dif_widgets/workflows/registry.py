"""The list of workflows.

A layer that has something of its own for each workflow keeps it under the workflow's name, and finds it through `part`.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from dif_widgets.options.base import Spec
from dif_widgets.progress import Progress, quiet

from .multilevel.options import MultilevelSpec
from .propensity.options import PropensitySpec
from .raters.options import RaterSpec
from .screen.options import ScreenSpec

if TYPE_CHECKING:
    import pandas as pd

    from dif_widgets.data.responses import Responses

    from .outcome import Outcome

Fitter = Callable[[Spec, "pd.DataFrame", Progress], "Outcome"]


@dataclass(frozen=True, kw_only=True)
class Workflow:
    name: str
    public_name: str  # of its class in the API, which spec files store
    spec: type[Spec]

    def part(self, module: str) -> ModuleType:
        """Loads a module, such as "present.{}.outline", with this workflow's name filled in."""
        return import_module(f"dif_widgets.{module.format(self.name)}")


WORKFLOWS = (
    Workflow(name="propensity", public_name="PropensityDIF", spec=PropensitySpec),
    Workflow(name="multilevel", public_name="MultilevelDIF", spec=MultilevelSpec),
    Workflow(name="screen", public_name="ItemScreen", spec=ScreenSpec),
    Workflow(name="raters", public_name="RaterDIF", spec=RaterSpec),
)


def workflow_of(spec: Spec | type[Spec]) -> Workflow:
    kind = spec if isinstance(spec, type) else type(spec)
    return next(workflow for workflow in WORKFLOWS if issubclass(kind, workflow.spec))


def part_for(spec: Spec, module: str) -> ModuleType:
    """An audit has parts of its own, which call on its workflow's."""
    return import_module(f"dif_widgets.{module.format('audit')}") if spec.is_audit else workflow_of(spec).part(module)


def fit(spec: Spec, data: "pd.DataFrame", progress: Progress = quiet, **settled: Any) -> "Outcome":
    with _one_thread():
        return part_for(spec, "workflows.{}.fit").fit(spec, data, progress, **settled)


def fitter(everyone: "Responses") -> Fitter:
    """Return what fits each part of an audit, given whatever the workflow settles once for everyone."""
    settle = getattr(workflow_of(everyone.spec).part("workflows.{}.fit"), "settled_for_all", None)
    return partial(fit, **settle(everyone)) if settle else fit


def prepare(spec: Spec, data: "pd.DataFrame") -> Any:
    """The first part of `fit`, for one grouping: the workflow's own study."""
    with _one_thread():
        return workflow_of(spec).part("workflows.{}.prepare").prepare(spec, data)


def fit_study(study: Any, progress: Progress = quiet) -> "Outcome":
    """The rest of `fit`, in the workflows that have a `fit_study`."""
    with _one_thread():
        return workflow_of(study.spec).part("workflows.{}.fit").fit_study(study, progress)


def _one_thread() -> AbstractContextManager[None]:
    from dif_widgets.stats.threads import one_thread  # which loads SciPy

    return one_thread()
