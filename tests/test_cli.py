from pathlib import Path

import pytest

import dif_widgets as dw
from dif_widgets.cli import main
from tests.samples import CONTRACEPTION


@pytest.fixture(autouse=True)
def _files(_own_folder, women):
    women.to_csv("data.csv", sep=";", decimal=",")
    dw.MultilevelDIF(**CONTRACEPTION).save("spec.json")


def test_run_prints_the_verdict(capsys):
    assert main(["run", "spec.json", "data.csv"]) == 0
    assert "Moderate DIF was found." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["spec.json", "absent.csv"], "There is no file absent.csv"),
        (["data.csv", "spec.json"], "data.csv is not valid JSON"),
        (["spec.json", "data.csv", "--report", "report.doc"], "must end in .html or .pdf"),
        (["spec.json", "data.csv", "--tests", "data.csv"], "data.csv is an input"),
    ],
)
def test_bad_input_is_one_line_and_loses_nothing(capsys, arguments, message):
    before = Path("data.csv").read_bytes()
    assert main(["run", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert Path("data.csv").read_bytes() == before


def test_lab_keeps_the_users_notebook_and_stays_on_loopback(monkeypatch):
    started = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", started.extend)
    Path("guided_analysis.ipynb").write_text("mine")
    assert main(["lab", "--port=9999"]) == 0
    assert Path("guided_analysis.ipynb").read_text() == "mine"
    assert {"guided_analysis.ipynb", "--ip=127.0.0.1", "--port=9999"} <= set(started)
