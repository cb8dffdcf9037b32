"""The API, the command line, the wizard, its code and the rerun notebook give one table."""

from pathlib import Path

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

import dif_widgets as dw
from dif_widgets.cli import main
from dif_widgets.widgets.script import script
from tests import cases, samples

ANALYSES = {
    "propensity": (dw.PropensityDIF(**samples.WRITING), samples.writing),
    "multilevel": (dw.MultilevelDIF(**samples.CONTRACEPTION), samples.contraception),
    "screen": (
        dw.ItemScreen(
            items=[f"N{n}" for n in range(1, 6)], group="gender", focal=2, methods=["mh", "irt_lr"], cut_score=20
        ),
        samples.neuroticism,
    ),
    "awkward names": (cases.awkward_spec(), cases.awkward_data),
}


def rerun(path):
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell("result.tests.to_pickle('tests.pickle')"))
    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    return pd.read_pickle(path.parent / "tests.pickle")


@pytest.mark.slow
@pytest.mark.parametrize("name", ANALYSES)
def test_every_interface_agrees(name):
    spec, load = ANALYSES[name]
    result = spec.fit(load())
    load().to_csv("data.csv", index=False)
    Path("out").mkdir()
    outputs = ["--notebook", "out/rerun.ipynb", "--tests", "tests.csv", "--report", "a.html", "--report", "a.pdf"]
    assert main(["run", str(spec.save("spec.json")), "data.csv", *outputs]) == 0
    assert Path("tests.csv").read_bytes() == result.to_csv("api.csv").read_bytes()
    assert sorted(path.name for path in Path("out").iterdir()) == ["rerun.ipynb"]

    wizard, shown = dw.wizard("data.csv", "spec.json"), {}
    exec(script(wizard.state), shown)
    assert wizard.spec == spec
    for table in (wizard.result.tests, shown["result"].tests, rerun(Path("out/rerun.ipynb"))):
        pd.testing.assert_frame_equal(table, result.tests, check_exact=True)


@pytest.mark.slow
def test_data_changed_after_reading_travel_beside_the_notebook(pupils):
    pupils.assign(name="Secret name").to_csv("data.csv")
    result = dw.PropensityDIF(**samples.WRITING).fit(dw.read_data("data.csv").query("read > 40"))
    path = result.to_notebook("analysis.ipynb")
    (copy,) = Path().glob("analysis data *.parquet")
    assert "name" not in pd.read_parquet(copy).columns
    pd.testing.assert_frame_equal(rerun(path), result.tests)


def test_an_example_is_simulated_again(survey_result):
    source = nbformat.read(survey_result.to_notebook("analysis.ipynb"), 4).cells[0].source
    assert "data = dw.datasets.health_survey(seed=0, dif=-0.12)" in source
    assert [path.name for path in Path().iterdir()] == ["analysis.ipynb"]
