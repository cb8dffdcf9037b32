"""A notebook's commentary in Word, from the cleaned HTML that the other reports use."""

import re
from base64 import b64decode
from dataclasses import dataclass, replace

from bs4.element import PageElement, Tag
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor, Twips
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from dif_widgets.export import tags
from dif_widgets.export.commentary import LINK_SCHEMES

from .document import as_bitmap, panel_style, text_width
from .markup import LIST_INDENT, Container, element, list_item, new_list, paragraph, picture, printable, shading, write
from .report import WordFile
from .tables import column_widths, new_row, new_table

SIDES = {"left": WD_ALIGN_PARAGRAPH.LEFT, "center": WD_ALIGN_PARAGRAPH.CENTER, "right": WD_ALIGN_PARAGRAPH.RIGHT}
MAX_COLUMNS = 63  # Word's own limit
# The attribute of a run's font that each tag turns on.
EMPHASIS = {
    tag: attribute
    for names, attribute in {
        "b dt strong summary caption": "bold",
        "cite dfn em i var": "italic",
        "del s strike": "strike",
        "ins u": "underline",
        "sub": "subscript",
        "sup": "superscript",
    }.items()
    for tag in names.split()
}


@dataclass(frozen=True, kw_only=True)
class Look:
    """What a piece of text inherits from the tags around it."""

    container: Container
    room: int  # its width, in EMU
    style: str | None = None  # of its paragraph
    side: str = ""
    depth: int = 0  # in lists
    emphasis: frozenset[str] = frozenset()
    code: bool = False
    colour: tags.Colour | None = None
    background: tags.Colour | None = None
    link: str = ""


def add_commentary(file: WordFile, page: Tag) -> None:
    _Writer(file).children(page, Look(container=file.document, room=text_width(file.document)))


def _within(tag: Tag, look: Look) -> Look:
    style = tags.style_of(tag)
    added = {EMPHASIS.get(tag.name), "bold" if tags.is_bold(style) else None}
    added.add("italic" if style.get("font-style") == "italic" else None)
    side = "center" if tag.name == "center" else style.get("text-align", "")
    address = str(tag.get("href", ""))
    return replace(
        look,
        emphasis=look.emphasis | set(filter(None, added)),
        code=look.code or tag.name in ("code", "kbd", "samp", "tt"),
        side=side if side in SIDES and tag.name not in ("span", "img", "a", "table") else look.side,
        colour=tags.colour(style.get("color", "")) or look.colour,
        background=tags.colour("yellow" if tag.name == "mark" else style.get("background-color", ""))
        or look.background,
        link=address if address.startswith(LINK_SCHEMES) else look.link,
    )


class _Writer:
    def __init__(self, file: WordFile) -> None:
        self.file = file
        self._open: Paragraph | None = None  # the paragraph that text is added to
        self._list: int | None = None  # the list whose item the next paragraph begins

    def children(self, tag: Tag, look: Look) -> None:
        for child in tag.children:
            self._node(child, look)

    def _node(self, node: PageElement, look: Look) -> None:
        if not isinstance(node, Tag):
            text = re.sub(r"[ \t\r\n]+", " ", str(node))
            if text := text if self._open else text.lstrip(" "):
                self._dress(write(self._line(look), text), look)
        elif node.css.match(f"{tags.BLOCKS}, li"):
            self._open = None
            self._block(node, _within(node, look))
            self._open = None
        elif node.name == "br":
            self._line(look).add_run().add_break()
        elif node.name == "img":
            self._picture(node, look)
        else:
            self.children(node, _within(node, look))

    def _block(self, tag: Tag, look: Look) -> None:
        match tag.name:
            case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
                self.children(tag, replace(look, style=self.file.heading_style(int(tag.name[1]))))
            case "pre":
                write(self._line(replace(look, style="Code")), tag.get_text().rstrip().expandtabs(4))
            case "hr":
                write(self._line(replace(look, side="center")), "*   *   *")
            case "blockquote":
                self.children(tag, replace(look, style="Quote"))
            case "dd":
                self.children(tag, replace(look, depth=look.depth + 1))
            case "ul" | "ol":
                self._items(tag, look)
            case "table":
                self._table(tag, look)
            case "img":
                self._picture(tag, replace(look, side="center"))
            case _:
                tone = tags.alert_tone(tag)
                self.children(tag, replace(look, style=panel_style(tone)) if tone else look)

    def _line(self, look: Look) -> Paragraph:
        if self._open is None:
            self._open = line = paragraph(look.container, style=look.style)
            if look.side:
                line.alignment = SIDES[look.side]
            if self._list:
                list_item(line, self._list)
            elif look.depth:
                line.paragraph_format.left_indent = Twips(LIST_INDENT * look.depth)
            self._list = None
        return self._open

    def _dress(self, run: Run, look: Look) -> None:
        if look.link or look.code:
            run._r.style = "Hyperlink" if look.link else "InlineCode"
        for attribute in sorted(look.emphasis):
            setattr(run.font, attribute, True)
        if look.colour:
            run.font.color.rgb = RGBColor(*look.colour)
        if look.background:
            run._r.get_or_add_rPr().insert_element_before(shading(str(RGBColor(*look.background))), "w:vertAlign")
        if look.link:
            link = element("hyperlink")
            link.set(qn("r:id"), run.part.relate_to(printable(look.link), RELATIONSHIP_TYPE.HYPERLINK, True))
            run._r.addprevious(link)
            link.append(run._r)

    def _items(self, tag: Tag, look: Look) -> None:
        start = tags.whole_number(tag, "start", 1) if tag.name == "ol" else None
        list_id = new_list(self.file.document, look.depth, start)
        inside = replace(look, depth=look.depth + 1, style=look.style or "ListParagraph")
        for child in tag.children:
            self._list = list_id if isinstance(child, Tag) and child.name == "li" else None
            self._node(child, inside)
        self._list = None

    def _picture(self, tag: Tag, look: Look) -> None:
        style, content = tags.style_of(tag), as_bitmap(b64decode(str(tag["src"]).partition(",")[2]))
        width, tallest = float(look.room), Pt(tags.whole_number(tag, "height", 800) * tags.POINTS_PER_PIXEL)
        if given := tags.WIDTH.fullmatch(style.get("width", str(tag.get("data-width", "")))):
            width = float(given[1]) * (look.room / 100 if given[2] == "%" else Pt(tags.POINTS_PER_PIXEL))
        run = picture(self._line(look), content, str(tag["alt"]), min(width, look.room), max(tallest, Pt(1)))
        if tag.get("data-formula") == "inline":
            half_points = 2 * tags.POINTS_PER_PIXEL * float(style["vertical-align"].removesuffix("px"))
            run._r.get_or_add_rPr().append(element("position", val=round(half_points)))

    def _table(self, tag: Tag, look: Look) -> None:
        for caption in tag.select(":scope > caption"):
            self.children(caption, replace(look, style="TableCaption"))
            self._open = None
        cells = tags.placed_cells(tag)
        count = max((one.x + one.across for one in cells), default=0)
        if not 0 < count <= MAX_COLUMNS:
            for one in cells:
                self._node(one.tag, look)
                self._open = None
            return
        texts = [[one.tag.get_text() for one in cells if (one.x, one.across) == (x, 1)] for x in range(count)]
        widths = column_widths(texts, [""] * count, look.room)
        table, heads = new_table(look.container, widths), {one.y for one in cells if one.in_header}
        grid = [new_row(table, y in heads).cells for y in range(max(one.y + one.down for one in cells))]
        for one in cells:
            cell = grid[one.y][one.x].merge(grid[one.y + one.down - 1][one.x + one.across - 1])
            style = "TableHeading" if one.tag.name == "th" else "TableText"
            inside = Look(container=cell, room=sum(widths[one.x : one.x + one.across]), style=style)
            blank, self._open, self._list = cell.paragraphs[0]._p, None, None
            blank.style = style
            self.children(one.tag, _within(one.tag, inside))
            if len(cell.paragraphs) > 1:
                cell._tc.remove(blank)
        paragraph(look.container, style="Gap")
