"""The table of a test's scales and bundles, to fill in, to upload or to take from a proposal."""

from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ipywidgets as w
import traitlets as t

from dif_widgets.data.readers import SUFFIXES
from dif_widgets.errors import DataError, DIFError, counted, listing, quoted
from dif_widgets.names import fold
from dif_widgets.widgets.model.columns import parts
from dif_widgets.widgets.model.columns.parts import KINDS, Proposal, Sets
from dif_widgets.widgets.model.inputs import Input
from dif_widgets.widgets.model.state import WizardState
from dif_widgets.widgets.persistence.uploads import Upload

from .basics import Field, Fold, button, grid, hint, panel, replace_children, row, sentence, show, stack, styled, write
from .browser import Uploader, script
from .control import Control
from .scripted import Scripted
from .traits import read_traits

if TYPE_CHECKING:
    from dif_widgets.workflows.screen.outcome import ScreenOutcome

MEANING = (
    "<p>A <b>scale</b> is meant to measure something of its own, so its items are compared within it. A <b>bundle</b> "
    "shares a passage or a stem, and also gets a verdict as a whole. Name none, and the screen looks for parts.</p>"
)
TYPING = "Enter moves down, and in an empty box repeats the name above. You can paste a column from a spreadsheet."
FILE = "A row for each item: its name, and a column called “scale”, “bundle” or both. Other columns are offered above."


class PartsTable(Scripted):
    """A table with a box for each item's scale and bundle. It sends a run of names, and the row at which they start."""

    _esm = script("make", "parts")
    items: t.List[Any] = t.List().tag(sync=True)  # each one's name and label
    kinds = t.Dict(KINDS).tag(sync=True)
    cells = t.Dict().tag(sync=True)  # of the kinds that apply
    heard = t.Int().tag(sync=True)  # how many of the browser's messages the cells take into account


class PartsControl(Control):
    """The control of both `scales` and `bundles`. A name stays in the table alone until two items have it."""

    def __init__(self, state: WizardState, entry: Input) -> None:
        assert state.columns_source
        labels = {fold(name): label for name, label in state.columns_source.columns}
        self._labels = {item: labels.get(fold(item), "") for item in state.draft.named("items")}
        self._typed = {kind: dict.fromkeys(self._labels, "") for kind in KINDS}
        self._proposals = {one.source: one for one in parts.from_words(self._labels)}
        self._offered: object = None
        self._drawn: ScreenOutcome | None = None
        self._opened = False  # it opens by itself only once
        self.table = PartsTable(items=list(self._labels.items()))
        self.table.on_msg(lambda _, message, buffers: self._receive(message))
        self._offers, self._map, self._summary, self._refusal = stack(), stack(), w.HTML(), w.HTML()
        self._clear = row(button("Clear the table", lambda: self.use(dict.fromkeys(self._kinds, Sets()))))
        uploader = Uploader(
            Upload, self.read, self._refuse, label="Table of parts to upload", accept=",".join(SUFFIXES)
        )
        typing = stack(Field(self.table, TYPING), self._summary, self._clear)
        uploading = Field(stack(w.HTML("<b>Or upload the table</b>"), uploader, self._refusal), FILE)
        content = stack(w.HTML(MEANING), self._offers, grid([stack(typing, uploading), self._map], "wide"))
        self._fold = Fold(entry.label, content)
        super().__init__(state, entry, self._fold)
        self.children = [self.error, self._fold]
        self._fold.toggle.observe(lambda _: self.update(), "value")

    @property
    def _kinds(self) -> list[str]:
        return [kind for kind in KINDS if self.state.draft.asks(self.state.inputs[kind])]

    def _sets(self, kind: str) -> Sets:
        return parts.large_enough(parts.gathered(self._typed[kind]))

    def _receive(self, message: dict[str, Any]) -> None:
        with self.state.lock, self.table.hold_sync():
            self.table.heard = message["count"]
            self.fill(message["kind"], message["at"], message["names"])

    def fill(self, kind: str, at: int, names: list[str]) -> None:
        """Put these names in a column of the table, from this row down."""
        self._typed[kind] |= dict(zip(list(self._labels)[at:], names, strict=False))
        if self._is_chosen(kind):
            self.update()
        else:
            self.state.edit(**{kind: self._sets(kind) or None})

    def _is_chosen(self, kind: str) -> bool:
        chosen = parts.membership(self.state.choices.get(kind, {}), list(self._labels))
        return chosen == parts.membership(self._sets(kind), list(self._labels))

    def use(self, given: dict[str, Sets]) -> None:
        """Replace whole columns of the table."""
        with self.state.lock:
            self._typed |= {kind: parts.membership(sets, list(self._labels)) for kind, sets in given.items()}
            self.state.edit(**{kind: self._sets(kind) or None for kind in given})

    def add(self, kind: str, sets: Sets) -> None:
        """Put these items in these sets, and leave the others where they are."""
        moved = {item: name for name, items in sets.items() for item in items}
        self.use({kind: parts.gathered(self._typed[kind] | moved)})

    def read(self, path: Path) -> None:
        """Use a file's columns of scales and bundles, and offer any other by which items can be grouped."""
        columns = read_traits(path, list(self._labels), "their scales or bundles")
        found = {name: sets for name, own in columns.items() if parts.large_enough(sets := parts.gathered(own))}
        if not found:
            raise DataError(f"No column of {path.name} gives two items the same scale or bundle.")
        kinds = {fold(word): kind for kind in self._kinds for word in (kind, KINDS[kind])}
        with self.state.lock:
            self._refuse(None)
            for name in (name for name in found if fold(name) not in kinds):
                source = f"From {quoted(name)} in {path.name}"
                self._proposals[source] = Proposal(source, parts.large_enough(found[name]))
            self.use({kinds[fold(name)]: sets for name, sets in found.items() if fold(name) in kinds})

    def _refuse(self, error: DIFError | None) -> None:
        write(self._refusal, sentence(error))

    def update(self) -> None:
        work, kinds = self.state.work, self._kinds
        screen = next(iter(parts.screens_in(work.fitted.outcome)), None) if work and work.fitted else None
        for kind in (kind for kind in KINDS if not self._is_chosen(kind)):
            self._typed[kind] = parts.membership(self.state.choices.get(kind, {}), list(self._labels))
        if screen:  # they stay on offer while a later fit runs, or finds none because the user has named some
            self._proposals |= {one.source: one for one in parts.from_answers(screen) if one.sets}
        self.table.cells = {kind: list(self._typed[kind].values()) for kind in kinds}
        write(self._summary, "".join(hint(line) for kind in kinds if (line := self._about(kind))))
        show(self._clear, any(any(self._typed[kind].values()) for kind in kinds))
        self._offer(kinds)
        if not self._opened and (self._offers.children or any(map(self._sets, kinds))):
            self._opened = self._fold.toggle.value = True
        self._draw(screen if self._fold.toggle.value else None)

    def _about(self, kind: str) -> str:
        sets, every, noun = self._sets(kind), parts.gathered(self._typed[kind]), KINDS[kind].lower()
        sizes = listing((f"{quoted(name)} ({len(items)})" for name, items in sets.items()), 6)
        lines = [f"{counted(len(sets), noun)}: {sizes}."] if sets else []
        if sets and kind == "scales" and (rest := len(self._labels) - sum(map(len, sets.values()))):
            lines.append(f"One more holds the other {counted(rest, 'item')}.")
        if lone := [quoted(name) for name in every if name not in sets]:
            lines.append(f"A {noun} needs two items, so these do not count: {listing(lone, 6)}.")
        return " ".join(lines)

    def _offer(self, kinds: list[str]) -> None:
        """List the proposals that are not in use."""
        used = {frozenset(items) for kind in kinds for items in self._sets(kind).values()}
        new = [one for one in self._proposals.values() if not used.issuperset(map(frozenset, one.sets.values()))]
        if (new, kinds) != self._offered:
            self._offered = new, kinds
            replace_children(self._offers, [self._offer_of(one, kinds) for one in new])
        show(self._offers, new)

    def _offer_of(self, proposal: Proposal, kinds: list[str]) -> w.Widget:
        sets = listing((f"{quoted(name)} ({listing(items, 3)})" for name, items in proposal.sets.items()), 5)
        said = w.HTML(f"<b>{escape(proposal.source)}:</b> {escape(sets)}")
        ways = (button(f"Use as {kind}", partial(self.add, kind, proposal.sets)) for kind in kinds)
        return styled(row(said, *ways), "proposal")

    def _draw(self, screen: "ScreenOutcome | None") -> None:
        """Show the heat map of the test, or of the first scale with parts. The Items step has those of the others."""
        if screen is not self._drawn:
            from dif_widgets.present.screen.parts import residual_charts

            self._drawn = screen
            replace_children(self._map, panel(residual_charts(screen)[:1] if screen else []))
