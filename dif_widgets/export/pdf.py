"""Typesetting a Typst document as a tagged PDF, with no network."""

import re
import tempfile
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import Any

import typst

from dif_widgets.errors import ExportError, listing, quoted

FONT_PACKAGES = ("font_source_sans_pro", "noto_cjk_sans_jp_regular")
# Invisible characters that PDF/UA forbids, and the soft hyphen, on which Typst can fail inside a link.
_FORBIDDEN = dict.fromkeys("\ufeff\ufffe\xad", "")
_CONTROLS = dict.fromkeys(map(chr, range(ord(" "))), " ")
_IN_A_LITERAL = str.maketrans(_FORBIDDEN | _CONTROLS | {"\\": "\\\\", '"': '\\"', "\n": "\\n"})


class MissingGlyphError(ExportError):
    texts: set[str]  # that no font can print


def value(content: Any) -> str:
    """Return a value as a Typst expression. Text becomes a string literal, so none of it can act as markup."""
    if isinstance(content, str):
        return f'"{content.translate(_IN_A_LITERAL)}"'
    if isinstance(content, Mapping):
        return "(" + (", ".join(f"{value(key)}: {value(part)}" for key, part in content.items()) or ":") + ")"
    if isinstance(content, list | tuple):
        return "(" + "".join(f"{value(part)}, " for part in content) + ")"
    return "none" if content is None else str(content).lower()


def compile_typst(source: str, files: Mapping[str, bytes]) -> bytes:
    fonts = [Path(str(resources.files(package))) for package in FONT_PACKAGES]
    # A root of its own leaves the document nothing else to read. PDF/UA turns a missing glyph into an error.
    with tempfile.TemporaryDirectory() as root:
        for name, content in {**files, "report.typ": source.encode()}.items():
            Path(root, name).write_bytes(content)
        try:
            return typst.compile(Path(root, "report.typ"), root=Path(root), font_paths=fonts, pdf_standards="ua-1")
        except typst.TypstError as error:
            raise _explained(error) from error


def check_logo(logo: bytes) -> None:
    """Refuse a logo that a PDF cannot show. Only Typst itself can tell."""
    try:
        compile_typst('#set document(title: "Logo")\n#image("logo", alt: "Logo", height: 1cm)', {"logo": logo})
    except ExportError as error:
        message = "The logo is damaged, or a PDF cannot show it. Save it again as a PNG, or use another."
        raise ExportError(message, "logo") from error


def _explained(error: typst.TypstError) -> ExportError:
    literals = re.findall(r'the text `?"(.+?)"`? could not be displayed', error.diagnostic)
    if not literals:
        return ExportError(f"The PDF could not be typeset: {error}")
    texts = {re.sub(r"\\u\{(\w+)\}", lambda code: chr(int(code[1], 16)), literal) for literal in literals}
    missing = MissingGlyphError(
        f"No font on this computer can print {listing(map(quoted, sorted(set(literals))))} in a PDF. "
        "Install a font that has it, change that label, or use the HTML report."
    )
    missing.texts = texts
    return missing
