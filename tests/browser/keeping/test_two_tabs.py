"""A notebook that two tabs share through jupyter-collaboration."""

import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.lab import Session
from tests.browser.test_extension import export
from tests.helpers import page_text

from .quiz import NOTEBOOK, decide, go, reports_in, write_notebook, write_quiz

pytest.importorskip("jupyter_server_ydoc", reason="It needs the extra “hosts”.")


def saved_cell(holding):
    """Wait for the server, which saves a shared notebook by itself."""
    for _ in range(300):
        if all(text in Path(NOTEBOOK).read_text(encoding="utf-8") for text in holding):
            return nbformat.read(NOTEBOOK, 4).cells[0]
        time.sleep(0.1)
    raise AssertionError(f"{holding} was never saved.")


def test_two_tabs_keep_one_copy_of_the_results(jupyter):
    first = jupyter
    write_quiz()
    write_notebook()
    first.load(NOTEBOOK)
    first.run_wizard()
    go(first, "Items")
    second = Session(first.page.context.new_page(), first.address, first.token)
    second.page.set_viewport_size(first.page.viewport_size)
    second.page.goto(f"{first.address}/lab/workspaces/second/tree/{NOTEBOOK}")
    second.at("Look through the items")

    for count, (tab, item) in enumerate([(first, "Q1"), (second, "Q2"), (first, "Q3"), (second, "Q5")], 1):
        tab.wizard.locator("h2").click()
        decide(tab, item, "keep")
        for page in (first.page, second.page):
            expect(page.locator(".dif-saved")).to_contain_text([f"keep {count} item"])
            expect(page.locator(".dif-saved")).to_have_count(1)
    second.page.close()
    go(first, "Report")
    first.click("Title, author, logo and comments")
    first.enter("Your comments", "Written alone.")
    cell = saved_cell(["<p>Written alone."])
    assert (len(reports_in(cell)), cell.metadata["dif_widgets"]["choices"]["wizard"]["step"]) == (1, "report")
    report = page_text(Path(export(first, "DIF_report_HTML")).read_text(encoding="utf-8"))
    assert report.count(first.wizard.locator(".dif-headline").first.text_content()) == 1
