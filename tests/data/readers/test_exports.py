"""What survey platforms export, and packed files."""

import bz2
import gzip
import lzma
import zipfile
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import dif_widgets as dw
from dif_widgets.data.columns.codebook import entry_of
from dif_widgets.data.readers import archives
from dif_widgets.widgets.model import data_source
from dif_widgets.widgets.model.data_source import DataSource
from dif_widgets.widgets.persistence.uploads import Upload
from dif_widgets.widgets.views.preview import preview

from .test_text_files import CLEAN, EUROPEAN, EXPECTED, read

NAMES, WORDING = ["ResponseId", "Q1", "Q2"], ["Response ID", "Your gender", "I feel calm,\nmostly"]
IMPORT_IDS = [f'{{"ImportId":"{name}"}}' for name in ("_recordId", "QID1", "QID2")]
ANSWERS = [["R_1", 1, 4], ["R_2", 2, 5], ["R_3", 1, 3]]


def saved(rows, name):
    frame = pd.DataFrame(rows)
    (frame.to_excel if name.endswith("xlsx") else frame.to_csv)(name, header=False, index=False)
    return name


@pytest.mark.parametrize("name", ["export.csv", "export.xlsx"])
@pytest.mark.parametrize("extra", [[WORDING, IMPORT_IDS], [WORDING], [IMPORT_IDS]])
@pytest.mark.parametrize("first", [0, 1], ids=["whole", "without Qualtrics's columns"])
def test_qualtrics(name, extra, first):
    data = dw.read_data(saved([row[first:] for row in (NAMES, *extra, *ANSWERS)], name))
    assert data[["Q1", "Q2"]].to_dict("list") == {"Q1": [1, 2, 1], "Q2": [4, 5, 3]}
    assert entry_of(data, "Q2") == ({"label": "I feel calm, mostly"} if WORDING in extra else {})


@pytest.mark.parametrize("name", ["export.csv", "export.xlsx"])
@pytest.mark.parametrize("first", [0, 2], ids=["whole", "without SurveyMonkey's columns"])
def test_surveymonkey(name, first):
    rows = [
        ["Respondent ID", "Collector ID", "Gender", "How often?", "", "", ""],
        ["", "", "Response", "Calm", "Sad", "Tired", "Tense"],
        [101, 7, "F", 1, 2, 3, 4],
        [102, 7, "M", 4, 3, 2, 1],
    ]
    data = dw.read_data(saved([row[first:] for row in rows], name), columns=["Gender", "How often? - Sad"])
    assert data.to_dict("list") == {"Gender": ["F", "M"], "How often? - Sad": [2, 3]}


@pytest.mark.parametrize("first", ["F,absent,refused", ",absent,absent", "X,,", "X,ill,"])
def test_a_first_respondent_without_answers_is_kept(first):
    assert len(read(f"sex,q1,q2\n{first}\nF,1,0\nM,0,1\n")) == 3


@pytest.mark.parametrize(("ending", "packer"), [("csv.gz", gzip), ("gz", gzip), ("tsv.bz2", bz2), ("CSV.XZ", lzma)])
def test_compressed_files(ending, packer):
    packed = packer.compress(EUROPEAN.encode())
    pd.testing.assert_frame_equal(read(packed, f"data.{ending}"), EXPECTED)
    with pytest.raises(dw.ReadError, match="cut short"):
        read(packed[:-9], f"data.{ending}")


def test_zip_archives():
    pyreadstat.write_sav(pd.DataFrame({"y": [1.0]}), "wave 2.sav", column_labels=["Why"])
    with zipfile.ZipFile("data.zip", "w") as archive:
        for name in ("export/wave 1.csv", "__MACOSX/export/._wave 1.csv", "README.txt", "codebook.pdf"):
            archive.writestr(name, CLEAN)
    pd.testing.assert_frame_equal(dw.read_data("data.zip"), EXPECTED)
    with zipfile.ZipFile("data.zip", "a") as archive:
        archive.write("wave 2.sav")
    with pytest.raises(dw.ReadError, match=r"several files: “export/wave 1\.csv” and “wave 2\.sav”"):
        dw.read_data("data.zip")
    assert entry_of(dw.read_data("data.zip", sheet="wave 2.sav"), "y") == {"label": "Why"}


def test_a_zipped_workbook_with_several_sheets():
    with pd.ExcelWriter("book.xlsx") as book:
        EXPECTED.to_excel(book, sheet_name="One", index=False)
        EXPECTED.head(1).to_excel(book, sheet_name="Two", index=False)
    with zipfile.ZipFile("data.zip", "w") as archive:
        archive.write("book.xlsx")
    assert len(dw.read_data("data.zip", sheet="Two")) == 1
    with zipfile.ZipFile("data.zip", "a") as archive:
        archive.writestr("more.csv", CLEAN)
    with pytest.raises(dw.ReadError, match="Unpack it"):
        dw.read_data("data.zip", sheet="book.xlsx")


def test_unpacking_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 1000)
    with pytest.raises(dw.ReadError, match="unpacks to more than the limit"):
        read(gzip.compress(b"a,b\n" + b"1,2\n" * 1000), "data.csv.gz")


def test_a_second_upload_keeps_both_endings():
    assert [Upload("a.sav.gz", 1).add(piece).name for piece in (b"1", b"2")] == ["a.sav.gz", "a 2.sav.gz"]


def test_the_preview_says_how_the_file_was_read():
    Path("data.csv").write_bytes("Wave 2\n\nResponseId;Größe;Q2\nResponse ID;Size;Done\nR_1;1,5;45%\n".encode("cp1252"))
    assert (
        "How it was read: semicolons between fields; decimal comma; 45% as 45 in “Q2”; Windows-1252 text; "
        "column names in row 3; row 4 as Qualtrics's header, not as data."
    ) in preview(DataSource.open({"path": "data.csv"})).replace("&#39;", "'")


def test_a_large_spaced_file_is_previewed_and_then_loaded(monkeypatch):
    monkeypatch.setattr(data_source, "SMALL_BYTES", 10)
    Path("data.dat").write_text("  id    y\n" + "".join(f"{n:>4} {2 * n:>4}\n" for n in range(500)))
    source = DataSource.open({"path": "data.dat"})
    assert source.head["y"].tolist() == list(range(0, 398, 2))
    assert source.table(["y"])["y"].tolist() == list(range(0, 1000, 2))


def test_the_preview_shows_a_long_id_in_full():
    assert "10040001010201" in preview(DataSource.of_frame(pd.DataFrame({"id": [10040001010201.0]})))
