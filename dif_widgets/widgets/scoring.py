"""Asking for the answer key, and how blanks are scored."""

from dataclasses import dataclass, replace
from functools import partial
from html import escape
from typing import TYPE_CHECKING

import ipywidgets as w
import numpy as np

from dif_widgets.data import key_text
from dif_widgets.data.columns import Column
from dif_widgets.data.key_rows import answers_in_row, says_key
from dif_widgets.data.unkeyed import holds_letters
from dif_widgets.errors import DIFError, counted, listing, quoted
from dif_widgets.options.fields import as_tuple
from dif_widgets.options.kinds import Blanks

from . import blockers
from .browser import Uploader
from .controls import Field, Unfinished, button, grid, hint, row, sentence, show, stack, write
from .inputs import Control, Input, Menu, Number
from .steps import VALUES
from .uploads import InMemory

if TYPE_CHECKING:
    from .state import WizardState

FORMS = "Type or paste the answers in order, as in ACADB, or a line for each item, as in “Q1: A”. "
MARKS = "“BC” needs both marks, and “B or C” accepts either. Tab or a click outside confirms."
ROWS_LOOKED_AT = 1000


def _key_upload(name: str, size: int) -> InMemory:
    """It is shown as text that can be corrected."""
    key_text.check_key_file(name, size)
    return InMemory(size, partial(key_text.text_of_key_file, name))


class KeyControl(Control):
    """The user's text is kept as it is, and what it was taken to mean is shown below it."""

    def __init__(self, state: "WizardState", entry: Input) -> None:
        self._read: object = None  # the key that the text stands for
        self._fault: DIFError | None = None
        self._meaning, self._found = w.HTML(), w.HTML()
        self._key_row: int | None = None
        self._offer = row(button("Use that row as the key", lambda: state.edit(key_row=self._key_row)), self._found)
        self._ratings = row(button("They are ratings, with no right answer", lambda: state.edit(kind="ordinal")))
        self._looked = False
        super().__init__(state, entry, w.Textarea(description=entry.label, rows=3, continuous_update=False))
        accept = ",".join([*key_text.TEXT_FILES, *key_text.WORKBOOKS])
        uploader = Uploader(_key_upload, self._type, self._refuse, label="Key file to upload", accept=accept)
        ways = [Field(self.control, entry.hint), Field(stack(w.HTML("<b>Or upload it</b>"), uploader), "CSV or Excel.")]
        self.children = [self.error, self._ratings, grid(ways, "wide"), self._meaning, self._offer]

    def _type(self, text: str) -> None:
        self.control.value = text

    def _refuse(self, error: DIFError) -> None:
        self._fault = error
        self.update()

    def _edit(self, shown: str) -> None:
        with self.state.lock:
            if self._following:
                return
            try:
                self._read = key_text.parse_key(shown, self.state.draft.named("items")) or None
                self._fault = None
            except DIFError as error:
                self._read, self._fault = None, error
            self.state.edit(key=self._read)

    def update(self) -> None:
        state = self.state
        if (key := state.choices.get("key") or None) != self._read:
            self._following, self._read, self._fault = True, key, None
            self.control.value = key_text.key_as_text(key or {})
            self._following = False
        write(self._meaning, sentence(self._fault) or self._as_read())
        self._look_for_a_key_row()
        show(self._offer, self._key_row and state.choices.get("key_row") != self._key_row)
        show(self._ratings, state.problem and state.problem.field == "key" and "(`kind`)" in str(state.problem))

    def _look_for_a_key_row(self) -> None:
        if self._looked or not (data := self.state.data) or self.state.choices.get("long"):
            return
        self._looked = True
        if found := says_key(data.head, np.arange(len(data.head))):
            self._key_row = found.row + 1
            write(self._found, hint(f"In row {self._key_row:,}, {quoted(found.column)} is {quoted(found.text)}."))

    def _key_in_use(self) -> dict[str, object]:
        options = self.state.draft.options
        work = self.state.work
        items = self.state.draft.named("items")
        number, in_row = options.get("key_row"), {}
        if work and work.loaded and isinstance(number, int) and 0 < number <= len(work.table):
            in_row = answers_in_row(work.table, number - 1, [Column(work.table, item) for item in items])
        return {**in_row, **options.get("key", {})}

    def _as_read(self) -> str:
        if not (key := self._key_in_use()):
            return ""
        items = self.state.draft.named("items")
        pairs = (
            f"<span>{escape(item)} <b>{escape(' or '.join(map(str, as_tuple(answers))))}</b></span>"
            for item, answers in key.items()
        )
        about = f"The key scores {len(key):,} of {counted(len(items), 'item')}."
        if left := [quoted(item) for item in items if item not in key]:
            about += f" These are taken as they are: {listing(left, 6)}."
        return f'{hint(about)}<div class="dif-key">{"".join(pairs)}</div>'


@dataclass(frozen=True, kw_only=True)
class AnswerKey(Input):
    wide = True

    def control(self, state: "WizardState") -> Control:
        return KeyControl(state, self)


def _blocker(state: "WizardState") -> DIFError | None:
    if found := blockers.on_values(state):
        return found
    data = state.data
    said = state.draft.options.keys() & {"key", "key_row", "kind", "order", "target"}
    if data and not said:
        head = data.head.head(ROWS_LOOKED_AT)
        if any(holds_letters(Column(head, item)) for item in state.draft.named("items") if data.has(item)):
            return Unfinished("Give the answer key, or say what the letters mean.", "key")
    return None


SCORED_VALUES = replace(
    VALUES,
    inputs=[
        *(entry for entry in VALUES.inputs if entry.option != "labels"),
        AnswerKey(option="key", label="Answer key, if the items hold the options chosen", hint=FORMS + MARKS),
        Number(
            option="key_row",
            label="Or the key's row in the data",
            blank="None",
            hint="1 is the first row under the column names. That row is then no person.",
        ),
        Menu(
            option="blanks",
            label="Blanks and missing codes count as",
            choices={
                "Missing": Blanks.MISSING.value,
                "Wrong": Blanks.WRONG.value,
                "Wrong, unless not reached": Blanks.WRONG_UNTIL_LAST.value,
            },
            hint="Not reached is after a person's last answer. Items outside their booklet are never wrong.",
        ),
        *(entry for entry in VALUES.inputs if entry.option == "labels"),
    ],
    blocker=_blocker,
)
