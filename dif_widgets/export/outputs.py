"""Everything that can be written from a result, as bytes or to a file."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dif_widgets.files import PathLike, check_output, write_output
from dif_widgets.present.catalogue import all_figures, find_table
from dif_widgets.present.charts import renderer
from dif_widgets.present.document.blocks import pictures
from dif_widgets.present.outlines import outline_of
from dif_widgets.present.report import ReportOptions
from dif_widgets.workflows.outcome import Outcome

from .inputs import files_read
from .spreadsheet import as_csv, as_workbook


def render(result: Outcome, suffix: str, options: dict[str, Any]) -> bytes:
    """Return a report, the workbook of tables, the archive of charts, or the table of tests."""
    if suffix == ".csv":
        return as_csv(result.tests)
    if suffix == ".xlsx":
        return as_workbook(result, options.get("decisions"))
    renderer.warm_up()  # while the libraries load
    return _charts(result) if suffix == ".zip" else _report(result, suffix, ReportOptions.of(options))


def _report(result: Outcome, suffix: str, options: ReportOptions) -> bytes:
    from .exporters import HTMLReport, PDFReport, WordReport
    from .notebook import report_notebook

    notebook = report_notebook(result, options)
    exporter = {".html": HTMLReport, ".pdf": PDFReport, ".docx": WordReport}[suffix]
    content: Any = exporter().from_notebook_node(notebook)[0]
    return content.encode() if isinstance(content, str) else content


def _charts(result: Outcome) -> bytes:
    buffer, figures = io.BytesIO(), all_figures(outline_of(result))
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, svg in zip(figures, pictures(list(figures.values())), strict=True):
            for suffix, picture in ((".svg", svg.encode()), (".png", renderer.to_png(svg))):
                # Unlike `writestr`, this leaves the time out, so that a rerun gives the same file.
                with archive.open(name + suffix, "w") as member:
                    member.write(picture)
    return buffer.getvalue()


def write(result: Outcome, path: PathLike, endings: Sequence[str], **options: Any) -> Path:
    """Write what the name's ending stands for. A bad name is refused before any of the work."""
    check_output(path, endings, files_read(result))
    return write_output(path, render(result, Path(path).suffix.lower(), options), endings, files_read(result))


def write_table(result: Outcome, path: PathLike, name: str) -> Path:
    return write_output(path, as_csv(find_table(outline_of(result), name)), [".csv"], files_read(result))
