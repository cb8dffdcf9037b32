"""A result as a notebook whose outputs are already filled in. Reports are made from it, with no kernel or refit."""

import hashlib
import io
import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from nbformat.v4 import new_code_cell, new_notebook, new_output
from send2trash import send2trash

from dif_widgets.data.columns.codebook import Source, attach, source_of
from dif_widgets.data.readers import read_data
from dif_widgets.data.responses import fingerprint_by_name, read_columns
from dif_widgets.data.shapes.long import one_row_each
from dif_widgets.datasets import EXAMPLES
from dif_widgets.errors import DIFError
from dif_widgets.files import PathLike, check_output, expanded, same_file, write_output
from dif_widgets.present.charts import renderer
from dif_widgets.present.document.blocks import MIME_TYPE, Json, as_bundle
from dif_widgets.present.outlines import outline_of
from dif_widgets.present.report import ReportOptions, drawn_sections, front_matter, report_content
from dif_widgets.present.sections import code
from dif_widgets.workflows.outcome import Outcome

from .inputs import files_read

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
COVER_TEXTS = ("title", "author", "organisation", "paper", "comments", "decisions")
COPY_REMARK = (
    "# This file is a copy of the respondents' rows, for the columns used. Share it only as you would the data.\n"
)
_log = logging.getLogger(__name__)


@dataclass(frozen=True, repr=False)
class _Variable:
    name: str

    def __repr__(self) -> str:
        return self.name


def _cell(source: str, bundle: Json) -> nbformat.NotebookNode:
    return new_code_cell(source, outputs=[new_output("display_data", bundle)])


def report_notebook(result: Outcome, options: ReportOptions) -> nbformat.NotebookNode:
    return new_notebook(cells=[_cell("", {MIME_TYPE: report_content(result, options)})])


def _cover_cells(result: Outcome, options: Mapping[str, Any]) -> list[nbformat.NotebookNode]:
    """Return the cells that give a notebook its cover, comments and decisions, if there are any."""
    ReportOptions.of(dict(options))
    texts = {name: options[name] for name in COVER_TEXTS if options.get(name)}
    front = front_matter(result, ReportOptions(**texts, logo=options.get("logo")))
    if not (logo := front["cover"]["logo"]):
        return [_cell(code.call("result.cover", texts), as_bundle(front))] if texts else []
    picture = f'# The logo\nimport base64\n\nlogo = base64.b64decode("{logo["base64"]}")'
    call = code.call("result.cover", texts | {"logo": _Variable("logo")})
    return [new_code_cell(picture, metadata={"jupyter": {"source_hidden": True}}), _cell(call, as_bundle(front))]


def rerun_notebook(result: Outcome, loading: str, options: Mapping[str, Any]) -> bytes:
    spec = code.describing(type(result.spec), result.spec.options())
    cells = [new_code_cell(f"import dif_widgets as dw\n\n{loading}\n{spec}\nresult = spec.fit(data)")]
    for section in drawn_sections(result, outline_of(result).builders()):
        cells.append(_cell(f"result.section({code.literal(section['name'])})", as_bundle({"sections": [section]})))
    cells[2:2] = _cover_cells(result, options)  # after the verdict, as in a report
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # in place of a random one, so that a rerun gives the same file
    title = str(options.get("title") or outline_of(result).title)
    notebook = new_notebook(cells=cells, metadata={"title": title, "kernelspec": KERNEL})
    return nbformat.writes(notebook).encode()


def write_notebook(result: Outcome, path: PathLike, **options: Any) -> Path:
    """Write a notebook that holds no rows. Data that cannot be read again from their source go in a file beside it."""
    target, responses, read = expanded(path), result.responses, files_read(result)
    check_output(target, [".ipynb"], read)
    renderer.warm_up()
    if needs_a_copy(result):
        rows = _used_columns(result)
        # The name follows the content, so no notebook can come to read other rows than its own.
        copy = target.with_name(f"{target.stem} data {hashlib.sha256(rows).hexdigest()[:12]}.parquet")
        loading = COPY_REMARK + code.loading(Source(path=str(copy.resolve())), target.parent)
        content = rerun_notebook(result, loading, options)
        read.append(str(write_output(copy, rows, [".parquet"])))
    else:
        loading = code.loading(source_of(responses.data), target.parent, list(responses.given_columns))
        content = rerun_notebook(result, loading, options)
    write_output(target, content, [".ipynb"], read)
    _discard_earlier_copies(target, in_use=read)
    return target


def _discard_earlier_copies(notebook: Path, in_use: list[str]) -> None:
    """Send the rows written for earlier notebooks of this name to the trash, so that they do not pile up."""
    name_of_a_copy = re.compile(re.escape(notebook.stem) + r" data [0-9a-f]{12}( \d+)?\.parquet")
    for file in list(notebook.parent.iterdir()):
        if name_of_a_copy.fullmatch(file.name) and not any(same_file(file, used) for used in in_use):
            try:
                send2trash(file)
            except OSError:
                _log.warning("%s holds respondents' rows that are no longer needed. Please delete it.", file)


def needs_a_copy(result: Outcome) -> bool:
    """Return whether a notebook that reruns the analysis needs the respondents' rows written beside it."""
    return not _still_gives(source_of(result.responses.data), result)


def _still_gives(source: Source, result: Outcome) -> bool:
    """Return whether the source still gives the analysed data. pandas carries it through filtering and recoding."""
    try:
        if source.get("example") in EXAMPLES:
            data = EXAMPLES[source["example"]](**source["options"])
        elif "path" in source:
            data = read_data(source["path"], columns=list(result.responses.given_columns), **source["options"])
        else:
            return False
        columns = read_columns(result.spec, one_row_each(result.spec, data))
        return fingerprint_by_name(columns) == result.responses.fingerprint
    except DIFError:
        return False


def _used_columns(result: Outcome) -> bytes:
    columns, buffer = result.responses.given_columns, io.BytesIO()
    frame = pd.DataFrame({name: column.storable for name, column in columns.items()})
    attach(frame, {name: column.entry for name, column in columns.items()}, Source()).to_parquet(buffer, index=False)
    return buffer.getvalue()
