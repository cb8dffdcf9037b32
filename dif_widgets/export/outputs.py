"""Everything that can be written from a result, as bytes or to a file."""

import io
import zipfile
from functools import partial
from pathlib import Path
from typing import Any

from dif_widgets.files import IsOurs, PathLike, ending, write_whole
from dif_widgets.present.blocks import pictures
from dif_widgets.present.catalogue import all_figures, find_table
from dif_widgets.present.charts import renderer
from dif_widgets.present.report import ReportOptions
from dif_widgets.workflows.outcome import Outcome

from . import earlier
from .spreadsheet import as_csv, as_workbook

REPORTS = (".html", ".pdf")


def render(result: Outcome, suffix: str, options: dict[str, Any]) -> bytes:
    """A report, the workbook of tables, the archive of charts, or the table of tests."""
    if suffix == ".csv":
        return as_csv(result.tests)
    if suffix == ".xlsx":
        return as_workbook(result)
    renderer.warm_up()  # while the libraries load
    return _charts(result) if suffix == ".zip" else _report(result, suffix, ReportOptions.of(options))


def _report(result: Outcome, suffix: str, options: ReportOptions) -> bytes:
    from .exporters import HTMLReport, PDFReport
    from .notebook import report_notebook

    notebook = report_notebook(result, options)
    if suffix == ".pdf":
        return PDFReport().from_notebook_node(notebook)[0]
    return HTMLReport().from_notebook_node(notebook)[0].encode()


def _charts(result: Outcome) -> bytes:
    buffer, figures = io.BytesIO(), all_figures(result)
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, svg in zip(figures, pictures(list(figures.values())), strict=True):
            archive.writestr(f"{name}.svg", svg)
            archive.writestr(f"{name}.png", renderer.to_png(svg))
    return buffer.getvalue()


def save(result: Outcome, path: PathLike, content: bytes) -> Path:
    """Write what `render` gave for the name's ending."""
    is_ours: dict[str, IsOurs] = {
        ".csv": partial(earlier.is_table, result, content),
        ".xlsx": earlier.is_workbook,
        ".zip": earlier.is_chart_archive,
    }
    return write_whole(path, content, is_ours.get(Path(path).suffix.lower()))


def write(result: Outcome, path: PathLike, allowed: tuple[str, ...], **options: Any) -> Path:
    return save(result, path, render(result, ending(path, *allowed), options))


def write_table(result: Outcome, path: PathLike, name: str) -> Path:
    content = as_csv(find_table(result, name))
    return write_whole(path, content, partial(earlier.is_table, result, content))
