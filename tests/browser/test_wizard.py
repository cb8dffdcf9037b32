"""Both workflows in real JupyterLab, from an uploaded file to the downloaded reports."""

from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import dif_widgets as dw
from tests import cases, samples
from tests.data.shapes.test_long_files import melted
from tests.helpers import page_text, pdf_pages


@pytest.fixture
def desktop(tmp_path_factory):
    return tmp_path_factory.mktemp("desktop")


def check_downloads(lab, desktop, expected, headline):
    expect(lab.wizard.locator(".dif-headline")).to_contain_text(headline)
    assert headline in pdf_pages(lab.download("Download PDF report", desktop))[0]
    assert headline in page_text(lab.download("Download HTML report", desktop).read_text(encoding="utf-8"))
    lab.click("Tables, charts and a notebook")
    assert lab.download("Tests (CSV)", desktop).read_bytes() == expected.to_csv(desktop / "api.csv").read_bytes()


def test_the_propensity_workflow(lab, desktop, pupils):
    pupils.to_excel(desktop / "writing.xlsx", index=False)
    lab.click("Analyse a task score")
    expect(lab.wizard.get_by_role("button", name="Next")).to_be_disabled()
    expect(lab.wizard.get_by_role("status")).to_have_text("Load some data.")
    lab.upload(desktop / "writing.xlsx")
    chooser = lab.wizard.get_by_label("Data file to upload")
    expect(chooser).to_have_css("color", "rgba(0, 0, 0, 0)")  # or the browser says "No file chosen"
    button = chooser.evaluate("input => getComputedStyle(input, '::file-selector-button').color")
    expect(lab.wizard).to_have_css("color", button)
    lab.next("which column")
    lab.pick("Task", "write")
    lab.pick("Group", "gender")
    lab.pick("Ability", *samples.WRITING["ability"])
    lab.pick("Background", *samples.WRITING["covariates"])
    lab.next("values mean")
    lab.mark("gender", "male", "Focal group")
    lab.next("Screen the covariates")
    lab.next("Match the groups")
    lab.charts_drawn(3)

    lab.enter("Most partners for one person", "1")
    expect(lab.wizard.locator(".dif-field").get_by_role("alert")).to_contain_text("that works is 2")
    lab.charts_drawn(0)
    expect(lab.wizard.get_by_role("button", name="Next")).to_be_disabled()
    lab.enter("Most partners for one person", "4")
    lab.charts_drawn(3)

    lab.next("Test for DIF")
    lab.charts_drawn(2)
    lab.next("hidden bias")
    lab.charts_drawn(1)
    lab.next("The verdict")
    check_downloads(lab, desktop, dw.PropensityDIF(**samples.WRITING, max_ratio=4).fit(pupils), "Large DIF was found.")
    lab.click("Show code")
    expect(lab.wizard.locator(".dif-code")).to_contain_text('data = dw.read_data("uploads/writing.xlsx")')


def test_the_multilevel_workflow(lab, desktop, women):
    # Padding takes the file past the size of one message, and past the size that is read whole.
    women.assign(padding="x" * 11000).to_csv(desktop / "contraception.csv", sep=";", decimal=",")
    lab.click("Analyse a yes/no answer")
    lab.upload(desktop / "contraception.csv")
    lab.next("which column")
    for role, column in {"Question": "use", "Group": "urban", "Ability": "age", "Cluster": "district"}.items():
        lab.pick(role, column)
    lab.next("values mean")
    lab.mark("urban", "Y", "Focal group")
    lab.click("Next")
    expect(lab.wizard.locator(".dif-field").get_by_role("alert")).to_contain_text(
        "Say which is the answer of interest."
    )
    lab.mark("use", "Y", "Answer of interest")
    lab.next("who is analysed")
    lab.next("model series")
    lab.charts_drawn(1)
    lab.wizard.locator(".dif-chart .mark-symbol.role-mark path").last.hover()
    expect(lab.page.locator("#vg-tooltip-element")).to_contain_text("Observed")
    lab.next("Compare the estimates")
    lab.charts_drawn(3)
    lab.next("The verdict")
    check_downloads(lab, desktop, dw.MultilevelDIF(**samples.CONTRACEPTION).fit(women), "hardly predicts this item")


def test_saved_choices_come_back_and_saving_asks_before_it_replaces(lab):
    Path("dif_choices.json").write_text("mine")
    lab.click("Analyse a yes/no answer")
    lab.click("Use the example")
    expect(lab.wizard.locator(".dif-preview")).to_contain_text("59,069 rows")
    lab.click("Save choices")
    lab.click("Save")
    expect(lab.wizard.get_by_role("alert")).to_contain_text("already exists")
    assert Path("dif_choices.json").read_text() == "mine"
    lab.click("Replace it")
    expect(lab.wizard.get_by_text("Saved “dif_choices.json”.")).to_be_visible()

    lab.restart_kernel("Get your data")
    lab.click("Start")
    lab.click("Start afresh")
    lab.click("Open")
    expect(lab.wizard.locator(".dif-preview")).to_contain_text("59,069 rows")
    lab.click("Report")
    expect(lab.wizard.locator(".dif-headline")).to_contain_text("DIF is detectable, but negligible.")


def test_users_text_stays_text_in_a_file_from_the_server(lab):
    with pd.ExcelWriter("odd.xlsx") as book:
        samples.writing().to_excel(book, sheet_name="Pilot")
        data = cases.awkward_data()
        data.assign(**{cases.AWKWARD["gender"]: " " + data[cases.AWKWARD["gender"]]}).to_excel(
            book, sheet_name="Scores"
        )
    write, gender, read, math, ses = cases.AWKWARD.values()
    lab.click("Analyse a task score")
    lab.click("File on the server")
    lab.wizard.get_by_label("Files").select_option(label="odd.xlsx")
    lab.click("Open")
    lab.wizard.get_by_label("Sheet, data frame or file").select_option(label="Scores")
    expect(lab.wizard.locator(".dif-preview")).to_contain_text(write)
    lab.next("which column")
    for role, columns in {
        "Task": [write],
        "Group": [gender],
        "Ability": [read, math],
        "Background": [ses, "prog"],
    }.items():
        lab.pick(role, *columns)
    lab.next("values mean")
    lab.mark(gender, cases.AWKWARD_LEVELS["male"], "Focal group")
    expect(lab.wizard.get_by_role("heading", name=f"Group: {gender}")).to_be_visible()
    lab.click("Models")
    lab.charts_drawn(2)
    for name in (write, *cases.AWKWARD_LEVELS.values()):
        expect(lab.wizard.locator(".dif-chart").first).to_contain_text(name)
    expect(lab.wizard.locator("b, mjx-container")).to_have_count(0)


def test_the_server_wants_its_token(lab, browser):
    with browser.new_context() as stranger:
        assert stranger.request.get(f"{lab.address}/api/contents").status == 403


def test_the_screen(lab, desktop):
    data = samples.verbal()
    data.to_csv(desktop / "verbal.csv", index=False)
    lab.click("Screen a whole test")
    lab.upload(desktop / "verbal.csv")
    lab.next("which column")
    items = lab.role("Items")
    items.get_by_role("searchbox").fill("s")
    items.get_by_role("button", name="All shown").click()
    lab.pick("Group", "Gender")
    lab.next("values mean")
    lab.mark("Gender", "M", "Focal group")
    lab.next("Choose the methods")
    lab.wizard.get_by_role("checkbox", name="Lord's test").check()
    lab.wizard.get_by_label("Flag items by").select_option(label="Mantel-Haenszel")
    lab.charts_drawn(3)
    lab.next("Look through the items")
    expect(lab.wizard.get_by_text("What each method finds")).to_be_visible()
    lab.wizard.get_by_label("Look at any item").select_option(label="S2WantShout (to review)")
    expect(lab.wizard.get_by_text("It was answered by 73 people")).to_be_visible()
    lab.next("The verdict")
    expected = dw.ItemScreen(
        items=data.columns[1:], group="Gender", focal="M", methods=["mh", "logistic", "lord"], rule="mh"
    ).fit(data)
    check_downloads(lab, desktop, expected, "1 of 24 items should be reviewed.")
    scores = lab.download("Scores (CSV, respondents' rows)", desktop)
    assert scores.read_bytes() == expected.to_scores(desktop / "api scores.csv").read_bytes()


def test_an_audit_of_a_long_file(lab, desktop):
    melted().to_csv(desktop / "long.csv", index=False)
    lab.click("Screen a whole test")
    lab.upload(desktop / "long.csv")
    lab.click("Read it that way")
    expect(lab.wizard.get_by_text("That gives 500 people")).to_be_visible()
    lab.next("which column")
    items = lab.role("Items")
    items.get_by_role("searchbox").fill("q")
    items.get_by_role("button", name="All shown").click()
    lab.pick("Group", "sex", "age")
    lab.next("values mean")
    lab.enter("Cut points for age", "14")
    lab.click("Wording in the report")
    lab.enter("sex = F reads", "Girls")
    for title in ("Choose the methods", "Look through the items", "The verdict"):
        lab.next(title)
    expect(lab.wizard.locator(".dif-matrix th[scope=col]")).to_have_text(["Girls", "age under 14"])
