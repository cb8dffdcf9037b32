"""What the wizard remembers, in a file and in its notebook."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.present.charts.renderer import STOPPED
from dif_widgets.widgets.model import opening
from dif_widgets.widgets.model.power import Target
from dif_widgets.widgets.persistence import memory
from tests import samples
from tests.widgets.moves import example, go, press, text, view

from .notebook import Cell as SavedCell
from .notebook import Notebook

HERE = Path(__file__).parent
LOGO = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'


class Cell:
    """A notebook's one cell, run in a new kernel each time."""

    def __init__(self, monkeypatch):
        self.notebook = Notebook(monkeypatch)

    @property
    def metadata(self):
        return self.notebook.cells["only"].metadata

    def run(self, *arguments):
        self.notebook.restart()
        wizard = self.notebook.run("only", lambda: dw.wizard(*arguments))
        wizard.state.wait()
        wizard.state.power.runner.wait()
        return wizard


@pytest.fixture
def cell(monkeypatch):
    return Cell(monkeypatch)


def finish(wizard, options=samples.WRITING):
    opening.choose_workflow(wizard.state, dw.PropensityDIF)
    if not wizard.state.data:
        opening.open_file(wizard.state, {"path": "pupils.csv", "options": {}})
        wizard.state.wait()
    wizard.state.edit(**options)
    go(wizard, "report")
    return wizard


@pytest.mark.slow
def test_running_the_cell_again_returns_to_the_step_the_result_and_the_cover(cell, pupils):
    pupils.assign(email=[f"p{number}@example.org" for number in range(200)]).to_csv("pupils.csv")
    first = finish(cell.run())
    first.state.describe_report(title="Writing", logo=LOGO, audience="stakeholder")
    second = cell.run()
    assert (second.state.step.key, second.state.report_options) == ("report", first.state.report_options)
    pd.testing.assert_frame_equal(second.result.tests, first.result.tests)
    assert "where you left off" in text(second)
    assert "example.org" not in json.dumps(cell.metadata)


@pytest.mark.slow
def test_a_stopped_power_estimate_returns_as_it_stood_and_runs_no_further(cell, pupils, monkeypatch):
    monkeypatch.setattr("dif_widgets.widgets.model.power.REDRAW_SECONDS", 0)
    wizard = finish(cell.run(pupils))
    first, redraw, while_running = wizard.state, wizard.state.on_change, []

    def stop_at_the_first_curve():
        redraw()
        if first.power.simulation and first.power.runner.job:
            while_running.append(first.report_options["simulation"])
            first.power.stop()

    first.on_change = stop_at_the_first_curve
    first.estimate_power(Target(task="write"))
    first.power.runner.wait()
    assert (while_running, first.power.settled.finished) == ([None], False)
    go(wizard, "roles")

    monkeypatch.setattr("dif_widgets.simulation.run.Replications.run", lambda *_: pytest.fail("It ran again."))
    second = cell.run(pupils)
    go(second, "report")
    second.state.power.runner.wait()
    pd.testing.assert_frame_equal(second.state.report_options["simulation"].runs, first.power.settled.runs)
    assert cell.run(pupils.head(150)).state.report_options["simulation"] is None


@pytest.mark.slow
@pytest.mark.parametrize("step", ["data", "roles", "matching", "report"])
def test_changed_data_are_pointed_out_wherever_one_left_off(cell, pupils, step):
    pupils.to_csv("pupils.csv")
    wizard = finish(cell.run())
    wizard.state.edit(alpha=0.01)
    go(wizard, step)
    assert "The data have changed" not in text(cell.run())
    pupils.assign(write=pupils["write"][::-1].to_numpy()).to_csv("pupils.csv")
    assert "The data have changed" in text(cell.run())


@pytest.mark.slow
def test_a_missing_file_loses_nothing(cell, pupils):
    pupils.to_csv("pupils.csv")
    spec = finish(cell.run()).spec
    Path("pupils.csv").rename("elsewhere.csv")
    wizard = cell.run()
    assert (wizard.state.step.key, wizard.spec, "There is no file" in text(view(wizard))) == ("data", spec, True)
    Path("elsewhere.csv").rename("pupils.csv")
    assert cell.run().state.step.key == "report"


@pytest.mark.slow
def test_changed_arguments_count_and_starting_afresh_can_be_undone(cell, pupils):
    spec = finish(cell.run(pupils)).spec
    other = dw.PropensityDIF(**samples.WRITING, alpha=0.01)
    wizard = cell.run(pupils, other)
    assert (wizard.spec, wizard.state.step.key) == (other, "roles")
    wizard = cell.run(pupils)
    go(wizard, "start")
    press(wizard, "Start afresh")
    assert (cell.metadata, wizard.state.choices) == ({}, {})
    press(wizard, "Continue where you left off")
    assert wizard.spec == spec


def test_an_open_question_stays_open_in_the_notebook(cell, pupils):
    data = pupils.assign(region=pupils["id"] % 4)
    finish(cell.run(data), samples.WRITING | {"covariates": ["region"]})
    assert "Amounts or categories?" in cell.run(data).state.blocked


def test_a_slip_in_typing_does_not_cost_the_other_choices(cell, pupils):
    slips = {"group": "socst", "ability": "read", "bands": {"socst": ["fifty"]}, "max_ratio": "many"}
    first = finish(cell.run(pupils), samples.WRITING | slips)
    assert cell.run(pupils).state.choices == first.state.choices


@pytest.mark.slow
def test_the_cover_does_not_follow_to_another_analysis_unasked(pupils):
    wizard = finish(dw.wizard(pupils))
    wizard.state.describe_report(comments="Boys write worse.", paper="letter")
    finish(wizard, {"item": "passed"})
    assert wizard.state.report_options == {"paper": "letter", "simulation": None}
    assert "You gave the comments for “write” by “gender” (male)" in text(wizard)
    press(wizard, "Use them here")
    assert wizard.state.report_options["comments"] == "Boys write worse."


@pytest.mark.parametrize(("version", "step", "author"), [(1, "data", None), (2, "matching", "The exam board")])
def test_saved_choices_of_every_version_open(version, step, author):
    wizard = dw.wizard()
    memory.open_choices(wizard.state, HERE / f"choices_v{version}.json")
    wizard.state.wait()
    assert (wizard.state.step.key, wizard.state.report_options.get("author")) == (step, author)
    assert (wizard.spec.max_ratio, wizard.spec) == (4, dw.load_spec(HERE / f"choices_v{version}.json"))


@pytest.mark.slow
def test_a_cell_saved_by_release_2_opens_whole(cell, monkeypatch):
    monkeypatch.setattr("dif_widgets.widgets.model.power.RUNS", 2)
    monkeypatch.setattr("dif_widgets.widgets.model.power.FEWEST_RUNS", 2)
    cell.notebook.cells["only"] = SavedCell(json.loads((HERE / "cell_v2.json").read_text("utf-8")))
    wizard = cell.run()
    options = wizard.state.report_options
    assert (wizard.state.step.key, options["title"], options["audience"]) == ("report", "Spring review", "stakeholder")
    assert options["decisions"] == {"Q4": {"decision": "drop", "comment": "Too wordy."}, "Q11": {"decision": "keep"}}
    assert options["simulation"].finished
    assert "where you left off" in text(wizard)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"options": {"missing": 5}}, "codes by column"),
        ({"options": {"colour": "red"}}, "which this workflow lacks"),
        ({"wizard": {"report": {"options": {"logo": "not base64"}}}}, "damaged"),
        ({"version": 3, "wizard": {"report": {"layout": {"logo": "/any/picture.png"}}}}, "damaged"),
        ({"version": 3, "wizard": {"report": {"reviews": [{"decisions": {}}]}}}, "damaged"),
    ],
)
def test_damaged_choices_get_a_sentence(damage, message):
    Path("bad.json").write_text(json.dumps(json.loads((HERE / "choices_v2.json").read_text()) | damage))
    wizard = dw.wizard()
    memory.open_choices(wizard.state, "bad.json")
    assert (wizard.state.step.key, message in text(view(wizard))) == ("start", True)


@pytest.mark.slow
def test_opened_choices_show_their_own_file_and_not_the_example(pupils):
    pupils.to_csv("pupils.csv")
    first = finish(dw.wizard())
    go(first, "data")
    memory.saved_choices(first.state, Path()).save("choices.json")
    second = dw.wizard()
    press(second, "Open")
    assert ("pupils.csv: 200 rows" in text(second), "simulated" in text(second)) == (True, False)


def test_saved_is_withdrawn_after_a_change():
    wizard = example(dw.PropensityDIF)
    press(wizard, "Save choices")
    press(wizard, "Save")
    assert "Saved “dif_choices.json”" in text(wizard)
    wizard.state.edit(alpha=0.01)
    assert "Saved “" not in text(wizard)


@pytest.mark.slow
def test_rows_are_written_beside_a_notebook_only_after_a_yes(pupils):
    wizard = finish(dw.wizard(pupils))
    press(wizard, "Tables, charts and a notebook")
    press(wizard, "Save")
    assert "respondents&#x27; rows" in text(view(wizard).saving)
    press(wizard, "Write nothing")
    assert list(Path().iterdir()) == []
    press(wizard, "Save")
    press(wizard, "Write the notebook and the rows")
    assert sorted(path.suffix for path in Path().iterdir()) == [".ipynb", ".parquet"]


LIMITED = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (8_000_000_000, 8_000_000_000))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
import dif_widgets as dw
from dif_widgets.widgets.model import opening
from dif_widgets.widgets.persistence import cell
cell.display = lambda bundle, **options: print(bundle.get("text/html", "").replace("\\n", " "))
wizard = dw.wizard()
wizard._ipython_display_()
opening.choose_workflow(wizard.state, dw.PropensityDIF)
opening.open_example(wizard.state, wizard.state.examples[0])
wizard.state.wait()
wizard.state.go(wizard.state.steps[-1])
wizard.state.wait()
assert wizard._stage.children[0].step.key == "report" and not wizard.state.problem
cell._background.shutdown()
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
def test_a_static_copy_that_cannot_be_drawn_says_so_beside_the_live_wizard():
    last = subprocess.run([sys.executable, "-c", LIMITED], capture_output=True, text=True, check=True).stdout
    assert STOPPED in last.splitlines()[-1]
    assert "dif-saved" not in last
