"""A whole report: its cover, and the sections for its audience."""

import os
from base64 import b64encode
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any
from weakref import WeakKeyDictionary

from dif_widgets.errors import ExportError, did_you_mean
from dif_widgets.files import PathLike, expanded
from dif_widgets.options import checks as check
from dif_widgets.simulation.study import Study
from dif_widgets.workflows.outcome import Outcome

from . import decisions
from .catalogue import find_section
from .document.blocks import Json, Section, Text, as_bundle, as_json
from .outlines import outline_of
from .sections.simulation import section as simulation_section
from .stakeholder import in_brief

MAX_LOGO_BYTES = 2_000_000
# Drawing the charts is most of the work, and one result is often exported several ways.
_drawn: WeakKeyDictionary[Outcome, dict[str, Json]] = WeakKeyDictionary()


@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    audience: str = "analyst"
    title: str = ""
    author: str = ""
    organisation: str = ""
    logo: PathLike | bytes | None = None
    paper: str = "a4"
    comments: str = ""
    decisions: Mapping[str, Any] = field(default_factory=dict)
    simulation: Study | None = None

    @classmethod
    def of(cls, given: dict[str, Any]) -> "ReportOptions":
        known = [option.name for option in fields(cls)]
        if unknown := [name for name in given if name not in known]:
            raise ExportError(f"A report has no option `{unknown[0]}`.{did_you_mean(unknown[0], known)}")
        options = cls(**{name: value for name, value in given.items() if value is not None})
        check.one_of("analyst", "stakeholder")("audience", options.audience)
        check.one_of("a4", "letter")("paper", str(options.paper).lower())
        if not isinstance(options.logo, str | os.PathLike | bytes | None):
            raise ExportError("`logo` must be the path of an image, or its bytes.", "logo")
        if not isinstance(options.simulation, Study | None):
            raise ExportError("`simulation` must be what dw.simulate returned.")
        decisions.read_decisions(options.decisions)
        return options


def read_logo(logo: PathLike | bytes) -> Json:
    try:
        content = logo if isinstance(logo, bytes) else expanded(logo).read_bytes()
    except OSError as error:
        raise ExportError(f"Could not read the logo {logo!s}: {error.strerror}.", "logo") from error
    kinds = {
        "png": content.startswith(b"\x89PNG"),
        "jpeg": content.startswith(b"\xff\xd8"),
        "svg+xml": b"<svg" in content[:2000],
    }
    kind = next((kind for kind, fits in kinds.items() if fits), None)
    if kind is None or len(content) > MAX_LOGO_BYTES:
        raise ExportError(f"The logo must be a PNG, JPEG or SVG image of at most {MAX_LOGO_BYTES / 1e6:g} MB.", "logo")
    return {"type": f"image/{kind}", "base64": b64encode(content).decode()}


def drawn_sections(result: Outcome, names: Collection[str]) -> list[Json]:
    drawn = _drawn.setdefault(result, {})
    new = [
        in_brief(result) if name == "brief" else find_section(outline_of(result), name)
        for name in names
        if name not in drawn
    ]
    drawn |= {content["name"]: content for content in as_json(new)}
    return [drawn[name] for name in names]


@dataclass(frozen=True, repr=False)
class FrontMatter:
    content: Json

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> Json:
        return as_bundle(self.content)


def front_matter(result: Outcome, options: ReportOptions) -> Json:
    """Return what the user adds to a report: its cover, and the sections of comments and decisions."""
    cover = {
        "title": str(options.title) or outline_of(result).title,
        "author": str(options.author),
        "organisation": str(options.organisation),
        "paper": options.paper.lower(),
        "logo": None if options.logo is None else read_logo(options.logo),
    }
    sections = []
    if paragraphs := [Text(line.strip()) for line in str(options.comments).splitlines() if line.strip()]:
        sections.append(Section("comments", "The analyst's comments", paragraphs).to_json())
    if options.decisions:
        sections.append(decisions.section(result, options.decisions, options.audience == "stakeholder").to_json())
    return {"cover": cover, "sections": sections}


def report_content(result: Outcome, options: ReportOptions) -> Json:
    for_stakeholders, front = options.audience == "stakeholder", front_matter(result, options)
    names = ["answer", "brief", "limits"] if for_stakeholders else list(outline_of(result).builders())
    sections = drawn_sections(result.anonymous if for_stakeholders else result, names)
    if options.simulation:
        sections.insert(names.index("limits"), simulation_section(options.simulation, for_stakeholders).to_json())
    return front | {"sections": [sections[0], *front["sections"], *sections[1:]]}
