"""The wizard's notebook after a restart, and after the kernel has gone."""

from pathlib import Path

import nbformat
from playwright.sync_api import expect

from tests.helpers import page_text

from .test_extension import export

LOGO = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><rect width="9" height="9"/></svg>'


def test_running_the_cell_returns_to_the_same_step_result_and_cover(lab, pupils, tmp_path_factory):
    desktop, asleep = tmp_path_factory.mktemp("desktop"), lab.page.get_by_text("This wizard is not running.")
    pupils.assign(email=[f"p{number}@example.org" for number in range(200)]).to_csv(desktop / "pupils.csv")
    lab.click("Analyse a task score")
    lab.upload(desktop / "pupils.csv")
    lab.next("which column")
    for role, column in {"Task": "write", "Group": "gender", "Ability": "read", "Background": "ses"}.items():
        lab.pick(role, column)
    lab.next("values mean")
    lab.mark("gender", "male", "Focal group")
    lab.save()
    assert "This notebook holds no results" in Path(export(lab, "DIF_report_HTML")).read_text(encoding="utf-8")
    lab.click("Report")
    lab.at("The verdict")
    verdict = lab.wizard.locator(".dif-verdict").text_content()

    lab.click("Title, author, logo and comments")
    (desktop / "huge.png").write_bytes(bytes(11_000_000))
    (desktop / "logo.svg").write_text(LOGO)
    logo, picture = lab.wizard.get_by_label("Logo to upload"), lab.wizard.get_by_alt_text("Your logo")
    logo.set_input_files(desktop / "huge.png")
    expect(lab.wizard.get_by_role("alert")).to_have_text("huge.png is 11.0 MB; the limit is 2 MB.")
    (desktop / "cut.svg").write_text(LOGO[:-9])
    logo.set_input_files(desktop / "cut.svg")
    expect(lab.wizard.get_by_role("alert")).to_contain_text("The logo is damaged")
    logo.set_input_files(desktop / "logo.svg")
    lab.click("Remove the logo")
    expect(picture).to_be_hidden()
    logo.set_input_files(desktop / "logo.svg")
    expect(picture).to_be_visible()
    lab.wizard.get_by_label("Your comments").press_sequentially("Typed and never left.")
    expect(lab.page.locator(".dif-saved")).to_contain_text("Typed and never left.")
    expect(asleep).to_be_hidden()
    lab.save()
    assert "example.org" not in Path("guided_analysis.ipynb").read_text(encoding="utf-8")

    lab.menu("Kernel", "Shut Down Kernel")
    expect(asleep).to_be_visible()
    lab.load()
    expect(asleep).to_be_visible()
    expect(lab.page.get_by_text("model not found")).to_be_attached()
    expect(lab.page.get_by_text("model not found")).to_be_hidden()
    lab.run_wizard()
    lab.at("The verdict")
    expect(lab.wizard.locator(".dif-verdict")).to_have_text(verdict)
    expect(lab.page.locator(".dif-saved")).to_contain_text("Typed and never left.")
    lab.save()
    report = Path(export(lab, "DIF_report_HTML")).read_text(encoding="utf-8")
    assert ("Typed and never left." in page_text(report), "not running" in report) == (True, False)

    lab.click("Matching")
    lab.at("Match the groups")
    lab.restart_kernel("Match the groups")
    lab.click("Roles")
    lab.at("which column")
    pupils.head(150).to_csv("uploads/pupils.csv")
    lab.run_wizard()
    expect(lab.wizard.get_by_role("status").last).to_contain_text("The data have changed")


def test_a_dataframe_is_listed_as_soon_as_it_is_made_and_found_again_after_a_restart(jupyter):
    cells = ["import dif_widgets as dw\ndw.wizard()", "survey = dw.datasets.writing_test()"]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel), "a.ipynb"
    )
    lab = jupyter
    lab.load("a.ipynb")
    lab.run_wizard()
    lab.click("Analyse a task score")
    lab.click("DataFrame")
    expect(lab.wizard).to_contain_text("no DataFrame yet")
    lab.page.locator(".jp-CodeCell .cm-content").last.click()
    lab.page.keyboard.press("Control+Enter")
    lab.click("Use it")
    lab.next("which column")
    lab.pick("Task", "Email_Task")
    expect(lab.wizard.get_by_role("status")).to_contain_text("which group")
    lab.run_wizard()
    expect(lab.wizard.get_by_role("status").last).to_contain_text("which group")
    expect(lab.role("Task").get_by_label("Email_Task", exact=True)).to_be_checked()
