"""The outline of an audit: its own overview, then each of its workflow's sections for every grouping."""

import re
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any
from weakref import WeakKeyDictionary

import pandas as pd

from dif_widgets.errors import SpecError, counted, listing, quoted
from dif_widgets.present.catalogue import all_tables
from dif_widgets.present.document.blocks import Block, Figure, Heading, Points, Text
from dif_widgets.present.outline import Brief, Builders, Outline
from dif_widgets.present.wording.terms import Vocabulary
from dif_widgets.present.workflow_outlines import outline_of_part
from dif_widgets.verdict.vocabulary import Dif, Standing
from dif_widgets.workflows.audit.outcome import AuditOutcome

from . import answer, tables
from .cells import Cell, anchors, as_frame, cells_of, grouping_titles, item_titles, which_carries, workflow_outline
from .grid import pictures
from .merging import introduced, joined, merged

MAX_DRAWN = 12  # items with charts
FEW_ITEMS = 6  # so few each have an entry, flagged or not
# The audit's own overview takes the place of these.
REPLACED = ("answer", "items", "overview")
_tables: WeakKeyDictionary[AuditOutcome, dict[str, pd.DataFrame]] = WeakKeyDictionary()


class AuditOutline(Outline[AuditOutcome]):
    def __init__(self, result: AuditOutcome) -> None:
        super().__init__(result)
        self.workflow = workflow_outline(result)
        self.noun = self.workflow.noun

    @property
    def terms(self) -> Vocabulary:
        return self.workflow.terms

    @cached_property
    def parts(self) -> dict[str, Outline[Any]]:
        return {title: outline_of_part(part) for title, part in self.result.parts.items()}

    @cached_property
    def cells(self) -> list[Cell]:
        return cells_of(self.result)

    @property
    def examined(self) -> str:
        return self.workflow.examined

    @property
    def compared_by(self) -> str:
        return listing(grouping_titles(self.result).values(), 4)

    def sections(self) -> Builders:
        sections: Builders = {
            "answer": ("The answer", partial(answer.answer, self.result, self.cells)),
            "items": (f"{self.noun.capitalize()} by {self.noun}", partial(self._entries, MAX_DRAWN, in_full=True)),
            "overview": ("All comparisons", self._overview),
        }
        theirs = {name: title for part in self.parts.values() for name, (title, _) in part.sections().items()}
        theirs["limits"] = theirs.pop("limits")  # comes last
        return sections | {
            name: (title, partial(self._for_each, name)) for name, title in theirs.items() if name not in REPLACED
        }

    def conclusions(self) -> list[Block]:
        return answer.conclusions(self.result, self.cells)

    def about(self, item: str) -> list[Block]:
        return [block for title, part in self.parts.items() for block in introduced(part.about(item), title)]

    def impact_left(self, dropped: Sequence[str]) -> list[Block]:
        return merged({title: part.impact_left(dropped) for title, part in self.parts.items()})

    def brief(self, charts: int) -> Brief:
        how = " ".join(dict.fromkeys(part.brief(0).how for part in self.parts.values()))
        opening = [Text(f"{self.terms.why} {how}")] if how.strip() else []
        entries = self._entries(charts, in_full=False) if any(cell.to_review for cell in self.cells) else []
        return Brief(own=[*opening, tables.groups(self.result), *entries])

    def methods_paragraph(self) -> str:
        sentences = (
            text for part in self.parts.values() for text in re.split(r"(?<=\.) (?=[A-Z])", part.methods_paragraph())
        )
        count = len(self.parts)
        opening = [f"Each of these {count} analyses had an error rate of its own."] if count > 1 else []
        return " ".join([*opening, *dict.fromkeys(sentences)])

    def results_paragraphs(self) -> list[str]:
        paragraphs = [
            f"By {quoted(title)}: {paragraph}" if at == 0 else paragraph
            for title, part in self.parts.items()
            for at, paragraph in enumerate(part.results_paragraphs())
        ]
        if untested := sum(not one.outcome for one in self.result.comparisons):
            paragraphs.append(f"A further {counted(untested, 'group')} could not be tested.")
        return paragraphs

    def tables(self) -> dict[str, pd.DataFrame]:
        if self.result not in _tables:
            own = self._own_tables()
            _tables[self.result] = own | self._joined_tables(besides=[*own, "verdicts", "tests"])
        return _tables[self.result]

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        result = self.result
        own = [tables.review(result, self.cells), tables.impact(result), tables.groups(result), tables.overlap(result)]
        return {"grid": as_frame(result, self.cells)} | {table.name: table.frame for table in own if table}

    def _joined_tables(self, besides: list[str]) -> dict[str, pd.DataFrame]:
        found: dict[str, list[tuple[str, pd.DataFrame]]] = {}
        for part in self.parts.values():
            for name, frame in all_tables(part).items():
                found.setdefault(name, []).append((part.result.responses.groups.column, frame))
        return {name: joined(frames) for name, frames in found.items() if name not in besides}

    def chart(self, name: str, item: str | None) -> Figure:
        if len(self.parts) > 1:
            first = quoted(self.result.comparisons[0].group)
            raise SpecError(f"A chart is about one grouping. Choose it first, as in result.grouping({first}).")
        return self.workflow.chart(name, item)

    @cached_property
    def _with_entries(self) -> list[str]:
        """Return the items that have an entry of their own, the worst first."""
        ranked = sorted(self.cells, key=lambda cell: cell.finding.concern, reverse=True)
        few = len(self.result.items) <= FEW_ITEMS
        return list(dict.fromkeys(cell.finding.subject for cell in ranked if few or cell.to_review))

    def _entries(self, drawn: int, in_full: bool) -> list[Block]:
        """Return the items' entries. Only the first `drawn` have charts, and a chart of all raters is drawn once.

        Unless `in_full`, only flagged items have an entry, with no table, and `drawn` limits the charts themselves.
        """
        blocks: list[Block] = []
        titles = item_titles(self.result)
        links = anchors(self.result)
        few = in_full and len(self.result.items) <= FEW_ITEMS
        charts: set[tuple[str, str]] = set()
        for index, item in enumerate(self._with_entries):
            own = [cell for cell in self.cells if cell.finding.subject == item]
            if not (in_full or any(cell.to_review for cell in own)):
                continue
            blocks.append(Heading(titles[item], links[item]))
            if in_full:
                blocks += self._gaps(own, f"{quoted(item)} in every comparison")
            blocks += map(Text, which_carries(self.result, item))
            worth_telling = {cell.part for cell in own if few or cell.to_review or cell.finding.dif == Dif.INCONCLUSIVE}
            for title, part in self.parts.items():
                for block in introduced(part.about(item), title) if part.result in worth_telling else ():
                    if not isinstance(block, Figure):
                        blocks.append(block)
                    elif (index if in_full else len(charts)) < drawn and (title, block.caption) not in charts:
                        charts.add((title, block.caption))
                        blocks.append(block)
        return blocks or [Text(f"No {self.noun} was flagged.")]

    def _gaps(self, cells: list[Cell], caption: str, links: dict[str, str] | None = None) -> list[Block]:
        """Tabulate the cells' gaps. Where a picture shows them all, the negligible ones are left to it."""
        if self._pictured:
            cells = [cell for cell in cells if cell.finding.standing != Standing.CLEAR]
            caption += " that did not clear it"
        return [tables.gaps(self.result, cells, caption, links)] if cells else []

    @cached_property
    def _pictured(self) -> bool:
        return bool(pictures(self.result))

    def _overview(self) -> list[Block]:
        links = {item: link for item, link in anchors(self.result).items() if item not in self._with_entries}
        blocks: list[Block] = [tables.groups(self.result)]
        if links:
            rest = [cell for cell in self.cells if cell.finding.subject in links]
            caption = f"Every {'other ' if self._with_entries else ''}{self.noun} in every comparison"
            blocks += self._gaps(rest, caption, links)
        return [*blocks, tables.overlap(self.result)] if self.result.overlaps else blocks

    def _for_each(self, name: str) -> list[Block]:
        built = {title: part.sections()[name][1]() for title, part in self.parts.items() if name in part.sections()}
        if name == "limits":
            points = (
                point for own in built.values() for block in own if isinstance(block, Points) for point in block.points
            )
            return [Points([*dict.fromkeys(points), answer.false_alarms(self.result)])]
        return merged(built)
