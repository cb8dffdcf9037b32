"""The pieces of Word's XML that python-docx has no call for. Users' text enters only through `write` and `picture`."""

import io
import re

from docx.document import Document
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Emu, Pt
from docx.table import _Cell
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from dif_widgets.export.characters import WORD_BULLETS

Container = Document | _Cell
LIST_INDENT = 360  # in twentieths of a point
TALLEST_PICTURE = Pt(580)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text).translate(WORD_BULLETS)


def element(tag: str, *children: BaseOxmlElement, **attributes: object) -> BaseOxmlElement:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def shading(colour: str) -> BaseOxmlElement:
    return element("shd", val="clear", color="auto", fill=colour)


def paragraph(container: Container, text: str = "", style: str | None = None) -> Paragraph:
    return styled(container.add_paragraph(), text, style)


def styled(line: Paragraph, text: str, style: str | None) -> Paragraph:
    line._p.style = style  # by its id: finding a style by its name takes most of the time for a long table
    if text:
        write(line, text)
    return line


def write(line: Paragraph, text: str, style: str | None = None) -> Run:
    run = line.add_run(printable(text))
    if style:
        run._r.style = style
    return run


def field(line: Paragraph, instruction: str, shown: str) -> None:
    """Add a number that Word keeps up to date, such as a page's or a table's."""
    line.add_run()._r.append(element("fldChar", fldCharType="begin"))
    code = element("instrText")
    code.text = instruction
    line.add_run()._r.append(code)
    line.add_run()._r.append(element("fldChar", fldCharType="separate"))
    line.add_run(shown)
    line.add_run()._r.append(element("fldChar", fldCharType="end"))


def picture(line: Paragraph, content: bytes, alt: str, width: float, tallest: int = TALLEST_PICTURE) -> Run:
    """Add a PNG or JPEG with its description, at this width in EMU, or narrower if it would be too tall."""
    run = line.add_run()
    shape = run.add_picture(io.BytesIO(content), width=Emu(max(int(width), 1)))
    if shape.height > tallest:
        shape.width, shape.height = Emu(shape.width * tallest // shape.height), Emu(tallest)
    shape._inline.attrib.update(dict.fromkeys(("distL", "distR", "distT", "distB"), "0"))  # LibreOffice adds margins
    shape._inline.docPr.set("descr", printable(alt))
    return run


def new_list(document: Document, depth: int = 0, start: int | None = None) -> int:
    """Define a list, with bullets unless it has a `start`, and return its id for `list_item`."""
    numbering = document.part.numbering_part.element
    number = len(numbering.num_lst) + 1
    level = element(
        "lvl",
        element("start", val=1 if start is None else start),
        element("numFmt", val="bullet" if start is None else "decimal"),
        element("lvlText", val="•" if start is None else "%1."),
        element("pPr", element("ind", left=LIST_INDENT * (depth + 1), hanging=LIST_INDENT - 60)),
        ilvl=0,
    )
    numbering.insert(number - 1, element("abstractNum", level, abstractNumId=number))  # these precede every w:num
    return numbering.add_num(number).numId


def list_item(line: Paragraph, list_id: int) -> None:
    numbered = line._p.get_or_add_pPr().get_or_add_numPr()
    numbered.get_or_add_ilvl().val, numbered.get_or_add_numId().val = 0, list_id
