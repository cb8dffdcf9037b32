"""The wizard for a user who has no notebook."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

import dif_widgets as dw
from dif_widgets.widgets.model import opening
from dif_widgets.widgets.persistence import host, memory
from dif_widgets.widgets.persistence.uploads import Upload
from dif_widgets.workflows.spec_file import SpecFile
from tests import samples
from tests.widgets.moves import go, text, view


@pytest.fixture(autouse=True)
def _a_served_page(monkeypatch):
    monkeypatch.setattr(host, "_serves_a_page", lambda: True)
    monkeypatch.setattr(host, "_seen_a_notebook", False)


@pytest.mark.parametrize(
    ("kind", "metadata", "content", "expected"),
    [
        ("execute_request", {"cellId": "a"}, {}, True),
        ("execute_request", {}, {"allow_stdin": True}, True),
        ("execute_request", {}, {"allow_stdin": False}, False),
        ("comm_msg", {"cellId": "a"}, {"allow_stdin": True}, False),  # a visitor's page writes these
    ],
)
def test_only_a_request_to_run_code_can_show_that_there_is_a_notebook(monkeypatch, kind, metadata, content, expected):
    request = {"header": {"msg_type": kind}, "metadata": metadata, "content": content}
    monkeypatch.setattr(
        host, "get_ipython", lambda: SimpleNamespace(kernel=SimpleNamespace(get_parent=lambda: request))
    )
    assert host.has_notebook() is expected


def opened(wizard, source):
    content = json.loads(dw.PropensityDIF(**samples.WRITING).save("spec.json").read_text()) | {"source": source}
    memory.restore(wizard.state, SpecFile.of(content, "The choices"), Path())
    wizard.state.wait()
    return wizard.state


def test_saved_choices_reach_no_file_but_the_wizard_s_own(pupils):
    for name in ("given.csv", "private.csv"):
        pupils.to_csv(name)
    private = str(Path("private.csv").resolve())
    for source in ({"path": private}, {"path": "given.csv", "options": {"join": private, "on": "id"}}):
        assert opened(dw.wizard("given.csv"), source).data is None
    wizard = dw.wizard("given.csv")
    opening.choose_workflow(wizard.state, dw.PropensityDIF)
    assert opened(dw.wizard("given.csv"), memory.saved_choices(wizard.state, Path()).source).data.name == "given.csv"


def test_a_file_that_is_uploaded_again_is_read_as_the_choices_say(pupils):
    wizard, content = dw.wizard(), b"Exported today\n" + pupils.to_csv().encode()
    state = opened(wizard, {"path": "again.csv", "options": {"header_row": 2}})
    assert "Upload the data again" in text(wizard)
    view(wizard)._open(Upload("again.csv", len(content)).add(content))
    state.wait()
    assert (state.data.source["options"]["header_row"], go(wizard, "report")) == (2, "report")
    assert [path.name for path in Path().iterdir()] == ["spec.json"]
