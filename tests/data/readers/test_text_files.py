"""A file as people really save it gives the clean file's table, or a message that names the cause."""

import traceback
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.data.readers import SUFFIXES, request
from dif_widgets.data.readers.formats import TEXT

CLEAN = "name,Größe,score,count\nZoë,groß,1.5,3\nAli,klein,-0.25,\nBo,groß,1200.125,7\n"
EXPECTED = pd.DataFrame(
    {
        "name": ["Zoë", "Ali", "Bo"],
        "Größe": ["groß", "klein", "groß"],
        "score": [1.5, -0.25, 1200.125],
        "count": [3, np.nan, 7],
    }
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
VARIANTS = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200"),
    "thousands commas": CLEAN.replace("1200.125", '"1,200.125"'),
    "quoted decimal commas": 'name,Größe,score,count\nZoë,groß,"1,5",3\nAli,klein,"-0,25",\nBo,groß,"1200,125",7\n',
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "title": f"Survey results, wave 2\n\n{CLEAN}",
    "padded title": f"Survey results;;;\nExported;2026;;\n;;;\n{EUROPEAN}",
    "separator hint": f"sep=;\n{EUROPEAN}",
    "empty rows": CLEAN.replace("\nAli", "\n\n,,,\n  \nAli") + ",,,\n\n",
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "space before a quote": CLEAN.replace(",groß", ', "groß"'),
    "no final newline": CLEAN.strip(),
    "NA": CLEAN.replace("-0.25,", "-0.25,NA"),
    "spaces": CLEAN.replace("-0.25,", "-0.25,NA").replace(",", " "),
    "spaces and decimal commas": EUROPEAN.replace("-0,25;", "-0,25;.").replace(";", " "),
    "aligned columns": ' name  Größe    score\tcount\n"Zoë"  groß  1.5  3 \n Ali  klein -0.25  .\nBo groß 1200.125 7',
    "units": CLEAN.replace("count\n", "count\n,,points,times\n"),
    "dashes under the names": CLEAN.replace("count\n", "count\n,---,-,-\n"),
    "spreadsheet error": CLEAN.replace("-0.25,", "-0.25,#DIV/0!"),
    "minus sign": CLEAN.replace("-", "−"),
}


def read(content, name="data.csv", **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return dw.read_data(name, **options)


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_give_the_clean_table(variant):
    pd.testing.assert_frame_equal(read(VARIANTS[variant]), EXPECTED)


def test_rs_row_names_and_spare_delimiters_do_not_shift_columns():
    pd.testing.assert_frame_equal(
        read('"a"\t"b"\t"c"\n"1"\t5\t6\t0\n"2"\t7\t8\t0\n')[["a", "b"]], pd.DataFrame({"a": [5, 7], "b": [6, 8]})
    )
    assert read("a,b\n5,6,\n7,8,\n")["b"].tolist() == [6, 8]


def test_a_title_with_a_comma_is_not_a_narrow_files_header():
    assert read("Title, with comma\ng,y,x\na,1,2\nb,0,3\n").columns.tolist() == ["g", "y", "x"]


def test_only_the_columns_asked_for_are_loaded_whatever_their_case():
    pd.testing.assert_frame_equal(read(EUROPEAN, columns=["SCORE", "name"]), EXPECTED[["name", "score"]])
    with pytest.raises(dw.DataError, match=r"no column “scor”\. Did you mean “score”"):
        read(CLEAN, columns=["scor"])


def test_numbers_keep_every_digit():
    values = np.random.default_rng(0).normal(size=200)
    assert read("a,b\n" + "".join(f"{value!r},1\n" for value in values.tolist()))["a"].tolist() == values.tolist()


def test_labels_that_look_like_numbers_stay_apart():
    table = read("set,id,none\n1.1,9007199254740993,None\n1.10,9007199254740992,Some\n")
    assert table.to_dict("list") == {
        "set": ["1.1", "1.10"],
        "id": ["9007199254740993", "9007199254740992"],
        "none": ["None", "Some"],
    }


def test_a_line_break_inside_quotes_is_kept_in_its_cell():
    assert read('a,b\n"one\ntwo",1\n"5"" wide",2\n')["b"].tolist() == [1, 2]


def test_another_encoding_can_be_named():
    assert read("組,点\n男,1\n".encode("shift_jis"), encoding="shift_jis").columns.tolist() == ["組", "点"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("a,b\n", {}, "no rows of data"),
        ("1,2,3\n4,5,6\n", {}, "holds numbers where column names were expected"),
        ("a,b,c\n1,2,3\n1,2,3\n4,5\n", {}, "Line 4 of data.csv has 2 fields where the header has 3"),
        ('a,b\n1,x\n2,"oops\n3,y\n4,z\n', {}, "Line 3 .* quote that opens and is not properly closed"),
        ('a\tb\n1\t"great\n2\tok\n3\t5" tall\n4\tfine\n', {}, "quote that opens and is not properly closed"),
        (b"PK\x03\x04\x00\x00\x01", {}, "not a text file"),
        ("Notes on the pilot\nThe second form was late\nAsk for the key\n", {}, "running text"),
        ("Notes on the pilot\nThe form was late\nAsk for the key\n", {}, "running text"),
        ("Dear all, here are my notes\nThe form was late, so we waited\nAsk Jo, who has it\n", {}, "running text"),
        ("Pilot 2\nWe had 30 pupils in all\nAsk for the key\n", {}, "running text"),
        ("<!DOCTYPE html>\n<html><body>Sign in, please</body></html>", {}, "web page"),
        ('{"error": "not found", "code": 404}\n', {}, "another document"),
        (CLEAN.encode("cp1252"), {"encoding": "utf-8"}, "not in “utf-8”.*`encoding`"),
        (CLEAN, {"name": "~$data.xlsx"}, "lock that Excel keeps"),
        (CLEAN, {"sheet": "One"}, "`sheet` does not apply"),
        (CLEAN, {"encoding": "klingon"}, "klingon"),
        (CLEAN, {"name": "data.docx"}, "not a kind of file that can be read"),
        (CLEAN, {"name": "data.xlsx"}, r"could not be read as a \.xlsx file"),
        (CLEAN, {"name": "data.sav"}, r"could not be read as a \.sav file"),
        (CLEAN, {"name": "data.rds"}, r"could not be read as a \.rds file"),
    ],
)
def test_unreadable_files_name_the_cause(content, options, message):
    with pytest.raises(dw.ReadError, match=message):
        read(content, **options)


def test_limits_are_enforced_before_reading():
    with Path("huge.csv").open("wb") as file:
        file.truncate(request.MAX_BYTES + 10**8)
    with pytest.raises(dw.ReadError, match=r"2\.1 GB; the limit is 2 GB"):
        dw.read_data("huge.csv")
    names = ",".join(f"c{n}" for n in range(request.MAX_COLUMNS + 1))
    with pytest.raises(dw.ReadError, match="20,001 columns; the limit is 20,000"):
        read(f"{names}\n{names}\n")


@pytest.mark.parametrize("path", ["~$data.xlsx", "~nobody-here/data.csv", "a" * 300 + ".csv", "a\0.csv", "", None, 3])
def test_a_name_that_leads_to_no_file_is_refused(path):
    with pytest.raises(dw.ReadError):
        dw.read_data(path)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("3,jo@example.org", "data.csv"),
        ("3,jo@example.org,1,1", "data.csv"),
        ('3,"jo@example.org,1', "data.csv"),
        *(("3,jo@example.org,1", f"data{ending}") for ending in SUFFIXES if ending not in TEXT),
    ],
)
def test_no_error_quotes_a_row(line, name):
    with pytest.raises(dw.ReadError) as caught:
        read(f'Title\n\nid,mail,y\n1,"a\nb",0\n,,\n2,c,1\n{line}\n4,d,0\n', name)
    assert "example.org" not in "".join(traceback.format_exception(caught.value))
    assert name != "data.csv" or "Line 8 " in str(caught.value)


def test_text_that_is_a_table_is_not_taken_for_prose():
    assert read("Your home town,How do you feel\nNew York,Very good\nNew York,Not so good\n").shape == (2, 2)
    assert read("key\nA\nC\n")["key"].tolist() == ["A", "C"]
    assert read("Wave 2\nhome town,n\nNew York,1\nSan Jose,2\n").columns.tolist() == ["home town", "n"]
