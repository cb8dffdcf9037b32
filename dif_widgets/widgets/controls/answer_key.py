"""Typing or uploading the answer key, and seeing what it was taken to mean."""

from functools import partial
from html import escape
from typing import Any

import ipywidgets as w
import numpy as np

from dif_widgets.data.columns.column import Column
from dif_widgets.data.scoring import key_files
from dif_widgets.data.scoring.key_answers import answer_as_text, key_as_text, read_answer
from dif_widgets.data.scoring.key_rows import answers_in_row, says_key
from dif_widgets.data.scoring.key_text import parse_key
from dif_widgets.errors import DIFError, counted, listing, quoted
from dif_widgets.names import fold
from dif_widgets.present.document.blocks import Notice
from dif_widgets.widgets.model.inputs import Input
from dif_widgets.widgets.model.state import WizardState
from dif_widgets.widgets.persistence.uploads import InMemory

from .basics import Field, as_html, button, grid, hint, row, sentence, show, stack, write
from .browser import Uploader
from .control import Control


class KeyControl(Control):
    """A box for the answer key, which keeps the user's text as typed and shows below it how it was read.

    The choices keep the lines for columns that are no items, so that those count once the columns are chosen.
    """

    def __init__(self, state: WizardState, entry: Input) -> None:
        self._read: object = None  # the key that the text stands for
        self._fault: DIFError | None = None  # of the text
        self._refusal: tuple[int, DIFError] | None = None  # of a file, until the state's next revision
        self._meaning, self._found, self._unused, self._codes = w.HTML(), w.HTML(), w.HTML(), w.HTML()
        self._key_row: int | None = None
        self._points: dict[str, Any] | None = None  # for the items with two-digit codes
        self._offer = row(button("Use that row as the key", lambda: state.edit(key_row=self._key_row)), self._found)
        self._ratings = row(button("They are ratings, with no right answer", lambda: state.edit(kind="ordinal")))
        self._by_digit = stack(self._codes, row(button("Score them by the first digit", self._score_codes, "primary")))
        self._add = row(button("Add them to the items", self._add_items, "primary"))
        self._looked = False
        super().__init__(state, entry, w.Textarea(description=entry.label, rows=3, continuous_update=False))
        accept = ",".join(key_files.SUFFIXES)
        uploader = Uploader(self._begin_upload, self._type, self._refuse, label="Key file to upload", accept=accept)
        ways = [Field(self.control, entry.hint), Field(stack(w.HTML("<b>Or upload it</b>"), uploader), "CSV or Excel.")]
        offers, outcome = [self._by_digit, self._ratings], [self._unused, self._add, self._meaning, self._offer]
        self.children = [self.error, stack(*offers, grid(ways, "wide"), *outcome)]

    def _begin_upload(self, name: str, size: int) -> InMemory:
        key_files.check_key_file(name, size)
        return InMemory(size, partial(key_files.text_of_key_file, name))

    def _type(self, text: str) -> None:
        """Put a file's text in the box, where it can be corrected. It is read even if the box had it already."""
        with self.state.lock:
            self._following, self.control.value = True, text
            self._following = False
            self._edit(text)

    def _refuse(self, error: DIFError) -> None:
        self._refusal = self.state.revision, error
        self.update()

    def _edit(self, shown: str) -> None:
        with self.state.lock:
            if self._following:
                return
            try:
                parsed = parse_key(shown, self.state.draft.named("items"))
                others = {name: read_answer(answer) for name, answer in parsed.unused.items()}
                self._read, self._fault = parsed.key | others or None, None
            except DIFError as error:
                self._read, self._fault = None, error
            self.state.edit(key=self._read)

    def _score_codes(self) -> None:
        self.state.edit(key={**self.state.choices.get("key", {}), **self._unscored})

    def _add_items(self) -> None:
        data = self.state.columns_source
        assert data
        self.state.edit(items=data.with_added(self.state.draft.named("items"), self._spare_columns))
        self._points = None
        self.state.go(self.state.step)  # which loads them

    @property
    def _unscored(self) -> dict[str, Any]:
        options = self.state.draft.options
        if options.keys() & {"kind", "order", "target", "key_row"}:
            return {}
        keyed = set(map(fold, options.get("key", ())))
        return {item: points for item, points in (self._points or {}).items() if fold(item) not in keyed}

    @property
    def _passed_over(self) -> list[str]:
        return [
            name for name in self.state.choices.get("key", ()) if name not in self.state.draft.options.get("key", ())
        ]

    @property
    def _spare_columns(self) -> list[str]:
        """Return the columns that the key has answers for, and that have no role."""
        data, wanted = self.state.columns_source, set(map(fold, self._passed_over))
        wanted -= set(map(fold, self.state.draft.columns))
        return [name for name, _ in data.columns if fold(name) in wanted] if data and wanted else []

    def update(self) -> None:
        state = self.state
        if (key := state.choices.get("key") or None) != self._read:
            self._following, self._read, self._fault = True, key, None
            self.control.value = key_as_text(key or {})
            self._following = False
        refusal = self._refusal[1] if self._refusal and self._refusal[0] == state.revision else None
        write(self._meaning, sentence(refusal) + (sentence(self._fault) or self._as_read()))
        self._look_for_a_key_row()
        self._look_for_score_codes()
        write(self._unused, self._about_unused() if self._passed_over else "")
        show(self._add, self._spare_columns)
        show(self._by_digit, self._unscored)
        show(self._offer, self._key_row and state.choices.get("key_row") != self._key_row)
        show(self._ratings, state.problem and state.problem.field == "key" and "(`kind`)" in str(state.problem))

    def _about_unused(self) -> str:
        names = self._passed_over
        title = f"The key has {counted(len(names), 'unused answer')}"
        text = f"Not among the items: {listing(map(quoted, names), 6)}."
        return as_html([Notice(title, [text], "caution")])

    def _look_for_a_key_row(self) -> None:
        if self._looked or not (data := self.state.data) or self.state.choices.get("long"):
            return
        self._looked = True
        if found := says_key(data.head, np.arange(len(data.head))):
            self._key_row = found.row + 1
            write(self._found, hint(f"In row {self._key_row:,}, {quoted(found.column)} is {quoted(found.text)}."))

    def _look_for_score_codes(self) -> None:
        if self._points is not None or not ((work := self.state.work) and work.loaded and self.state.page is not None):
            return
        self._points = work.score_codes
        rule = "In TIMSS, PIRLS and PISA the first digit is the points, and a code in the 70s earns none."
        text = f"Found in {listing(map(quoted, self._points), 4)}. {rule}"
        write(self._codes, as_html([Notice("These look like two-digit score codes", [text], "info")]))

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
        pairs = (f"<span>{escape(item)} <b>{escape(answer_as_text(said))}</b></span>" for item, said in key.items())
        about = f"The key scores {len(key):,} of {counted(len(items), 'item')}."
        if left := [quoted(item) for item in items if item not in key]:
            about += f" These are taken as they are: {listing(left, 6)}."
        return f'{hint(about)}<div class="dif-key">{"".join(pairs)}</div>'
