"""The outline of an audit: its own overview, then each of its workflow's sections for every grouping."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any
from weakref import WeakKeyDictionary

import pandas as pd

from dif_widgets.errors import SpecError, listing, quoted
from dif_widgets.present.blocks import Block, Figure, Heading, Points, Text, Verdict
from dif_widgets.present.catalogue import all_tables
from dif_widgets.present.outline import Brief, Builders, Outline, outline_of
from dif_widgets.present.stakeholder import WHY
from dif_widgets.present.tables import Table
from dif_widgets.verdict.vocabulary import Dif
from dif_widgets.workflows.audit.outcome import AuditOutcome

from . import answer, tables
from .cells import Cell, anchors, as_frame, cells_of, grouping_titles, item_titles, which_carries

MAX_DRAWN = 12  # items with charts
FEW_ITEMS = 6  # so few each have an entry, flagged or not
# The audit's own overview takes the place of these.
REPLACED = ("answer", "items", "overview")
_tables: WeakKeyDictionary[AuditOutcome, dict[str, pd.DataFrame]] = WeakKeyDictionary()


class AuditOutline(Outline[AuditOutcome]):
    @cached_property
    def parts(self) -> dict[str, Outline[Any]]:
        return {title: outline_of(part) for title, part in self.result.parts.items()}

    @cached_property
    def cells(self) -> list[Cell]:
        return cells_of(self.result)

    @property
    def _noun(self) -> str:
        return next(iter(self.parts.values())).noun

    @property
    def examined(self) -> str:
        return next(iter(self.parts.values())).examined

    @property
    def compared_by(self) -> str:
        return listing(grouping_titles(self.result).values(), 4)

    def sections(self) -> Builders:
        sections: Builders = {
            "answer": ("The answer", partial(answer.answer, self.result, self.cells, self._noun)),
            "items": (f"{self._noun.capitalize()} by {self._noun}", partial(self._entries, MAX_DRAWN, True)),
            "overview": ("All comparisons", self._overview),
        }
        theirs = {name: title for part in self.parts.values() for name, (title, _) in part.sections().items()}
        theirs["limits"] = theirs.pop("limits")
        return sections | {
            name: (title, partial(self._for_each, name)) for name, title in theirs.items() if name not in REPLACED
        }

    def conclusions(self) -> list[Block]:
        return answer.conclusions(self.result, self.cells, self._noun)

    def about(self, item: str) -> list[Block]:
        return [block for title, part in self.parts.items() for block in _introduced(part.about(item), title)]

    def impact_left(self, dropped: Sequence[str]) -> list[Block]:
        return _merged({title: part.impact_left(dropped) for title, part in self.parts.items()})

    def brief(self, charts: int) -> Brief:
        how = " ".join(dict.fromkeys(part.brief(0).how for part in self.parts.values()))
        opening = [Text(f"{WHY} {how}")] if how.strip() else []
        entries = self._entries(charts, with_numbers=False) if self._with_entries else []
        return Brief(own=[*opening, tables.groups(self.result), *entries])

    def methods_paragraph(self) -> str:
        sentences = (
            text for part in self.parts.values() for text in re.split(r"(?<=\.) (?=[A-Z])", part.methods_paragraph())
        )
        opening = f"Groups were compared by {self.compared_by}, each with its own reference group and error rate."
        return " ".join([opening, *dict.fromkeys(sentences)])

    def tables(self) -> dict[str, pd.DataFrame]:
        if self.result not in _tables:
            found: dict[str, dict[str, list[pd.DataFrame]]] = {}
            for part in self.result.parts.values():
                for name, frame in all_tables(part).items():
                    found.setdefault(name, {}).setdefault(part.responses.groups.column, []).append(frame)
            own = [
                tables.review(self.result, self.cells, self._noun),
                tables.impact(self.result),
                tables.groups(self.result),
                tables.overlap(self.result),
            ]
            frames = {"grid": as_frame(self.cells)} | {table.name: table.frame for table in own if table}
            theirs = {
                name: tables.joined(own) for name, own in found.items() if name not in (*frames, "verdicts", "tests")
            }
            _tables[self.result] = frames | theirs
        return _tables[self.result]

    def chart(self, name: str, item: str | None) -> Figure:
        if len(self.parts) > 1:
            first = quoted(self.result.comparisons[0].group)
            raise SpecError(f"A chart is about one grouping. Choose it first, as in result.grouping({first}).")
        return next(iter(self.parts.values())).chart(name, item)

    @cached_property
    def _with_entries(self) -> list[str]:
        """The worst first."""
        ranked = sorted(self.cells, key=lambda cell: cell.finding.concern, reverse=True)
        few = len(self.result.items) <= FEW_ITEMS
        return list(dict.fromkeys(cell.finding.item for cell in ranked if few or cell.to_review))

    def _entries(self, drawn: int, with_numbers: bool) -> list[Block]:
        blocks: list[Block] = []
        titles, links = item_titles(self.result), anchors(self.result)
        for place, item in enumerate(self._with_entries):
            own = [cell for cell in self.cells if cell.finding.item == item]
            blocks.append(Heading(titles[item], links[item]))
            blocks += [tables.gaps(self.result, own, f"{quoted(item)} in every comparison")] if with_numbers else []
            blocks += map(Text, which_carries(self.result, item))
            told = {
                cell.part
                for cell in own
                if cell.to_review or cell.finding.dif == Dif.INCONCLUSIVE or len(self.result.items) <= FEW_ITEMS
            }
            for title, part in self.parts.items():
                about = _introduced(part.about(item), title) if part.result in told else ()
                blocks += (block for block in about if place < drawn or not isinstance(block, Figure))
        return blocks or [Text(f"No {self._noun} was flagged.")]

    def _overview(self) -> list[Block]:
        links = {item: link for item, link in anchors(self.result).items() if item not in self._with_entries}
        blocks: list[Block] = [tables.groups(self.result)]
        if links:
            rest = [cell for cell in self.cells if cell.finding.item in links]
            caption = f"Every {'other ' if self._with_entries else ''}{self._noun} in every comparison"
            blocks.append(tables.gaps(self.result, rest, caption, links))
        return [*blocks, tables.overlap(self.result)] if self.result.overlaps else blocks

    def _for_each(self, name: str) -> list[Block]:
        built = {title: part.sections()[name][1]() for title, part in self.parts.items() if name in part.sections()}
        if name == "limits":
            points = (
                point for own in built.values() for block in own if isinstance(block, Points) for point in block.points
            )
            return [Points([*dict.fromkeys(points), answer.false_alarms(self.result)])]
        return _merged(built)


def _merged(built: dict[str, list[Block]]) -> list[Block]:
    """What all the groupings have in common is said once, before the rest."""
    shared = [block for block in next(iter(built.values())) if all(_among(block, own) for own in built.values())]
    blocks = list(shared)
    for title, own in built.items():
        if rest := [block for block in own if not _among(block, shared)]:
            blocks += [Heading(f"By {title}"), *rest]
    return blocks


def _among(block: Block, blocks: list[Block]) -> bool:
    """Only prose is compared. A heading, table or chart belongs where it stands."""
    placed = (Heading, Table, Figure)
    return not isinstance(block, placed) and any(not isinstance(other, placed) and other == block for other in blocks)


def _introduced(blocks: list[Block], title: str) -> Iterator[Block]:
    for block in blocks:
        if isinstance(block, Verdict):
            yield replace(block, subject=block.subject or f"By {title}")
        else:
            yield (
                replace(block, text=f"By {title}. {block.text}")
                if block is blocks[0] and isinstance(block, Text)
                else block
            )


OUTLINE = AuditOutline
