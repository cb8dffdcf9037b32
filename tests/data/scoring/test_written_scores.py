"""Scores that are not plain numbers: two-digit codes, truth values, and numbers with words or a maximum."""

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.data.columns.column import Column
from dif_widgets.data.people.groupings import group_column
from dif_widgets.data.scoring.word_scales import usual_order
from tests.helpers import assert_same_tests

from .exams import ITEMS, by_hand, exam, scores, screen

DATA = by_hand(exam(600))


def with_answers(answers):
    return DATA.assign(Q1=pd.Series(np.resize(np.array(answers, dtype=object), len(DATA))).infer_objects())


def points(answers, **changes):
    return scores(with_answers(answers), **{"key": {}} | changes)["Q1"].head(len(answers)).tolist()


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (["1", "TRUE", "0", "false", True], [1, 1, 0, 0, 1]),
        (["1", "01", "0"], [1, 1, 0]),
        (["1.00 / 1", "0.00 / 1", "1"], [1, 0, 1]),
        (["2,00 / 2", "0,00 / 2", "1,00 / 2"], [2, 0, 1]),
        (["1 - Never", "1", "2", "3", "4 = Always"], [1, 1, 2, 3, 4]),
        (["1 (Never)", "(2) Seldom", "Often (3)", "4. Always"], [1, 2, 3, 4]),
    ],
)
def test_one_score_in_several_spellings(answers, expected):
    assert points(answers) == expected


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        (["1", "2", "FALSE"], "not on one scale"),
        (["1/2", "1/3", "2/3"], "not on one scale"),
        (["1 - Never", "2", "3", "1 - Always"], "not on one scale"),
        (["1 - Never", "2", "3", "9 - Refused"], "code for a missing answer"),
        (["1-2 times", "3-5 times", "6-9 times"], "put them in order"),
        (["Often", "Never", "Sometimes"], r"perhaps \['Never', 'Sometimes', 'Often'\]"),
    ],
)
def test_what_is_not_one_scale_is_refused(answers, message):
    with pytest.raises(dw.DataError, match=message):
        points(answers)


def test_a_numbered_name_is_no_amount_outside_the_scores():
    assert np.isnan(Column(with_answers(["1 - North", "2 - South"]), "Q1", "covariates").level_numbers).all()


def test_true_and_one_are_one_group():
    female = DATA["sex"] == "F"
    mixed = DATA.assign(sex=(1 * female).astype(str).mask(DATA.index % 3 == 0, female.astype(str)))
    assert_same_tests(screen(key={}, focal=1).fit(mixed), screen(key={}).fit(DATA))


@pytest.mark.parametrize(
    "codes", [[10, 11, 20, 70, 79], [10, 20, 70], [10, 79, 99], [0, 1, 2, 11, 13], [0, 11, 12, 21], [0, 1, 9, 11, 12]]
)
def test_two_digit_codes_are_not_amounts(codes):
    with pytest.raises(dw.DataError, match=r"two-digit score codes.*`key`.*1[01]: 1") as raised:
        points(codes)
    assert raised.value.field == "key"
    with pytest.raises(dw.DataError, match="Recode them as points"):
        dw.MultilevelDIF(item="Q1", ability=ITEMS[1:], group="sex", focal="F", cluster="id").fit(with_answers(codes))


def test_marking_the_wrong_answers_as_missing_does_not_hide_the_codes():
    with pytest.raises(dw.DataError, match="two-digit score codes"):
        points([10, 11, 70], missing={"*": [70]})


@pytest.mark.parametrize("amounts", [[0, 10, 20], [0, 5, 10, 15], list(range(14)), [0, 25, 50, 75], [8, 9, 10, 11]])
def test_amounts_are_not_codes(amounts):
    assert points(amounts) == amounts


def test_points_from_a_key_give_the_result_of_scoring_by_hand(tmp_path):
    partial = DATA["Q1"] + DATA["Q2"]
    coded = np.choose(partial, [70, 10, 20]) + DATA.index % 2
    spec = screen(items=["Q1", *ITEMS[2:]], key={"Q1": {20: 2, 21: 2, 10: 1, 11: 1}})
    assert dw.load_spec(spec.save(tmp_path / "spec.json")) == spec
    result = spec.fit(DATA.assign(Q1=coded))
    assert_same_tests(result, screen(items=spec.items, key={}).fit(DATA.assign(Q1=partial)))
    assert result.table("item_analysis")["key"].iloc[0] == "20 or 21 = 2; 10 or 11 = 1"


@pytest.mark.parametrize(
    "scale",
    [
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly Agree"],
        ["Disagree strongly", "Disagree a little", "Agree a little", "Agree strongly"],
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        ["Not at all", "Several days", "More than half the days", "Nearly every day"],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
    ],
)
def test_the_usual_order_of_a_scale_in_words(scale):
    words = sorted(scale)
    assert [words[at] for at in usual_order(words)] == scale
    assert usual_order([*words, "Don't know"]) is None


@pytest.mark.parametrize("stored", [np.float32, float])
def test_a_value_at_a_cut_point_is_in_the_band_above_in_any_precision(stored):
    data = pd.DataFrame({"gpa": np.array([2.2, 2.3, 2.4, 3.1], dtype=np.float32).astype(stored)})
    spec = screen(group=["gpa"], focal=None, bands={"gpa": [2.3, 3.1]})
    assert group_column(spec, ("gpa",), {"gpa": Column(data, "gpa", "group")}).codes.tolist() == [0, 1, 1, 2]
