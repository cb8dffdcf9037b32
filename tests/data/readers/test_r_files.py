"""Files that R itself wrote, by tests/reference/files.R."""

from pathlib import Path

import pytest

import dif_widgets as dw
from dif_widgets.data.columns.codebook import entry_of
from dif_widgets.data.readers import r_files, r_objects, read_table
from dif_widgets.data.readers.request import Request

FROM_R = Path(__file__).parents[2] / "reference"


def cells(data):
    return data.astype(object).where(data.notna(), None).to_dict("list")


@pytest.mark.parametrize("name", ["answers.rds", "answers.RData", "answers_ascii.rds"])
def test_files_written_by_r(name):
    data = dw.read_data(FROM_R / name)
    assert cells(data) == {
        "answer": [1, 2, None, 1],
        "town": ["Zürich", None, "Bern", "Bern"],
        "size": ["small", "large", None, "small"],
        "count": [3, None, 5, 8],
        "agreed": [1, 0, None, 1],
        "z": [-2, 0, 0, 2],
    }
    assert (data["size"].cat.ordered, data["size"].cat.categories.tolist()) == (True, ["small", "large"])
    labels = [(1, "Yes"), (2, "No"), (99, "Refused")]
    assert entry_of(data, "answer") == {"label": "Felt sad", "values": labels, "missing": [(99, 1)]}


def test_a_workspace_with_several_data_frames_needs_a_choice():
    with pytest.raises(dw.ReadError, match="several data frames: “answers” and “others”"):
        dw.read_data(FROM_R / "two_frames.RData")
    assert dw.read_data(FROM_R / "two_frames.RData", sheet="others")["x"].tolist() == [1, 2]


def test_columns_that_r_stores_in_special_ways():
    table = read_table(Request(FROM_R / "odd.rds"))
    assert cells(table.frame) == {
        "from_doubles": ["1.5", None, "100000"],
        "from_integers": ["7", None, "9"],
        "latin": ["Zürich", None, "NA"],
        "short_id": [12, None, 1],
        "long_id": [str(2**53 + 1), None, str(2**53)],
        "quiz.1": [1, 0, None],
        "quiz.2": [0, 1, 1],
        "mood.calm": [1, 2, 3],
        "mood.sad": [4, 5, 6],
        "home.rooms": [1, 2, 3],
    }
    assert "without “hobbies”" in table.assumed[-1]
    assert cells(dw.read_data(FROM_R / "odd.rds", columns=["mood.sad"])) == {"mood.sad": [4, 5, 6]}


def test_tables_inside_a_list_are_found():
    with pytest.raises(dw.ReadError, match=r"“data”, “study\$waves\$1\$items”, .* and “marks”"):
        dw.read_data(FROM_R / "list.RData")
    assert cells(dw.read_data(FROM_R / "list.RData", sheet="data")) == {"x": [1, 2]}
    assert dw.read_data(FROM_R / "list.RData", sheet="study$waves$1$items").shape == (4, 6)
    assert cells(dw.read_data(FROM_R / "list.RData", sheet="marks")) == {"calm": [1, 2, 3], "sad": [4, 5, 6]}


def test_other_objects_in_a_workspace_are_passed_over():
    assert cells(dw.read_data(FROM_R / "session.RData")) == {"x": [1, 2]}


def test_a_large_table_is_previewed_by_its_first_rows(monkeypatch):
    monkeypatch.setattr(r_files, "PREVIEW_CELLS", 10)
    table = read_table(Request(FROM_R / "odd.rds", rows=2))
    assert (table.whole, cells(table.frame)["mood.sad"]) == (False, [4, 5])


def test_unpacking_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(r_objects, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(dw.ReadError, match="unpacks to more than the limit"):
        dw.read_data(FROM_R / "session.RData")
