import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.cli import main
from dif_widgets.options.drafts import applicable

from .exams import ITEMS, KEY, by_hand, exam, numbered, scores, screen

DATA = exam(300)
RIGHT = by_hand(DATA)[ITEMS].astype(float)
NUMBERS = {item: "_ABCD".index(answer) for item, answer in KEY.items()}


def marked(answers, key, **changes):
    """How each of these answers to Q1 is scored."""
    data = DATA.assign(Q1=pd.Series(np.resize(np.array(answers, dtype=object), len(DATA))).infer_objects())
    return scores(data, key=KEY | {"Q1": key}, **changes)["Q1"].head(len(answers)).tolist()


def with_key_row(name="KEY"):
    return pd.concat([pd.DataFrame([{"id": name, "sex": name} | KEY]), DATA], ignore_index=True)


def test_the_key_row_is_noticed_where_columns_are_numbered():
    data = with_key_row()[["id", "sex", *ITEMS]].set_axis(range(len(ITEMS) + 2), axis=1)
    key = dict(enumerate((KEY[item] for item in ITEMS), start=2))
    with pytest.raises(dw.DataError, match=r"Row 1 is the key.*“0” is “KEY”"):
        dw.ItemScreen(items=list(key), group=1, focal="F", key=key).fit(data.replace({1: {"KEY": "F"}}))


@pytest.mark.parametrize(
    ("text", "items", "said"),
    [("A,B", [], "list of items"), ("A," + "B" * 200_000, ITEMS, "long")],
    ids=["no items", "long"],
)
def test_a_key_file_that_cannot_be_used(text, items, said, tmp_path):
    (tmp_path / "key.txt").write_text(text)
    with pytest.raises(dw.ReadError, match=said):
        dw.read_key(tmp_path / "key.txt", items)


def test_a_key_gives_the_result_of_scoring_by_hand():
    data = exam(dif=1.2)
    keyed, scored = screen().fit(data), screen(key={}).fit(by_hand(data))
    pd.testing.assert_frame_equal(keyed.tests, scored.tests)
    assert keyed.outcome.flagged_items() == ["Q3"]
    assert keyed.notes == []


@pytest.mark.parametrize("stored", [int, float, str, "category", "Int64"])
@pytest.mark.parametrize("written", [int, float, str])
def test_numbers_match_however_they_are_stored(stored, written):
    data = numbered(DATA).astype(dict.fromkeys(ITEMS, stored))
    assert scores(data, key={item: written(answer) for item, answer in NUMBERS.items()}).equals(RIGHT)


@pytest.mark.parametrize(
    ("answers", "key", "expected"),
    [
        (["B", " b ", "BC", "C"], "b", [1, 1, 0, 0]),
        (["BCD", "DCB", "b, c, d", "B;C;D", "B C D", "BC", "ABCD", "B", "A"], "B,C,D", [1, 1, 1, 1, 1, 0, 0, 0, 0]),
        (["A", "C", "AC", "B"], ["A", "C"], [1, 1, 0, 0]),
        (["A", "C", "AC", "B"], "A or C", [1, 1, 0, 0]),
        (["A", "CB", "B", "D"], ["A", "BC"], [1, 1, 0, 0]),
        (["1,3", "3, 1", "1", "2;3"], "1 3", [1, 1, 0, 0]),
        (["BDCA", "ABCD", "BDAC", "b, d, c, a"], "BDCA", [1, 0, 0, 1]),  # the task is to put them in order
        (["Paris", "PARIS ", "Rome", "Pairs"], "paris", [1, 1, 0, 0]),
        (["yes or no", "yes", "no"], "yes or no", [1, 0, 0]),
        ([13, 31, 1300, 0.5], 13, [1, 0, 0, 0]),
        (["2", "2.0", "02", "3"], 2, [1, 1, 1, 0]),
        ([float(np.float32(0.1)), 0.2, 0.3], 0.1, [1, 0, 0]),
        ([1.3, 1, 2.4], "1,3", [1, 0, 0]),
        ([1.3, 3.1, 1], "1.3 or 3.1", [1, 1, 0]),
        ([True, False], "false", [0, 1]),
        (["C)", "(c)", "C.", "C", "B)", "A"], "C", [1, 1, 1, 1, 0, 0]),
        (["dab", "bad", "bed", "DAB", "fig", "cab"], "dab", [1, 0, 0, 1, 0, 0]),
        (["ABD", "DAB", "B"], "D, A, B", [1, 1, 0]),
        (["T", "F"], "T", [1, 0]),
        (["F", "G", "H", "J"], "G", [0, 1, 0, 0]),
        (["1 / 2", "1 / 3", "1"], "1 / 2", [1, 0, 0]),
        ([10, 11, 20, 70, 79], {10: 1, 11: 1, 20: 2}, [1, 1, 2, 0, 0]),
        (["A", "B", "C", "b"], {"A": 2, "B": 0.5}, [2, 0.5, 0, 0.5]),
        ([0, 1, 2, 3, 11], {1: 0, 11: 1}, [0, 0, 0, 0, 1]),
    ],
)
def test_what_counts_as_the_key(answers, key, expected):
    assert marked(answers, key) == expected


def test_a_key_may_name_value_labels(tmp_path):
    import pyreadstat

    labels = {item: dict(enumerate("ABCD", start=1)) for item in ITEMS}
    pyreadstat.write_sav(numbered(DATA), tmp_path / "exam.sav", variable_value_labels=labels)
    data = dw.read_data(tmp_path / "exam.sav")
    assert scores(data).equals(RIGHT)
    assert scores(data, key=NUMBERS).equals(RIGHT)


@pytest.mark.parametrize(
    ("answers", "key", "changes", "message"),
    [
        (["A", "B", "C"], "BC", {}, "write “B or C”"),
        (["BC", "BC", "BC", "B", "A"], ["B", "C"], {}, "If all the marks are needed, write “BC”"),
        ([1, 2, 3, 4], "B", {}, "Nobody gave “B”, the key of “Q1”. Its answers are 1"),
        ([1.3, 3.1, 1], "1,3", {}, "write “1.3 or 3.1”"),
        (["BC", "A", "D"], "CB", {}, "write “B,C”"),
        ([10, 20, 70], {10: 1, 70: 0}, {"missing": {"*": [70]}}, "in the key of “Q1” and marked as missing"),
        (["AB", "C"], {"AB": 1, "A,B": 2}, {}, "two different points"),
        (["A", "B", "C"], "X", {}, "Nobody gave “X”"),
        (["A", "B", "C"], "B", {"missing": {"*": ["B"]}}, "both the key of “Q1” and marked as missing"),
    ],
)
def test_a_key_that_does_not_fit_is_refused(answers, key, changes, message):
    with pytest.raises(dw.DataError, match=message) as raised:
        marked(answers, key, **changes)
    assert raised.value.field == "key"


@pytest.mark.parametrize(
    "key",
    ["BCADCBDABCCB", list(KEY.values()), {"Q1": ""}, {"Q1": []}, {"Q1": np.nan}, {"Q99": "A"}, {"Q1": 1, "q1": 2}]
    + [{"Q1": points} for points in ({}, {"A": 0}, {"A": -1}, {"A": "one"}, {"A": 1, "a": 2})],
)
def test_a_malformed_key_is_refused(key):
    with pytest.raises(dw.SpecError, match="`key`"):
        screen(key=key)


def test_a_series_is_a_key_and_a_key_of_zero_survives_the_wizard(tmp_path):
    spec = screen(key=pd.Series(NUMBERS) - 1)
    assert dw.load_spec(spec.save(tmp_path / "spec.json")) == spec
    assert applicable(dw.ItemScreen, spec.options())["key"]["Q3"] == 0
    assert scores(numbered(DATA).assign(**(numbered(DATA)[ITEMS] - 1)), key=spec.key).equals(RIGHT)


@pytest.mark.parametrize(
    ("options", "key", "code"),
    [("ABCD", "B", code) for code in ("*", "9", "Omitted", "X", "M", "MULT", "B) Paris")]
    + [([1, 2, 3, 4], 2, code) for code in (9, 0, "X", "MULT", "2 - Paris")],
)
def test_a_missing_code_among_the_options_needs_a_decision(options, key, code):
    answers = [code, *options, *options, *options]
    with pytest.raises(dw.DataError, match="may be a code for a missing answer"):
        marked(answers, key)
    assert np.isnan(marked(answers, key, missing={"*": [code]})[0])
    assert marked(answers, key, valid={"*": [code]})[:3] == [0, 0, 1]


def test_a_key_for_some_items_leaves_the_others_as_they_are():
    points = RIGHT["Q1"] + RIGHT["Q2"]
    some = {item: KEY[item] for item in ITEMS[2:]}
    found = scores(DATA.assign(Q1=points, Q2=RIGHT["Q2"]), key=some)
    assert found.equals(RIGHT.assign(Q1=points))
    for data, key in ((DATA, some), (numbered(DATA), {item: NUMBERS[item] for item in some})):
        with pytest.raises(dw.DataError, match="The `key` has no answer for “Q1” and “Q2”"):
            scores(data, key=key)


def test_the_keys_row_is_no_person():
    result = screen(key={}, key_row=1).fit(with_key_row())
    pd.testing.assert_frame_equal(result.tests, screen().fit(DATA).tests)
    assert result.sample[["reason", "dropped"]].iloc[1].tolist() == ["The row with the key", 1]
    corrected = scores(with_key_row(), key={"Q1": ["A", "B"]}, key_row=1)
    assert corrected["Q1"].tolist() == DATA["Q1"].isin(["A", "B"]).tolist()
    with pytest.raises(dw.DataError, match="cannot be in row 999"):
        scores(DATA, key_row=999)


@pytest.mark.slow
def test_the_limits_speak_of_dropped_people_but_not_of_the_keys_row():
    warning, data = "If those people differ from the rest", with_key_row()
    assert warning not in screen(key={}, key_row=1).fit(data).to_report("all.html").read_text(encoding="utf-8")
    data.loc[5, "sex"] = None
    assert warning in screen(key={}, key_row=1).fit(data).to_report("one lost.html").read_text(encoding="utf-8")


def test_a_key_left_among_the_people_is_noticed():
    with pytest.raises(dw.DataError, match="Row 1 is the key and no person") as raised:
        scores(with_key_row("Answer key"))
    assert raised.value.field == "key_row"
    unnamed = with_key_row("M").loc[[0, *(RIGHT.index[RIGHT.sum(axis=1) < len(KEY)] + 1)]]
    assert any("The first row matches the key" in note for note in screen().fit(unnamed).notes)


def test_a_miskeyed_item_is_named_and_never_reversed():
    data = exam()
    result = screen(key=KEY | {"Q5": "A"}).fit(data)
    (caution,) = result.outcome.cautions
    assert caution.startswith(
        "“Q5” is possibly miskeyed: its key is “A”, but people who did well on the rest tended to choose “C”."
    )
    shares = result.table("item_analysis").set_index(["item", "level"])["mean"]
    assert shares["Q5", "sex = M"] == pytest.approx((data.query("sex == 'M'")["Q5"] == "A").mean())


def test_a_key_that_nobody_chose_is_possibly_wrong():
    result = screen().fit(DATA.assign(Q1=DATA["Q1"].replace("B", "A")))
    assert "“Q1” is possibly miskeyed: its key is “B”, which nobody chose" in result.outcome.cautions[0]
    assert result.verdicts["dif"].iloc[0] == "untestable"


def test_a_key_that_is_out_of_step_is_doubted_whole():
    shifted = dict(zip(ITEMS, np.roll(list(KEY.values()), 1).tolist(), strict=True))
    assert "the key is the commonest answer on only" in screen(key=shifted).fit(DATA).outcome.cautions[0]


def test_the_command_line_takes_a_key_file(tmp_path, capsys):
    exam(dif=1.2).to_csv(data := tmp_path / "exam.csv", index=False)
    pd.Series(KEY, name="key").rename_axis("item").to_excel(key := tmp_path / "key.xlsx")
    spec = screen(key={}).save(tmp_path / "spec.json")
    assert main(["run", str(spec), str(data)]) == 1
    assert "`key`" in capsys.readouterr().err
    assert main(["run", str(spec), str(data), "--key", str(key)]) == 0
    assert "1 of 12 items should be reviewed" in capsys.readouterr().out
    assert main(["run", str(spec), str(data), "--key", str(key), "--tests", str(key)]) == 1
