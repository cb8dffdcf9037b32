"""The nbconvert exporters. They show a notebook's Markdown and its dif-widgets sections, and leave out the code."""

from base64 import b64decode
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nbconvert.exporters import Exporter, TemplateExporter
from nbformat import NotebookNode
from traitlets import default

from dif_widgets.files import shipped
from dif_widgets.present.document import html
from dif_widgets.present.document.blocks import MIME_TYPE, Json, Notice

from . import pdf
from .characters import WORD_BULLETS

if TYPE_CHECKING:
    from bs4 import BeautifulSoup

BLANK_COVER = {"title": "DIF report", "author": "", "organisation": "", "paper": "a4", "logo": None}
FEW_SECTIONS = 5  # need no table of contents
NO_RESULTS = Notice(
    "This notebook holds no results",
    ["Finish the wizard, or run a cell that shows a result. Then save the notebook, and export it again."],
)


class _Report(TemplateExporter):
    @default("optimistic_validation")
    def _validate_only_once(self) -> bool:
        return True

    @default("extra_template_basedirs")
    def _template_folders(self) -> list[str]:
        return [str(shipped("templates"))]

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **options: Any) -> Any:
        cells, report = _contents(nb)
        report |= self._navigation([section for cell in cells for section in _sections(cell)])
        shown = NotebookNode({**nb, "cells": cells})
        resources = {**(resources or {}), "report": report}
        text, resources = super().from_notebook_node(shown, resources, **options)
        return text.translate(WORD_BULLETS), resources

    def _navigation(self, sections: list[Json]) -> Json:
        return {}


def _results(cell: NotebookNode) -> list[Json]:
    return [output["data"][MIME_TYPE] for output in cell.get("outputs", []) if MIME_TYPE in output.get("data", {})]


def _sections(cell: NotebookNode) -> list[Json]:
    return [section for content in _results(cell) for section in content["sections"]]


def _without_repeats(cell: NotebookNode) -> NotebookNode:
    """Return the cell with each static copy once. Release 0.2 could multiply them in a shared notebook."""
    outputs = enumerate(cell.get("outputs", []))
    single = {output.get("metadata", {}).get("dif_widgets_id", position): output for position, output in outputs}
    return NotebookNode({**cell, "outputs": list(single.values())}) if single else cell


def _contents(nb: NotebookNode) -> tuple[list[NotebookNode], Json]:
    """Return the cells that a report draws on, and its cover."""
    cells = [
        _without_repeats(cell)
        for cell in nb.cells
        if cell.cell_type == "code" or "remove-cell" not in cell.metadata.get("tags", [])
    ]
    results = [content for cell in cells for content in _results(cell)]
    covers = (content["cover"] for content in results if "cover" in content)
    report = {**BLANK_COVER, **next(covers, {}), "date": date.today().isoformat(), "type": MIME_TYPE}
    report["title"] = nb.metadata.get("title") or report["title"]
    report["notices"] = [] if results else [NO_RESULTS.to_json()]
    return cells, report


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
                pdf.check_logo(files["logo"])
            try:
                return pdf.compile_typst(source, files), produced
            except pdf.MissingGlyphError as error:
                if error.texts <= unprintable:
                    raise
                unprintable |= error.texts


class WordReport(Exporter):
    """A Word document, with real headings, tables and captions."""

    export_from_notebook = "DIF report (Word)"
    output_mimetype = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

    @default("optimistic_validation")
    def _validate_only_once(self) -> bool:
        return True

    @default("file_extension")
    def _extension(self) -> str:
        return ".docx"

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **options: Any) -> Any:
        from .word.document import as_bytes
        from .word.report import WordFile

        nb, resources = super().from_notebook_node(nb, resources, **options)
        cells, cover = _contents(nb)
        file = WordFile(cover)
        for notice in cover["notices"]:
            file.add_block(notice)
        for cell in cells:
            if cell.cell_type != "code":
                from .word.commentary import add_commentary

                add_commentary(file, _html_commentary(cell, resources))
            for section in _sections(cell):
                file.add_section(section)
        return as_bytes(file.document), resources


def _html_commentary(cell: NotebookNode, resources: Any) -> "BeautifulSoup":
    from .commentary import as_html  # a report straight from a result needs none of its libraries

    return as_html(cell, Path(resources["metadata"].get("path") or "."))


def _typst_commentary(cell: NotebookNode, resources: Any) -> str:
    from .typst_commentary import from_html

    return from_html(_html_commentary(cell, resources), resources["dif_files"], resources["dif_unprintable"])
