"""Who was analysed: the columns and the dropped rows."""

from collections.abc import Iterable

import pandas as pd

from dif_widgets.data.notes import Note, Topic
from dif_widgets.data.responses import Responses
from dif_widgets.data.scoring.items import Item
from dif_widgets.errors import counted, listing, quoted
from dif_widgets.options.kinds import Kind
from dif_widgets.present.document.blocks import Block, Text, cautions
from dif_widgets.present.document.numbers import whole
from dif_widgets.present.document.tables import Table, TableColumn, columns
from dif_widgets.present.wording.terms import group_sizes, who_counts

LEDGER = columns(
    TableColumn("reason", "Step"),
    TableColumn("column", "Column"),
    TableColumn("dropped", "Dropped", lambda count: whole(count) if count else ""),
    TableColumn("rows", "Rows left"),
)


def notes_on(notes: Iterable[Note], *topics: Topic) -> list[Block]:
    chosen = [note for note in notes if note.topic in topics]
    return cautions(
        "Notes", [note.text for note in chosen], "caution" if any(note.serious for note in chosen) else "info"
    )


def people(responses: Responses) -> list[Block]:
    groups = responses.groups
    focal = group_sizes(groups.names[1:], groups.sizes[1:])
    sides = f"{focal} (focal) and {groups.sizes[0]:,} in {quoted(groups.names[0])} (reference)"
    if not groups.has_reference:
        sides = f"{group_sizes(groups.names, groups.sizes)}. No group is the reference"
    elif groups.overall.is_a_trend:
        sides = f"all that have a value in {quoted(groups.column)}"
    summary = f"Of {counted(len(responses.data), 'row')} in the data, {responses.size:,} are analysed: {sides}."
    if responses.spec.named("occasion"):
        summary += f" They come from {who_counts(responses)}. Standard errors allow for that."
    ledger = Table(
        name="sample",
        caption="Rows dropped, and why",
        frame=responses.ledger,
        layout=LEDGER,
        note="A row is counted once, under the first reason that applies.",
        text_columns=2,
    )
    return [Text(summary), _roles(responses), ledger] if responses.drops else [Text(summary), _roles(responses)]


def _roles(responses: Responses) -> Table:
    def described(name: str) -> str:
        title = responses.columns[name].title
        return name if title == name else f"{name} ({title})"

    spec = responses.spec
    rows = [
        (spec.measured.title if name == "ability" else role.title, listing(map(described, spec.named(name)), 40))
        for name, role in spec.roles().items()
        if spec.named(name)
    ]
    for item in responses.items:
        if item.categorical and item.name in spec.named("item"):
            rows.append(("Answers" if len(responses.items) == 1 else f"Answers to {item.name}", _coding(item)))
    frame = pd.DataFrame(rows, columns=["Role", "Columns"])
    return Table(name="roles", caption="The columns used", frame=frame, text_columns=2)


def _coding(item: Item) -> str:
    names = list(map(quoted, item.categories))
    return " against ".join(names[::-1]) if item.kind == Kind.BINARY else " < ".join(names)
