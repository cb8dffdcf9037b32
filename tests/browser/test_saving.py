"""Replacing files, uploading twice, downloads for stakeholders and the details of a fault, in a real JupyterLab."""

import zipfile
from pathlib import Path

import nbformat
from playwright.sync_api import expect

import dif_widgets as dw

from .lab import KERNEL

MARKING = 'dw.RaterDIF(score="Essay", person="Candidate", rater="Marker", group="English", focal="Learner")'
FAULTY = """
import dif_widgets.workflows.raters.fit as raters

def fail(spec, responses, progress):
    raise KeyError(responses.data["Marker"][0])

raters.fit = fail
"""


def start(lab, code=""):
    source = f"import dif_widgets as dw\n{code}\ndw.wizard(spec={MARKING})"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)], metadata=KERNEL), "own.ipynb")
    lab.load("own.ipynb")
    lab.run_wizard()


def essays(folder):
    dw.datasets.marked_essays().to_csv(folder / "essays.csv", index=False)
    return folder / "essays.csv"


def test_nothing_is_lost_or_kept_twice_and_stakeholders_are_warned(jupyter, tmp_path_factory):
    lab, desktop = jupyter, tmp_path_factory.mktemp("desktop")
    start(lab)
    Path("uploads").mkdir()
    Path("uploads/essays.csv").write_text("last year's")
    Path("uploads/essays 2.csv").write_bytes(essays(desktop).read_bytes())
    lab.upload(desktop / "essays.csv")
    assert sorted(path.name for path in Path("uploads").iterdir()) == ["essays 2.csv", "essays.csv"]
    lab.click("Report")
    lab.at("The verdict")
    lab.wizard.get_by_label("Written for").select_option(label="Stakeholders: the answer in brief")
    expect(lab.wizard.get_by_text("still name the raters").first).to_be_visible()
    assert "Marker 05" not in lab.download("Download HTML report", desktop).read_text("utf-8")
    lab.click("Tables, charts and a notebook")
    assert "Marker 05" in lab.download("Tests (CSV)", desktop).read_text("utf-8")

    name = lab.wizard.get_by_label("Save beside this notebook")
    name.fill("uploads/essays 2.csv")
    lab.click("Save")
    expect(lab.wizard.get_by_role("alert")).to_contain_text("is an input of this analysis")
    Path("panel.xlsx").write_text("The panel's decisions")
    name.fill("panel.xlsx")
    lab.click("Save")
    expect(lab.wizard.get_by_role("alert")).to_contain_text("kept in the folder “replaced”")
    lab.click("Replace it")
    expect(lab.wizard.get_by_text("Saved “panel.xlsx”.")).to_be_visible()
    assert zipfile.is_zipfile("panel.xlsx")
    assert [path.read_text() for path in Path("replaced").iterdir()] == ["The panel's decisions"]


def test_the_details_of_a_fault_can_be_copied_and_hold_no_data(jupyter, tmp_path_factory):
    lab = jupyter
    lab.page.context.grant_permissions(["clipboard-read"])
    start(lab, FAULTY)
    lab.upload(essays(tmp_path_factory.mktemp("desktop")))
    lab.click("Report")
    lab.click("Copy details")
    expect(lab.wizard.get_by_text("Copied.")).to_be_visible()
    copied = lab.page.evaluate("navigator.clipboard.readText()")
    assert "KeyError" in copied
    assert "line 6, in fail" in copied
    assert f"dif-widgets {dw.__version__}" in copied
    assert "Marker" not in copied
    lab.click("Start")
    expect(lab.wizard.get_by_text("Copy details")).to_be_hidden()
