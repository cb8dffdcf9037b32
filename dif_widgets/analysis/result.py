"""What `.fit` returns."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..errors import SpecError, did_you_mean, listing, quoted
from ..files import PathLike
from ..stats.inference import ChiSquare
from .ability import Correction
from .clusters import ClusterDetails
from .curves import Curves
from .items import Item
from .matching import Matching
from .models import ModelFit
from .sample import Note, Sample
from .sensitivity import Sensitivity
from .significance import Row, as_table
from .specs import Spec
from .verdict import Finding

if TYPE_CHECKING:
    from ..present.blocks import Section
    from ..present.charts.style import Chart


@dataclass(frozen=True)
class Analysis:
    """Everything about one item."""

    item: Item
    ability_columns: list[str]
    models: dict[str, ModelFit]
    rows: list[Row]
    findings: list[Finding]
    curves: Curves
    correction: Correction
    design: str  # what the calibrated test compares: "sets", "clusters", "between" or "survey"
    notes: tuple[Note, ...]
    sensitivity: Sensitivity | None = None
    clusters: ClusterDetails | None = None
    proportional_odds: dict[str, ChiSquare | None] = field(default_factory=dict)

    def row(self, method: str, effect: str, focal: object) -> Row | None:
        return next((row for row in self.rows if (row.method, row.effect, row.focal) == (method, effect, focal)), None)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    spec: Spec
    analysed: Sample
    analyses: tuple[Analysis, ...]
    shared_notes: tuple[Note, ...]
    matching: Matching | None = None

    @property
    def findings(self) -> list[Finding]:
        return [finding for analysis in self.analyses for finding in analysis.findings]

    @property
    def all_notes(self) -> list[Note]:
        return list(dict.fromkeys([*self.shared_notes, *(note for part in self.analyses for note in part.notes)]))

    @property
    def notes(self) -> list[str]:
        """Everything that was set aside, pooled or found doubtful, most serious first."""
        return [note.text for note in sorted(self.all_notes, key=lambda note: not note.serious)]

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """A row for each item and focal group."""
        cautions = "".join(f" {note.text}" for note in self.shared_notes if note.serious)
        rows = [
            (
                found.item.name,
                found.focal,
                found.dif,
                found.magnitude,
                found.favours,
                "calibrated",
                found.reason + cautions,
            )
            for found in self.findings
        ]
        return pd.DataFrame(rows, columns=["item", "focal", "dif", "magnitude", "favours", "method", "reason"])

    @cached_property
    def tests(self) -> pd.DataFrame:
        """A row for each item, focal group, method and effect. A positive estimate favours the focal group."""
        return as_table([row for analysis in self.analyses for row in analysis.rows])

    @property
    def sample(self) -> pd.DataFrame:
        """How many rows were dropped, and why."""
        return self.analysed.ledger

    def choose_a_task(self) -> SpecError:
        example = f"result.task({self.analyses[0].item.name!r})"
        return SpecError(f"This result covers {len(self.analyses)} tasks. Choose one first, as in {example}.")

    @property
    def only(self) -> Analysis:
        if len(self.analyses) > 1:
            raise self.choose_a_task()
        return self.analyses[0]

    @property
    def models(self) -> dict[str, ModelFit]:
        return self.only.models

    @property
    def sensitivity(self) -> pd.DataFrame | None:
        return self.only.sensitivity.table if self.only.sensitivity else None

    @property
    def critical_gamma(self) -> float | None:
        """The hidden bias at which the adjusted test stops being significant; None if it is not to begin with."""
        return self.only.sensitivity.critical_gamma if self.only.sensitivity else None

    def task(self, name: str) -> "Result":
        """The part of the result about one of several tasks."""
        analyses = {analysis.item.name: analysis for analysis in self.analyses}
        if name not in analyses:
            hint = did_you_mean(name, analyses) or f" The tasks are {listing(map(quoted, analyses))}."
            raise SpecError(f"There is no task {quoted(name)}.{hint}")
        return replace(self, analyses=(analyses[name],))

    def table(self, name: str) -> pd.DataFrame:
        """One of the report's tables. An unknown name lists the ones there are."""
        from ..present.catalogue import find_table

        return find_table(self, name)

    def plot(self, name: str) -> "Chart":
        """One of the report's charts, as an Altair chart. An unknown name lists the ones there are."""
        from ..present.catalogue import find_chart

        return find_chart(self, name)

    def section(self, name: str) -> "Section":
        """One section of the report. It shows itself in a notebook."""
        from ..present.catalogue import find_section

        return find_section(self, name)

    def to_report(self, path: PathLike, title: str | None = None) -> Path:
        """Write the report as .html or .pdf."""
        from ..export.reports import write_report

        return write_report(self, path, title)

    def to_notebook(self, path: PathLike) -> Path:
        """Write a notebook that reruns the analysis."""
        from ..export.notebook import write_notebook

        return write_notebook(self, path)

    def to_csv(self, path: PathLike, table: str = "tests") -> Path:
        """Write a table for a spreadsheet, in which no text can act as a formula."""
        from ..export.spreadsheet import write_csv

        return write_csv(self.table(table), path)

    def __repr__(self) -> str:
        from ..present.summary import as_text

        return as_text(self)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        from ..present.summary import as_bundle

        return as_bundle(self)
