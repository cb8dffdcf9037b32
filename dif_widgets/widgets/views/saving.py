"""Saving a file beside the notebook, asking first if that would replace one or expose respondents' rows."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from pathlib import Path

import ipywidgets as w

from dif_widgets.errors import DIFError, quoted
from dif_widgets.export.inputs import files_of
from dif_widgets.files import REPLACED_FOLDER, check_output, expanded
from dif_widgets.progress import Progress
from dif_widgets.widgets.controls.basics import Field, button, hint, row, sentence, show, styled, watch, write
from dif_widgets.widgets.controls.browser import Downloader
from dif_widgets.widgets.model.state import WizardState
from dif_widgets.widgets.persistence import host
from dif_widgets.widgets.persistence.memory import saved_choices

CHOICES = "dif_choices.json"
NOT_KEPT = "This page forgets everything when it is closed or reloaded. To go on later, download the choices."

# Writes to the path. Its last argument says whether the user has agreed to what it asked.
Save = Callable[[Path, Progress, bool], object]


class ConsentNeededError(Exception):
    def __init__(self, question: str, yes: str) -> None:
        self.question, self.yes = question, yes


class SaveAs(w.VBox):
    def __init__(self, state: WizardState, label: str, name: str, endings: Sequence[str], save: Save) -> None:
        self.state, self._endings, self._save, self._revision = state, endings, save, state.revision
        self.name = watch(w.Text(name, description=label), lambda _: self._say(""))
        self._outcome = w.HTML()
        self._agreed: Callable[[], None] = lambda: None
        self._yes, self._no = button("", lambda: self._agreed()), button("", lambda: self._say(""))
        self._answers, self._button = row(self._yes, self._no), button("Save", self._check)
        super().__init__([row(Field(self.name), self._button), self._outcome, self._answers])
        styled(self, "stack")
        self._say("")

    def refresh(self) -> None:
        """Disable saving while a job runs, which it would replace, and withdraw “Saved” after any change."""
        self._button.disabled = self._yes.disabled = bool(self.state.job)
        if self.state.revision != self._revision:
            self._revision = self.state.revision
            self._say("")

    @property
    def _path(self) -> Path:
        return expanded(self.name.value.strip())

    def _say(self, content: str) -> None:
        write(self._outcome, content)
        show(self._answers, False)

    def _ask(self, question: str, yes: str, no: str, agreed: Callable[[], None]) -> None:
        self._say(f'<span role="alert">{escape(question)}</span>')
        self._yes.description, self._no.description, self._agreed = yes, no, agreed
        show(self._answers, True)

    def _check(self) -> None:
        """Ask about an existing file only if a yes would be carried out."""
        if not self._path.name:
            return self._say(sentence(DIFError("Give the file a name.")))
        try:
            check_output(self._path, self._endings, files_of(self.state.data.source) if self.state.data else ())
        except DIFError as error:
            return self._say(sentence(error))
        if self._path.exists():
            question = (
                f"{quoted(self._path)} already exists. Replace it? The old file will be kept in the folder "
                f"{quoted(REPLACED_FOLDER)} beside it."
            )
            return self._ask(question, "Replace it", "Keep the old file", self._write)
        return self._write()

    def _write(self, consented: bool = False) -> None:
        path = self._path

        def task(progress: Progress) -> Callable[[], None]:
            """Save the file, and return a function that shows the outcome."""
            progress(f"Saving {path.name}")
            try:
                self._save(path, progress, consented)
            except ConsentNeededError as needed:
                return partial(self._ask, needed.question, needed.yes, "Write nothing", partial(self._write, True))
            except DIFError as error:
                return partial(self._say, sentence(error))
            return partial(self._say, f'<span role="status">Saved {escape(quoted(path))}.</span>')

        self._say("&nbsp;")  # holds the line open, so that the outcome does not land below the edge of the page
        self.state.start(task, lambda outcome: outcome())


class DownloadChoices(w.VBox):
    def __init__(self, state: WizardState) -> None:
        self.state, self._downloader = state, Downloader()
        self._button = button("Download the choices", self._offer)
        super().__init__([w.HTML(hint(NOT_KEPT)), row(self._button), self._downloader])
        styled(self, "stack")

    def refresh(self) -> None:
        self._button.disabled = self.state.workflow is None

    def _offer(self) -> None:
        with self.state.lock:
            self._downloader.offer(CHOICES, saved_choices(self.state, Path()).encode())


def choices_saver(state: WizardState) -> SaveAs | DownloadChoices:
    def save(path: Path, progress: Progress, consented: bool) -> None:
        saved_choices(state, path.parent).save(path)

    if host.has_notebook():
        return SaveAs(state, "Save the choices so far as", CHOICES, [".json"], save)
    return DownloadChoices(state)
