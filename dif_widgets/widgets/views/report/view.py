"""The verdict, with everything that can be downloaded or saved."""

from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

import ipywidgets as w

from dif_widgets.errors import listing
from dif_widgets.files import REPORT_ENDINGS, write_output
from dif_widgets.progress import Progress
from dif_widgets.widgets.controls.basics import Fold, button, replace_children, row, stack, write
from dif_widgets.widgets.controls.browser import Downloader
from dif_widgets.widgets.persistence import host
from dif_widgets.widgets.views.base import StepPart, View
from dif_widgets.widgets.views.saving import ConsentNeededError, SaveAs
from dif_widgets.widgets.views.scale_offer import ScaleOffer

from .cover import Cover, RemarksInUse, ReportField
from .paper import PaperPart
from .power import PowerPart
from .reliability import ReliabilityPart

if TYPE_CHECKING:
    from dif_widgets.api.results import Result

AUDIENCES = {"Analysts: every table": "analyst", "Stakeholders: the answer in brief": "stakeholder"}
ENDINGS = (".ipynb", *REPORT_ENDINGS, ".xlsx", ".zip", ".csv")
RATERS_NAMED = (
    "The reports for stakeholders name no rater, unless your own comments do. These still name the "
    "raters, so keep them from stakeholders: {}, and any notebook."
)
ROWS_BESIDE = (
    "This notebook could not read the data from where they came. To be rerun, it needs a copy of the respondents' "
    "rows for the columns used, in a file beside it. Write that copy?"
)


class ReportView(View):
    def make_parts(self) -> list[StepPart]:
        slider = [ReliabilityPart(self.state)] if "reliability" in self.state.inputs else []
        return [*slider, ScaleOffer(self.state), PowerPart(self.state), PaperPart(self.state)]

    def build(self) -> list[w.Widget]:
        self._downloader, self._row_tables = Downloader(), row()
        self._actions: list[w.Button] = []
        self._audience = ReportField(self.state, "audience", w.Dropdown(description="Written for", options=AUDIENCES))
        self._in_use, self._cover = RemarksInUse(self.state), Cover(self.state)
        self._named_above, self._named_below = w.HTML(), w.HTML()
        main = row(
            self._audience,
            self._download("Download PDF report", "dif_report.pdf", "primary"),
            self._download("Download HTML report", "dif_report.html", "primary"),
            self._download("Download Word report", "dif_report.docx", "primary"),
        )
        return [main, self._named_above, self._in_use, self._downloader]

    def after_page(self) -> list[w.Widget]:
        downloads = row(
            self._download("Tables (Excel)", "dif_tables.xlsx"),
            self._download("Tests (CSV)", "dif_tests.csv"),
            self._download("Charts (SVG and PNG)", "dif_charts.zip"),
            self._row_tables,
        )
        self.saving: SaveAs | None = None
        title, parts = "Tables and charts", [self._named_below, downloads]
        if host.has_notebook():
            label = f"Save beside this notebook ({listing(ENDINGS, last='or')})"
            self.saving = SaveAs(self.state, label, "dif_analysis.ipynb", ENDINGS, self._save)
            title, parts = "Tables, charts and a notebook", [*parts, self.saving]
        return [self._cover, Fold(title, stack(*parts))]

    @property
    def _result(self) -> "Result":
        assert self.state.work
        return self.state.work.result()

    def _download(self, label: str, name: str, *classes: str) -> w.Button:
        offer = partial(self._offer, name, partial(self._render, Path(name).suffix))
        self._actions.append(button(label, offer, *classes))
        return self._actions[-1]

    def _render(self, suffix: str) -> bytes:
        from dif_widgets.export.outputs import render

        return render(self._result.outcome, suffix, self.state.report_options)

    def _row_table_buttons(self) -> list[w.Button]:
        from dif_widgets.export.scores import has_scores, with_ids
        from dif_widgets.export.spreadsheet import as_csv
        from dif_widgets.present.outlines import outline_of

        def offer(name: str) -> None:
            self._offer(f"{name}.csv", lambda: as_csv(self._result.table(name)))

        def scores() -> bytes:
            outcome = self._result.outcome
            return as_csv(with_ids(outcome, outcome.responses, self.state.report_options.get("decisions")))

        buttons = [
            button(f"{name.replace('_', ' ').capitalize()} (CSV, respondents' rows)", partial(offer, name))
            for name in outline_of(self._result.outcome).row_tables()
        ]
        if has_scores(self._result.outcome):
            buttons.append(button("Scores (CSV, respondents' rows)", partial(self._offer, "dif_scores.csv", scores)))
        return buttons

    def _offer(self, name: str, make: Callable[[], bytes]) -> None:
        def task(progress: Progress) -> bytes:
            progress(f"Writing {name}")
            return make()

        self.state.start(task, partial(self._downloader.offer, name))

    def _save(self, path: Path, progress: Progress, consented: bool) -> None:
        from dif_widgets.export.inputs import files_read
        from dif_widgets.export.notebook import needs_a_copy

        suffix = path.suffix.lower()
        if suffix == ".ipynb" and not consented and needs_a_copy(self._result.outcome):
            raise ConsentNeededError(ROWS_BESIDE, "Write the notebook and the rows")
        content = self._render(".html" if suffix == ".ipynb" else suffix)  # a notebook reuses the drawn sections
        progress(f"Saving {path.name}")  # the last chance for Cancel to leave an existing file alone
        if suffix == ".ipynb":
            self._result.to_notebook(path, **self.state.report_options)
        else:
            write_output(path, content, ENDINGS, files_read(self._result.outcome))

    @property
    def _who_is_named(self) -> str:
        """Return a warning, as HTML, of the downloads that name raters although the report is for stakeholders."""
        if not self.state.page or self.state.report_options.get("audience") != "stakeholder":
            return ""
        if self._result.outcome.codes:
            downloads = "Tables (Excel), Tests (CSV), Charts (SVG and PNG)"
        elif self._result.spec.named("rater"):
            downloads = "Tables (Excel), Matched data (CSV)"
        else:
            return ""
        return f'<div class="dif-notice dif-caution" role="status">{escape(RATERS_NAMED.format(downloads))}</div>'

    def update(self) -> None:
        state = self.state
        for warning in (self._named_above, self._named_below):
            write(warning, self._who_is_named)
        if state.page and not self._row_tables.children:
            replace_children(self._row_tables, self._row_table_buttons())
        for action in (*self._actions, *self._row_tables.children):
            action.disabled = bool(state.job or not state.page)
        self._audience.update()
        self._in_use.update()
        self._cover.update()
        if self.saving:
            self.saving.refresh()
