"""An empty report with its styles, cover and footer, and the finished file."""

import io
import zipfile
from datetime import datetime
from pathlib import Path

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Cm, Emu, Inches, Mm

from dif_widgets.errors import ExportError
from dif_widgets.export import pictures
from dif_widgets.present.charts import renderer
from dif_widgets.present.document.blocks import Json

from .markup import element, field, paragraph, picture, printable, shading, styled, write

PAPERS = {"a4": (Mm(210), Mm(297)), "letter": (Inches(8.5), Inches(11))}
TONES = {"clear": "1B8A6B", "flag": "D1491A", "unsure": "C98A00", "caution": "C98A00", "info": "1876B8"}
MAX_PROPERTY_LETTERS = 255
WORD_2013 = 15  # an earlier version opens in “Compatibility Mode”


def tint(tone: str, strength: float) -> str:
    return bytes(round(255 - (255 - channel) * strength) for channel in bytes.fromhex(TONES[tone])).hex().upper()


def panel_style(tone: str) -> str:
    return f"Panel{tone.capitalize()}"


def text_width(document: Document) -> int:
    page = document.sections[0]
    return (page.page_width or 0) - (page.left_margin or 0) - (page.right_margin or 0)


def as_bitmap(image: bytes) -> bytes:
    """Return a picture as PNG or JPEG, which every version of Word shows."""
    return renderer.to_png(image.decode()) if image.startswith(b"<") else image


def new_document(cover: Json) -> Document:
    document = docx.Document()
    _replace_defaults(document)
    page = document.sections[0]
    page.page_width, page.page_height = PAPERS[cover["paper"]]
    page.left_margin = page.right_margin = page.bottom_margin = Cm(2.1)
    page.top_margin, page.footer_distance = Cm(1.9), Cm(1.1)
    _describe(document, cover)
    _title(document, cover)
    _footer(document, cover["title"])
    return document


def as_bytes(document: Document) -> bytes:
    """Return the file. Its parts carry no time, so that a rerun gives the same bytes."""
    timed, timeless = io.BytesIO(), io.BytesIO()
    document.save(timed)
    with zipfile.ZipFile(timed) as parts, zipfile.ZipFile(timeless, "w") as archive:
        for name in parts.namelist():
            archive.writestr(zipfile.ZipInfo(name), parts.read(name), zipfile.ZIP_DEFLATED)
    return timeless.getvalue()


def _replace_defaults(document: Document) -> None:
    """Put our styles in place of those of python-docx's blank document, and drop its lists and its thumbnail."""
    ours = parse_xml(Path(__file__).with_name("styles.xml").read_bytes())
    document.styles.element[:] = [*ours, *map(_panel, TONES)]
    document.part.numbering_part.element[:] = []
    for links in (document.part.package.rels, document.part.rels):
        for key, link in list(links.items()):
            if link.reltype == RELATIONSHIP_TYPE.THUMBNAIL or link.reltype.endswith("stylesWithEffects"):
                del links[key]
    for setting in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        setting.set(qn("w:val"), str(WORD_2013))


def _panel(tone: str) -> BaseOxmlElement:
    """Define the style of a verdict or a notice. Borders in the colour of its shading serve as padding."""
    fill = tint(tone, 0.09)
    borders = (
        element(
            side, val="single", sz=24 if side == "left" else 4, space=6, color=TONES[tone] if side == "left" else fill
        )
        for side in ("top", "left", "bottom", "right")
    )
    layout = [element("keepLines"), element("pBdr", *borders), shading(fill)]
    layout += [element("spacing", before=80, after=80), element("ind", left=180, right=130)]
    return element(
        "style",
        element("name", val=f"Panel {tone.capitalize()}"),
        element("basedOn", val="Normal"),
        element("next", val="Normal"),
        element("pPr", *layout),
        type="paragraph",
        customStyle=1,
        styleId=panel_style(tone),
    )


def _describe(document: Document, cover: Json) -> None:
    about = document.core_properties
    about.title, about.author = (printable(cover[name])[:MAX_PROPERTY_LETTERS] for name in ("title", "author"))
    about.comments, about.last_modified_by, about.language = "", "", "en-GB"
    about.created = about.modified = datetime.fromisoformat(cover["date"])


def _title(document: Document, cover: Json) -> None:
    if logo := cover["logo"]:
        try:
            image = pictures.image(f"data:{logo['type']};base64,{logo['base64']}", Path(), {})
        except pictures.NoPictureError as reason:
            raise ExportError(f"The logo cannot be used: {reason}.", "logo") from reason
        line = paragraph(document)
        line.alignment = WD_ALIGN_PARAGRAPH.RIGHT
        picture(line, as_bitmap(image.content), "Logo", Cm(3.6), tallest=Cm(1.4))
    paragraph(document, cover["title"], "Title")
    paragraph(document, " · ".join(filter(None, [cover["author"], cover["organisation"], cover["date"]])), "Subtitle")


def _footer(document: Document, title: str) -> None:
    line = styled(document.sections[0].footer.paragraphs[0], f"{title}\t", "Footer")
    line.paragraph_format.tab_stops.add_tab_stop(Emu(text_width(document)), WD_TAB_ALIGNMENT.RIGHT)
    field(line, "PAGE", "1")
    write(line, " / ")
    field(line, "NUMPAGES", "1")
