"""The result of a screen of matched groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from dif_widgets.data.notes import Topic
from dif_widgets.workflows.screen.item_analysis import ItemAnalysis
from dif_widgets.workflows.screen.outcome import ScreenOutcome
from dif_widgets.workflows.screen.scores.scoring import Scoring

from .changes import Change, Fate
from .weights import Weighting


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class MatchedOutcome(ScreenOutcome):
    """The screen after matching, with the one before it."""

    matching: Weighting
    before: ScreenOutcome
    changes: Sequence[Change]  # for each item

    def with_fate(self, fate: Fate) -> list[Change]:
        """Return the changes of this kind, from the item that did most harm before matching."""
        found = (change for change in self.changes if change.fate == fate)
        return sorted(found, key=lambda change: change.before.concern, reverse=True)

    @cached_property
    def item_analysis(self) -> ItemAnalysis:
        """Return the item analysis of the people as they are, without the matching's weights."""
        return self.before.item_analysis

    @cached_property
    def scoring(self) -> Scoring:
        """Return everyone's scores, matched or not, by the curves of the matched groups."""
        weights = self.matching.row_weights
        return Scoring.of(self.before.responses, self.measurements, self.findings, self.flagged_bundles, weights)

    def cautions_on(self, item: str) -> list[str]:
        own = [change.reason for change in self.changes if change.item == item and change.reason]
        return [*own, *(note.text for note in self.notes if note.serious and note.topic != Topic.BACKGROUND)]
