"""What is on screen is what is saved, wherever a random walk through reloads, restarts and copies leads."""

import json
import os
import random
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.test_extension import export
from tests.helpers import page_text

from .quiz import ITEMS, NOTEBOOK, TITLES, decide, go, reports_in, write_notebook, write_quiz

WALKS = int(os.environ.get("WALKS", "1"))


class Reviewer:
    """Makes moves, and notes what each should leave in the notebook."""

    def __init__(self, lab, rng):
        self.lab, self.page, self.rng = lab, lab.page, rng
        self.step, self.items, self.decisions, self.comments = "Roles", list(ITEMS), {}, {}

    def go(self, step):
        go(self.lab, step)
        self.step = step

    def untick(self):
        self.go("Roles")
        item = self.rng.choice([item for item in self.items if item in self.decisions] or self.items)
        self.lab.role("Items").get_by_label(item, exact=True).uncheck()
        self.items.remove(item)
        self.go("Report")

    def decide(self):
        self.go("Items")
        item, decision = self.rng.choice(self.items), self.rng.choice(["keep", "revise", "drop"])
        decide(self.lab, item, decision)
        self.decisions[item] = {"decision": decision, "comment": f"Note {self.rng.random()}"}
        self._type(self.lab.wizard.get_by_label(f"Comment on {item}", exact=True), self.decisions[item]["comment"])

    def comment(self):
        self.go("Report")
        if not (box := self.lab.wizard.get_by_label("Your comments")).is_visible():
            self.lab.click("Title, author, logo and comments")
        self.comments[len(self.items)] = f"Remark {self.rng.random()}"
        self._type(box, self.comments[len(self.items)])

    def _type(self, box, text):
        box.fill(text)
        self.check()  # with the cursor still in the box

    def reload(self):
        self.page.goto(f"{self.lab.address}/lab/tree/{NOTEBOOK}")
        self.lab.at(TITLES[self.step])
        self.check()

    def restart(self):
        self.lab.restart_kernel(TITLES[self.step])

    def copy_the_cell(self):
        """Paste a copy, start afresh in it, and delete it."""
        self.page.locator(".jp-CodeCell .jp-InputPrompt").first.click()
        for key in "cv":
            self.page.keyboard.press(key)
        copy = self.page.locator(".jp-CodeCell").nth(1)
        expect(copy.get_by_text("This wizard is not running.")).to_be_visible()
        self.page.keyboard.press("Control+Enter")
        expect(copy.get_by_role("status").last).to_contain_text("where you left off")
        expect(copy.locator("h2").first).to_contain_text(TITLES[self.step])
        copy.locator(".dif-stepper button").first.click()
        copy.get_by_role("button", name="Start afresh").click()
        expect(copy.get_by_role("button", name="Start afresh")).to_be_hidden()
        copy.locator(".jp-InputPrompt").click()
        for key in "dd":
            self.page.keyboard.press(key)
        expect(self.page.locator(".jp-CodeCell")).to_have_count(1)
        self.check()

    def check(self):
        with self.page.expect_response(lambda response: response.request.method == "PUT" and NOTEBOOK in response.url):
            self.page.keyboard.press("Control+s")
        (cell,) = nbformat.read(NOTEBOOK, 4).cells
        choices = cell.metadata["dif_widgets"]["choices"]
        assert (choices["wizard"]["step"], choices["options"]["items"]) == (self.step.lower(), self.items)
        (report,) = map(json.dumps, reports_in(cell))
        for said in self.decisions.values():
            assert said["comment"] in report
        for count, comment in self.comments.items():
            assert (comment in json.dumps(choices), comment in report) == (True, count == len(self.items))
        if self.step == "Report":
            assert self.headline in report

    @property
    def headline(self):
        return self.lab.wizard.locator(".dif-headline").first.text_content()


@pytest.mark.parametrize("seed", range(WALKS))
def test_what_is_on_screen_is_what_is_saved(jupyter, seed):
    lab, rng = jupyter, random.Random(seed)
    write_quiz()
    write_notebook()
    lab.load(NOTEBOOK)
    lab.run_wizard()
    user = Reviewer(lab, rng)
    user.go("Report")
    lab.load(NOTEBOOK)  # nothing was ever saved
    lab.run_wizard()
    lab.at(TITLES["Report"])

    user.decide()
    runs = [
        [user.untick, user.reload],
        [user.restart, user.untick, user.reload],
        [user.decide],
        [user.comment],
        [user.copy_the_cell],
        [user.restart, user.check],
    ]
    rng.shuffle(runs)
    for run in runs:
        for move in run:
            move()
    user.untick()
    assert user.headline in page_text(Path(export(lab, "DIF_report_HTML")).read_text(encoding="utf-8"))
