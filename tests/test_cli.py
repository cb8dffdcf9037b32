import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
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
        (["spec.json", "data.csv", "--tests=~/data.csv"], "data.csv is an input"),
        (["spec.json", "data.csv", "--tests", "link.csv"], "link.csv is an input"),
        (["spec.json", "data.csv", "--tests=~/spec.json"], "spec.json is an input"),
        (["spec.json", "data.csv", "--tests", "t.xlsx"], "must end in .csv"),
        (["spec.json", "data.csv", "--tables", "t.csv"], "must end in .xlsx"),
        (["spec.json", "data.csv", "--report", "r.html", "--report=~/r.html"], "Two outputs"),
        (["spec.json", "data.csv", "--report", "r.html", "--notebook", "no/n.ipynb"], "folder does not exist"),
    ],
)
def test_bad_input_is_one_line_and_loses_nothing(capsys, monkeypatch, arguments, message):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(Path.cwd()))
    Path("link.csv").symlink_to("data.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(["run", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_run_says_where_the_file_that_it_replaced_is_kept():
    Path("tables.xlsx").write_text("The panel's decisions")
    command = [sys.executable, "-m", "dif_widgets", "run", "spec.json", "data.csv", "--tables", "tables.xlsx"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    (kept,) = Path("replaced").iterdir()
    assert kept.name in said
    assert kept.read_text() == "The panel's decisions"
    assert list(pd.read_excel("tables.xlsx", sheet_name=None, engine="calamine"))[:2] == ["verdicts", "tests"]


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_run_works_on_a_console_without_unicode(women, encoding):
    women.assign(urban=women["urban"].map({"Y": "−1", "N": "農村"})).to_csv("data.csv")
    dw.MultilevelDIF(**CONTRACEPTION | {"focal": "農村"}).save("spec.json")
    command = [sys.executable, "-m", "dif_widgets", "run", "spec.json", "data.csv", "--tests", "表.csv"]
    run = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": encoding}, capture_output=True, check=True)
    text = " ".join(run.stdout.decode(encoding).split())
    assert "ETS delta -1." in text
    assert r"\u8fb2\u6751" in text
    assert Path("表.csv").exists()


def test_lab_keeps_the_users_notebook_and_stays_on_loopback(monkeypatch):
    started = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", started.extend)
    Path("guided_analysis.ipynb").write_text("mine")
    assert main(["lab", "--port=9999"]) == 0
    assert Path("guided_analysis.ipynb").read_text() == "mine"
    assert {"guided_analysis.ipynb", "--ip=127.0.0.1", "--port=9999"} <= set(started)
