"""The outcome of a workflow that fits a model series."""

from dataclasses import dataclass, field, replace
from typing import Self

from dif_widgets.data.notes import Note
from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import SpecError, did_you_mean, listing, quoted
from dif_widgets.verdict.rows import Row
from dif_widgets.workflows.models.terms import ModelFit
from dif_widgets.workflows.outcome import Outcome

from .ability import Ability
from .curves import Curves
from .findings import SeriesFinding
from .options import SeriesSpec


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """The models, tests, findings and curves of one item."""

    item: Item
    ability: Ability  # of the published series
    models: dict[str, ModelFit]
    rows: list[Row]
    findings: list[SeriesFinding]
    curves: Curves
    notes: list[Note]

    def row(self, method: str, effect: str, contrast: Contrast) -> Row | None:
        return next(
            (row for row in self.rows if (row.method, row.effect, row.contrast) == (method, effect, contrast)), None
        )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SeriesOutcome(Outcome):
    """The outcome of a model series. Its findings, rows and notes are gathered from the items' analyses."""

    spec: SeriesSpec
    analyses: list[Analysis]
    shared_notes: list[Note]
    findings: list[SeriesFinding] = field(init=False)
    rows: list[Row] = field(init=False)
    notes: list[Note] = field(init=False)

    def __post_init__(self) -> None:
        notes = [*self.shared_notes, *(note for analysis in self.analyses for note in analysis.notes)]
        object.__setattr__(self, "findings", [finding for analysis in self.analyses for finding in analysis.findings])
        object.__setattr__(self, "rows", [row for analysis in self.analyses for row in analysis.rows])
        object.__setattr__(self, "notes", list(dict.fromkeys(notes)))

    def cautions_on(self, item: str) -> list[str]:
        return self.task(item).cautions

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

    def task(self, name: str) -> Self:
        """Return the part of the outcome that is about one of several tasks."""
        analyses = {analysis.item.name: analysis for analysis in self.analyses}
        if name not in analyses:
            hint = did_you_mean(name, analyses) or f" The tasks are {listing(map(quoted, analyses))}."
            raise SpecError(f"There is no task {quoted(name)}.{hint}")
        return replace(self, analyses=[analyses[name]])
