"""What a file with a row for each rating says about people and tasks."""

import pyreadstat
import pytest

import dif_widgets as dw
from tests.helpers import assert_same_tests

MARKING = {"score": "Essay", "person": "Candidate", "rater": "Marker", "group": "English", "focal": "Learner"}
DATA = dw.datasets.marked_essays()


def test_a_group_on_each_persons_first_row_only_holds_for_all_their_rows():
    first = ~DATA["Candidate"].duplicated()
    sparse = DATA.assign(English=(1.0 * (DATA["English"] == "Learner")).where(first))[list(MARKING.values())[:4]]
    pyreadstat.write_sav(sparse, "marks.sav", variable_value_labels={"English": {0: "Fluent", 1: "Learner"}})
    spec = dw.RaterDIF(**MARKING)
    assert_same_tests(spec.fit(dw.read_data("marks.sav")), spec.fit(DATA))


def test_an_id_on_each_persons_first_row_only_is_named_as_the_cause():
    with pytest.raises(dw.DataError, match="only on each person's first row"):
        dw.RaterDIF(**MARKING).fit(DATA.assign(Candidate=DATA["Candidate"].mask(DATA["Candidate"].duplicated())))


def test_a_group_is_counted_in_people_and_not_in_marks():
    few = DATA.loc[DATA["English"] == "Learner", "Candidate"].unique()[:4]
    with pytest.raises(dw.DataError, match="has 4 people"):
        dw.RaterDIF(**MARKING).fit(DATA[(DATA["English"] != "Learner") | DATA["Candidate"].isin(few)])


def test_a_task_that_one_person_took_is_left_out_unnamed():
    data = DATA.assign(paper="Set paper")
    data.loc[data["Candidate"] == data["Candidate"].iloc[0], "paper"] = "OWNWORDS"
    result = dw.RaterDIF(**MARKING, task="paper").fit(data)
    assert "On a task that under 5 people took" in result.sample["reason"].tolist()
    assert "OWNWORDS" not in str(result) + "".join(str(model.params) for model in result.models.values())
