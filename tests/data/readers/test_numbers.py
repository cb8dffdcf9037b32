"""Each column's numbers are read from its own cells, or the file is refused."""

import pandas as pd
import pytest

import dif_widgets as dw

from .test_text_files import read

NEIGHBOURS = ["x", "7", "1,2", "3.2", "1.234,5", "1,234.5"]


def two_columns(separator, neighbour, score):
    return f'other{separator}score\n"{neighbour}"{separator}"{score}"\n1{separator}"{score}"\n'


@pytest.mark.parametrize("separator", ",;\t| ")
@pytest.mark.parametrize("score", ["1.234", "5,746"])
def test_a_neighbour_never_changes_a_number(separator, score):
    readings = set()
    for neighbour in NEIGHBOURS:
        try:
            readings.add(read(two_columns(separator, neighbour, score))["score"][0])
        except dw.ReadError as error:
            readings.add(error.field)
    assert readings == ({"decimal", 1.234} if score == "1.234" and separator != ";" else {"decimal"})


@pytest.mark.parametrize(("mark", "other"), [",.", ".,"])
def test_an_ambiguous_mark_is_not_guessed(mark, other):
    content = f"y;a\n0;1{mark}250\n1;2{mark}500\n"
    with pytest.raises(dw.ReadError, match=r"“a” .* decimal mark or a thousands separator.*`decimal`"):
        read(content)
    assert (read(content, decimal=mark)["a"][0], read(content, decimal=other)["a"][0]) == (1.25, 1250)
    assert read(content, columns=["y"])["y"].tolist() == [0, 1]


def test_one_clear_cell_settles_its_own_column_however_far_down():
    assert read("form;a\n" + "3.2;5,746\n" * 300 + "3.2;0,5\n")["a"][0] == 5.746


def test_a_workbooks_stored_numbers_are_never_in_doubt():
    frame = pd.DataFrame({"list": ["1,2", "1"], "stored": [1.234, 2.125], "mixed": [1.234, "2,5"], "text": [1.5, "x"]})
    frame.to_excel("book.xlsx", index=False)
    assert dw.read_data("book.xlsx").iloc[:, 1:].to_dict("list") == {
        "stored": [1.234, 2.125],
        "mixed": [1.234, 2.5],
        "text": ["1.5", "x"],
    }


def test_percentages_are_read_as_the_numbers_shown():
    table = read("a;b;mixed\n45%;12,5 %;45%\n0;-3 %;0.5\n")
    assert table.to_dict("list") == {"a": [45, 0], "b": [12.5, -3], "mixed": ["45%", "0.5"]}
