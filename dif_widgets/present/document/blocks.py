"""The pieces that a section is made of. All their text is plain text, whatever characters it holds."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Literal

from . import html
from .tables import Table

if TYPE_CHECKING:
    from altair import Chart, FacetChart, LayerChart

# Notebooks store sections under this type. Its version must rise, with a migration, if the JSON changes.
MIME_TYPE = "application/vnd.dif-widgets.sections.v1+json"
Json = dict[str, Any]
Tone = Literal["clear", "flag", "unsure", "caution", "info"]
_ITALICS = "\ufdd1"  # a noncharacter, which Unicode keeps out of users' text


@dataclass(frozen=True)
class _Plain:
    def to_json(self) -> Json:
        return {"type": type(self).__name__.lower(), **asdict(self)}


@dataclass(frozen=True)
class Text(_Plain):
    text: str


def italic(text: str) -> str:
    """Mark text to be set in italics, within what is given to `Prose.of`."""
    return f"{_ITALICS}{text}{_ITALICS}"


@dataclass(frozen=True)
class Prose(Text):
    """A paragraph with italics. A reader of the JSON that knows nothing of `runs` shows it as plain text."""

    runs: list[str]  # upright and italic by turns

    @classmethod
    def of(cls, marked: str) -> "Prose":
        runs = marked.split(_ITALICS)
        return cls("".join(runs), runs)

    def to_json(self) -> Json:
        return super().to_json() | {"type": "text"}


@dataclass(frozen=True)
class Heading(_Plain):
    text: str
    anchor: str = ""  # for links within an HTML report


@dataclass(frozen=True)
class Code(_Plain):
    text: str


@dataclass(frozen=True)
class Points(_Plain):
    points: list[str]


@dataclass(frozen=True)
class Notice(_Plain):
    title: str
    points: list[str]
    tone: Tone = "caution"


@dataclass(frozen=True, kw_only=True)
class Verdict(_Plain):
    subject: str = ""  # where a page has several verdicts
    headline: str
    tone: Tone
    facts: list[tuple[str, str]]


@dataclass(frozen=True, kw_only=True)
class Figure:
    name: str
    caption: str
    alt: str
    draw: Callable[[], "Chart | LayerChart | FacetChart"]

    def to_json(self, svg: str = "") -> Json:
        """Return the figure as JSON, drawing it unless `svg` is its picture already."""
        return {"type": "figure", "caption": self.caption, "alt": self.alt, "svg": svg or pictures([self])[0]}


def pictures(figures: Sequence[Figure]) -> list[str]:
    """Draw the figures as SVG. Many are drawn faster together than one by one."""
    if not figures:
        return []
    from dif_widgets.present.charts.style import as_svgs

    return as_svgs(figure.draw() for figure in figures)


Block = Text | Heading | Code | Points | Notice | Verdict | Table | Figure


@dataclass(frozen=True, repr=False)
class Section:
    name: str
    title: str
    blocks: Sequence[Block]

    def to_json(self) -> Json:
        return as_json([self])[0]

    def __repr__(self) -> str:
        return f"<Section: {self.title}>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> Json:
        return as_bundle({"sections": [self.to_json()]})


def as_json(sections: Sequence[Section]) -> list[Json]:
    drawn = iter(pictures([block for section in sections for block in section.blocks if isinstance(block, Figure)]))

    def content(block: Block) -> Json:
        return block.to_json(next(drawn)) if isinstance(block, Figure) else block.to_json()

    return [{"name": one.name, "title": one.title, "blocks": list(map(content, one.blocks))} for one in sections]


def as_bundle(content: Json, saved: bool = False) -> Json:
    """Return a notebook output for some sections and any cover. A `saved` one is hidden beside a live wizard."""
    titles = "; ".join(section["title"] for section in content["sections"])
    return {MIME_TYPE: content, "text/html": html.standalone(content["sections"], saved), "text/plain": f"<{titles}>"}


def cautions(title: str, points: list[str], tone: Tone = "caution") -> list[Block]:
    """Return a notice, if there is anything to put in it."""
    return [Notice(title, points, tone)] if points else []
