"""Covers and decisions are all kept, and reach every output."""

import io
import json
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from PIL import Image

import dif_widgets as dw
from dif_widgets.api.remarks import Remarks, Subject
from dif_widgets.cli import main
from dif_widgets.export.exporters import HTMLReport
from dif_widgets.export.outputs import render
from dif_widgets.widgets.persistence import memory
from tests import samples
from tests.helpers import page_text
from tests.widgets.moves import go, press, text, view

from .notebook import Notebook
from .test_memory import LOGO

ITEMS = [f"Q{number}" for number in range(1, 13)]


def subject(items, data="a.csv"):
    return Subject.of(items, {"items": items, "group": "sex", "focal": "F"}, data)


def test_decisions_stay_with_their_test_and_those_on_other_data_stay_out_of_a_file():
    maths, reading, last_year = subject(["m1", "m2"]), subject(["r1", "r2"]), subject(["x1"], "old.csv")
    remarks = Remarks().decided(last_year, {"x1": {"comment": "Private"}}).edited(last_year, {"title": "Private"})
    remarks = remarks.decided(maths, {"m1": {"decision": "drop"}}).decided(reading, {"r1": {"decision": "keep"}})
    remarks = remarks.edited(maths, {"title": "Maths"})
    assert remarks.written(reading) == {"decisions": {"r1": {"decision": "keep"}}}
    assert remarks.written(subject(["m2", "m3"])) == {"decisions": {"m1": {"decision": "drop", "examined": False}}}
    assert Remarks.from_json(json.loads(json.dumps(remarks.to_json()))) == remarks
    shared = json.dumps(remarks.to_share(maths, "a.csv").to_json())
    assert ("Private" in shared, "r1" in shared) == (False, True)


def test_the_covers_of_other_tasks_outlast_a_restart_and_new_arguments(pupils, monkeypatch):
    notebook = Notebook(monkeypatch)

    def run(**changes):
        notebook.restart()
        state = notebook.run("cell", lambda: dw.wizard(pupils, dw.PropensityDIF(**samples.WRITING | changes))).state
        state.wait()
        return state

    state = run()
    state.describe_report(title="Writing", logo=LOGO)
    state.edit(item="passed")
    state.describe_report(title="Passing", logo=LOGO)
    assert run().report_options["title"] == "Passing"
    assert run(alpha=0.01).report_options["title"] == "Writing"


@pytest.fixture
def reviewed():
    """A wizard in which one item was dropped and unticked, and another is to be revised."""
    dw.datasets.maths_quiz().head(1500).to_csv("quiz.csv", index=False)
    wizard = dw.wizard("quiz.csv", dw.ItemScreen(items=ITEMS, group="English", focal="Learner"))
    wizard.state.decide("Q4", decision="drop", comment="=Too wordy")
    wizard.state.edit(items=[item for item in ITEMS if item != "Q4"])
    wizard.state.decide("Q11", decision="revise")
    wizard.state.describe_report(title="Spring review", author="The panel", comments="Met in May.", logo=LOGO)
    go(wizard, "report")
    return wizard


def decided(workbook):
    table = pd.read_excel(workbook, sheet_name="decisions", index_col="item", engine="openpyxl")
    return table.loc["Q4"].tolist(), table.loc["Q11", "decision"]


@pytest.mark.slow
def test_the_workbook_and_the_command_line_have_the_decisions(reviewed, capsys):
    expected = (["left out of this analysis", "drop", "=Too wordy"], "revise")
    assert decided(io.BytesIO(render(reviewed.result.outcome, ".xlsx", reviewed.state.report_options))) == expected
    memory.saved_choices(reviewed.state, Path()).save("choices.json")
    Path("quiz.csv").rename("renamed.csv")
    assert main(["run", "choices.json", "renamed.csv", "--tables", "a.xlsx", "--report", "a.html"]) == 0
    report = page_text(Path("a.html").read_text("utf-8"))
    assert decided("a.xlsx") == expected
    assert [part for part in ("Spring review", "Met in May.", "=Too wordy") if part not in report] == []
    assert "Left out, as written" not in capsys.readouterr().err

    dw.datasets.maths_quiz().tail(1500).to_csv("next year.csv", index=False)
    assert main(["run", "choices.json", "next year.csv", "--tables", "b.xlsx"]) == 0
    assert "decisions" not in pd.ExcelFile("b.xlsx", engine="openpyxl").sheet_names
    assert "the decisions by “English” (Learner) in “quiz.csv”" in capsys.readouterr().err


@pytest.mark.slow
def test_a_saved_notebook_has_the_cover_before_and_after_it_is_rerun(reviewed):
    press(reviewed, "Tables, charts and a notebook")
    press(reviewed, "Save")
    notebook, names = nbformat.read("dif_analysis.ipynb", 4), {}
    report = HTMLReport().from_notebook_node(notebook)[0]
    for part in ("<h1>Spring review", "The panel", "Met in May.", "=Too wordy", 'class="dif-logo"'):
        assert part in report
    for cell in notebook.cells[:3]:
        exec(cell.source, names)
    cover = notebook.cells[3]
    assert json.loads(json.dumps(eval(cover.source, names)._repr_mimebundle_())) == cover.outputs[0].data


def test_a_copy_that_a_shared_notebook_multiplied_is_exported_once():
    notebook = nbformat.read(Path(__file__).parents[2] / "export/notebook_v1.json", 4)
    cell = next(cell for cell in notebook.cells if cell.get("outputs"))
    cell.outputs[-1].metadata["dif_widgets_id"] = "one"
    once = HTMLReport().from_notebook_node(notebook)[0]
    cell.outputs += 7 * cell.outputs[-1:]
    assert HTMLReport().from_notebook_node(notebook)[0] == once


def cut_short(kind):
    Image.effect_noise((60, 60), 50).save(picture := io.BytesIO(), kind)
    return picture.getvalue()[:90]


@pytest.mark.slow
def test_a_damaged_logo_is_refused_on_upload_and_named_by_the_pdf(reviewed):
    press(reviewed, "Title, author, logo and comments")
    uploader = view(reviewed)._cover.uploader
    for logo in (cut_short("png"), cut_short("jpeg"), b"<svg><rect"):
        uploader._receive(None, {"kind": "start", "name": "logo", "size": len(logo)}, [logo])
        assert "The logo is damaged" in text(reviewed)
        assert reviewed.state.report_options["logo"] == LOGO
        with pytest.raises(dw.ExportError, match="The logo is damaged"):
            reviewed.result.to_report("a.pdf", logo=logo, audience="stakeholder")
