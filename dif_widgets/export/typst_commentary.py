"""A notebook's commentary as Typst. All text becomes string literals, so none can act as markup.

The functions that the commentary calls are in templates/dif_pdf/commentary.typ.
"""

import re
import unicodedata
from base64 import b64decode
from hashlib import sha256
from typing import Any

from bs4.element import NavigableString, PageElement, Tag

from . import tags
from .commentary import LINK_SCHEMES
from .pdf import value

_WRAPPERS = {
    tag: function
    for names, function in {
        "b strong": "strong",
        "cite dfn em i var": "emph",
        "del s strike": "strike",
        "ins u": "underline",
        "mark": "highlight",
        "small": "text.with(size: 0.85em)",
        "sub": "sub",
        "sup": "super",
        "blockquote": "quotation",
        "center": "align.with(center)",
        "dd": "pad.with(left: 1.5em)",
        "dt summary th": "strong",
    }.items()
    for tag in names.split()
}


def from_html(page: Tag, files: dict[str, bytes], unprintable: set[str]) -> str:
    """Return cleaned HTML as Typst. The pictures are added to `files`, under the names that the markup uses."""
    for picture in page.select("img"):
        content = b64decode(str(picture["src"]).partition(",")[2])
        name = sha256(content).hexdigest()
        picture["src"], files[name] = name, content
    for text in list(page.strings):
        printed = str(text)
        for missing in sorted(unprintable, key=len, reverse=True):
            printed = printed.replace(missing, _stand_in(missing))
        text.replace_with(printed)
    return _children(page)


def _stand_in(characters: str) -> str:
    """Return a character's name, such as “[rocket]”. A mark or a skin tone only modifies another, and gets none."""
    if unicodedata.category(characters[0]) in ("Mn", "Me", "Sk", "Cf"):
        return ""
    return f"[{unicodedata.name(characters[0], '?').lower()}]"


def _children(tag: Tag) -> str:
    return "".join(map(_element, tag.children))


def _element(node: PageElement) -> str:
    if isinstance(node, NavigableString):
        # White space is left as markup, where Typst collapses it as a browser does.
        return " ".join(f"#{value(word)};" if word else "" for word in re.split(r"[ \t\r\n]+", node))
    assert isinstance(node, Tag)
    markup = _styled(node, _body(node))
    return f"\n\n{markup}\n\n" if node.name in tags.PARAGRAPHS else markup


def _body(tag: Tag) -> str:
    match tag.name:
        case "br":
            return "#linebreak();"
        case "hr":
            return "#rule();"
        case "pre":
            language = tag.code.get("data-language") if tag.code else None
            return f"#listing({value(tag.get_text().rstrip().expandtabs(4))}, {value(language or None)});"
        case "code" | "kbd" | "samp" | "tt":
            return f"#snippet({value(' '.join(tag.get_text().split()))});"
        case "img":
            return _picture(tag)
        case "table":
            return _table(tag)
        case "ul" | "ol":
            return _list(tag)
        case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
            return f"#own-heading({tag.name[1]}, tagged: {value(_is_plain_heading(tag))})[{_children(tag)}];"
        case "a" if _is_plain_link(tag):
            return f"#web-link({value(tag['href'])})[{_children(tag)}];"
        case "div" if tone := tags.alert_tone(tag):
            return f"#alert({value(tone)})[{_children(tag)}];"
    return f"#({_WRAPPERS[tag.name]})[{_children(tag)}];" if tag.name in _WRAPPERS else _children(tag)


def _is_plain_link(tag: Tag) -> bool:
    """Return whether a tagged PDF can have this link: it leads outside, shows something and stays in a paragraph."""
    shows_something = bool(tag.get_text().strip() or tag.img)
    return str(tag.get("href")).startswith(LINK_SCHEMES) and shows_something and not tag.select(tags.BLOCKS)


def _is_plain_heading(tag: Tag) -> bool:
    """Return whether a tagged PDF can have this heading: it has words, and is outside links and other headings."""
    return bool(re.search(r"\w", tag.get_text())) and not tag.find_parent(re.compile(r"^(a|h\d)$"))


def _styled(tag: Tag, markup: str) -> str:
    style = tags.style_of(tag)
    if colour := tags.colour(style.get("color", "")):
        markup = f"#text(fill: rgb{colour})[{markup}];"
    if colour := tags.colour(style.get("background-color", "")):
        markup = f"#highlight(fill: rgb{colour})[{markup}];"
    if tags.is_bold(style):
        markup = f"#strong[{markup}];"
    if style.get("font-style") == "italic":
        markup = f"#emph[{markup}];"
    if style.get("text-align") in ("left", "center", "right") and tag.name not in ("span", "img", "a", "table"):
        markup = f"#align({style['text-align']})[{markup}];"
    return markup


def _list(tag: Tag) -> str:
    items: list[str] = []
    for child in tag.children:
        if isinstance(child, Tag) and child.name == "li":
            items.append(_element(child))
        elif items:  # such as an inner list that was typed after its item
            items[-1] += _element(child)
        elif markup := _element(child).strip():
            items.append(markup)
    opening = f"enum(start: {tags.whole_number(tag, 'start', 1)}, " if tag.name == "ol" else "list("
    tight = not tag.select(":scope > li > p")
    return f"#{opening}tight: {value(tight)}, {''.join(f'[{item}], ' for item in items)});"


def _picture(tag: Tag) -> str:
    def points(pixels: Any) -> str:
        return f"{float(pixels) * tags.POINTS_PER_PIXEL:.2f}pt"

    style, arguments = tags.style_of(tag), f"{value(tag['src'])}, {value(tag['alt'])}"
    if kind := tag.get("data-formula"):
        depth = points(-float(style["vertical-align"].removesuffix("px")))
        return f"#formula({arguments}, {points(tag['data-width'])}, {depth}, display: {value(kind == 'display')});"
    if width := tags.WIDTH.fullmatch(style.get("width", "")):
        size = f"width: {width[1]}%" if width[2] == "%" else f"width: {points(width[1])}"
    elif height := tags.whole_number(tag, "height", 0):
        size = f"height: {points(height)}"
    else:
        size = f"width: {points(tag['data-width'])}" if tag.has_attr("data-width") else ""
    return f"#picture({arguments}, {size});"


def _table(tag: Tag) -> str:
    cells = tags.placed_cells(tag)
    header: list[str] = []
    body: list[str] = []
    for one in cells:
        place = f"x: {one.x}, y: {one.y}, colspan: {one.across}, rowspan: {one.down}"
        (header if one.in_header else body).append(f"table.cell({place})[{_element(one.tag)}], ")
    caption = "".join(f"\n\n#strong[{_children(part)}];\n\n" for part in tag.select(":scope > caption"))
    if not cells:
        return caption
    return f"{caption}#own-table({max(one.x + one.across for one in cells)}, ({''.join(header)}), ({''.join(body)}));"
