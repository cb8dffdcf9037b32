"""Files as testing programmes have them: strings of answers, fixed widths, two files, and shared headings."""

import zipfile
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import dif_widgets as dw
from dif_widgets.cli import main
from tests.export.test_same_everywhere import rerun
from tests.helpers import assert_same_tests
from tests.pupils import ITEMS, pupils, screen

STRINGS = ["0011", " 1 0", "10  ", "    "]
ANSWERS = [[0, 0, 1, 1], [-1, 1, -1, 0], [1, 0, -1, -1], [-1, -1, -1, -1]]
PEOPLE = pd.DataFrame({"id": [7, 8, 9, 10], "sex": list("FMFM"), "q": STRINGS})


def read(text, name="x.txt", **options):
    Path(name).write_text(text)
    return dw.read_data(name, **options)


def answers(data):
    assert list(data.filter(like="q.")) == ["q.1", "q.2", "q.3", "q.4"]
    return data.filter(like="q.").fillna(-1).to_numpy().tolist()


@pytest.mark.parametrize("trimmed", [False, True])
@pytest.mark.parametrize("name", ["x.csv", "x.csv.gz", "x.xlsx", "x.parquet", "x.sav"])
def test_a_string_keeps_its_zeros_and_its_blanks(name, trimmed):
    data = PEOPLE.assign(q=PEOPLE["q"].str.rstrip()) if trimmed else PEOPLE
    writers = {".xlsx": data.to_excel, ".parquet": data.to_parquet}
    if name.endswith(".sav"):
        pyreadstat.write_sav(data, name)
    else:
        writers.get(Path(name).suffix, data.to_csv)(name, index=False)
    assert answers(dw.read_data(name, split=["q"])) == ANSWERS
    assert list(dw.read_data(name, split="Q", columns=["q.2", "sex"])) == ["sex", "q.2"]


@pytest.mark.parametrize(
    "text",
    [
        "id,sex,q\n7, F, 0011\n8, M,  1 0\n9, F, 10\n10, M,\n",
        "id;sex;q\n7;F;0011\n8;M;.1-0\n9;F;10..\n10;M;NA\n",
        'id,sex,q\n7,F,"0,0,1,1"\n8,M,",1,,0"\n9,F,"1,0,,"\n10,M,\n',
        "id  sex q\n007 F   0011\n008 M    1 0\n009 F   10\n010 M\n",
        "id sex q\n00007 F 0011\n00008 M  1 0\n00009 F 10\n00010 M\n",
        "Spring exam\n\nid q    sex\n 7 0011 F\n 8  1 0 M\n 9 10   F\n10      M\n",
        PEOPLE.to_string(index=False),
    ],
)
def test_strings_in_text_files(text):
    data = read(text, split=["q"])
    assert answers(data) == ANSWERS
    assert data[["id", "sex"]].equals(PEOPLE[["id", "sex"]])


@pytest.mark.parametrize(("top", "header_row"), [("", None), ("Exam\nID S ANSWERS\n", 2)])
def test_stated_positions_need_no_names_or_gaps(top, header_row):
    text = top + "007F0011\n008M 1 0\n009F10\n010M\n"
    data = read(text, positions="id 1-3, sex 4, q 5-8", split=["q"], header_row=header_row)
    assert answers(data) == ANSWERS
    assert data[["id", "sex"]].equals(PEOPLE[["id", "sex"]])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,q\n1,1011\n2,11\n", {}, "1 string is shorter, as in row 2.*leading zeros"),
        ("id,q\n1,ABCD\n2, ABCD\n3,ABCD\n", {}, "2 strings are shorter"),
        ("id,q\n1,1.01101E+19\n2,1.11101E+19\n", {}, "rounded numbers"),
        ("id,q\n1,A\n2,B\n", {}, "at most 1 character"),
        ("id,q,q.2\n1,AB,1\n", {}, "a column “q.2” already"),
        ("id,qq\n1,AB\n", {"columns": ["id"]}, "no column “q”. Did you mean “qq”"),
        ("id,q\n1,AB\n", {"columns": ["q.3"]}, "no column “q.3”"),
        ("1FAB\n", {"positions": "id 1, q 4-3"}, "“q 4-3” is not"),
        ("1FAB\n", {"positions": "id 1, q 5-9"}, "no line of x.txt is longer than 4"),
        ("id sex q\n1 F AB D\n2 M ABCD\n3 M ABCD\n", {"split": None}, r"Line 2.*`split`"),
        ("id,q\n1,AB\n", {"on": "id"}, "`on` does not apply"),
    ],
)
def test_strings_that_could_be_misread_are_refused(text, options, message):
    with pytest.raises(dw.DIFError, match=message):
        read(text, **{"split": ["q"]} | options)


def test_a_workbook_that_rounded_the_strings_is_refused():
    pd.DataFrame({"id": [1, 2], "sex": "F", "q": [1234123412341234.0, 4321432143214321.0]}).to_excel("x.xlsx")
    with pytest.raises(dw.ReadError, match="rounded numbers"):
        dw.read_data("x.xlsx", split=["q"])


def test_a_join_goes_by_id_and_counts_who_did_not_match():
    roll = pd.DataFrame({"Student": ["009", "7", "", "12"], "sex": [1.0, 2, 1, 1], "q": list("abcd")})
    pyreadstat.write_sav(roll, "roll.sav", variable_value_labels={"sex": {1: "Girls", 2: "Boys"}})
    options = {"join": "roll.sav", "on": {"id": "student"}}
    data = read("id,q\n7,1\n8,0\n9,1\n,1\n7,0\n", **options)
    assert data.astype(object).fillna(0).to_dict("list") == {
        "id": [7, 8, 9, 0, 7],
        "q": [1, 0, 1, 1, 0],
        "sex": [2, 0, 1, 0, 2],
        "q (roll.sav)": ["b", 0, "a", 0, "b"],
    }
    book = data.attrs["dif_widgets"]
    assert book["columns"]["sex"]["values"] == [(1, "Girls"), (2, "Boys")]
    assert "3 found a match and 2 did not. Of 4 rows in roll.sav, 2 did and 2 did not" in book["remarks"][0]
    assert list(dw.read_data("x.txt", columns=["q (roll.sav)"], **options)) == ["q (roll.sav)"]


@pytest.mark.parametrize(
    ("roll", "options", "message"),
    [
        ("id,sex\n7,F\n8,M\n07,M\n", {}, "1 repeated ID, as in rows 1 and 3"),
        ("id,sex\nS7,F\n", {}, "No ID in “id” of x.txt is in “id” of roll.csv"),
        ("ids,sex\n7,F\n", {}, "In roll.csv: .*no column “id”. Did you mean “ids”"),
        ("id,sex\n7,F\n", {"on": None}, "Name the column of IDs"),
        ("id,sex\n7,F\n", {"on": ["id", "sex"]}, "Name the column of IDs"),
        ('id,income\n7,"1,234"\n', {}, "`decimal`.*`join_options`"),
    ],
)
def test_a_join_that_could_go_wrong_is_refused(roll, options, message):
    Path("roll.csv").write_text(roll)
    with pytest.raises(dw.ReadError, match=message):
        read("id,q\n7,1\n8,0\n", **{"join": "roll.csv", "on": "id"} | options)


@pytest.mark.slow
def test_two_sheets_and_a_string_give_the_plain_files_result_and_rerun():
    data = pupils(600, -1).assign(id=lambda rows: [f"{row:05}" for row in rows.index])
    with pd.ExcelWriter("book.xlsx") as book:
        strings = data[ITEMS].astype(str).agg("".join, axis=1)
        data[["id"]].assign(q=strings).to_excel(book, sheet_name="Answers", index=False)
        data[["id", "sex"]][:9:-1].to_excel(book, sheet_name="Roll", index=False)
    both = {"join": "book.xlsx", "on": "id", "join_options": {"sheet": "Roll"}}
    items = [f"q.{place + 1}" for place in range(len(ITEMS))]
    result = screen(items=items).fit(dw.read_data("book.xlsx", sheet="Answers", split=["q"], **both))
    assert_same_tests(result, screen().fit(data[10:]))
    assert "590 found a match and 10 did not" in " ".join(str(result).split())
    notebook = result.to_notebook("rerun.ipynb")
    assert 'join=\\"book.xlsx\\"' in notebook.read_text()
    pd.testing.assert_frame_equal(rerun(notebook), result.tests)


def test_the_command_line_splits_and_joins(capsys):
    data = pupils(600, -1)
    strings = data[ITEMS].astype(str).agg("".join, axis=1)
    Path("scan.dat").write_text("".join(f"{row:04}{string}\n" for row, string in strings.items()))
    data[["sex"]].to_csv("roll.csv", index_label="pupil")
    items = [f"q.{place + 1}" for place in range(len(ITEMS))]
    reading = ["--positions", "id 1-4, q 5-16", "--split", "q", "--join", "roll.csv", "--on", "id", "--on", "pupil"]
    assert main(["run", str(screen(items=items).save("spec.json")), "scan.dat", *reading, "--tests", "t.csv"]) == 0
    assert "600 found a match" in " ".join(capsys.readouterr().out.split())
    expected = screen().fit(data).tests["statistic"].tolist()
    assert pd.read_csv("t.csv")["statistic"].tolist() == pytest.approx(expected, nan_ok=True)


def test_columns_that_share_a_heading_are_numbered():
    data = read("sex,11: Add,1.0,12: Halve,1.0,13: Solve,2.0\nF,a,1,b,0,c,2\nM,c,0,d,1,e,0\n", "canvas.csv")
    assert list(data)[2::2] == ["1.0 (column 3)", "1.0 (column 5)", "2.0"]
    assert [entry["label"] for entry in data.attrs["dif_widgets"]["columns"].values()] == list(data)[1::2]
    assert dw.read_data("canvas.csv", columns=["1.0 (column 5)"]).squeeze().tolist() == [0, 1]


def test_a_zip_whose_paths_have_backslashes():
    with zipfile.ZipFile("x.zip", "w") as archive:
        archive.writestr("..\\export\\scores.csv", "id,q\n1,0\n")
        archive.writestr("export\\.hidden.csv", "")
    assert dw.read_data("x.zip").to_dict("list") == {"id": [1], "q": [0]}
