"""The nbconvert exporters. They show a notebook's Markdown and its dif-widgets sections, and leave out the code."""

from base64 import b64decode
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nbconvert.exporters import TemplateExporter
from nbformat import NotebookNode
from traitlets import default

from dif_widgets.files import shipped
from dif_widgets.present.document import html
from dif_widgets.present.document.blocks import MIME_TYPE, Json, Notice

from . import pdf

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

BLANK_COVER = {"title": "DIF report", "author": "", "organisation": "", "paper": "a4", "logo": None}
FEW_SECTIONS = 5  # need no table of contents
NO_RESULTS = Notice(
    "This notebook holds no results",
    ["Finish the wizard, or run a cell that shows a result. Then save the notebook, and export it again."],
)
# Text pasted from Word keeps its bullets as private-use characters of the Symbol and Wingdings fonts.
WORD_BULLETS = str.maketrans(
    dict.fromkeys("\uf0b7\uf0a7\uf0a8\uf06e\uf076\uf0d8", "•") | {"\uf0fc": "✓", "\uf0e0": "→"}
)


class _Report(TemplateExporter):
    @default("optimistic_validation")
    def _validate_only_once(self) -> bool:
        return True

    @default("extra_template_basedirs")
    def _template_folders(self) -> list[str]:
        return [str(shipped("templates"))]

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **options: Any) -> Any:
        cells = [cell for cell in nb.cells if cell.cell_type == "code" or not _is_left_out(cell)]
        outputs = (output.get("data", {}) for cell in cells for output in cell.get("outputs", []))
        results = [data[MIME_TYPE] for data in outputs if MIME_TYPE in data]
        covers = (content["cover"] for content in results if "cover" in content)
        report = {**BLANK_COVER, **next(covers, {}), "date": date.today().isoformat(), "type": MIME_TYPE}
        report["title"] = nb.metadata.get("title") or report["title"]
        report["notices"] = [] if results else [NO_RESULTS.to_json()]
        report |= self._navigation([section for content in results for section in content["sections"]])
        shown = NotebookNode({**nb, "cells": cells})
        resources = {**(resources or {}), "report": report}
        text, resources = super().from_notebook_node(shown, resources, **options)
        return text.translate(WORD_BULLETS), resources

    def _navigation(self, sections: list[Json]) -> Json:
        return {}


def _is_left_out(cell: NotebookNode) -> bool:
    return "remove-cell" in cell.metadata.get("tags", [])


class HTMLReport(_Report):
    """One self-contained page, with no scripts."""

    export_from_notebook = "DIF report (HTML)"
    output_mimetype = "text/html"

    @default("template_name")
    def _template(self) -> str:
        return "dif_html"

    @default("file_extension")
    def _extension(self) -> str:
        return ".html"

    def _navigation(self, sections: list[Json]) -> Json:
        """Return the table of contents and the anchors, or none if a name comes twice and a link could go astray."""
        titles = {section["name"]: section["title"] for section in sections}
        if len(titles) < len(sections):
            return {"contents": [], "anchors": set()}
        return {
            "contents": list(titles.items()) if len(titles) > FEW_SECTIONS else [],
            "anchors": html.anchors_in(sections),
        }

    def default_filters(self) -> Iterator[tuple[str, Any]]:
        yield from super().default_filters()
        yield "dif_blocks", html.render
        yield "dif_styles", lambda own: html.stylesheet() + own
        yield "dif_commentary", _html_commentary


class PDFReport(_Report):
    """A tagged PDF, typeset by Typst."""

    export_from_notebook = "DIF report (PDF)"
    output_mimetype = "application/pdf"

    @default("template_name")
    def _template(self) -> str:
        return "dif_pdf"

    @default("file_extension")
    def _extension(self) -> str:
        return ".pdf"

    @default("template_extension")
    def _source_extension(self) -> str:
        return ".typ.j2"

    def default_filters(self) -> Iterator[tuple[str, Any]]:
        yield from super().default_filters()
        yield "typst", pdf.value
        yield "dif_commentary", _typst_commentary

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **options: Any) -> Any:
        """Typeset the notebook as a PDF.

        A character that no font has is an error in a result's labels. In the commentary, its name stands in.
        """
        unprintable: set[str] = set()
        while True:
            given = {**(resources or {}), "dif_files": {}, "dif_unprintable": unprintable}
            source, produced = super().from_notebook_node(nb, given, **options)
            files = produced.pop("dif_files")
            if logo := produced["report"]["logo"]:
                files["logo"] = b64decode(logo["base64"])
            try:
                return pdf.compile_typst(source, files), produced
            except pdf.MissingGlyphError as error:
                if error.texts <= unprintable:
                    raise
                unprintable |= error.texts


def _html_commentary(cell: NotebookNode, resources: Any) -> "BeautifulSoup":
    from .commentary import as_html  # a report straight from a result needs none of its libraries

    return as_html(cell, Path(resources["metadata"].get("path") or "."))


def _typst_commentary(cell: NotebookNode, resources: Any) -> str:
    from .typst_commentary import from_html

    return from_html(_html_commentary(cell, resources), resources["dif_files"], resources["dif_unprintable"])
