"""A notebook that screens a small simulated quiz, and a reviewer's moves in it."""

from pathlib import Path

import nbformat
from playwright.sync_api import expect

import dif_widgets as dw
from dif_widgets.present.document.blocks import MIME_TYPE
from tests.browser.lab import KERNEL

NOTEBOOK = "review.ipynb"
ITEMS = [f"Q{number}" for number in range(1, 13)]
SPEC = f'dw.ItemScreen(items={ITEMS}, group="English", focal="Learner")'
TITLES = {"Roles": "which column", "Items": "Look through the items", "Report": "The verdict"}


def write_quiz(folder=Path()):
    dw.datasets.maths_quiz().head(1500).to_csv(folder / "quiz.csv", index=False)
    return folder / "quiz.csv"


def write_notebook(arguments=f'"quiz.csv", {SPEC}'):
    cell = nbformat.v4.new_code_cell(f"import dif_widgets as dw\ndw.wizard({arguments})")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=KERNEL), NOTEBOOK)


def go(lab, step):
    lab.click(step)
    lab.at(TITLES[step])


def decide(lab, item, decision):
    lab.wizard.get_by_label("Look at any item").select_option(index=on_offer(lab).index(item))
    lab.wizard.get_by_label(f"Decision on {item}", exact=True).select_option(decision)


def on_offer(lab):
    options = lab.wizard.get_by_label("Look at any item").locator("option")
    expect(options.first).to_be_attached()
    return [label.split()[0] for label in options.all_text_contents()]


def reports_in(cell):
    return [output.data[MIME_TYPE] for output in cell.outputs if MIME_TYPE in output.get("data", {})]
