"""The power estimate in real JupyterLab."""

import re

from playwright.sync_api import expect

from tests.helpers import page_text


def test_a_curve_shows_early_and_stop_keeps_it_for_the_report(lab, tmp_path):
    lab.click("Analyse a yes/no answer")
    lab.click("Use the example")
    expect(lab.wizard.locator(".dif-preview table")).to_be_visible()
    lab.click("Report")
    lab.at("The verdict")
    lab.click("Is my sample big enough?")
    lab.click("Estimate the power")
    notice = lab.wizard.get_by_text(re.compile("A provisional result"))
    expect(notice).to_be_visible()
    expect(lab.wizard.locator(".dif-asked .dif-chart svg")).to_be_in_viewport(ratio=0.9)
    expect(notice).not_to_have_text(notice.inner_text())
    lab.click("Stop")
    expect(lab.wizard.get_by_role("button", name="Stop")).to_be_hidden()
    lab.charts_drawn(3)
    assert notice.inner_text() in page_text(lab.download("Download HTML report", tmp_path).read_text(encoding="utf-8"))

    stopped = notice.inner_text()
    lab.restart_kernel("The verdict")
    expect(notice).to_have_text(stopped)
    expect(lab.wizard.get_by_role("button", name="Stop")).to_be_hidden()
