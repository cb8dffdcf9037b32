import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.cli import main
from tests.pupils import ITEMS, multilevel, pupils, screen
from tests.samples import CONTRACEPTION


@pytest.fixture(autouse=True)
def _files(_own_folder, women):
    women.to_csv("data.csv", sep=";", decimal=",")
    dw.MultilevelDIF(**CONTRACEPTION).save("spec.json")


def test_run_prints_the_verdict(capsys, women):
    assert main(["run", "spec.json", "data.csv"]) == 0
    printed = capsys.readouterr().out
    assert "Inconclusive: the ability score hardly predicts this item." in printed  # it is the women's age
    assert printed == f"{dw.load_spec('spec.json').fit(women)}\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["spec.json", "absent.csv"], "There is no file absent.csv"),
        (["data.csv", "spec.json"], "data.csv is not valid JSON"),
        (["spec.json", "data.csv", "--report", "report.doc"], "must end in .html, .pdf or .docx"),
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


def test_a_fixed_width_file_of_answer_strings_is_joined_to_a_roll(capsys):
    data = pupils(1500, dif=-1.5).assign(id=lambda rows: [f"{number:05}" for number in rows.index])
    Path("answers.txt").write_text("\n".join(data["id"] + data[ITEMS].astype(str).agg("".join, axis=1)))
    with pd.ExcelWriter("roll.xlsx") as book:
        pd.DataFrame({"note": ["see the next sheet"]}).to_excel(book, sheet_name="Notes")
        data[["id", "sex"]].rename(columns={"id": "pupil"})[::-1].to_excel(book, sheet_name="Roll", index=False)
    screen(items=[f"q.{place}" for place in range(1, 13)]).save("screen.json")
    run = ["run", "screen.json", "answers.txt", "--positions", "id 1-5, q 6-17", "--split", "q"]
    run += ["--join", "roll.xlsx", "--join-sheet", "Roll", "--on", "id", "--on", "pupil"]
    assert main([*run, "--tests", "tests.csv"]) == 0
    expected = screen().fit(data).tests["statistic"].tolist()
    assert pd.read_csv("tests.csv")["statistic"].tolist() == pytest.approx(expected, nan_ok=True)
    assert main([*run, "--tables", "roll.xlsx"]) == main([*run, "--on", "sex"]) == 1
    assert "roll.xlsx is an input" in capsys.readouterr().err


@pytest.mark.slow
def test_a_run_says_where_the_file_that_it_replaced_is_kept():
    Path("tables.xlsx").write_text("The panel's decisions")
    command = [sys.executable, "-m", "dif_widgets", "run", "spec.json", "data.csv", "--tables", "tables.xlsx"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    (kept,) = Path("replaced").iterdir()
    assert kept.name in said
    assert kept.read_text() == "The panel's decisions"
    assert list(pd.read_excel("tables.xlsx", sheet_name=None, engine="calamine"))[:2] == ["verdicts", "tests"]


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_run_works_on_a_console_without_unicode(encoding):
    pupils(3000, dif=-0.7).replace({"sex": {"M": "−1", "F": "農村"}}).to_csv("data.csv")
    multilevel(focal="農村").save("spec.json")
    command = [sys.executable, "-m", "dif_widgets", "run", "spec.json", "data.csv", "--tests", "表.csv"]
    run = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": encoding}, capture_output=True, check=True)
    text = " ".join(run.stdout.decode(encoding).split())
    assert "ETS delta -" in text
    assert r"\u8fb2\u6751" in text
    assert Path("表.csv").exists()


def test_lab_keeps_the_users_notebook_and_stays_on_loopback(monkeypatch):
    started = []
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", started.extend)
    Path("guided_analysis.ipynb").write_text("mine")
    assert main(["lab", "--port=9999"]) == 0
    assert Path("guided_analysis.ipynb").read_text() == "mine"
    assert {"guided_analysis.ipynb", "--ip=127.0.0.1", "--port=9999"} <= set(started)
