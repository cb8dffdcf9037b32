"""The verdict, with the report to download or save."""

from functools import partial
from pathlib import Path

import ipywidgets as w

from ...analysis.spec import Progress
from ...errors import ExportError
from ...files import write_whole
from ..browser import Downloader
from ..controls import button, folded, row, stack
from .base import View
from .saving import SaveAs


class ReportView(View):
    def build(self) -> list[w.Widget]:
        self._downloader = Downloader()
        buttons = [
            button("Download PDF report", partial(self._download, "dif_report.pdf"), "primary"),
            button("Download HTML report", partial(self._download, "dif_report.html"), "primary"),
            button("Download tests as CSV", partial(self._download, "dif_tests.csv")),
        ]
        title = self.add(
            "title", w.Text(description="Title of the report", placeholder="Named after the item and the group")
        )
        label = "Save beside this notebook (.pdf, .html, .csv or .ipynb)"
        more = stack(row(title), SaveAs(self.state, label, "dif_analysis.ipynb", self._save))
        return [
            row(*buttons, self._downloader),
            folded("Change the title, or save a report or a notebook that reruns this", more),
        ]

    def _render(self, name: str) -> bytes:
        from ...export.reports import render_report, report_format
        from ...export.spreadsheet import as_csv

        assert self.state.work
        result = self.state.work.result()
        if name.lower().endswith(".csv"):
            return as_csv(result.tests)
        return render_report(result, report_format(name), self.fields["title"].control.value.strip() or None)

    def _download(self, name: str) -> None:
        def task(progress: Progress) -> bytes:
            progress("Writing the report")
            return self._render(name)

        self.state.start(task, partial(self._downloader.offer, name))

    def _save(self, path: Path, progress: Progress) -> None:
        from ...export.notebook import report_notebook

        assert self.state.work
        if path.suffix.lower() not in (".pdf", ".html", ".csv", ".ipynb"):
            raise ExportError("The name must end in .pdf, .html, .csv or .ipynb.")
        if path.suffix == ".ipynb":
            result = self.state.work.result()
            report_notebook(result)  # the slow part, which the notebook then reuses
            progress(f"Saving {path.name}")
            result.to_notebook(path)
            return
        content = self._render(path.name)
        progress(f"Saving {path.name}")  # the last chance for Cancel to leave an existing file alone
        write_whole(path, content)
