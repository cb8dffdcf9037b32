"""The instructor's table of a folder of lessons."""

import json
from pathlib import Path

import nbformat
import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.cli import main
from dif_widgets.widgets.controls.browser import Downloader
from dif_widgets.widgets.lessons import panels

from .student import Student, control, parts, respond, showing


def table():
    assert main(["answers", "class", "--table", "answers.xlsx"]) == 0
    return (
        pd.read_excel("answers.xlsx", dtype=str, engine="openpyxl")
        .fillna("")
        .set_index(["file", "exercise"])
        .sort_index()
    )


def test_each_answer_is_marked_from_its_own_seed(monkeypatch, capsys):
    share = f"{dw.lesson(3, '0012').exercises[0].answer:.3f}"
    for name, seed in (("own/lesson.ipynb", "0012"), ("copied.ipynb", "s7")):
        student = Student(monkeypatch, 3)
        student.type_seed(seed)
        student.answer(1, "25")  # the wrong unit, which is no try
        student.answer(1, share)
        for given in ("Model 0", "Model 0", "Model 2"):
            student.answer(3, given)
        student.hand_in(name)
    assert abs(dw.lesson(3, "s7").exercises[0].answer - float(share)) > 0.02
    marks = table()
    own = marks.loc["own/lesson.ipynb", ["seed", "first_answer", "first_mark", "last_mark", "tries"]]
    assert own.to_numpy().tolist() == [
        ["0012", share, "right", "right", "1"],
        ["0012", "", "no answer", "no answer", "0"],
        ["0012", "Model 0", "wrong", "right", "2"],
    ]
    assert marks.loc[("copied.ipynb", "1"), "first_mark"] == "wrong"
    assert "wrong, then right" in capsys.readouterr().out


def test_every_file_is_accounted_for(monkeypatch):
    student = Student(monkeypatch, 5)
    student.answer(3, "9.75")
    student.hand_in("no seed.ipynb")
    student.type_seed("s1")
    student.hand_in("late seed.ipynb")
    path = student.hand_in("twin.ipynb")
    student.hand_in(".ipynb_checkpoints/twin-checkpoint.ipynb")
    student.restart(only=["seed_box()"])
    student.type_seed("s2")  # the other cells still name s1
    student.hand_in("half run.ipynb")
    files = {
        "older.ipynb": path.read_text().replace(dw.__version__, "0.0.1"),
        "newer.ipynb": path.read_text().replace('"version": 1', '"version": 2'),
        "cut.ipynb": path.read_text()[:99],
        "list.ipynb": "[]",
        "blank.ipynb": nbformat.writes(nbformat.v4.new_notebook()),
        "export.pdf": "%PDF",
    }
    for name, content in files.items():
        Path("class", name).write_text(content)
    found = table().groupby("file").first()
    expected = {
        "no seed.ipynb": "No seed was typed",
        "late seed.ipynb": "also checked with no seed",
        "twin.ipynb": "The same seed is in “late seed.ipynb”",
        "half run.ipynb": "",
        "older.ipynb": "Done with dif-widgets 0.0.1",
        "newer.ipynb": "newer dif-widgets",
        "cut.ipynb": "damaged",
        "list.ipynb": "damaged",
        "blank.ipynb": "no lesson's answers",
        "export.pdf": "not a notebook",
    }
    assert set(found.index) == set(expected)
    assert [name for name, note in expected.items() if note not in found.loc[name, "note"]] == []
    assert found.loc["half run.ipynb", "seed"] == "s2"


def test_a_students_code_is_not_run_and_their_text_stays_text(monkeypatch, capsys):
    student = Student(monkeypatch, 5)
    student.type_seed("=1+1\x1b[2J")
    student.answer(3, "=2+2", check=False)
    path = student.hand_in("odd.ipynb")
    notebook = json.loads(path.read_text())
    notebook["cells"].append(nbformat.v4.new_code_cell("open('ran.txt', 'w')"))
    path.write_text(json.dumps(notebook))
    assert table().loc[("odd.ipynb", "3"), ["last_answer", "last_mark"]].tolist() == ["=2+2", "unreadable"]
    assert main(["answers", "class", "--table", "answers.csv"]) == 0
    assert pd.read_csv("answers.csv")["last_answer"][2] == "'=2+2"
    assert "\x1b" not in capsys.readouterr().out
    assert not list(Path().rglob("ran.txt"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["absent"], "There is no folder"), (["."], "holds no notebooks"), ([".", "--table", "a.ipynb"], "must end in")],
)
def test_bad_input_is_named(capsys, arguments, message):
    assert main(["answers", *arguments]) == 1
    assert message in capsys.readouterr().err


def test_a_student_with_no_notebook_downloads_one(monkeypatch):
    monkeypatch.setattr(panels, "has_notebook", lambda: False)
    monkeypatch.setattr(Downloader, "offer", lambda _, name, content: Path("class", name).write_bytes(content))
    Path("class").mkdir()
    lesson = dw.lesson(5, "s1")
    respond(lesson.exercise(3), "9.75%")
    control(lesson.hand_in(), "Download my answers").click()
    assert any(isinstance(part, Downloader) for part in parts(lesson.hand_in()))
    assert "notebook" not in str(showing(lesson.hand_in()))
    nbformat.validate(nbformat.read("class/DIF lesson 5.ipynb", 4))
    assert table().loc[("DIF lesson 5.ipynb", "3"), ["seed", "first_mark"]].tolist() == ["s1", "right"]
