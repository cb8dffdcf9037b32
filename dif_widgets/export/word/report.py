"""A report's sections in Word, block by block."""

import re
from collections import Counter
from itertools import zip_longest

from docx.shared import Pt

from dif_widgets.present.charts import renderer
from dif_widgets.present.document.blocks import Json

from .document import new_document, panel_style, text_width
from .markup import field, list_item, new_list, paragraph, picture, write
from .tables import add_table

POINTS_PER_CHART_PIXEL = 0.72  # as in the PDF, so that every chart's text has one size
MAX_LEAD_LETTERS = 400  # a shorter paragraph stays on the page of the chart, table or code that it leads into
DEEPEST_HEADING = 4
SECTION_RANK = 2  # a section's title counts as Markdown's “##”


class WordFile:
    """A document being written, which numbers its tables and charts and knows the headings that it is under."""

    def __init__(self, cover: Json) -> None:
        self.document = new_document(cover)
        self._counts: Counter[str] = Counter()
        self._open_ranks: list[int] = []

    def heading_style(self, rank: int) -> str:
        """Open a heading of this Markdown rank. Its level is its depth among those before it, so none is skipped."""
        self._open_ranks = [*(other for other in self._open_ranks if other < rank), rank]
        return f"Heading{min(len(self._open_ranks), DEEPEST_HEADING)}"

    def add_section(self, section: Json) -> None:
        self._open_ranks = []
        paragraph(self.document, section["title"], self.heading_style(SECTION_RANK))
        for block, following in zip_longest(section["blocks"], section["blocks"][1:]):
            self.add_block(block, leads=bool(following) and following["type"] in ("figure", "table", "code"))

    def add_block(self, block: Json, leads: bool = False) -> None:
        document = self.document
        match block["type"]:
            case "text":
                line = paragraph(document)
                for at, run in enumerate(block.get("runs", [block["text"]])):
                    write(line, run, "Emphasis" if at % 2 else None)
                if leads and len(block["text"]) < MAX_LEAD_LETTERS:
                    line.paragraph_format.keep_with_next = True
            case "heading":
                paragraph(document, block["text"], self.heading_style(SECTION_RANK + 1))
            case "code":
                paragraph(document, block["text"], "Code")
            case "points":
                bullets = new_list(document)
                for point in block["points"]:
                    list_item(paragraph(document, point, "ListParagraph"), bullets)
            case "notice":
                self._panel(
                    block["tone"], [(block["title"], "Strong", ""), *(("", "", one) for one in block["points"])]
                )
            case "verdict":
                subject = [("", "", block["subject"])] if block["subject"] else []
                facts = ((f"{label}: ", "Strong", text) for label, text in block["facts"])
                self._panel(block["tone"], [*subject, (block["headline"], "Headline", ""), *facts])
            case "table":
                if block["caption"]:
                    self._caption("Table", block["caption"], "TableCaption")
                add_table(document, block)
            case "figure":
                self._figure(block)

    def _panel(self, tone: str, lines: list[tuple[str, str, str]]) -> None:
        """Write a shaded box that stays on one page. Each line has an opening, that opening's style, and plain text."""
        for number, (opening, style, text) in enumerate(lines, start=1):
            line = paragraph(self.document, style=panel_style(tone))
            line.paragraph_format.keep_with_next = number < len(lines)
            if opening:
                write(line, opening, style)
            if text:
                write(line, text)
        paragraph(self.document, style="Gap")  # or Word would join two boxes of one tone

    def _figure(self, block: Json) -> None:
        room = text_width(self.document)
        pixels = re.search(r'width="([\d.]+)"', block["svg"])
        width = min(Pt(float(pixels[1]) * POINTS_PER_CHART_PIXEL), room) if pixels else room
        picture(paragraph(self.document, style="Figure"), renderer.to_png(block["svg"]), block["alt"], width)
        self._caption("Figure", block["caption"], "Caption")

    def _caption(self, kind: str, text: str, style: str) -> None:
        """Write a caption whose number Word knows, for cross-references and lists of tables."""
        self._counts[kind] += 1
        line = paragraph(self.document, f"{kind} ", style)
        field(line, rf"SEQ {kind} \* ARABIC", str(self._counts[kind]))
        write(line, f". {text}")
