"""The pieces that a section is made of. All their text is plain text, whatever characters it holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

from . import html
from .numbers import precise, whole

if TYPE_CHECKING:
    from .charts.style import Chart

# Notebooks store sections under this type. Its version must rise, with a migration, if the JSON changes.
MIME_TYPE = "application/vnd.dif-widgets.sections.v1+json"
Json = dict[str, Any]


@dataclass(frozen=True)
class _Plain:
    def to_json(self) -> Json:
        return {"type": type(self).__name__.lower(), **asdict(self)}


@dataclass(frozen=True)
class Text(_Plain):
    text: str


@dataclass(frozen=True)
class Heading(_Plain):
    text: str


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
    tone: str = "caution"  # or "info"


@dataclass(frozen=True)
class Verdict(_Plain):
    subject: str
    headline: str
    tone: str  # "clear", "flag" or "unsure"
    facts: list[tuple[str, str]]


@dataclass(frozen=True)
class Table:
    """`frame` is what `result.table` returns. `shown` stands in for it on the page, where that must be shorter."""

    name: str
    caption: str
    frame: pd.DataFrame
    formats: Mapping[str, Callable[[Any], str]] = field(default_factory=dict)
    note: str = ""
    shown: pd.DataFrame | None = None
    text_columns: int = 1  # these come first and are aligned left

    def to_json(self) -> Json:
        """A column called “group: name” sits under a spanning header. A row with only its first cell is a subhead."""
        frame = self.frame if self.shown is None else self.shown
        heads = [("", *name.split(": ", 1))[-2:] for name in frame.columns]
        spans: list[list[Any]] = []
        for group, _ in heads:
            if spans and spans[-1][0] == group:
                spans[-1][1] += 1
            else:
                spans.append([group, 1])
        cells = [[self._cell(name, value) for value in column] for name, column in frame.items()]
        return {
            "type": "table",
            "caption": self.caption,
            "note": self.note,
            "spans": spans if any(group for group, _ in spans) else [],
            "header": [name for _, name in heads],
            "rows": [list(row) for row in zip(*cells, strict=True)],
            "text_columns": self.text_columns,
        }

    def _cell(self, column: str, value: Any) -> str:
        if isinstance(value, str):
            return value
        return self.formats.get(column, whole if isinstance(value, int) else precise)(value)


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    alt: str
    draw: Callable[[], "Chart"]

    def to_json(self) -> Json:
        from .charts.style import as_svg

        return {"type": "figure", "caption": self.caption, "alt": self.alt, "svg": as_svg(self.draw())}


Block = Text | Heading | Code | Points | Notice | Verdict | Table | Figure


@dataclass(frozen=True, repr=False)
class Section:
    name: str
    title: str
    blocks: Sequence[Block]

    def to_json(self) -> Json:
        return {"name": self.name, "title": self.title, "blocks": [block.to_json() for block in self.blocks]}

    def __repr__(self) -> str:
        return f"<Section: {self.title}>"

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> Json:
        return as_bundle({"sections": [self.to_json()]})


def as_bundle(content: Json, saved: bool = False) -> Json:
    """A notebook output for some sections, with or without a cover. A `saved` one is hidden beside a live wizard."""
    titles = "; ".join(section["title"] for section in content["sections"])
    return {MIME_TYPE: content, "text/html": html.standalone(content["sections"], saved), "text/plain": f"<{titles}>"}


def cautions(title: str, points: list[str], tone: str = "caution") -> list[Block]:
    """A notice, if there is anything to put in it."""
    return [Notice(title, points, tone)] if points else []
