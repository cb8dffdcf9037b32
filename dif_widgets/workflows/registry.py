"""The list of workflows."""

from dataclasses import dataclass

from dif_widgets.options.base import Spec

from .multilevel.options import MultilevelSpec
from .propensity.options import PropensitySpec
from .raters.options import RaterSpec
from .screen.options import ScreenSpec


@dataclass(frozen=True, kw_only=True)
class Workflow:
    name: str
    public_name: str  # of its class in the API, which spec files store
    spec: type[Spec]


WORKFLOWS = (
    Workflow(name="propensity", public_name="PropensityDIF", spec=PropensitySpec),
    Workflow(name="multilevel", public_name="MultilevelDIF", spec=MultilevelSpec),
    Workflow(name="screen", public_name="ItemScreen", spec=ScreenSpec),
    Workflow(name="raters", public_name="RaterDIF", spec=RaterSpec),
)


def workflow_of(spec: Spec | type[Spec]) -> Workflow:
    kind = spec if isinstance(spec, type) else type(spec)
    return next(workflow for workflow in WORKFLOWS if issubclass(kind, workflow.spec))
