"""From a result to a report file."""

from pathlib import Path

from ..analysis.result import Result
from ..errors import ExportError
from ..files import PathLike, write_whole
from .notebook import report_notebook

FORMATS = {".html": "html", ".htm": "html", ".pdf": "pdf"}


def report_format(path: PathLike) -> str:
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        raise ExportError(f"A report's name must end in .html or .pdf, and {Path(path).name} does not.")
    return FORMATS[suffix]


def render_report(result: Result, kind: str, title: str | None = None) -> bytes:
    from .exporters import HTMLReport, PDFReport

    notebook = report_notebook(result, title)
    if kind == "pdf":
        return PDFReport().from_notebook_node(notebook)[0]
    return HTMLReport().from_notebook_node(notebook)[0].encode()


def write_report(result: Result, path: PathLike, title: str | None = None) -> Path:
    return write_whole(path, render_report(result, report_format(path), title))
