"""A student's way through the lessons."""

import io

import nbformat
import pandas as pd
import pytest
from PIL import Image, ImageStat
from playwright.sync_api import expect

import dif_widgets as dw
from dif_widgets.cli import main
from dif_widgets.export.exporters import HTMLReport

from .lab import KERNEL
from .test_access import faults


def open_lesson(lab, title):
    lab.load()
    lab.menu("View", "Activate Command Palette")
    lab.page.keyboard.type(f"DIF: {title}")
    lab.page.locator(".lm-CommandPalette-item").filter(has_text=title).click()
    expect(lab.page.locator(".dif-exercise")).to_have_count(3)
    return lab.page.locator(".dif-lesson")


@pytest.fixture
def tall(jupyter):
    """Tall enough for a whole lesson, and as narrow as half a screen."""
    jupyter.page.set_viewport_size({"width": 900, "height": 3600})
    return jupyter


def test_a_lesson_opens_at_its_title_from_a_tile_that_names_it(jupyter):
    jupyter.load()
    jupyter.menu("File", "New Launcher")
    jupyter.page.locator(".jp-LauncherCard:visible").filter(has_text="Lesson 5: False alarms").click()
    expect(jupyter.page.locator(".jp-InputPrompt").get_by_text("[1]:")).to_be_attached()
    expect(jupyter.page.get_by_text("Cell 1/10")).to_be_visible()
    expect(jupyter.page.get_by_role("heading", name="How a DIF test can fool you")).to_be_in_viewport()


def test_everything_follows_the_seed_in_the_box(tall):
    panels, keys = open_lesson(tall, "Lesson 1: An ability gap is not DIF"), tall.page.keyboard
    box = tall.page.get_by_label("Your student number or name")
    for seed in ("0012345", 's1024 "<b>$x$'):
        box.fill(seed)
        keys.press("Enter")
        expect(panels.get_by_text(f"Seed: {seed}", exact=True)).to_have_count(7)
        expect(panels.nth(3)).to_contain_text(dw.lesson(1, seed).exercises[0].question)

    tall.page.locator(".jp-CodeCell .cm-content:visible").first.click()
    keys.press("Control+Enter")
    expect(tall.page.locator(".jp-InputPrompt").get_by_text("[8]:")).to_be_visible()
    expect(box).to_have_value(seed)
    box.fill("Zoë")
    keys.press("Tab")
    expect(panels.get_by_text("Seed: Zoë", exact=True)).to_have_count(7)

    tall.page.get_by_role("slider", name="Uniform DIF (log odds)", exact=True).press("End")
    expect(panels.nth(1).get_by_role("status")).to_contain_text("Large DIF was found")


def test_enter_checks_and_feedback_never_outlives_its_answer(tall):
    open_lesson(tall, "Lesson 5: How a DIF test can fool you")
    keys, (_, choice, number) = tall.page.keyboard, tall.page.locator(".dif-exercise").all()
    number.get_by_label("Your answer").focus()
    keys.type("9,75 %\n")
    expect(number.get_by_role("status")).to_contain_text("Right.")
    keys.press("ControlOrMeta+a")
    keys.type("10%")
    expect(number.get_by_role("status")).to_be_empty()
    keys.press("Enter")
    expect(number.get_by_role("status")).to_contain_text("Not quite: the answer is 9.75%.")

    choice.get_by_label("It goes away").press("Enter")
    expect(choice.get_by_role("status")).to_have_text("Choose an answer first.")
    for key in ("r", "m", "ArrowDown", "Enter"):
        keys.press(key)
    expect(choice.get_by_role("status")).to_contain_text("Right.")
    keys.press("ArrowDown")
    expect(choice.get_by_role("status")).to_be_empty()


def test_a_lesson_is_saved_reopened_and_handed_in(tall):
    panels, page = open_lesson(tall, "Lesson 5: How a DIF test can fool you"), tall.page
    box, (_, choice, number) = page.get_by_label("Your student number or name"), page.locator(".dif-exercise").all()
    box.click()
    page.keyboard.type("s1024\n")
    expect(panels.get_by_text("Seed: s1024", exact=True)).to_have_count(7)
    page.get_by_role("slider", name="People", exact=True).press("End")
    choice.get_by_label("Nothing").check()
    choice.get_by_role("button", name="Check").click()
    expect(choice.get_by_role("status")).to_contain_text("Not quite")
    number.get_by_label("Your answer").click()
    page.keyboard.type("9.75")
    with page.expect_response(lambda response: response.request.method == "PUT" and ".ipynb" in response.url):
        page.keyboard.press("Control+s")

    assert main(["answers", ".", "--table", "answers.csv"]) == 0
    marks = pd.read_csv("answers.csv").query("seed == 's1024'")
    assert marks["last_mark"].tolist() == ["no answer", "wrong", "right"]
    export = HTMLReport().from_filename("DIF lesson 5.ipynb")[0]
    shown = ["Seed: s1024", "People: 5000", "Was DIF built into it?", "Your answer: Nothing", "not checked: 9.75"]
    assert [words for words in shown if words not in export] == []
    assert export.count('class="dif-figure"') == 2

    tall.menu("Kernel", "Shut Down Kernel")
    tall.load("DIF lesson 5.ipynb")
    expect(page.get_by_text("Your answer: Nothing")).to_be_visible()
    expect(page.get_by_text("This lesson is not running").first).to_be_visible()
    expect(page.get_by_text("model not found")).to_have_count(7)
    expect(page.get_by_text("model not found").locator("visible=true")).to_have_count(0)
    tall.menu("Run", "Run All Cells")
    expect(box).to_have_value("s1024")
    expect(choice.get_by_label("Nothing")).to_be_checked()
    expect(choice.get_by_role("status")).to_contain_text("Not quite")
    expect(number.get_by_label("Your answer")).to_have_value("9.75")
    expect(page.get_by_text("Your answer: Nothing")).to_be_hidden()
    expect(panels).to_have_count(7)
    assert [fault for panel in panels.all() for fault in faults(tall, panel)] == []


def test_charts_fit_a_narrow_window_and_follow_the_theme(tall):
    cells = ["import dif_widgets as dw; lesson = dw.lesson(4); lesson.explorer()"]
    cells += ["lesson.result.plot('love')", "lesson.result.section('sensitivity')"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=KERNEL)
    nbformat.write(notebook, "charts.ipynb")
    tall.load("charts.ipynb")
    tall.menu("Run", "Run All Cells")
    charts = tall.page.locator(".dif-chart svg, .jp-RenderedSVG img, .dif-figure img").filter(visible=True)
    expect(charts).to_have_count(3)
    output = tall.page.locator(".jp-OutputArea-output").first.bounding_box()
    for box in (chart.bounding_box() for chart in charts.all()):
        assert 300 < box["width"] <= output["x"] + output["width"] - box["x"] + 1

    def brightness():
        pictures = (Image.open(io.BytesIO(chart.screenshot())).convert("L") for chart in charts.all())
        return [ImageStat.Stat(picture).mean[0] for picture in pictures]

    assert min(brightness()) > 200
    tall.menu("Settings", "Theme", "JupyterLab Dark")
    expect(tall.page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    expect(tall.page.locator("#jupyterlab-splash")).to_have_count(0)
    assert max(brightness()) < 60
