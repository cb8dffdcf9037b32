"""Saving a wizard's choices, and taking them up again. A file and a notebook hold them in the same form."""

import os
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from dif_widgets.api.saved_remarks import DAMAGED, remarks_in
from dif_widgets.api.specs import public_class
from dif_widgets.data.columns.codebook import Source, relocated
from dif_widgets.errors import DIFError, ReadError, listing, quoted
from dif_widgets.export.inputs import files_of
from dif_widgets.files import PathLike
from dif_widgets.present.sections import code
from dif_widgets.progress import Progress
from dif_widgets.widgets import warm_up
from dif_widgets.widgets.model import opening
from dif_widgets.widgets.model.data_source import DataSource, notebook_frames
from dif_widgets.widgets.model.draft import Draft
from dif_widgets.widgets.model.guide import Guides
from dif_widgets.widgets.model.inputs import Input, Number, Parts, Phrase
from dif_widgets.widgets.model.power import Estimate
from dif_widgets.widgets.model.remarks import origin
from dif_widgets.widgets.model.resumed import RETURNED, Resumed, digest_of
from dif_widgets.widgets.model.snapshot import Snapshot
from dif_widgets.widgets.model.state import WizardState
from dif_widgets.workflows.registry import workflow_of
from dif_widgets.workflows.spec_file import SpecFile

from . import host, uploads


def _file_name(path: str) -> str:
    return PureWindowsPath(path).name  # splits on either kind of slash


def saved_choices(state: WizardState, folder: Path) -> SpecFile:
    """Return the choices as a spec file, which holds no rows.

    A data file is named relative to `folder`, so that the two can move together. A visitor gets only its name.
    """
    assert state.workflow
    source = state.data.source if state.data else state.unread or Source()
    source = relocated(source, lambda path: code.relative(path, folder) if host.has_notebook() else _file_name(path))
    fitted, estimate = state.work.fitted if state.work else None, state.power.kept
    wizard = {
        "step": state.step.key,
        "frame": state.data and not source and state.data.name,
        "origin": origin(state.data),
        "digest": state.data and digest_of(state.data),
        "fingerprint": fitted and fitted.outcome.responses.fingerprint,
        "report": state.remarks.to_share(state.subject, origin(state.data)).to_json(),
        "power": estimate and vars(estimate),
    }
    known = {name: value for name, value in wizard.items() if value}
    return SpecFile(workflow_of(state.workflow), state.draft.options, source, known)


def for_a_notebook(state: WizardState) -> Mapping[str, Any]:
    """Return the saved choices with what a notebook also keeps: open questions, and the remarks on other data."""
    saved = saved_choices(state, Path.cwd())
    more = {"unasked": sorted(state.draft.newly_picked & state.draft.columns.keys()), "report": state.remarks.to_json()}
    return replace(saved, wizard=saved.wizard | more).content


def _may_be_a_slip(entry: Input | None, value: Any, defaults: Mapping[str, Any]) -> bool:
    """Return whether an option's value is typed in a box, where the user can mend it if it is invalid."""
    by_column = entry is not None and type(entry) not in (Input, Parts) and defaults.get(entry.option) == {}
    return isinstance(entry, Number | Phrase) or (by_column and isinstance(value, dict))


def _draft(saved: SpecFile, guides: Guides) -> Draft:
    """Return the saved choices as a draft, refusing any that no control could show or mend."""
    workflow = public_class(saved.workflow)
    checks = {option.name: option.metadata["check"] for option in fields(workflow)}
    inputs = {entry.option: entry for step in guides.of(workflow).steps for entry in step.inputs}
    for name, value in saved.options.items():
        if name not in checks:
            raise ReadError(f"The saved choices have the option {quoted(name)}, which this workflow lacks.")
        if not _may_be_a_slip(inputs.get(name), value, workflow.defaults()):
            checks[name](name, value)
    return Draft(workflow=workflow, choices=saved.options, newly_picked=frozenset(saved.wizard.get("unasked", ())))


def _located(source: Source, folder: Path, given: DataSource | None) -> Source:
    """Return the source with full paths. For a visitor these lead only to their uploads or to the wizard's own data."""
    if host.has_notebook():
        return relocated(source, lambda path: os.fspath((folder / path).resolve()))
    if given and relocated(given.source, _file_name) == relocated(source, _file_name):
        return given.source
    return relocated(source, lambda path: os.fspath(uploads.folder() / _file_name(path)))


def _data(source: Source, frame: str | None, present: DataSource | None) -> DataSource | None:
    if source:
        if present and present.source == source:
            return present
        absent = [quoted(Path(path).name) for path in files_of(source) if not Path(path).is_file()]
        if absent and not host.has_notebook():
            raise ReadError(f"These choices are for {listing(absent)}. Upload the data again to go on.")
        return DataSource.open(source)
    if frame is None or not host.has_notebook() or (present and not present.source and present.name == frame):
        return present
    return present if present and frame not in notebook_frames() else DataSource.of_variable(str(frame))


def restore(state: WizardState, saved: SpecFile, folder: Path) -> None:
    """Take up saved choices and load their data. If that fails, the choices are kept and the Data step says why."""
    kept = saved.wizard
    try:
        source = _located(saved.source, folder, state.given.data)
        estimate = Estimate(**kept["power"]) if "power" in kept else None
        earlier = Snapshot(
            draft=_draft(saved, state.guides),
            own_draft=Draft(workflow=public_class(saved.workflow)) if "example" in source else None,
            unread=Source(path=source["path"], options=source.get("options", {})) if "path" in source else None,
            remarks=state.remarks.merged(remarks_in(saved)),
            step="data",
        )
    except DIFError:
        raise
    except (AttributeError, TypeError, ValueError):
        raise ReadError(DAMAGED) from None
    warm_up.begin()
    present, step = state.data, str(kept.get("step", "data"))
    resumed = Resumed(greeting=RETURNED, digest=kept.get("digest"), fingerprint=kept.get("fingerprint"))

    def read(progress: Progress) -> DataSource | None:
        progress("Reading the data")
        data = _data(source, kept.get("frame"), present)
        return opening.prepared(data, earlier.draft) if data else None

    def carry_on(data: DataSource | None) -> None:
        state.begin(replace(earlier, data=data, unread=None, step=step, estimate=estimate), resumed)

    with state.lock:
        state.begin(earlier, resumed)
        state.start(read, carry_on)


def open_choices(state: WizardState, path: PathLike) -> None:
    try:
        restore(state, SpecFile.load(path), Path(path).parent)
    except DIFError as error:
        state.fail(error)
