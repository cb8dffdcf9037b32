"""What `.fit` returns."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import pandas as pd

from dif_widgets.files import REPORT_ENDINGS, PathLike
from dif_widgets.names import Level
from dif_widgets.options.base import Spec
from dif_widgets.present import catalogue, summary
from dif_widgets.present.document.blocks import Section
from dif_widgets.present.outlines import outline_of
from dif_widgets.workflows.outcome import Outcome
from dif_widgets.workflows.propensity.outcome import PropensityOutcome
from dif_widgets.workflows.series.outcome import SeriesOutcome

if TYPE_CHECKING:
    from dif_widgets.present.charts.style import Chart
    from dif_widgets.present.report import FrontMatter
    from dif_widgets.workflows.models.crossed import CrossedModelFit
    from dif_widgets.workflows.models.terms import ModelFit
    from dif_widgets.workflows.propensity.matched_sets import Matching
    from dif_widgets.workflows.raters.outcome import RaterOutcome
    from dif_widgets.workflows.screen.outcome import ScreenOutcome

Own = TypeVar("Own", bound=Outcome)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The outcome of an analysis, which shows itself as the verdict.

    Its tables and models are copies, so editing one changes no later output. An attribute that its workflow does not
    have raises AttributeError.
    """

    outcome: Outcome
    _whole: Outcome | None = None  # the audit that it is a part of, which alone holds the table as it was given

    @property
    def spec(self) -> Spec:
        return self.outcome.spec

    @property
    def verdicts(self) -> pd.DataFrame:
        """Return a table with a row for each item and focal group."""
        return self.outcome.verdicts.copy()

    @property
    def tests(self) -> pd.DataFrame:
        """Return a row for each item, focal group, method and effect. A positive estimate favours the focal group."""
        return self.outcome.tests.copy()

    @property
    def notes(self) -> list[str]:
        """Return everything that was set aside, pooled or found doubtful, most serious first."""
        return [note.text for note in sorted(self.outcome.notes, key=lambda note: not note.serious)]

    @property
    def sample(self) -> pd.DataFrame:
        """Return a table of how many rows were dropped, and why."""
        return self.outcome.responses.ledger

    @property
    def models(self) -> "dict[str, ModelFit] | dict[str, CrossedModelFit]":
        """Return the fitted models, by name."""
        return deepcopy(cast("SeriesOutcome | ScreenOutcome | RaterOutcome", self._as(Outcome, "models")).models)

    @property
    def matching(self) -> "Matching | None":
        """Return who is compared with whom, in the propensity workflow or a screen with `covariates`."""
        from dif_widgets.workflows.background.outcome import MatchedOutcome

        if isinstance(part := self._as(Outcome, "matching"), MatchedOutcome):
            return replace(part.matching)
        outcome = self._as(SeriesOutcome, "matching")
        return replace(outcome.matching) if isinstance(outcome, PropensityOutcome) else None

    @property
    def sensitivity(self) -> pd.DataFrame | None:
        """Return Rosenbaum's bounds on the p-value, in the propensity workflow."""
        outcome = self._as(SeriesOutcome, "sensitivity")
        return outcome.sensitivity.table.copy() if isinstance(outcome, PropensityOutcome) else None

    @property
    def critical_gamma(self) -> float | None:
        """Return the hidden bias at which the adjusted test stops being significant; None if it never was."""
        outcome = self._as(SeriesOutcome, "critical_gamma")
        return outcome.sensitivity.critical_gamma if isinstance(outcome, PropensityOutcome) else None

    def scores(self, decisions: Mapping[str, Any] | None = None, *, scale: str | None = None) -> pd.DataFrame:
        """Return everyone's score in a screen, on the data's index: `theta`, its `se`, and `theta_ignoring_dif`.

        A score is the posterior mean under one standard normal prior for all, in the reference group's SDs. For
        `theta`, what is flagged has each group's own parameters. Items that `decisions` drop, as in `to_report`, are
        left out of both. With several scales, `scale` names one, or any of its items.
        """
        from dif_widgets.export.scores import on_the_input
        from dif_widgets.workflows.screen.outcome import ScreenOutcome

        table = (self._whole or self.outcome).responses
        return on_the_input(self._as(ScreenOutcome, "scores"), table, decisions, scale)

    def task(self, name: str) -> "Result":
        """Return the part of the result about one of several tasks."""
        return Result(self._as(SeriesOutcome, "task").task(name))

    def grouping(self, name: str | Sequence[str], focal: Level | None = None) -> "Result":
        """Return the ordinary result for one of several groupings. `focal` says which analysis, if that has several."""
        return Result(self.outcome.grouping(name, focal), self._whole or self.outcome)

    def _as(self, kind: type[Own], wanted: str) -> Own:
        """Return the only analysis, or raise AttributeError if there are several or it has no such attribute."""
        part, *others = self.outcome.parts.values()
        if others:
            raise AttributeError(f"An audit has no `{wanted}` of its own. Choose `result.grouping(name)` first.")
        if not isinstance(part, kind):
            raise AttributeError(f"This result of {type(self.spec).__name__} has no `{wanted}`.")
        return part

    def table(self, name: str) -> pd.DataFrame:
        """Return one of the report's tables, as numbers. An unknown name lists the ones there are."""
        return catalogue.find_table(outline_of(self.outcome), name)

    def plot(self, name: str, item: str | None = None) -> "Chart":
        """Return one of the report's charts, as an Altair chart. An unknown name lists the ones there are."""
        return catalogue.find_chart(outline_of(self.outcome), name, item)

    def section(self, name: str) -> Section:
        """Return one section of the report. It shows itself in a notebook."""
        return catalogue.find_section(outline_of(self.outcome), name)

    def cover(self, **options: Any) -> "FrontMatter":
        """Return the cover, comments and decisions that `to_report` takes. They join a notebook's export."""
        from dif_widgets.present.report import FrontMatter, ReportOptions, front_matter

        return FrontMatter(front_matter(self.outcome, ReportOptions.of(options)))

    def to_report(self, path: PathLike, **options: Any) -> Path:
        """Write the report as .html, .pdf, or .docx for Word.

        The options are audience ("analyst" or "stakeholder"), title, author, organisation, logo, paper
        ("a4" or "letter"), comments, simulation, and decisions: "keep", "revise" or "drop" by item, or for an item
        with a comment, {"decision": "revise", "comment": "..."}.
        """
        from dif_widgets.export.outputs import write

        return write(self.outcome, path, REPORT_ENDINGS, **options)

    def to_excel(self, path: PathLike, decisions: Mapping[str, Any] | None = None) -> Path:
        """Write every table to a workbook, one to a sheet, and any decisions as `to_report` takes them."""
        from dif_widgets.export.outputs import write

        return write(self.outcome, path, (".xlsx",), decisions=decisions)

    def to_charts(self, path: PathLike) -> Path:
        """Write every chart, as SVG and as PNG, to a .zip archive."""
        from dif_widgets.export.outputs import write

        return write(self.outcome, path, (".zip",))

    def to_notebook(self, path: PathLike, **options: Any) -> Path:
        """Write a notebook that reruns the analysis, with the cover, comments and decisions that `to_report` takes."""
        from dif_widgets.export.notebook import write_notebook

        return write_notebook(self.outcome, path, **options)

    def to_csv(self, path: PathLike, table: str = "tests") -> Path:
        """Write a table to a .csv file for a spreadsheet, in which no text can act as a formula."""
        from dif_widgets.export.outputs import write_table

        return write_table(self.outcome, path, table)

    def to_scores(self, path: PathLike, decisions: Mapping[str, Any] | None = None) -> Path:
        """Write everyone's `scores`, with their ID, to a .csv file. It holds every scale, and all of an audit."""
        from dif_widgets.export.scores import write_scores

        return write_scores(self.outcome, (self._whole or self.outcome).responses, path, decisions)

    def __repr__(self) -> str:
        return summary.as_text(self.outcome)

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        return summary.as_bundle(self.outcome)
