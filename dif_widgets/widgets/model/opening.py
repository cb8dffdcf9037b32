"""The ways to begin: with a workflow, a file, an example, or afresh."""

from dataclasses import replace
from pathlib import Path

from dif_widgets.api.specs import PublicSpec
from dif_widgets.data.columns.codebook import Source
from dif_widgets.files import same_file
from dif_widgets.progress import Progress
from dif_widgets.widgets import warm_up

from .data_source import DataSource
from .draft import Draft
from .guide import Example
from .resumed import digest_of
from .snapshot import Snapshot
from .state import WizardState


def choose_workflow(state: WizardState, workflow: type[PublicSpec]) -> None:
    warm_up.begin()
    with state.lock:
        if workflow is state.workflow:
            state.go(state.step_called("data"))
            return
        draft, data = state.draft, state.data
        if data and "example" in data.source:  # it belongs to the other kind of score
            draft, data = state.own_draft or Draft(), None
        draft = draft.switched(workflow, state.inputs.values())
        state.begin(Snapshot(draft=draft, data=data, unread=state.unread, remarks=state.remarks, step="data"))
        if state.unread and not data:
            open_file(state, state.unread)


def start_afresh(state: WizardState) -> None:
    """Forget all choices. The Start step offers them again for as long as the kernel runs."""
    with state.lock:
        earlier = state.snapshot()
        state.begin(state.given)
        type(state).latest = replace(earlier, step="data") if earlier.step == "start" else earlier
        state.on_change()


def prepared(data: DataSource, draft: Draft) -> DataSource:
    """Do the slow things that new data call for, while the page does not have to wait for them."""
    draft.shaped_if_possible(data)
    digest_of(data)
    return data


def source_for(state: WizardState, path: Path) -> Source:
    """Return how to read a file that was just chosen: as saved choices say, if they are waiting for that file."""
    awaited = state.unread or Source()
    if "path" not in awaited or not same_file(awaited["path"], path):
        return Source(path=str(path), options={})
    joined = awaited["options"].get("join")
    lost = ("join", "on", "join_options") if joined and not Path(joined).is_file() else ()
    return Source(path=str(path), options={name: said for name, said in awaited["options"].items() if name not in lost})


def open_file(state: WizardState, source: Source) -> None:
    state.use(None)
    draft = state.own_draft or state.draft

    def read(progress: Progress) -> DataSource:
        progress("Reading the data")
        return prepared(DataSource.open(source), draft)

    state.start(read, state.use)


def open_example(state: WizardState, example: Example) -> None:
    """Load an example with its roles, and put the user's own choices aside until they use data of their own."""
    workflow = state.workflow
    assert workflow

    def load(progress: Progress) -> DataSource:
        progress("Opening the example")
        return DataSource.open(example.source)

    def adopt(data: DataSource) -> None:
        draft = Draft(workflow=workflow, choices=example.choices_for(workflow, data.head))
        own_draft = state.own_draft or state.draft
        state.begin(Snapshot(draft=draft, own_draft=own_draft, data=data, remarks=state.remarks, step=state.step.key))

    state.start(load, adopt)
