"""Which sections a result has, and their order. Each workflow's folder has an `outline` module that fills this in."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, TypeVar

import pandas as pd

from dif_widgets.errors import SpecError, counted, did_you_mean, listing, quoted
from dif_widgets.verdict.finding import Finding
from dif_widgets.workflows.outcome import Outcome

from .document.blocks import Block, Figure, Section
from .document.tables import Table
from .sections.paper import for_a_paper
from .sections.repeating import reproduce
from .wording.terms import Vocabulary, about_people

# By name: each section's title, and what makes its blocks.
Builders = dict[str, tuple[str, Callable[[], list[Block]]]]
Own = TypeVar("Own", bound=Outcome)
Named = TypeVar("Named", Table, Figure)


@dataclass(frozen=True, kw_only=True)
class Brief:
    """What a workflow tells a reader with no statistics."""

    how: str = ""  # people were compared
    curves: dict[str, Figure] = field(default_factory=dict)  # by the item's name
    own: Sequence[Block] = ()  # a whole account, for a workflow that does not compare people at equal ability
    details: dict[str, list[Block]] = field(default_factory=dict)  # these follow an item's curves, if it has any


class Outline(ABC, Generic[Own]):
    noun: str  # for one of the things examined

    def __init__(self, result: Own) -> None:
        self.result = result

    @property
    def terms(self) -> Vocabulary:
        return about_people(self.result.spec.measured)

    @property
    def examined(self) -> str:
        """Return what was examined, for the title."""
        items = self.result.responses.items
        return counted(len(items), self.noun) if len(items) > 1 else items[0].title

    @abstractmethod
    def sections(self) -> Builders:
        """Return the workflow's own sections, from "answer" to "limits"."""

    @abstractmethod
    def conclusions(self) -> list[Block]:
        """Return the first page, without its chart and advice."""

    @abstractmethod
    def brief(self, charts: int) -> Brief: ...

    @abstractmethod
    def methods_paragraph(self) -> str:
        """Return the methods for a paper. A source named in brackets by its key in `REFERENCES` is listed after it."""

    @abstractmethod
    def results_paragraphs(self) -> list[str]:
        """Return the results for a paper, written with `wording.apa`."""

    def _for_a_paper(self) -> list[Block]:
        return for_a_paper(self.result, self.noun, self.methods_paragraph(), self.results_paragraphs())

    def impact_left(self, dropped: Sequence[str]) -> list[Block]:
        """Say what DIF still does to a test's scores without these items, or nothing if they make up no test."""
        return []

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables that exist even where the report has no call to print them."""
        return {}

    @property
    def compared_by(self) -> str:
        responses = self.result.responses
        return responses.columns[responses.groups.column].title

    def about(self, item: str) -> list[Block]:
        """Return one item's findings, for its entry in an audit."""
        return []

    def wholes(self) -> list[tuple[Finding, str]]:
        """Return each finding on a part of a test as a whole, with the sentences that tell it."""
        return []

    def grids(self) -> list[Figure]:
        """Return pictures of every item in every group, which an audit of many groups shows in place of its table."""
        return []

    def despite_doubt(self) -> list[Block]:
        """Return what the first page can still say where a whole comparison is inconclusive."""
        return []

    def blind_spots(self) -> list[Block]:
        """Return what the first page must say that the workflow cannot see."""
        return []

    def impact(self) -> pd.DataFrame | None:
        """Return what DIF does to a whole test's score, by focal group."""
        return None

    def row_tables(self) -> dict[str, Callable[[], pd.DataFrame]]:
        """Return what makes each table of respondents' rows. Those are made only when asked for by name."""
        return {}

    @abstractmethod
    def chart(self, name: str, item: str | None) -> Figure:
        """Return the chart of this name, for one item if the result has several."""

    def one_of(self, blocks: list[Named]) -> Named:
        """Choose among several tables or charts with the same name."""
        return blocks[0]

    @property
    def title(self) -> str:
        return f"DIF report: {self.examined}, by {self.compared_by}"

    def builders(self) -> Builders:
        """Return every section's title and builder: the workflow's own, and then those that all share."""
        return self.sections() | {
            "paper": ("Text for a paper", self._for_a_paper),
            "reproduce": ("Repeating this analysis", partial(reproduce, self.result)),
        }

    def built(self) -> Iterator[Section]:
        """Build the sections one after another."""
        return (Section(name, title, build()) for name, (title, build) in self.builders().items())

    def blocks(self, kind: type[Named]) -> Iterator[Named]:
        """Build the workflow's own sections, and yield their tables or their charts."""
        return (block for _, build in self.sections().values() for block in build() if isinstance(block, kind))

    def find(self, kind: type[Named], name: str, also_known: Iterable[str] = ()) -> Named:
        """Return the table or chart of this name, building no more sections than that takes."""
        known = list(also_known)
        for section in self.built():
            blocks = [block for block in section.blocks if isinstance(block, kind)]
            if found := [block for block in blocks if block.name == name]:
                return self.one_of(found)
            known += [block.name for block in blocks]
        raise unknown("table" if kind is Table else "chart", name, known)


def unknown(kind: str, name: str, known: Iterable[str]) -> SpecError:
    names = list(dict.fromkeys(known))
    hint = did_you_mean(name, names)
    return SpecError(f"This result has no {kind} {quoted(name)}.{hint} It has {listing(map(quoted, names), 30)}.")
