import numpy as np
import pandas as pd
import pyreadstat
import pytest

import dif_widgets as dw
from dif_widgets.cli import main
from tests.export.test_same_everywhere import rerun
from tests.helpers import assert_same_tests
from tests.pupils import ITEMS, SCORES, SPECS, multilevel, propensity, pupils, screen

LONG = {"person": "id", "long": {"item": "question", "response": "answer"}}
WIDE = pupils(500, -1).reset_index(names="id")


def melted(wide=WIDE, answers=(*ITEMS, "task")):
    long = wide.melt([name for name in wide if name not in answers], answers, "question", "answer")
    return long.sample(frac=1, random_state=0).reset_index(drop=True)


@pytest.mark.parametrize("make", SPECS)
def test_a_long_file_gives_what_the_wide_one_gives(make):
    assert_same_tests(make(**LONG).fit(melted()), make().fit(WIDE))


def test_ability_scores_may_be_rows_too():
    assert_same_tests(propensity(**LONG).fit(melted(answers=["task", *SCORES])), propensity().fit(WIDE))


def test_absent_rows_blanks_and_codes_are_all_skipped_answers():
    long = melted()
    holes = long.index < 400
    expected = screen().fit(long[~holes].pivot(index=["id", "sex"], columns="question", values="answer").reset_index())
    coded = long.assign(answer=long["answer"].mask(holes, 9))
    assert_same_tests(screen(**LONG).fit(long[~holes]), expected)
    assert_same_tests(screen(**LONG).fit(long.assign(answer=long["answer"].mask(holes))), expected)
    assert_same_tests(screen(**LONG, missing={"answer": [9]}).fit(coded), expected)
    audit = screen(**LONG, missing={"answer": [9]}, group=["sex"]).fit(coded)
    assert_same_tests(audit, expected)


def test_a_trait_on_one_row_only_and_rows_pasted_twice():
    long = melted()
    sparse = long.assign(sex=long["sex"].where(long["question"] == "q0"))
    assert_same_tests(multilevel(**LONG).fit(pd.concat([sparse, sparse[:50]])), multilevel().fit(WIDE))


def test_numbered_items_keep_their_labels():
    long = melted(answers=ITEMS).assign(question=lambda rows: rows["question"].str[1:].astype(float))
    pyreadstat.write_sav(long, "long.sav", variable_value_labels={"question": {3: "Bus timetable"}})
    result = screen(**LONG, items=list(range(12))).fit(dw.read_data("long.sav"))
    assert_same_tests(result, screen().fit(WIDE))
    assert "3 (Bus timetable)" in str(result)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (
            lambda long: long.assign(sex=np.where(long.index == 7, "X", long["sex"])),
            "one person, but they differ in “sex”",
        ),
        (lambda long: pd.concat([long, long.assign(answer=1 - long["answer"])]), "with different answers to “q0”"),
        (lambda long: long.assign(id=long["id"].mask(long.index == 2)), "“id” is blank or missing in row 3"),
        (lambda long: long[long["question"] != "q5"], "“q5” is no column, and no value of “question”"),
        (lambda long: long.rename(columns={"answer": "answers"}), "no column “answer”. Did you mean"),
    ],
)
def test_what_cannot_be_placed_is_named(spoil, message):
    with pytest.raises(dw.DataError, match=message):
        screen(**LONG).fit(spoil(melted()))


@pytest.mark.parametrize("spelling", ["Q03", "q 3", "q_3"])
def test_two_spellings_of_an_item_are_one_unless_someone_has_both(spelling):
    long = melted()
    respelled = (long["question"] == "q3") & (long["sex"] == "F")
    result = screen(**LONG).fit(long.assign(question=long["question"].mask(respelled, spelling)))
    assert_same_tests(result, screen().fit(WIDE))
    assert any("spellings were merged" in note for note in result.notes)
    assert_same_tests(screen(**LONG).fit(long.replace({"task": spelling})), screen().fit(WIDE))


def test_long_needs_a_person():
    with pytest.raises(dw.SpecError, match="identifies people"):
        screen(long=LONG["long"])


@pytest.mark.slow
def test_the_command_line_and_both_kinds_of_notebook():
    spec, long = screen(**LONG, group=["sex", "region"], focal=None, methods=[]), melted()
    long.to_csv("long.csv", index=False)
    assert (
        main(["run", str(spec.save("spec.json")), "long.csv", "--notebook", "file.ipynb", "--tests", "tests.csv"]) == 0
    )
    result = spec.fit(long)
    assert pd.read_csv("tests.csv")["statistic"].tolist() == pytest.approx(result.tests["statistic"].tolist())
    for path in (result.to_notebook("copy.ipynb"), result.to_notebook("copy.ipynb").with_name("file.ipynb")):
        pd.testing.assert_frame_equal(rerun(path), result.tests)
