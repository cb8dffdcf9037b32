"""The images and formulas of a notebook's commentary, as pictures that every report can embed."""

import io
import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import DataHandler, Request
from xml.etree import ElementTree

from PIL import Image, ImageOps

SVG = "{http://www.w3.org/2000/svg}"
MAX_IMAGE_BYTES = 50_000_000
# The formulas' font has a small x-height, so it is set a little larger than text of 16 pixels.
FORMULA_PIXELS = 17


class NoPictureError(Exception):
    """The reason why there is no picture, in a few words that the report prints in its place."""


@dataclass(frozen=True, kw_only=True)
class Picture:
    content: bytes
    media_type: str
    width: float | None  # in CSS pixels; an SVG need not have one
    depth: float = 0  # below the line of text

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{b64encode(self.content).decode()}"


def formula(latex: str, display: bool) -> Picture:
    from ziamath.zmath import Latex  # loads a font, which most reports do not need

    try:
        # Jupyter numbers no equations, and prints no labels.
        latex = re.sub(r"\\begin\{(align|gather|eqnarray)\}(.*?)\\end\{\1\}", _unnumbered, latex, flags=re.DOTALL)
        latex = re.sub(r"\\label\{[^}]*\}|\\no(number|tag)\b", "", latex)
        typeset = Latex(latex, size=FORMULA_PIXELS, inline=not display, color="#1d2733")
        drawing, characters = typeset.svgxml(), "".join(typeset.mathml.itertext())
    except Exception as error:  # its parsers share no base class
        raise NoPictureError from error
    # An unknown command would be drawn as its letters, and a character that the font lacks as a box.
    if re.search(r"\\[A-Za-z]", characters) or not all(map(typeset.font.glyphindex, "".join(characters.split()))):
        raise NoPictureError
    _, top, width, height = map(float, drawing.attrib["viewBox"].split())
    return Picture(content=ElementTree.tostring(drawing), media_type="image/svg+xml", width=width, depth=top + height)


def _unnumbered(environment: re.Match[str]) -> str:
    return rf"\begin{{align*}}{environment[2]}\end{{align*}}"


def image(address: str, folder: Path, attachments: Mapping[str, Mapping[str, str]]) -> Picture:
    """Load an image from a cell's attachment, a data URL, or a file in or below the notebook's folder."""
    try:
        content = _content(address, folder, attachments)
        return _drawing(content) if b"<svg" in content[:2000] else _photograph(content)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise NoPictureError("it could not be read as an image") from error


def _content(address: str, folder: Path, attachments: Mapping[str, Mapping[str, str]]) -> bytes:
    parts = urlsplit(address)
    if parts.scheme == "attachment":
        if not (versions := attachments.get(unquote(address.partition(":")[2]))):
            raise NoPictureError("the cell has no such attachment")
        stored = next(iter(versions.values()))
        return stored.encode() if "<svg" in stored else _content(f"data:;base64,{stored}", folder, {})
    if parts.scheme == "data":
        return DataHandler().data_open(Request(address)).read()
    if parts.netloc:
        raise NoPictureError("a report loads nothing from the web")
    file = (folder / unquote(parts.path)).resolve()
    # Someone else's notebook must not be able to copy this computer's other pictures into a report.
    if not file.is_relative_to(folder.resolve()):
        raise NoPictureError("it is outside the notebook's folder")
    if not file.is_file():
        raise NoPictureError("there is no such file")
    if file.stat().st_size > MAX_IMAGE_BYTES:
        raise NoPictureError(f"it is over {MAX_IMAGE_BYTES / 1e6:g} MB")
    return file.read_bytes()


def _drawing(content: bytes) -> Picture:
    root = ElementTree.fromstring(content)
    if root.tag != f"{SVG}svg":
        raise ValueError("not an SVG")
    for linked in root.iter(f"{SVG}image"):  # a browser ignores other files that an image names; Typst would stop
        for name, target in list(linked.attrib.items()):
            if name.endswith("href") and not target.startswith("data:"):
                linked.tag = f"{SVG}g"
                del linked.attrib[name]
    return Picture(content=ElementTree.tostring(root), media_type="image/svg+xml", width=None)


def _photograph(content: bytes) -> Picture:
    """Save an image afresh: upright, in a format that a PDF takes, and without a camera's notes of place and time."""
    with Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")) as opened:
        kind, mode = ("jpeg", "RGB") if opened.format in ("JPEG", "MPO") else ("png", "RGBA")
        upright = ImageOps.exif_transpose(opened).convert(mode)
    buffer = io.BytesIO()
    upright.save(buffer, kind, quality=92)
    return Picture(content=buffer.getvalue(), media_type=f"image/{kind}", width=upright.width)
