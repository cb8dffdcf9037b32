"""How tables fall on a PDF's pages."""

from itertools import pairwise
from pathlib import Path

import nbformat
import pandas as pd
import pypdf
import pytest

import dif_widgets as dw
from dif_widgets.export.exporters import PDFReport
from dif_widgets.present.document.blocks import Section, as_bundle
from dif_widgets.present.document.tables import Table
from dif_widgets.workflows.screen.registry import METHODS
from tests import samples
from tests.helpers import pdf_pages

# No word of this font's bold is narrower, in sizes of the font for each letter.
NARROWEST_LETTER = 0.42


def typeset(*tables):
    shown = as_bundle({"sections": [Section("tables", "Tables", tables).to_json()]})
    cell = nbformat.v4.new_code_cell(outputs=[nbformat.v4.new_output("display_data", shown)])
    Path("tables.pdf").write_bytes(PDFReport().from_notebook_node(nbformat.v4.new_notebook(cells=[cell]))[0])
    return "tables.pdf"


@pytest.mark.slow
def test_a_note_is_on_the_page_of_its_tables_last_row():
    def table(size):
        frame = pd.DataFrame({"Item": [f"row{size}x{at}." for at in range(1, size + 1)], "Size": 1})
        return Table(name="t", caption="Sizes", frame=frame, note=f"note{size}. " + "It runs on for a while. " * 25)

    sizes = range(12, 45)
    pages = pdf_pages(typeset(*map(table, sizes)))
    for size in sizes:
        (page,) = (page for page in pages if f"note{size}." in page)
        assert f"row{size}x{size}." in page


def test_no_heading_prints_over_the_next():
    titles = ["Item", *(method.title.split()[0] + str(at) for at, method in enumerate(METHODS.values()))]
    frame = pd.DataFrame([["Q1", *["moderate"] * len(METHODS)]], columns=titles)
    starts = {}

    def note(text, page_matrix, text_matrix, font, size):
        starts[text.strip()] = (page_matrix[4] + text_matrix[4], size)

    path = typeset(Table(name="t", caption="Agreement", frame=frame, text_columns=len(titles)))
    pypdf.PdfReader(path).pages[0].extract_text(visitor_text=note)
    for title, following in pairwise(titles):
        (left, size), (right, _) = starts[title], starts[following]
        assert right - left > len(title) * size * NARROWEST_LETTER


def test_a_few_rows_of_long_comments_run_over_pages():
    frame = pd.DataFrame({"Item": list("ABCDEF"), "Comment": [f"{'Much to say. ' * 120}end{at}" for at in range(6)]})
    pages = pdf_pages(typeset(Table(name="t", caption="Decisions", frame=frame, text_columns=2)))
    assert "end0" in pages[0]
    assert "end5" not in pages[0]
    assert "end5" in pages[-1]


@pytest.mark.slow
def test_a_stakeholders_audit_dwells_only_on_what_is_flagged():
    spec = dw.ItemScreen(items=["N1", "N2", "N3", "N4", "N5"], group=["gender", "band"])
    pages = pdf_pages(spec.fit(samples.neuroticism()).to_report("report.pdf", audience="stakeholder"))
    assert len(pages) <= 3
    assert "“N5” by the" in " ".join(pages)
