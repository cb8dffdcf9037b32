import re
from pathlib import Path

import nbformat
import pytest
import rdata
from nbclient import NotebookClient

import dif_widgets as dw
from dif_widgets.workflows.registry import WORKFLOWS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), flags=re.DOTALL)


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/**/*.ipynb")), ids=lambda path: path.name)
def test_notebooks_run(path):
    if "nsduh" in path.name:  # a simulated stand-in for the user's own file
        survey = dw.datasets.health_survey().rename(columns={"ADDPREV": "addprev"}).astype(float)
        rdata.write_rda("NSDUH_2022.RData", {"NSDUH_2022": survey})
    notebook = NotebookClient(nbformat.read(path, 4)).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert outputs
    assert [output for output in outputs if output.get("name") == "stderr"] == []


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda path: path.name)
def test_the_manuals_examples_run(page):
    names = {}
    for example in examples(page):
        exec(example, names)
    assert names["dw"] is dw


def test_the_manual_names_every_option():
    text = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert [name for workflow in WORKFLOWS for name in workflow.spec.option_names() if f"`{name}`" not in text] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
