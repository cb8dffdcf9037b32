"""Simulation studies."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dif_widgets.present.document.blocks import Section
from dif_widgets.present.sections import simulation as present
from dif_widgets.progress import Progress, quiet
from dif_widgets.simulation.run import Replications
from dif_widgets.simulation.study import Study

from .results import Result

if TYPE_CHECKING:
    from dif_widgets.present.charts.style import Chart


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Simulation(Study):
    """A simulation study's results: `summary` has a row for each condition and method, and `runs` for each run too."""

    def section(self) -> Section:
        """Return the findings as a section of a report. It shows itself in a notebook."""
        return present.section(self)

    def plot(self, name: str = "flagged") -> "Chart":
        """Return an Altair chart of "flagged", "bias" or "coverage"."""
        return present.chart(self, name)

    def __repr__(self) -> str:
        return self.summary.to_string(index=False)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return self.section()._repr_mimebundle_() | {"text/plain": repr(self)}


def simulate(
    design: str | Result,
    *,
    runs: int = 200,
    seed: int = 0,
    n_jobs: int = -1,
    progress: Progress = quiet,
    **settings: Any,
) -> Simulation:
    """Analyse many simulated data sets.

    Args:
        design: A workflow's name, such as "propensity", or a result whose own design and fitted model to simulate from.
        runs: Data sets for each condition.
        seed: Fixes the outcome, whatever the number of workers.
        n_jobs: Workers, or -1 for one on each core.
        progress: Called with a count of the finished runs; it may raise to stop the study.
        settings: Of the design. A list varies a setting, and a tuple is one value.
    """
    source = design.outcome if isinstance(design, Result) else design
    replications = Replications(source, settings, runs, seed)
    replications.run(replications.planned, n_jobs, progress)
    return Simulation(**vars(replications.study()))
