"""The one rule on replacing: inputs are never replaced, each output has its endings, and the rest can be got back."""

import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest

import dif_widgets as dw
from tests.helpers import multilevel, propensity


def writers(result):
    return {
        "out.csv": result.to_csv,
        "out.xlsx": result.to_excel,
        "out.zip": result.to_charts,
        "out.ipynb": result.to_notebook,
        "out.html": result.to_report,
        "out.pdf": result.to_report,
        "out.json": result.spec.save,
    }


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def assert_refused(write, name, message, **options):
    before = contents()
    with pytest.raises(dw.ExportError, match=message):
        write(name, **options)
    assert contents() == before


@pytest.fixture
def trash(monkeypatch):
    """Stands in for the user's own trash, and lists the names sent to it."""
    sent = []
    monkeypatch.setattr("dif_widgets.export.notebook.send2trash", lambda file: (sent.append(file.name), file.unlink()))
    return sent


def test_the_file_that_was_analysed_is_kept_under_any_name(pupils, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(Path.cwd()))
    pupils.to_csv("data.csv", index=False)
    data = dw.read_data("data.csv")
    result = propensity(data[data.index > 3].assign(more=1))
    os.link("data.csv", "hard link.csv")
    for name in ("data.csv", "~/data.csv", "hard link.csv"):
        assert_refused(result.to_csv, name, "is an input", table="matched_data")
    for name, write in writers(result).items():
        Path(name).symlink_to("data.csv")
        assert_refused(write, name, r"is an input|data\.csv does not")


def test_a_joined_file_is_kept(pupils):
    pupils[["gender"]].to_csv("roll.csv", index_label="number")
    pupils.drop(columns="gender").to_csv("scores.csv", index_label="number")
    result = propensity(dw.read_data("scores.csv", join="roll.csv", on="number"))
    for name in ("scores.csv", "roll.csv"):
        assert_refused(result.to_csv, name, "is an input")


def test_a_key_that_was_read_is_kept(survey_result):
    Path("key.csv").write_text("D,D,A,B\n")
    dw.read_key("key.csv", ["q1", "q2", "q3", "q4"])
    assert_refused(survey_result.to_csv, "key.csv", "is an input")


def test_each_output_has_its_own_endings(survey_result):
    every = writers(survey_result)
    for own, write in every.items():
        for name in ["out", "out.txt", *(name for name, other in every.items() if other != write)]:
            assert_refused(write, name, f"must end in .*{Path(own).suffix}")


@pytest.mark.slow
def test_whatever_is_replaced_can_be_got_back(survey_result, caplog):
    for name, write in writers(survey_result).items():
        for version in ("first", "second"):
            Path(name).write_text(f"The panel's {version} {name}")
            os.utime(name, (1e9, 1e9))  # so that both would have one name
            assert b"The panel's" not in write(name).read_bytes()
        kept = {path.read_text() for path in Path("replaced").glob(f"out 2001-09-0* *{Path(name).suffix}")}
        assert kept == {f"The panel's first {name}", f"The panel's second {name}"}
    assert f"out.csv was replaced. The old file is now {Path.cwd() / 'replaced' / 'out 2001'}" in caplog.text


SCRIPT = """
import dif_widgets as dw
from tests.export.test_nothing_is_lost import writers
from tests.helpers import multilevel, samples

for name, write in writers(multilevel(samples.contraception())).items():
    write(name)
dw.read_data("out.csv")
"""


@pytest.mark.slow
def test_a_script_that_is_run_twice_leaves_nothing_more():
    def run():
        project = {"PYTHONPATH": str(Path(__file__).parents[2])}
        subprocess.run([sys.executable, "-c", SCRIPT], env=os.environ | project, check=True)
        return contents()

    first = run()
    assert len(first) == 8  # with the notebook's rows
    assert run() == first


def test_an_output_that_was_read_back_is_replaced_unless_it_was_analysed(pupils):
    first = propensity(pupils)
    path = first.to_csv("matched.csv", "matched_data")
    second = propensity(dw.read_data(path), covariates=[], sets="subclass")
    assert_refused(second.to_csv, path, "is an input", table="matched_data")
    assert len(pd.read_csv(first.to_csv(path, "balance"))) == len(first.table("balance"))


@pytest.mark.slow
def test_copies_of_the_rows_do_not_pile_up_beside_a_notebook(women, trash):
    for mine in ("again data.parquet", "other data 0123456789ab.parquet"):
        Path(mine).write_text("mine")
    for rows in (1500, 1600, 1600, 1700):
        code = nbformat.read(multilevel(women.head(rows)).to_notebook("again.ipynb"), 4).cells[0].source
        (copy,) = Path().rglob("again data *.parquet")
        assert copy.name in code
        assert len(pd.read_parquet(copy)) == rows
    assert len(trash) == 2
    multilevel(dw.read_data(copy).head(1400)).to_notebook("again.ipynb")
    assert copy.exists()  # that analysis read it
    women.to_csv("women.csv")
    multilevel(dw.read_data("women.csv")).to_notebook("again.ipynb")
    assert {path.read_text() for path in Path().rglob("*.parquet")} == {"mine"}


def test_rows_that_cannot_go_to_the_trash_are_pointed_out(women, monkeypatch, caplog):
    def no_trash(file):
        raise PermissionError

    monkeypatch.setattr("dif_widgets.export.notebook.send2trash", no_trash)
    Path("again data 0123456789ab.parquet").write_text("earlier rows")
    multilevel(women).to_notebook("again.ipynb")
    assert "again data 0123456789ab.parquet holds respondents' rows" in caplog.text


def test_a_file_that_cannot_be_set_aside_stays(survey_result):
    Path("replaced").write_text("a file where the folder would be")
    Path("tests.csv").write_text("mine")
    assert_refused(survey_result.to_csv, "tests.csv", "Could not write")


@pytest.mark.parametrize("name", ["a" * 300 + ".csv", "folder.csv"])
def test_a_name_that_cannot_be_a_file_is_refused(survey_result, name):
    Path("folder.csv").mkdir()
    assert_refused(survey_result.to_csv, name, "Could not write")


def test_editing_what_a_result_gives_changes_no_output(pupils):
    result = propensity(pupils)

    def given():
        model = result.models["uniform"]
        tables = [result.verdicts, result.tests, result.sample, result.sensitivity, result.table("balance")]
        return [*tables, result.matching.balance, result.matching.propensity, model.params, model.bse]

    expected = propensity(pupils).to_excel("expected.xlsx").read_bytes()
    before = [table.copy() for table in given()]
    for table in given():
        table.iloc[-1] = table.iloc[0]
        table.index = range(7, 7 + len(table))
    assert all(old.equals(new) for old, new in zip(before, given(), strict=True))
    assert result.to_excel("found.xlsx").read_bytes() == expected


def test_editing_a_simulations_summary_changes_no_output():
    study = dw.simulate("propensity", runs=2, n_jobs=1)
    before, summary = repr(study), study.summary
    summary["flagged"] = 7
    assert repr(study) == before
