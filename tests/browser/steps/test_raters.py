"""Raters and item traits in real JupyterLab."""

import pandas as pd
from playwright.sync_api import expect

import dif_widgets as dw
from tests import samples
from tests.helpers import pdf_pages


def test_the_rater_workflow(lab, tmp_path_factory):
    desktop = tmp_path_factory.mktemp("desktop")
    dw.datasets.marked_essays().to_csv(desktop / "marks.csv", index=False)
    lab.click("Compare raters")
    lab.upload(desktop / "marks.csv")
    lab.next("which column")
    for role, column in {"Mark": "Essay", "Person": "Candidate", "Rater": "Marker", "Group": "English"}.items():
        lab.pick(role, column)
    lab.next("values mean")
    lab.mark("English", "Learner", "Focal group")
    lab.next("how the raters mark")
    lab.charts_drawn(1)
    lab.next("each rater's gap")
    lab.charts_drawn(1)
    lab.next("The verdict")
    expect(lab.wizard.locator(".dif-headline")).to_contain_text("1 of 12 raters")
    assert "Marker 05" in pdf_pages(lab.download("Download PDF report", desktop))[0]


def test_item_traits_are_uploaded_and_edited(lab, tmp_path_factory):
    desktop, options = tmp_path_factory.mktemp("desktop"), samples.verbal_traits()
    pd.DataFrame(options["item_traits"]).rename_axis("question").to_csv(desktop / "traits.csv")
    samples.verbal().to_csv(desktop / "verbal.csv", index=False)
    lab.click("Screen a whole test")
    lab.upload(desktop / "verbal.csv")
    lab.next("which column")
    lab.pick("Items", *options["items"][9:15])
    lab.pick("Group", "Gender")
    lab.next("values mean")
    lab.mark("Gender", "M", "Focal group")
    lab.next("Choose the methods")
    upload, cell = lab.wizard.get_by_label("Table of traits to upload"), f"Trait 1 of {options['items'][9]}"
    expect(upload).to_be_hidden()
    lab.wizard.get_by_label("Random items").check()
    upload.set_input_files(desktop / "traits.csv")
    expect(lab.wizard.get_by_label(cell)).to_have_value("want")
    lab.enter(cell, "")
    expect(lab.wizard.get_by_role("alert")).to_contain_text("has no value for")
    lab.enter(cell, "want")
    expect(lab.wizard.get_by_role("alert")).to_be_hidden()
    lab.next("Look through the items")
    expect(lab.wizard).to_contain_text("mode[do]")
