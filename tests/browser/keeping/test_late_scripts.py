"""A step may be left before a slow browser has loaded its scripts."""

from playwright.sync_api import expect

from .quiz import NOTEBOOK, go, write_notebook, write_quiz

# The script of the table of columns does not finish loading until `release` is called.
HOLD_BACK = """
window.held = new Promise(resolve => { window.release = resolve; });
window.Blob = class extends Blob {
  constructor(parts, options) {
    const ours = typeof parts?.[0] === "string" && parts[0].includes("Search columns");
    super(ours ? ["window.loading = true; await window.held;", ...parts] : parts, options);
  }
};
"""


def test_a_script_that_loads_after_its_step_has_gone_does_nothing(jupyter):
    lab = jupyter
    lab.page.add_init_script(HOLD_BACK)
    lab.page.clock.install()
    write_quiz()
    write_notebook()
    lab.load(NOTEBOOK)
    lab.run_wizard()
    lab.page.wait_for_function("window.loading")
    go(lab, "Report")
    lab.page.evaluate("release()")
    go(lab, "Roles")
    expect(lab.role("Items").get_by_label("Q1", exact=True)).to_be_checked()
    lab.page.clock.fast_forward(3000)  # ipywidgets looks for a missing model for two seconds
    go(lab, "Report")
    assert lab.errors == []
