"""Controls keep plain keys, and Jupyter keeps those with Ctrl or Cmd."""

import nbformat
import pytest
from playwright.sync_api import expect

from .lab import KERNEL

# Every kind of control, in the frame that the wizard and the lessons share.
CONTROLS = """
import ipywidgets as w
from dif_widgets.widgets.controls.browser import Frame

fruit = ["apple", "melon", "raisin"]
w.VBox([
    Frame(),
    w.HTML("Some prose"),
    w.Dropdown(description="Menu", options=fruit),
    w.RadioButtons(options=fruit),
    w.Checkbox(description="Tick"),
    w.Button(description="Press"),
    w.IntSlider(description="Amount"),
    w.Text(description="Words", continuous_update=False),
]).add_class("dif-wizard")
"""
# As shortcuts, these change a cell's type, or add, cut or delete cells.
LETTERS = "rm1abxdd"


@pytest.fixture
def controls(jupyter):
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CONTROLS)], metadata=KERNEL), "keys.ipynb")
    jupyter.load("keys.ipynb")
    jupyter.run_wizard()
    return jupyter


def test_controls_keep_plain_keys(controls):
    keys, frame = controls.page.keyboard, controls.wizard
    menu, slider = frame.get_by_label("Menu"), frame.get_by_role("slider", name="Amount", exact=True)
    menu.focus()
    keys.press("r")
    expect(menu).to_have_value("raisin")
    keys.press("ArrowUp")
    expect(menu).to_have_value("melon")
    frame.get_by_label("apple").focus()
    keys.press("ArrowDown")
    expect(frame.get_by_label("melon")).to_be_checked()
    slider.focus()
    keys.press("ArrowUp")
    expect(frame.get_by_role("textbox", name="Amount, as a number")).to_have_text("1")

    for control in (menu, frame.get_by_label("melon"), frame.get_by_label("Tick"), frame.get_by_role("button"), slider):
        control.focus()
        keys.type(LETTERS)
        expect(control).to_be_focused()
    frame.get_by_text("Some prose").click()
    keys.type(LETTERS)
    assert [cell.cell_type for cell in saved_by_keyboard(controls).cells] == ["code"]


def test_a_text_box_keeps_its_editing_keys_and_ctrl_s_saves_from_it(controls):
    keys, box = controls.page.keyboard, controls.wizard.get_by_label("Words")
    box.focus()
    keys.type("first")
    keys.press("ControlOrMeta+a")
    keys.press("Delete")
    expect(box).to_have_value("")
    keys.press("ControlOrMeta+z")
    expect(box).to_have_value("first")
    assert saved_by_keyboard(controls).cells[0].outputs


def test_the_notebook_keeps_its_shortcuts_outside_the_controls(controls):
    controls.wizard.get_by_role("button").press("m")
    controls.page.locator(".jp-InputPrompt").click()
    controls.page.keyboard.press("m")
    expect(controls.page.locator(".jp-MarkdownCell")).to_have_count(1)


def saved_by_keyboard(lab):
    with lab.page.expect_response(lambda response: response.request.method == "PUT" and ".ipynb" in response.url):
        lab.page.keyboard.press("ControlOrMeta+s")
    return nbformat.read("keys.ipynb", 4)
