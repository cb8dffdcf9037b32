"""The report in Word."""

import base64
import io
import zipfile
from pathlib import Path

import docx
import nbformat
import pytest
from docx.table import Table
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

import dif_widgets as dw
from dif_widgets.export.exporters import WordReport
from dif_widgets.present.report import ReportOptions, report_content
from tests import samples
from tests.cases import AWKWARD, AWKWARD_LEVELS, case

LOGO = b'<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"><rect width="90" height="30"/></svg>'


def in_style(document, *names):
    return [line.text for line in document.paragraphs if line.style.name in names]


def all_text(document):
    return "".join(document.element.xpath("//w:t/text()"))


def exported(*sources, **fields):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(one, **fields) for one in sources])
    return docx.Document(io.BytesIO(WordReport().from_notebook_node(notebook)[0]))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tasks", "ordinal groups", "screen of ratings", "raters"])
def test_word_has_the_same_outline_with_real_headings_tables_and_captions(name):
    result = case(name)
    document = docx.Document(result.to_report("report.docx"))
    sections = report_content(result.outcome, ReportOptions())["sections"]
    blocks = [block for section in sections for block in section["blocks"]]
    tables, figures = ([block for block in blocks if block["type"] == kind] for kind in ("table", "figure"))
    assert in_style(document, "Heading 1") == [section["title"] for section in sections]
    assert in_style(document, "Table Caption") == [f"Table {n}. {one['caption']}" for n, one in enumerate(tables, 1)]
    assert in_style(document, "Caption") == [f"Figure {n}. {one['caption']}" for n, one in enumerate(figures, 1)]
    assert document.element.xpath("//wp:docPr/@descr") == [figure["alt"] for figure in figures]
    for written, table in zip(document.tables, tables, strict=True):
        heads = len(written._tbl.xpath(".//w:tblHeader"))
        rows = [[cell.text for cell in row.cells] for row in written.rows[heads - 1 :]]
        assert rows == [table["header"], *(row if any(row[1:]) else row[:1] * len(row) for row in table["rows"])]
    said = all_text(document)
    assert [block["text"] for block in blocks if block["type"] == "text" and block["text"] not in said] == []
    used = document.element.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val | //w:tblStyle/@w:val")
    assert set(used) <= {style.style_id for style in document.styles}


@pytest.mark.slow
def test_an_audits_grid_keeps_its_colours():
    spec = dw.ItemScreen(items=["N1", "N2", "N3", "N4", "N5"], group=["gender", "band"])
    report = docx.Document(spec.fit(samples.neuroticism()).to_report("report.docx", audience="stakeholder"))
    marked = [
        cell for table in report.tables for row in table.rows for cell in row.cells if cell.text[:1] in ("▲", "▼", "◆")
    ]
    assert marked
    assert all(cell._tc.xpath("w:tcPr/w:shd") for cell in marked)


@pytest.mark.slow
def test_the_cover_and_the_users_text_stay_text():
    title = "<w:p/> & \x00 {PAGE} " + "long " * 60
    options = {"title": title, "author": "The <b>team</b>", "logo": LOGO, "paper": "letter"}
    document = docx.Document(case("awkward names").to_report("report.docx", **options))
    assert in_style(document, "Title") == [title.replace("\x00", " ")]
    assert (document.core_properties.author, document.sections[0].page_width.inches) == ("The <b>team</b>", 8.5)
    assert document.element.xpath("//wp:docPr/@descr")[0] == "Logo"
    assert [name for name in (*AWKWARD.values(), *AWKWARD_LEVELS.values()) if name not in all_text(document)] == []


def test_a_rerun_gives_the_same_file(survey_result):
    for _ in range(2):
        path = survey_result.to_report("report.docx", audience="stakeholder")
    assert list(Path().iterdir()) == [Path("report.docx")]
    with zipfile.ZipFile(path) as archive:
        assert {part.date_time[0] for part in archive.infolist()} == {1980}


def test_a_logo_that_is_no_image_is_named(survey_result):
    with pytest.raises(dw.ExportError, match="The logo cannot be used"):
        survey_result.to_report("report.docx", audience="stakeholder", logo=b"\x89PNG and no more")


def test_a_notebook_saved_in_format_1_exports_to_word():
    notebook = nbformat.read(Path(__file__).with_name("notebook_v1.json"), 4)
    content, resources = WordReport().from_notebook_node(notebook)
    assert "DIF is detectable, but negligible." in all_text(docx.Document(io.BytesIO(content)))
    assert resources["output_extension"] == ".docx"


def test_commentary_becomes_words_own_parts():
    photo = io.BytesIO()
    Image.new("RGB", (40, 20), "red").save(photo, "png")
    document = exported(
        "### Remarks\n\nWe **agree** on $x^2$, see [this](https://example.org).<script>no</script>",
        "3. three\n4. four\n   - inner\n\n![A red box](attachment:a.png)",
        "<table><tr><th colspan=2>Both<tr><td rowspan=2>a<td>b<tr><td>c</table>",
        attachments={"a.png": {"image/png": base64.b64encode(photo.getvalue()).decode()}},
    )
    assert "This notebook holds no results" in all_text(document)
    assert in_style(document, "Heading 1") == ["Remarks"]
    line = next(line for line in document.paragraphs if line.text.startswith("We"))
    assert line.text.strip() == "We agree on , see this."
    assert [run.text for run in line.runs if run.bold] == ["agree"]
    assert [link.url for link in line.hyperlinks] == ["https://example.org"]
    assert [text.strip() for text in in_style(document, "List Paragraph")] == ["three", "four", "inner"]
    assert document.part.numbering_part.element.xpath("//w:start/@w:val") == ["3", "1"]
    assert document.element.xpath("//wp:docPr/@descr") == ["x^2", "A red box"]
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == [
        ["Both", "Both"],
        ["a", "b"],
        ["a", "c"],
    ]


PIECES = [
    *(f"<{tag}>" for tag in ("table", "tr", "td", "th", "td rowspan=3", "td colspan=2", "ul", "ol", "li", "h2", "pre")),
    *("</table>", "</ul>", "<caption>", "<blockquote>", "<a href='https://a.b/\x01 c'>", "<mark>", "<sub>", "<hr>"),
    *("<br>", "\n\n", "- ", "\x0b", "word"),
]


@pytest.mark.slow
@settings(max_examples=60, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_commentary_keeps_its_words_and_leaves_every_cell_ending_in_a_paragraph(source):
    document = exported(source)
    assert all_text(document).count("word") == source.count("word")
    assert not document.element.xpath("//w:tc[not(*[last()][self::w:p])]")  # which Word calls corrupt
    assert all(table.rows for table in document.iter_inner_content() if isinstance(table, Table))
