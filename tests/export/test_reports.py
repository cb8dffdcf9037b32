import base64
import re
import subprocess
import sys
import zipfile
from html import unescape
from pathlib import Path

import nbformat
import numpy as np
import openpyxl
import pandas as pd
import pypdf
import pytest
import vl_convert

import dif_widgets as dw
from dif_widgets.export.exporters import HTMLReport, PDFReport
from dif_widgets.present.document.blocks import Verdict
from tests import designs
from tests.cases import AWKWARD, AWKWARD_LEVELS, CASES, case
from tests.helpers import page_text, paper_parts, pdf_pages


def charts(html):
    return [base64.b64decode(found).decode() for found in re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', html)]


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_both_reports_open_with_the_answer(name):
    result = case(name)
    text = page_text(result.to_report("report.html").read_text(encoding="utf-8"))
    answer = next(block.headline for block in result.section("answer").blocks if isinstance(block, Verdict))
    assert answer in text[:2500]
    assert answer in pdf_pages(result.to_report("report.pdf"))[0]
    assert not re.search(r"\b(nan|None|inf)\b", text)


@pytest.mark.slow
def test_the_html_report_is_self_contained(writing_result):
    html = writing_result.to_report("report.html", title="Wave 2").read_text(encoding="utf-8")
    assert re.findall(r"<h[12]>(.*?)</h", html)[:4] == ["Wave 2", "The answer", "Data", "Method"]
    assert len(charts(html)) == html.count("<img") == html.count(' alt="') == 7
    assert not re.search(r"<script|<link|https?:", html)


def test_the_pdf_is_tagged_and_numbered(survey_result):
    path = survey_result.to_report("report.pdf")
    assert "/StructTreeRoot" in pypdf.PdfReader(path).root_object
    pages = pdf_pages(path)
    assert f"1 / {len(pages)}" in pages[0]
    assert "Figure 1." in pages[0]


@pytest.mark.slow
def test_users_text_stays_text():
    result = case("awkward names")
    html = result.to_report("report.html", title='#read("x") <u>').read_text(encoding="utf-8")
    pdf = "".join(pdf_pages(result.to_report("report.pdf"))).replace(" ", "")
    drawn = unescape("".join(charts(html)))
    for name in (*AWKWARD.values(), *AWKWARD_LEVELS.values()):
        assert name in page_text(html)
        assert name.replace(" ", "") in pdf
    assert not re.search(r"<b>|<u>|</script>", html)
    assert [name for name in (*AWKWARD_LEVELS.values(), AWKWARD["write"], AWKWARD["ses"]) if name not in drawn] == []


def test_a_character_that_no_font_has_is_named(survey_result):
    with pytest.raises(dw.ExportError, match="No font on this computer can print"):
        survey_result.to_report("report.pdf", title="\U0010fffd")


def test_exported_tables_hold_no_formulas():
    table = pd.read_csv(case("awkward names").to_csv("tests.csv"))
    assert set(table["focal"]) == {"'" + AWKWARD_LEVELS["male"]}
    assert table["estimate"].min() < 0


@pytest.mark.slow
def test_reports_hold_no_rows_and_do_not_grow_with_them():
    sizes = []
    for people in (3000, 30000):
        spec, data = designs.exam(np.random.default_rng(0), people=people)
        html = spec.fit(data.assign(name="Secret name")).to_report("report.html").read_text(encoding="utf-8")
        assert "Secret name" not in html + "".join(charts(html))
        sizes.append(len(html))
    assert sizes[1] < 1.1 * sizes[0]


def test_a_failed_export_leaves_the_old_file(survey_result, monkeypatch):
    def disk_full(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    Path("report.html").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", disk_full)
    with pytest.raises(dw.ExportError, match="No space left"):
        survey_result.to_report("report.html")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("report.html", "old")]


@pytest.mark.parametrize(
    ("name", "message"), [("report.doc", r"\.html, \.pdf or \.docx"), ("no/report.html", "folder does not exist")]
)
def test_bad_report_names_are_refused(survey_result, name, message):
    with pytest.raises(dw.ExportError, match=message):
        survey_result.to_report(name)


@pytest.mark.slow
def test_nbconvert_exports_a_notebook_with_the_users_own_commentary(survey_result):
    notebook = nbformat.read(survey_result.to_notebook("analysis.ipynb"), 4)
    notebook.cells.append(
        nbformat.v4.new_markdown_cell("### Remarks\n\nWe **agree**: `a` <script>#b</script>\n\n- one\n\n> so")
    )
    nbformat.write(notebook, "analysis.ipynb")
    for exporter in ("DIF_report_HTML", "DIF_report_PDF"):
        subprocess.run(
            [sys.executable, "-m", "nbconvert", "--to", exporter, "analysis.ipynb"], check=True, capture_output=True
        )
    html = Path("analysis.html").read_text(encoding="utf-8")
    assert "<strong>agree</strong>" in html
    assert "<script>" not in html
    assert "import dif_widgets" not in html
    assert "Remarks We agree: a • one so" in pdf_pages("analysis.pdf")[-1]


def test_a_notebook_saved_in_format_1_still_exports():
    notebook = nbformat.read(Path(__file__).with_name("notebook_v1.json"), 4)
    assert "DIF is detectable, but negligible." in HTMLReport().from_notebook_node(notebook)[0]
    assert PDFReport().from_notebook_node(notebook)[0].startswith(b"%PDF")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["negligible", "poor balance", "untestable", "screen", "ordinal groups"])
def test_a_stakeholders_report_is_two_or_three_pages_without_the_tables(name):
    pages = pdf_pages(case(name).to_report("report.pdf", audience="stakeholder"))
    assert 2 <= len(pages) <= 3
    assert "How this was checked" in " ".join(pages)
    assert not re.search("AIC|χ²|Fingerprint", " ".join(pages), re.IGNORECASE)


def test_the_cover_and_the_comments_can_be_set(survey_result):
    Path("logo.png").write_bytes(
        vl_convert.svg_to_png('<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"/>')
    )
    options = {
        "author": "The <b>team</b>",
        "organisation": "Exams #unit",
        "comments": "First.\n\nSecond $x$.",
        "logo": "logo.png",
    }
    html = survey_result.to_report("report.html", **options).read_text(encoding="utf-8")
    path = survey_result.to_report("report.pdf", paper="letter", **options)
    for text in (page_text(html), " ".join(pdf_pages(path))):
        assert "The <b>team</b> · Exams #unit" in text
        assert "The analyst's comments First. Second $x$." in text
    first = pypdf.PdfReader(path).pages[0]
    assert (first.mediabox.width, len(first.images), html.count('alt="Logo"')) == (612, 1, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"logo": b"text"}, "PNG, JPEG or SVG"),
        ({"audience": "board"}, "“stakeholder”"),
        ({"organization": "x"}, "“organisation”"),
    ],
)
def test_bad_report_options_are_named(survey_result, options, message):
    with pytest.raises(dw.DIFError, match=message):
        survey_result.to_report("report.html", **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "sources"),
    [
        ("negligible", ["arXiv:2408.13702", "Swanson"]),
        ("screen", ["Holland", "Kulick", "Li, H.-H.", "Chalmers", "Lord", "Raju, N. S. (1990)", "Thissen"]),
    ],
)
def test_each_method_is_credited(name, sources):
    references = " ".join(paper_parts(case(name))["References"])
    assert [source for source in sources if source not in references] == []


def test_every_citation_has_its_reference(writing_result):
    parts = paper_parts(writing_result)
    assert (
        re.findall(r", (\d{4})\)", " ".join(parts["Method"]))
        == re.findall(r"\((\d{4})\)", " ".join(parts["References"]))
        == ["2020", "2006", "2007"]
    )


def test_the_workbook_holds_numbers_and_no_formulas():
    book = openpyxl.load_workbook((result := case("awkward names")).to_excel("tables.xlsx"))
    assert {"verdicts", "tests", "balance", "models", "sensitivity"} <= set(book.sheetnames)
    assert {cell.data_type for sheet in book for cells in sheet.iter_rows() for cell in cells} == {"s", "n"}
    assert [book["tests"][name].value for name in ("B2", "I2")] == [
        AWKWARD_LEVELS["male"],
        pytest.approx(result.tests["estimate"][0]),
    ]


@pytest.mark.slow
def test_charts_come_as_svg_and_png(writing_result):
    with zipfile.ZipFile(writing_result.to_charts("charts.zip")) as archive:
        assert len(archive.namelist()) == 14
        assert (archive.read("love.png")[1:4], archive.read("love.svg")[:4]) == (b"PNG", b"<svg")


def test_the_matched_data_can_be_written(writing_result):
    matched = pd.read_csv(writing_result.to_csv("matched.csv", "matched_data"))
    assert (len(matched), matched["subclass"].nunique()) == (1450, writing_result.matching.subclass.max())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("exporter", "template", "addition"),
    [("DIF_report_HTML", "index.html.j2", "<p>House rules</p>"), ("DIF_report_PDF", "index.typ.j2", "House rules")],
)
def test_a_template_can_be_extended(survey_result, exporter, template, addition):
    Path(f"house.{template}").write_text(
        f'{{% extends "{template}" %}}{{% block title %}}{{{{ super() }}}}\n{addition}{{% endblock %}}'
    )
    command = [sys.executable, "-m", "nbconvert", "--to", exporter, "--template-file", f"house.{template}"]
    subprocess.run([*command, survey_result.to_notebook("analysis.ipynb")], check=True, capture_output=True)
    text = pdf_pages("analysis.pdf")[0] if "PDF" in exporter else Path("analysis.html").read_text(encoding="utf-8")
    assert "House rules" in text
    assert "DIF is detectable" in text


def test_a_logo_that_cannot_be_found_is_named(writing_result):
    with pytest.raises(dw.ExportError, match="Could not read the logo ~logo"):
        writing_result.to_report("report.html", logo="~logo.png")
