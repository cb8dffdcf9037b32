"""Everything that follows from one set of choices. A change starts afresh, but for fits whose inputs are the same."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from dif_widgets.api.specs import PublicSpec
from dif_widgets.data.checks.score_codes import holds_score_codes, points_by_first_digit
from dif_widgets.data.columns.codebook import Source, attach
from dif_widgets.data.columns.column import Column
from dif_widgets.names import fold
from dif_widgets.options.base import ALL_ITEMS
from dif_widgets.progress import Progress, quiet
from dif_widgets.stats.reuse import Fits
from dif_widgets.workflows.analysis import begin, finish

from .data_source import DataSource
from .draft import Draft

if TYPE_CHECKING:
    from dif_widgets.api.results import Result


class Work:
    def __init__(self, draft: Draft, data: DataSource, fits: Fits | None = None) -> None:
        assert draft.workflow
        self.workflow, self.options, self.columns = draft.workflow, draft.options, draft.columns
        # Raters' marks are given their meaning just as an item's answers are.
        self.columns = {name: "item" if role == "score" else role for name, role in self.columns.items()}
        self.data, self.fits = data, fits or Fits()
        self.fitted: Result | None = None
        self._study: Any = None
        self._plain: dict[str, Column] = {}
        self._marked: dict[str, Column] = {}

    @property
    def spec(self) -> PublicSpec:
        return self.workflow(**self.options)

    @property
    def table(self) -> pd.DataFrame:
        return self.data.table(list(self.columns))

    @property
    def given(self) -> pd.DataFrame:
        """Return the table in the shape that the spec expects, which is long if the file was."""
        return self.table if self.data.long is None else self.data.long

    @property
    def loaded(self) -> bool:
        """Return whether the chosen columns are in memory. Until they are, `table` is slow and may fail."""
        return self.data.holds(list(self.columns))

    @property
    def to_mark(self) -> dict[str, str]:
        """Return the columns whose values can be marked, with their roles. A screen's items count as one."""
        own = {name: role for name, role in self.columns.items() if role != "items"}
        return {ALL_ITEMS: "item"} | own if "items" in self.options else own

    def column(self, name: str) -> Column:
        if name not in self._plain:
            self._plain[name] = self._all_items() if name == ALL_ITEMS else self._one_column(name)
        return self._plain[name]

    def _one_column(self, name: str) -> Column:
        wording = [said for key, said in self.options.get("labels", {}).items() if fold(key) == fold(name)]
        return Column(self.table, name, self.columns[name], wording=wording)

    def _all_items(self) -> Column:
        """Return all the items stacked into one column, with their value labels if they all have the same."""
        items = [Column(self.table, item, role) for item, role in self.columns.items() if role == "items"]
        stacked = pd.concat([item.series for item in items], ignore_index=True).to_frame(ALL_ITEMS)
        labels = items[0].entry.get("values", [])
        shared = all(item.entry.get("values", []) == labels for item in items)
        return Column(attach(stacked, {ALL_ITEMS: {"values": labels if shared else []}}, Source()), ALL_ITEMS, "item")

    @cached_property
    def score_codes(self) -> dict[str, dict[str, int]]:
        """Return the customary points for those of a screen's items that hold two-digit score codes."""
        if "items" not in self.options or self.column(ALL_ITEMS).value_counts.values.max(initial=0) < 10:
            return {}
        items = (self.column(name) for name, role in self.columns.items() if role == "items")
        return {column.name: points_by_first_digit(column) for column in filter(holds_score_codes, items)}

    def marked_column(self, name: str) -> Column:
        """Return the column without the values that are marked as missing."""
        missing = [
            code for key, codes in self.options.get("missing", {}).items() if fold(key) == fold(name) for code in codes
        ]
        if name not in self._marked:
            self._marked[name] = Column(self.table, name, self.columns[name], missing)
        return self._marked[name]

    def prepared(self) -> Any:
        """Return the study: the analysed rows and covariates, before anything is matched or tested."""
        if self._study is None:
            table = self.given
            with self.fits.reused():
                self._study = begin(self.spec, table)
        return self._study

    def result(self, progress: Progress = quiet) -> "Result":
        if self.fitted is None:
            self._plain.pop(ALL_ITEMS, None)  # it is as large as the data, and the fit needs the room
            with self.fits.reused():
                fitted = self._fit(progress)
            self.fits.complete()
            _ = fitted.outcome.responses.fingerprint  # the notebook keeps it, and the page should not wait for that
            self.fitted = fitted
        return self.fitted

    def _fit(self, progress: Progress) -> "Result":
        from dif_widgets.api.results import Result

        if self._study is not None:
            return Result(finish(self._study, progress))
        table = self.given  # first, so that the Values step can show a problem with the spec
        return self.spec.fit(table, progress)
