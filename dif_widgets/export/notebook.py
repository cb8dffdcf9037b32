"""A result as a notebook whose outputs are already filled in. Reports are made from it, with no kernel or refit."""

import io
from pathlib import Path

import nbformat
import pandas as pd
from nbformat.v4 import new_code_cell, new_notebook, new_output

from dif_widgets.data.codebook import Source, attach, source_of
from dif_widgets.data.long import one_row_each
from dif_widgets.data.readers import read_data
from dif_widgets.data.responses import fingerprint, read_columns
from dif_widgets.datasets import EXAMPLES
from dif_widgets.errors import DIFError
from dif_widgets.files import PathLike, check_destination, ending, expanded, is_protected, unused, write_whole
from dif_widgets.present import code
from dif_widgets.present.blocks import MIME_TYPE, Json, as_bundle
from dif_widgets.present.charts import renderer
from dif_widgets.present.outline import builders, title_of
from dif_widgets.present.report import ReportOptions, drawn_sections, report_content
from dif_widgets.workflows.outcome import Outcome

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
COPY_REMARK = (
    "# This file is a copy of the respondents' rows, for the columns used. Share it only as you would the data.\n"
)


def _cell(source: str, bundle: Json) -> nbformat.NotebookNode:
    return new_code_cell(source, outputs=[new_output("display_data", bundle)])


def report_notebook(result: Outcome, options: ReportOptions) -> nbformat.NotebookNode:
    return new_notebook(cells=[_cell("", {MIME_TYPE: report_content(result, options)})])


def rerun_notebook(result: Outcome, loading: str) -> bytes:
    spec = code.describing(type(result.spec), result.spec.options())
    cells = [new_code_cell(f"import dif_widgets as dw\n\n{loading}\n{spec}\nresult = spec.fit(data)")]
    for section in drawn_sections(result, builders(result)):
        cells.append(_cell(f"result.section({code.literal(section['name'])})", as_bundle({"sections": [section]})))
    notebook = new_notebook(cells=cells, metadata={"title": title_of(result), "kernelspec": KERNEL})
    return nbformat.writes(notebook).encode()


def write_notebook(result: Outcome, path: PathLike) -> Path:
    """The notebook holds no rows. Data that cannot be read again from their source go in a file beside it."""
    target, responses = expanded(path), result.responses
    ending(target, ".ipynb")
    check_destination(target)
    renderer.warm_up()
    source, columns = source_of(responses.data), list(responses.given_columns)
    if not needs_a_copy(result):
        return write_whole(target, rerun_notebook(result, code.loading(source, target.parent, columns)))
    copy = target.with_name(f"{target.stem} data {responses.fingerprint}.parquet")
    if is_protected(copy):
        copy = unused(copy)
    content = rerun_notebook(result, COPY_REMARK + code.loading(Source(path=str(copy.resolve())), target.parent))
    write_whole(copy, _used_columns(result))
    return write_whole(target, content)


def needs_a_copy(result: Outcome) -> bool:
    """Whether a notebook that reruns the analysis needs the respondents' rows written beside it."""
    return not _still_gives(source_of(result.responses.data), result)


def _still_gives(source: Source, result: Outcome) -> bool:
    """pandas carries the source through filtering and recoding, so it has to be checked."""
    try:
        if source.get("example") in EXAMPLES:
            data = EXAMPLES[source["example"]](**source["options"])
        elif "path" in source:
            data = read_data(source["path"], columns=list(result.responses.given_columns), **source["options"])
        else:
            return False
        columns = read_columns(result.spec, one_row_each(result.spec, data))
        return fingerprint(list(columns.values())) == result.responses.fingerprint
    except DIFError:
        return False


def _used_columns(result: Outcome) -> bytes:
    columns, buffer = result.responses.given_columns, io.BytesIO()
    frame = pd.DataFrame({name: column.storable for name, column in columns.items()})
    attach(frame, {name: column.entry for name, column in columns.items()}, Source()).to_parquet(buffer, index=False)
    return buffer.getvalue()
