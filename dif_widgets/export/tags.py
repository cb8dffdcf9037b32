"""What the tags of a notebook's cleaned commentary mean, for the PDF and for Word."""

import re
from dataclasses import dataclass
from itertools import count, product

from bs4.element import Tag
from PIL import ImageColor

POINTS_PER_PIXEL = 10.5 / 16  # a printed report's size of text, over the HTML report's
MAX_SPAN = 100
WIDTH = re.compile(r"([1-9][0-9]*(?:\.[0-9]+)?)\s*(%|px)?")
PARAGRAPHS = {"p", "div", "dl", "dt", "details", "summary", "figure", "figcaption", "header", "footer", "article"}
BLOCKS = ", ".join(
    [*PARAGRAPHS, "blockquote, center, dd, h1, h2, h3, h4, h5, h6, hr, ol, pre, table, ul, [data-formula=display]"]
)
_ALERTS = {"alert-success": "clear", "alert-warning": "caution", "alert-danger": "flag"}
Colour = tuple[int, ...]  # red, green and blue


def style_of(tag: Tag) -> dict[str, str]:
    """Return a tag's CSS declarations, with the old attributes that mean the same."""
    attributes = {"text-align": "align", "color": "color", "width": "width"}
    older = {name: str(tag[attribute]) for name, attribute in attributes.items() if tag.has_attr(attribute)}
    declared = dict(re.findall(r"([\w-]+)\s*:([^;]*)", str(tag.get("style", ""))))
    return {name: setting.strip().lower() for name, setting in (older | declared).items()}


def is_bold(style: dict[str, str]) -> bool:
    return style.get("font-weight") in ("bold", "600", "700", "800", "900")


def colour(css: str) -> Colour | None:
    try:
        return tuple(min(channel, 255) for channel in ImageColor.getrgb(css)[:3])
    except ValueError:
        return None


def whole_number(tag: Tag, attribute: str, default: int) -> int:
    found = re.match(r"\s*([0-9]{1,9})", str(tag.get(attribute, "")))
    return int(found[1]) if found else default


def alert_tone(tag: Tag) -> str | None:
    """Return the tone of one of Jupyter's coloured boxes, or None for any other tag."""
    classes = tag.get_attribute_list("class")
    return next((_ALERTS[name] for name in classes if name in _ALERTS), "info") if "alert" in classes else None


@dataclass(frozen=True, kw_only=True)
class PlacedCell:
    tag: Tag
    x: int
    y: int
    across: int
    down: int
    in_header: bool


def placed_cells(table: Tag) -> list[PlacedCell]:
    """Return a table's cells with their positions. HTML lets rows be short and spans collide; no other format does."""
    rows = [row.select(":scope > :is(th, td)") for row in table.select(":scope > * > tr")]
    rows = [cells for cells in rows if cells]
    heads = next((y for y, cells in enumerate(rows) if any(cell.name == "td" for cell in cells)), 0)
    taken: set[tuple[int, int]] = set()
    placed = []
    for y, cells in enumerate(rows):
        for cell in cells:
            x = next(x for x in count() if (x, y) not in taken)
            wanted = min(max(whole_number(cell, "colspan", 1), 1), MAX_SPAN)
            across = next((step for step in range(wanted) if (x + step, y) in taken), wanted)
            down = min(max(whole_number(cell, "rowspan", 1), 1), (heads if y < heads else len(rows)) - y)
            taken.update(product(range(x, x + across), range(y, y + down)))
            placed.append(PlacedCell(tag=cell, x=x, y=y, across=across, down=down, in_header=y < heads))
    return placed
