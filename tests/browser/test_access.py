"""Every step can be read and used: in both themes, in a narrow window, by keyboard and on a slow browser."""

import re

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from dif_widgets.widgets.guides.registry import GUIDES

from .lab import KERNEL

# What axe-core does not look for. Each fault is a line of text.
OTHER_FAULTS = """frame => {
  const shown = selector => [...frame.querySelectorAll(selector)].filter(node => node.checkVisibility());
  const name = node => node.ariaLabel ?? node.labels?.[0]?.textContent ?? node.textContent;
  const isLight = colour => colour.match(/[\\d.]+/g).slice(0, 3).reduce((sum, part) => sum + +part, 0) > 384;
  const paper = isLight(getComputedStyle(frame).backgroundColor);
  const unmarked = control => {
    control.focus({ preventScroll: true, focusVisible: true });
    return control === document.activeElement && getComputedStyle(control).outlineStyle === "none";
  };
  const controls = shown("button, input, select, textarea, [tabindex='0'], [contenteditable]");
  const faults = {
    "tooltip": shown("[title=null], [title=undefined]"),
    "faint text in a chart": shown("svg text").filter(text => isLight(getComputedStyle(text).fill) === paper),
    "too wide": [frame, ...shown(".dif-body, .dif-footer")].filter(box => box.scrollWidth > box.clientWidth + 1),
    "squeezed message": shown(".dif-status").filter(box => box.clientWidth < 200),
    "no sign of focus": controls.filter(unmarked),
  };
  return Object.entries(faults).flatMap(([fault, nodes]) => nodes.map(node => `${fault}: ${name(node).slice(0, 60)}`));
}"""
# axe-core skips the contrast of text that is scrolled away, and in JupyterLab, whose <body> has no height, of all text.
UNCLIPPED = """
body, .jp-LabShell, .jp-OutputArea-child, .dif-wizard { overflow: visible !important; }
.dif-wizard * { max-height: none !important; }
"""
# anywidget gives a script two seconds to load, by this clock. With none, every script is late.
SLOW_BROWSER = "AbortSignal.timeout = (timeout => () => timeout(0))(AbortSignal.timeout.bind(AbortSignal))"


def faults(lab, frame):
    """Open everything that is folded away, and return what is wrong with the frame."""
    for fold in frame.locator(".dif-fold:visible").all():
        if fold.get_attribute("aria-expanded") == "false":
            fold.click()
    for chart in frame.locator(".dif-chart:visible").all():
        expect(chart.locator("svg")).to_be_attached()
        expect(chart).to_have_accessible_name(re.compile(r"\.$"))  # our sentence, and not Vega's label
    lab.page.keyboard.press("Shift")  # a browser marks the focus once the keyboard is in use
    style = lab.page.add_style_tag(content=UNCLIPPED)
    found = Axe().run(lab.page, context=".dif-wizard", options={"resultTypes": ["violations", "passes"]}).response
    style.evaluate("style => style.remove()")
    assert sum(len(rule["nodes"]) for rule in found["passes"] if rule["id"] == "color-contrast") > 10
    by_axe = [f"{rule['id']}: {node['html'][:150]}" for rule in found["violations"] for node in rule["nodes"]]
    return by_axe + frame.evaluate(OTHER_FAULTS)


def turn_dark_and_narrow(lab):
    lab.menu("Settings", "Theme", "JupyterLab Dark")
    expect(lab.page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    expect(lab.page.locator("#jupyterlab-splash")).to_be_hidden()
    lab.page.set_viewport_size({"width": 900, "height": 700})
    expect(lab.page.locator("#filebrowser")).to_be_visible()


@pytest.mark.parametrize("workflow", GUIDES.by_name)
def test_every_step_in_both_themes(lab, workflow):
    guide, found = GUIDES.by_name[workflow], {}
    heading = lab.wizard.locator("h2")

    def look(step, theme):
        lab.at(step.title)
        expect(heading).to_be_focused()
        expect(heading).to_be_in_viewport(ratio=0.99)
        expect(lab.wizard.locator("[aria-current=step]")).to_have_text(step.label)
        found[theme, step.label] = faults(lab, lab.wizard)

    found["light", "Start"] = faults(lab, lab.wizard)
    lab.click(guide.card.action)
    look(guide.steps[1], "light, with no data")
    lab.click("Use the example")
    expect(lab.wizard.get_by_role("button", name="Report")).to_be_enabled()
    offered = lab.wizard.locator(".dif-stepper button").all_text_contents()
    steps = [step for step in guide.steps if step.label in offered]
    for step in steps[2:]:
        lab.click("Next")
        look(step, "light")
    turn_dark_and_narrow(lab)
    found["dark", "Report"] = faults(lab, lab.wizard)
    for step in steps[-2::-1]:
        lab.click("Back")
        look(step, "dark")
    assert {place: listed for place, listed in found.items() if listed} == {}


def test_a_browser_that_loads_scripts_slowly_still_hears_the_kernel(jupyter, tmp_path):
    warnings = []
    jupyter.page.add_init_script(SLOW_BROWSER)
    jupyter.page.on("console", lambda message: warnings.append(message.text))
    cells = ["import dif_widgets as dw\ndw.wizard()", "dw.lesson(1).exercise(1)"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=KERNEL)
    nbformat.write(notebook, "slow.ipynb")
    jupyter.load("slow.ipynb")
    jupyter.menu("Run", "Run All Cells")
    jupyter.click("Screen a whole test")
    jupyter.click("Use the example")
    jupyter.next("which column")
    jupyter.pick("Group", "Q1")
    jupyter.click("Undo")
    expect(jupyter.wizard.get_by_role("tab", name="Items")).to_contain_text("(20)")
    jupyter.click("Report")
    jupyter.at("The verdict")
    assert jupyter.download("Download HTML report", tmp_path).stat().st_size

    exercise = jupyter.page.locator(".dif-exercise")
    exercise.get_by_role("button", name="Check").click()
    expect(exercise.get_by_role("status")).not_to_be_empty()
    assert any("Failed to initialize model" in text for text in warnings)  # so the timer did run out
