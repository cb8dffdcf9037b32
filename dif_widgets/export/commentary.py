"""A Markdown cell as safe, self-contained HTML. The HTML report prints it, and the PDF and Word are set from it."""

from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nh3
from bs4 import BeautifulSoup, Tag

from . import markdown, pictures

LINK_SCHEMES = ("http:", "https:", "mailto:")
_CLEANER = nh3.Cleaner(
    tags=(nh3.ALLOWED_TAGS - {"area", "map"}) | {"font", "input", "tfoot"},
    attributes={
        "*": {"align", "id", "style", "title"},
        "a": {"href", "name"},
        "code": {"data-formula", "data-language"},
        "font": {"color"},
        "img": {"alt", "height", "src", "width"},
        "input": {"checked", "type"},
        "ol": {"start"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
    },
    allowed_classes={"div": {"alert", "alert-info", "alert-success", "alert-warning", "alert-danger"}},
    filter_style_properties={"background-color", "color", "font-style", "font-weight", "text-align", "width"},
    url_schemes={"http", "https", "mailto", "attachment", "data"},
)


def as_html(cell: Mapping[str, Any], folder: Path) -> BeautifulSoup:
    """Return a cell as safe HTML.

    `folder` is the notebook's. Comments and scripts go, and images and formulas become embedded pictures.
    """
    source = cell["source"]
    markup = f"<pre>{escape(source)}</pre>" if cell["cell_type"] == "raw" else markdown.to_html(source)
    page = BeautifulSoup(_CLEANER.clean(markup), "html.parser")
    for box in page.select("input"):
        box.replace_with(("☑ " if box.has_attr("checked") else "☐ ") if box.get("type") == "checkbox" else "")
    for link in page.select("a[href]"):
        if str(link["href"]).lower().lstrip().startswith(("data:", "attachment:")):
            del link["href"]
    for tag in page.select("img"):
        _embed_image(page, tag, folder, cell.get("attachments", {}))
    for heading in page.select("h1, h2, h3, h4, h5, h6"):
        if text := heading.get_text().strip():
            heading["id"] = heading.get("id") or text.replace(" ", "-")  # Jupyter's anchor
        elif not heading.img:
            heading.unwrap()
    for tag in page.select("code[data-formula]"):
        _typeset(page, tag)
    return page


def _embed_image(page: BeautifulSoup, tag: Tag, folder: Path, attachments: Mapping[str, Any]) -> None:
    address = str(tag.get("src", "")).strip()
    name = "" if address.startswith("data:") else unquote(address).rpartition("/")[2].removeprefix("attachment:")
    description = str(tag.get("alt", "")).strip() or name or "Image"
    try:
        picture = pictures.image(address, folder, attachments)
    except pictures.NoPictureError as reason:
        stand_in = page.new_tag("em", string=f"[“{description}” is not shown: {reason}.]")
        tag.replace_with(stand_in)
        if address.startswith(LINK_SCHEMES) and not stand_in.find_parent("a"):
            stand_in.wrap(page.new_tag("a", href=address))
        return
    tag["src"], tag["alt"] = picture.data_url, description
    if picture.width:
        tag["data-width"] = str(picture.width)


def _typeset(page: BeautifulSoup, tag: Tag) -> None:
    latex, kind = tag.get_text().strip(), str(tag["data-formula"])
    if not latex.strip("\xad\ufeff"):
        tag.extract()
        return
    try:
        picture = pictures.formula(latex, display=kind == "display")
    except pictures.NoPictureError:
        return  # its source stays, as code
    attributes = {"src": picture.data_url, "alt": latex, "data-formula": kind, "data-width": f"{picture.width:.2f}"}
    tag.replace_with(page.new_tag("img", attrs=attributes | {"style": f"vertical-align:{-picture.depth:.2f}px"}))
