"""Saving a wizard's choices, and taking them up again. A file and a notebook hold them in the same form."""

import os
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from dif_widgets.api.specs import public_class
from dif_widgets.data.columns.codebook import Source, relocated
from dif_widgets.errors import DIFError, ReadError, quoted
from dif_widgets.files import PathLike
from dif_widgets.present.sections import code
from dif_widgets.progress import Progress
from dif_widgets.widgets import warm_up
from dif_widgets.widgets.model.data_source import DataSource, notebook_frames
from dif_widgets.widgets.model.draft import Draft
from dif_widgets.widgets.model.guide import Guides
from dif_widgets.widgets.model.inputs import Input, Number
from dif_widgets.widgets.model.remarks import Remarks
from dif_widgets.widgets.model.snapshot import Snapshot
from dif_widgets.widgets.model.state import WizardState
from dif_widgets.workflows.registry import workflow_of
from dif_widgets.workflows.spec_file import SpecFile


def saved_choices(state: WizardState, folder: Path) -> SpecFile:
    """Return the choices as a spec file, which holds no rows.

    A data file is named relative to `folder`, so that the two can move together.
    """
    assert state.workflow
    source = relocated(state.data.source, lambda path: code.relative(path, folder)) if state.data else Source()
    wizard: dict[str, Any] = {"step": state.step.key}
    if state.data and not source:
        wizard["frame"] = state.data.name
    if remarks := state.remarks.to_json(state.subject):
        wizard["report"] = remarks
    return SpecFile(workflow_of(state.workflow), state.draft.options, source, wizard)


def _may_be_a_slip(entry: Input | None, value: Any, defaults: Mapping[str, Any]) -> bool:
    """Return whether the value was typed in a box, for one column or for all, where the user can mend it."""
    by_column = entry is not None and type(entry) is not Input and defaults.get(entry.option) == {}
    return isinstance(entry, Number) or (by_column and isinstance(value, dict))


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


def _data(saved: SpecFile, folder: Path, present: DataSource | None) -> DataSource | None:
    source, frame = (
        relocated(saved.source, lambda path: os.fspath((folder / path).resolve())),
        saved.wizard.get("frame"),
    )
    if source:
        return present if present and present.source == source else DataSource.open(source)
    if frame is None or (present and not present.source and present.name == frame):
        return present
    return present if present and frame not in notebook_frames() else DataSource.of_variable(str(frame))


def restore(state: WizardState, saved: SpecFile, folder: Path) -> None:
    """Take up saved choices and load their data. If that fails, the choices are kept and the Data step says why."""
    try:
        draft = _draft(saved, state.guides)
        earlier = Snapshot(draft=draft, remarks=Remarks.from_json(saved.wizard.get("report", {})), step="data")
    except DIFError:
        raise
    except (AttributeError, TypeError, ValueError):
        raise ReadError("The saved choices are damaged, and cannot be opened.") from None
    if "example" in saved.source:  # its choices give way to the user's own data
        earlier = replace(earlier, own_draft=Draft(workflow=earlier.draft.workflow))
    warm_up.begin()
    present, step = state.data, str(saved.wizard.get("step", "data"))

    def read(progress: Progress) -> DataSource | None:
        progress("Reading the data")
        data = _data(saved, folder, present)
        if data:
            earlier.draft.shaped_if_possible(data)  # while the page does not have to wait for it
        return data

    with state.lock:
        state.begin(earlier)
        state.start(read, lambda data: state.begin(replace(earlier, data=data, step=step)))


def open_choices(state: WizardState, path: PathLike) -> None:
    try:
        restore(state, SpecFile.load(path), Path(path).parent)
    except DIFError as error:
        state.fail(error)


def for_a_notebook(state: WizardState) -> Mapping[str, Any]:
    """Return the saved choices with what a notebook also keeps: open questions, a fingerprint and the power target."""
    saved = saved_choices(state, Path.cwd())
    fitted = state.work.fitted if state.work else None
    target = state.power.target if state.power.simulation else None
    more = {
        "unasked": sorted(state.draft.newly_picked & state.draft.columns.keys()),
        "fingerprint": fitted.outcome.responses.fingerprint if fitted else None,
        "power": target.task if target else None,
        "power_grouping": target.grouping if target and target.grouping else None,
    }
    known = {name: value for name, value in more.items() if value is not None}
    return replace(saved, wizard=saved.wizard | known).content
