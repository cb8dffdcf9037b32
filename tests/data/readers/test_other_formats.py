from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

import dif_widgets as dw
from dif_widgets.data.columns.codebook import entry_of
from tests.helpers import assert_same_tests, multilevel, page_text

WRITERS = {
    "data.csv": lambda data, path: data.to_csv(path),
    "data.tsv": lambda data, path: data.to_csv(path, sep="\t", index=False),
    "data.XLSX": lambda data, path: data.to_excel(path, index=False, startrow=3, startcol=1, engine="openpyxl"),
    "data.sav": pyreadstat.write_sav,
    "data.dta": pyreadstat.write_dta,
    "data.xpt": pyreadstat.write_xport,
    "data.parquet": lambda data, path: data.set_index("district").to_parquet(path),
    "data.rds": lambda data, path: rdata.write_rds(path, data),
    "data.RData": lambda data, path: rdata.write_rda(path, {"women": data}),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_result(women, name):
    WRITERS[name](women.astype({"use": object, "urban": object, "livch": object}), Path(name))
    some = dw.read_data(name, columns=["use", "URBAN", "age", "district"])
    assert sorted(some.columns) == ["age", "district", "urban", "use"]
    assert_same_tests(multilevel(some), multilevel(women))
    assert set(women.columns) <= set(dw.read_data(name).columns)


def test_an_empty_list_of_columns_is_refused(women):
    women.to_csv("data.csv")
    with pytest.raises(dw.ReadError, match="`columns` is an empty list"):
        dw.read_data("data.csv", columns=[])


def test_a_workbook_with_several_sheets_needs_a_choice():
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"about": ["notes"]}).to_excel(book, sheet_name="Read me", index=False)
        pd.DataFrame({"a": [1.125, None, 2], "b": ["2,5", None, 3.25]}).to_excel(book, sheet_name="Wave 1", index=False)
    with pytest.raises(dw.ReadError, match="several sheets: “Read me” and “Wave 1”"):
        dw.read_data("book.xlsx")
    assert dw.read_data("book.xlsx", sheet="wave 1").to_dict("list") == {"a": [1.125, 2], "b": [2.5, 3.25]}


def test_a_sheet_of_notes_is_passed_over(women):
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"about": ["notes"]}).to_excel(book, sheet_name="Read me", index=False)
        women.to_excel(book, sheet_name="Data", index=False)
    assert dw.read_data("book.xlsx").shape == women.shape


@pytest.mark.slow
def test_spss_labels_and_missing_codes_reach_the_report(women):
    coded = women.assign(
        use=np.where(women.index < 9, 97, np.where(women["use"] == "Y", 1, 2)), urban=(women["urban"] == "Y") * 1
    )
    pyreadstat.write_sav(
        coded,
        "data.sav",
        column_labels={"use": "Uses contraception"},
        variable_value_labels={"use": {1: "Yes", 2: "No", 97: "Refused"}, "urban": {0: "Village", 1: "Town"}},
        missing_ranges={"use": [{"lo": 90, "hi": 99}]},
    )
    result = multilevel(dw.read_data("data.sav"), target=1, focal=1)
    assert_same_tests(result, multilevel(women.iloc[9:]))
    text = page_text(result.to_report("report.html").read_text(encoding="utf-8"))
    for phrase in (
        "Does “Uses contraception” treat",
        "the “Town” group",
        "declared missing in the file (97 = “Refused”) use 9",
    ):
        assert phrase in text


@pytest.mark.parametrize("version", [114, 117, 118])
@pytest.mark.parametrize("options", [{}, {"encoding": "UTF-8"}])
def test_stata_whole_numbers_with_blanks_are_numbers(version, options, monkeypatch):
    monkeypatch.setattr("dif_widgets.data.readers.statistical.STATA_BATCH_BYTES", 1000)
    frame = pd.DataFrame(
        {
            "answer": pd.array([1, 0, 100] * 30 + [None], dtype="Int8"),
            "town": "Bern",
            "age": np.int8(90),
            "score": np.float32(0.5),
        }
    )
    frame.to_stata("data.dta", version=version, write_index=False)
    expected = frame.astype({"answer": float, "age": np.int64, "score": float})
    pd.testing.assert_frame_equal(dw.read_data("data.dta", **options), expected)
    assert dw.read_data("data.dta", columns=["score", "town"], **options).equals(expected[["town", "score"]])


def test_stata_labels_are_kept():
    frame = pd.DataFrame({"urban": [0, 1]})
    pyreadstat.write_dta(
        frame, "data.dta", column_labels=["Residence"], variable_value_labels={"urban": {0: "Village"}}
    )
    assert entry_of(dw.read_data("data.dta"), "urban") == {"label": "Residence", "values": [(0, "Village")]}


@pytest.mark.parametrize(
    ("name", "write", "shown_as", "count"),
    [
        ("data.sav", pyreadstat.write_sav, "DATE11", 13_926_038_400),
        ("data.dta", pyreadstat.write_dta, "%td", 23_406),
        ("data.dta", pyreadstat.write_dta, "%tc", 23_406 * 86_400_000),
        ("data.xpt", pyreadstat.write_xport, "DATE9.", 23_406),
    ],
)
def test_a_date_out_of_range_leaves_its_column_as_numbers(name, write, shown_as, count):
    frame = pd.DataFrame({"tested": [count, np.nan], "born": [count, 1e15]})
    write(frame, name, variable_format=dict.fromkeys(frame, shown_as))
    data = dw.read_data(name)
    assert data["tested"].dropna().tolist() == [date(2024, 1, 31)]
    assert data["born"].tolist() == [count, 1e15]


@pytest.mark.parametrize("encoding", ["latin-1", "latin1", "ISO-8859-1", "Windows", "windows-1252", "cp1252", "ANSI"])
@pytest.mark.parametrize(("name", "write"), [("data.sav", pyreadstat.write_sav), ("data.dta", pyreadstat.write_dta)])
def test_a_file_that_is_not_in_the_encoding_it_declares(name, write, encoding):
    write(pd.DataFrame({"town": ["Z#rich"]}), name)
    Path(name).write_bytes(Path(name).read_bytes().replace(b"Z#rich", "Zürich".encode("cp1252")))
    assert dw.read_data(name, encoding=encoding)["town"].tolist() == ["Zürich"]
    with pytest.raises(dw.ReadError, match="`encoding`"):
        dw.read_data(name)
