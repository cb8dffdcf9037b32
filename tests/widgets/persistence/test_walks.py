"""What is on screen is what is saved, after any run of edits, reloads, restarts and copies."""

import json
import os
import random

import pytest

import dif_widgets as dw
from dif_widgets.api.remarks import Remarks
from dif_widgets.widgets.model import opening
from dif_widgets.widgets.persistence import cell_memory
from tests.widgets.moves import go

from .notebook import Notebook

ITEMS = [f"Q{number}" for number in range(1, 9)]
WALKS = int(os.environ.get("WALKS", "3"))


def on_screen(wizard):
    state = wizard.state
    return state.step.key, state.draft.options, state.remarks


class Walk:
    def __init__(self, notebook, rng):
        self.notebook, self.rng, self.decided = notebook, rng, {}
        self.wizard = self.run("original")

    def run(self, cell):
        spec = dw.ItemScreen(items=ITEMS, group="English", focal="Learner")
        wizard = self.notebook.run(cell, lambda: dw.wizard("quiz.csv", spec))
        wizard.state.wait()
        return wizard

    def move(self):
        go(self.wizard, self.rng.choice(["data", "roles", "items", "report"]))

    def choose_items(self):
        self.wizard.state.edit(items=sorted(self.rng.sample(ITEMS, 6)))

    def decide(self):
        item, comment = self.rng.choice(self.wizard.spec.items), str(self.rng.random())
        self.wizard.state.decide(item, comment=comment)
        self.decided[item] = comment

    def write(self):
        self.wizard.state.describe_report(comments=str(self.rng.random()))

    def reload(self):
        self.notebook.reload()
        if not self.notebook.cells["original"].views:  # it had never been saved
            self.rerun()

    def rerun(self):
        before = on_screen(self.wizard)
        self.wizard = self.run("original")
        assert on_screen(self.wizard) == before

    def restart(self):
        self.notebook.restart()
        self.rerun()

    def start_afresh_in_a_copy(self):
        self.notebook.paste("original", "copy")
        copy = self.run("copy")
        assert on_screen(copy) == on_screen(self.wizard)
        opening.start_afresh(copy.state)
        assert self.notebook.cells.pop("copy").metadata == {}

    def save(self):
        self.notebook.save()
        state, cell = self.wizard.state, self.notebook.cells["original"]
        saved = cell.metadata["dif_widgets"]["choices"]
        remarks = Remarks.from_json(saved["wizard"]["report"])
        assert (saved["wizard"]["step"], saved["options"], remarks) == on_screen(self.wizard)
        assert {item: said["comment"] for item, said in remarks.decisions(state.subject).items()} == self.decided
        assert cell.reports == ([outline(state.work.fitted, state.report_options)] if state.work.fitted else [])


def outline(result, options):
    """Stands in for the report, whose charts take long to draw."""
    return {"sections": [], "of": json.dumps([result.spec.options(), options], sort_keys=True)}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(WALKS))
def test_the_notebook_holds_what_the_wizard_shows(monkeypatch, seed):
    monkeypatch.setattr(cell_memory, "_report", outline)
    dw.datasets.maths_quiz().head(800).to_csv("quiz.csv")
    walk = Walk(Notebook(monkeypatch), random.Random(seed))
    moves = [walk.move, walk.choose_items, walk.decide, walk.write, walk.reload, walk.rerun, walk.restart, walk.save]
    moves = 3 * [*moves, walk.start_afresh_in_a_copy]
    for move in [*walk.rng.sample(moves, len(moves)), walk.save]:
        move()
        walk.wizard.state.wait()
