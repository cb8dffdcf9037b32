"""From the user's values to the analysed rows."""

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from tests.helpers import assert_same_tests, multilevel, propensity, row


def with_values(data, column, values):
    """The first rows get these values."""
    changed = data[column].astype(object)
    changed.iloc[: len(values)] = values
    return data.assign(**{column: changed.infer_objects()})


@pytest.fixture
def coded(women):
    return women.assign(use=np.where(women["use"] == "Y", 1, 2))


def test_the_ledger_follows_the_paper(survey_result):
    assert survey_result.sample[["column", "dropped", "rows"]].to_numpy().tolist() == [
        ["", 0, 59069],
        ["ADDPREV", 13242, 45827],
        ["PDEN10", 2156, 43671],
        ["", 0, 43671],
    ]
    clusters = survey_result.table("clusters")
    assert clusters["Group: Small metro"].tolist() == [126, 75, 45, 158, 314, 407, 1228, 6488, 5208, 2286, 7630]


def test_a_whole_number_in_text_is_one_value_with_or_without_decimals(coded):
    text = np.where(coded.index % 2, coded["use"].astype(str), coded["use"].astype(float).astype(str))
    mixed = with_values(coded.assign(use=text), "use", ["omit"] * 6)
    result = multilevel(mixed, target=1, missing={"use": ["omit"]})
    assert_same_tests(result, multilevel(coded.iloc[6:], target=1))


def test_a_missing_code_is_found_in_single_precision(women):
    """Stata stores decimals so. This code lies among the real values, so nothing else would catch it."""
    data = with_values(women, "age", [float(np.float32(9.9))] * 6)
    assert_same_tests(multilevel(data, missing={"age": [9.9]}), multilevel(women.iloc[6:]))


def test_missing_values_count_by_column_and_only_where_used(women):
    holes = with_values(with_values(women, "age", [np.nan] * 5), "district", [None] * 7).assign(livch=np.nan)
    result = multilevel(holes)
    assert result.sample.set_index("column")["dropped"].drop("").to_dict() == {"age": 5, "district": 2}
    assert_same_tests(result, multilevel(women.iloc[7:]))


def test_a_one_two_item_needs_a_target(coded):
    with pytest.raises(dw.DataError, match=r"1 \(759 rows\) and 2 \(1,175 rows\).*`target`"):
        multilevel(coded, target=None)


def test_a_third_answer_must_be_explained(women):
    unsure = with_values(women, "use", ["Unsure"] * 30)
    with pytest.raises(dw.DataError, match=r"“N” .*“Unsure” \(30 rows\).*`other`.*`missing`"):
        multilevel(unsure)
    assert_same_tests(multilevel(unsure, missing={"use": ["unsure"]}), multilevel(women.iloc[30:]))
    assert_same_tests(multilevel(unsure, other=["N", "Unsure"]), multilevel(with_values(women, "use", ["N"] * 30)))


def test_a_third_group_needs_a_reference(women):
    three = with_values(women, "urban", ["Suburb"] * 30)
    with pytest.raises(dw.DataError, match=r"“Suburb” \(30 rows\).*`reference`"):
        multilevel(three)
    assert_same_tests(multilevel(three, reference="N"), multilevel(women.iloc[30:]))


@pytest.mark.parametrize("target", [None, 1])
def test_undeclared_codes_in_the_item_stop_the_analysis(coded, target):
    with pytest.raises(dw.DataError, match=r"94 and 97 look like codes.*rows 1, 2 and 3"):
        multilevel(with_values(coded, "use", [94, 94, 97]), target=target)


@pytest.mark.parametrize("column", ["write", "read"])
def test_undeclared_codes_in_a_score_stop_until_declared(pupils, column):
    marked = with_values(pupils, column, [-9, -9, 999])
    with pytest.raises(dw.DataError, match=f"In “{column}”, -9 and 999 look like codes"):
        propensity(marked)
    assert_same_tests(propensity(marked, missing={column: [-9, 999]}), propensity(pupils.iloc[3:]))
    assert propensity(marked, valid={column: [-9, 999]}).models["null"].nobs == 200


@pytest.mark.parametrize(("value", "what"), [(np.inf, "infinity"), ("absent", "text")])
@pytest.mark.parametrize(("column", "changes"), [("read", {}), ("write", {}), ("id", {"covariates": ["id"]})])
def test_infinity_and_text_are_named_with_an_example(pupils, column, changes, value, what):
    with pytest.raises(
        dw.DataError, match=f"“{column}” should hold numbers but has {what} in 1 row, such as “{value}” in row 1"
    ):
        propensity(with_values(pupils.assign(id=pupils["id"] % 40), column, [value]), **changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"cluster": "distrct"}, "no column “distrct”. Did you mean “district”"),
        ({"group": "livch", "focal": "3 +", "reference": "0"}, r"no value “3 \+”. Did you mean “3\+”"),
        ({"target": "Yes"}, "no value “Yes”. Did you mean “Y”"),
    ],
)
def test_a_mistyped_name_gets_the_nearest(women, changes, message):
    with pytest.raises(dw.DataError, match=message):
        multilevel(women, **changes)


def test_case_and_spacing_do_not_matter(women):
    untidy = women.assign(urban=[(f" {v.lower()}", f"{v} ", v)[at % 3] for at, v in enumerate(women["urban"])])
    result = multilevel(untidy.rename(columns={"age": "AGE "}))
    assert_same_tests(result, multilevel(women))
    assert "In “urban”, letter case was ignored" in " ".join(result.notes)


def test_any_dtype_and_index_works_and_the_data_stay_unchanged(pupils):
    odd = pupils.astype({"write": "Int64", "read": "Float64", "math": object, "race": "category", "prog": "string"})
    odd = odd.assign(gender=pd.array(pupils["gender"] == "male", dtype="boolean")).set_axis([7] * len(pupils))
    before = odd.copy()
    result = propensity(odd, focal=np.True_)
    assert_same_tests(result, propensity(pupils))
    assert result.matching.subclass.index.equals(odd.index)
    assert len(result.matching.matched_data()) == len(odd)
    pd.testing.assert_frame_equal(odd, before)


def test_later_changes_to_the_data_do_not_reach_a_result(pupils):
    result = propensity(pupils)
    pupils.loc[:, "write"] = 0
    assert result.matching.matched_data()["write"].min() == 31


def test_value_labels_name_the_groups_and_can_stand_for_them(survey_result):
    from tests.samples import SURVEY_EXAMPLE

    by_label = dw.MultilevelDIF(**SURVEY_EXAMPLE | {"focal": "large metro", "target": "Yes"})
    assert_same_tests(by_label.fit(dw.datasets.health_survey()), survey_result)
    assert "“Large metro” group" in " ".join(repr(survey_result).split())


def test_a_rating_scale_in_words_needs_its_order(women):
    steps = np.digitize(women["age"] / 9 + np.random.default_rng(0).logistic(size=len(women)), [-1, 1])
    worded = women.assign(use=np.array(["never", "sometimes", "always"])[steps])
    with pytest.raises(dw.DataError, match="`order`"):
        multilevel(worded, target=None)
    result = multilevel(worded, target=None, order=["never", "sometimes", "always"])
    assert_same_tests(result, multilevel(women.assign(use=steps), target=None))
    assert result.models["null"].params.index.tolist() == ["never|sometimes", "sometimes|always"]
    assert (
        row(multilevel(women.assign(use=steps), target=None, kind="continuous"), "calibrated").effect_measure
        == "sd_units"
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.iloc[:0], "no rows"),
        (lambda data: data.assign(age=np.nan), "0 complete rows. Rows dropped: 1,934 by “age”"),
        (lambda data: pd.concat([data, data["age"]], axis=1), "2 columns called “age”"),
        (lambda data: data.assign(use="Y"), "Everyone has the same value of “use”"),
        (lambda data: data.to_dict(), "must be a pandas DataFrame"),
    ],
)
def test_unusable_tables_are_named(women, change, message):
    with pytest.raises(dw.DataError, match=message):
        multilevel(change(women))
