"""A result in brief, for a terminal or a notebook."""

import textwrap
from collections.abc import Iterator

from dif_widgets.workflows.outcome import Outcome

from .document.blocks import Json, Notice, Section, Text, Verdict, cautions
from .document.tables import Table
from .outlines import outline_of

WIDTH = 100


def _summary(result: Outcome) -> Section:
    notes = [note.text for note in result.notes if not note.serious]
    return Section(
        "summary", outline_of(result).title, [*outline_of(result).conclusions(), *cautions("Notes", notes, "info")]
    )


def _lines(section: Section) -> Iterator[str]:
    def indented(text: str) -> str:
        return textwrap.fill(text, WIDTH, initial_indent="  ", subsequent_indent="    ")

    yield section.title
    for block in section.blocks:
        if isinstance(block, Text):
            yield textwrap.fill(block.text, WIDTH)
        elif isinstance(block, Notice):
            yield "\n".join([block.title, *map(indented, block.points)])
        elif isinstance(block, Table) and block.name == "review":
            yield block.page.to_string(index=False)
        elif isinstance(block, Verdict):
            facts = [indented(f"{label}: {text}") for label, text in block.facts]
            yield "\n".join(filter(None, [block.subject, block.headline, *facts]))


def as_text(result: Outcome) -> str:
    return "\n\n".join(_lines(_summary(result)))


def as_bundle(result: Outcome) -> Json:
    return _summary(result)._repr_mimebundle_() | {"text/plain": as_text(result)}
