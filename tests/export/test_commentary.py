"""A notebook's own Markdown, in both reports."""

import base64
import io
from pathlib import Path

import nbformat
import pypdf
import pytest
from bs4 import BeautifulSoup
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from dif_widgets.export.exporters import HTMLReport, PDFReport
from tests.helpers import page_text, pdf_pages


class Exported:
    def __init__(self, source, new_cell=nbformat.v4.new_markdown_cell, **fields):
        Path("notes").mkdir(exist_ok=True)
        nbformat.write(nbformat.v4.new_notebook(cells=[new_cell(source, **fields)]), "notes/n.ipynb")
        self.html = HTMLReport().from_filename("notes/n.ipynb")[0]
        self.page = BeautifulSoup(self.html, "html.parser").select_one(".dif-commentary")
        Path("n.pdf").write_bytes(PDFReport().from_filename("notes/n.ipynb")[0])
        self.pdf = pypdf.PdfReader("n.pdf")
        self.pdf_text = " ".join(pdf_pages("n.pdf"))

    def tagged(self, kind):
        """The PDF's structure elements of one kind."""

        def walk(node):
            node = node.get_object()
            if isinstance(node, list):
                for child in node:
                    yield from walk(child)
            elif isinstance(node, dict):
                yield node
                if "/K" in node:
                    yield from walk(node["/K"])

        return [node for node in walk(self.pdf.root_object["/StructTreeRoot"]) if node.get("/S") == f"/{kind}"]


def png():
    buffer = io.BytesIO()
    Image.new("RGB", (40, 20), "red").save(buffer, "png")
    return buffer.getvalue()


@pytest.mark.parametrize(
    "source",
    [
        "| a | b |\n|---|--:|\n| 1 | 2 |\n| 3 | 4 |",
        "Right after a line\n| a | b |\n|---|--:|\n| 1 | 2 |\n| 3 | 4 |",
        "a | b\n--|--\n1 | 2\n3 | 4",
        "| a | b |\n|---|---|\n| 1 | $|d|$ |\n| 3 |",
        "| a | b |\n|---|---|\n| 1 | 2 | cut |\n| 3 | 4",
        "- In a list\n\n  | a | b |\n  |---|---|\n  | 1 | 2 |\n  | 3 | 4 |",
        "<table><tr><th>a<th>b<tr><td>1<td>2<tr><td>3<td>4</table>",
    ],
)
def test_tables(source):
    report = Exported(source)
    assert [len(report.page.select(tag)) for tag in ("th", "td")] == [2, 4]
    assert [len(report.tagged(tag)) for tag in ("TH", "TD")] == [2, 4]
    assert "|" not in report.pdf_text


def test_formulas_are_typeset_and_keep_their_source_as_a_description():
    report = Exported(
        "$\\chi^2 < 3$ costs \\$5 or \\$6, `$x$`\n\n$$\\frac{a}{b}$$\n\n<div>$y$</div>\n\n$\\nosuch$ $\\frac{$"
    )
    formulas = ["\\chi^2 < 3", "\\frac{a}{b}", "y"]
    assert [image["alt"] for image in report.page.select("img")] == formulas
    assert [figure["/Alt"] for figure in report.tagged("Figure")] == formulas
    for text in (report.page.get_text(), report.pdf_text):
        assert "costs $5 or $6, $x$" in text
        assert "\\nosuch" in text
        assert "\\chi" not in text


def test_images_come_from_beside_the_notebook_and_from_attachments():
    Path("notes").mkdir()
    Path("notes/my plot.png").write_bytes(png())
    report = Exported(
        '![A plot](my%20plot.png) ![](attachment:image.png) <img src="my plot.png" width="50%">',
        attachments={"image.png": {"image/png": base64.b64encode(png()).decode()}},
    )
    assert [image["src"][:15] for image in report.page.select("img")] == ["data:image/png;"] * 3
    assert [figure["/Alt"] for figure in report.tagged("Figure")] == ["A plot", "image.png", "my plot.png"]


@pytest.mark.parametrize(
    ("address", "reason"),
    [
        ("absent.png", "no such file"),
        ("attachment:absent.png", "no such attachment"),
        ("../outside.png", "outside the notebook's folder"),
        ("https://example.org/a.png", "nothing from the web"),
        ("n.ipynb", "could not be read"),
        ("data:image/png;base64,AAAA", "could not be read"),
    ],
)
def test_an_image_that_cannot_be_shown_says_why(address, reason):
    Path("outside.png").write_bytes(png())
    report = Exported(f"![Plot]({address})")
    assert not report.page.img
    assert reason in report.page.get_text()
    assert reason in report.pdf_text


def test_links_entities_lists_and_inline_html():
    report = Exported("[ETS](https://example.org/?a=1&b=2) &amp; &copy; <b>x</b>\n\n3. c\n4. d\n    - e")
    assert report.page.a["href"] == report.pdf.pages[0]["/Annots"][0]["/A"]["/URI"] == "https://example.org/?a=1&b=2"
    assert (report.page.ol["start"], report.page.select_one("ol ul").text.strip()) == ("3", "e")
    assert "ETS & © x 3. c 4. d • e" in report.pdf_text


@pytest.mark.parametrize(
    "source",
    [
        "<!-- SECRET -->",
        "It costs $5 <!-- SECRET $6 --> in all",
        "Text <!-- two\n\nSECRET paragraphs -->",
        "<!-- never closed SECRET",
        "<script>SECRET</script><style>SECRET</style>",
        '<p onclick="SECRET">a</p> <a href="javascript:SECRET">b</a>\n\n[c](data:text/html,SECRET)',
        '<iframe src="SECRET"></iframe><p style="background: url(SECRET)">a</p>',
    ],
)
def test_comments_and_scripts_do_not_pass(source):
    report = Exported(source)
    assert "SECRET" not in report.html + report.pdf_text


def test_code_and_raw_cells_stay_as_typed():
    typed = '<script>#read("x")</script> <!-- a -->'
    for report in (Exported(f"`{typed}`"), Exported(f"```\n{typed}\n```"), Exported(typed, nbformat.v4.new_raw_cell)):
        assert report.page.get_text().strip() == typed
        assert typed in report.pdf_text


def test_a_tagged_cell_is_left_out():
    report = Exported("SECRET", metadata={"tags": ["remove-cell"]})
    assert "SECRET" not in report.html + report.pdf_text


def test_odd_headings_and_pasted_symbols_still_give_a_tagged_pdf():
    report = Exported("#\n\n#### Deep\n\n###### Deeper\n\n#### $x$\n\n#### Deep\n\n\uf0b7 Word\ufeff \U0010fffd")
    assert [len(report.tagged(tag)) for tag in ("H1", "H2", "H3")] == [2, 1, 0]
    assert "• Word [?]" in report.pdf_text
    assert "• Word" in report.page.get_text()
    assert b"pdfuaid" in report.pdf.root_object["/Metadata"].get_data()


def test_a_notebook_without_results_says_so(survey_result):
    report = Exported("Only words.")
    assert "holds no results" in page_text(report.html)
    assert "holds no results" in report.pdf_text
    assert "holds no results" not in HTMLReport().from_filename(str(survey_result.to_notebook("full.ipynb")))[0]


PIECES = [
    *("\n", "\n\n", " ", "word", "# ", "### ", "- ", "1. ", "> ", "    ", "**", "*", "`", "```", "---", "$", "$$"),
    *("$x^2$", "$\\,$", "\\begin{align}a&=b\\end{align}", "| a | b |\n|--|--|\n", "|", "[", "](https://example.org)"),
    *("![](a.png)", "<img src=a.png width=0>", "<img src=a.png height=9999>", "<a href='https://example.org'>", "</a>"),
    *("<table><tr>", "<th>", "<td rowspan=3>", "<td colspan=2>", "<tr>", "</table>", "<ul>", "<li>", "<h2>", "<br>"),
    *("<sup>", "<center>", "<font color=red>", "<div class=alert>", "<pre>", "<code>", "<mark>", "<u>", "<hr>"),
    *("🚀", "👍🏽", "\u200d", "\ufe0f", "\uf0b7", "\x0c", "\xa0", "\xad", "\\", '"', "#", "&#0;"),
    *("<code data-formula=x>", "https://example.org/a_very_long_address_that_must_break_somewhere", "<p align=right>"),
]


@pytest.mark.slow
@settings(max_examples=40, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), min_size=4, max_size=25))
def test_any_markdown_exports(pieces):
    Path("notes").mkdir(exist_ok=True)
    Path("notes/a.png").write_bytes(png())
    assert "Opening words" in Exported("Opening words\n\n" + "".join(pieces)).pdf_text
