"""Doubts about the ability scores, and rows of final marks, in real JupyterLab."""

import numpy as np
from playwright.sync_api import expect

import dif_widgets as dw
from tests.benchmarks.ability_scores import reading_task
from tests.workflows.raters.test_rater_files import with_final_marks


def test_a_user_may_trust_every_score(lab, tmp_path_factory):
    desktop = tmp_path_factory.mktemp("desktop")
    spec, data = reading_task(np.random.default_rng(0), lead=0.8)
    data.to_csv(desktop / "pupils.csv", index=False)
    lab.click("Analyse a yes/no answer")
    lab.upload(desktop / "pupils.csv")
    lab.next("which column")
    for role, columns in {
        "Question": ["task"],
        "Group": ["group"],
        "Ability": spec.ability,
        "Cluster": ["school"],
    }.items():
        lab.pick(role, *columns)
    lab.wizard.get_by_label("Trust every ability score").check()
    lab.next("values mean")
    lab.mark("group", "1", "Focal group")
    for title in ("who is analysed", "model series", "Compare the estimates", "The verdict"):
        lab.next(title)
    expect(lab.wizard.locator(".dif-headline")).to_contain_text("DIF was found")


def test_final_marks_are_left_out_on_the_values_step(lab, tmp_path_factory):
    desktop = tmp_path_factory.mktemp("desktop")
    marks = with_final_marks(dw.datasets.marked_essays(), "mean", "Candidate", "Marker", "Essay")
    marks.to_csv(desktop / "marks.csv", index=False)
    lab.click("Compare raters")
    lab.upload(desktop / "marks.csv")
    lab.next("which column")
    for role, column in {"Mark": "Essay", "Person": "Candidate", "Rater": "Marker", "Group": "English"}.items():
        lab.pick(role, column)
    lab.next("values mean")
    lab.mark("English", "Learner", "Focal group")
    lab.click("Next")
    expect(lab.wizard).to_contain_text("seems to hold final marks")
    lab.wizard.get_by_label("If a value means").last.fill("Final")
    lab.page.keyboard.press("Enter")
    expect(lab.wizard.get_by_label("Marker: Final", exact=True)).to_have_value("missing")
    lab.next("how the raters mark")
    expect(lab.wizard).to_contain_text("All 12 raters are linked")
