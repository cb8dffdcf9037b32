"""Marks as programmes keep them: several criteria, final marks, passes and fails. All data here are simulated."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.workflows.models import crossed
from tests import samples
from tests.benchmarks.raters import criteria
from tests.helpers import assert_same_tests, page_text
from tests.workflows.raters.test_raters import flagged, panel

ESSAYS = dw.RaterDIF(**samples.MARKED_ESSAYS)
FINAL_MARKS = {
    "mean": lambda marks: marks.mean(),
    "rounded mean": lambda marks: np.ceil(marks.mean()),
    "moderated mean": lambda marks: marks.mean() + (marks.mean().index % 20 == 0) / 2,
    "sum": lambda marks: marks.sum(),
    "higher": lambda marks: marks.max(),
}


def report(result):
    return page_text(result.to_report("report.html").read_text(encoding="utf-8"))


def with_final_marks(data, how="mean", person="person", rater="rater", mark="mark"):
    final = data.drop_duplicates(person).set_index(person)
    final = final.assign(**{rater: "Final", mark: FINAL_MARKS[how](data.groupby(person)[mark])})
    return pd.concat([data.astype({rater: str}), final.reset_index()], ignore_index=True)


@pytest.mark.parametrize("long", [False, True])
def test_a_criterion_that_counts_errors_is_named(long):
    data, rng = dw.datasets.marked_essays(), np.random.default_rng(0)
    noisy = rng.normal(data["Essay"], 2, (2, len(data))).round().clip(0, 30)
    data = data.assign(Errors=30 - noisy[0], Style=noisy[1])
    spec = replace(ESSAYS, score=["Errors", "Essay", "Style"])
    assert flagged(spec.fit(data.assign(Errors=noisy[0]))) == ["Marker 05"]
    if long:
        data = data.melt(["Candidate", "Marker", "English"], list(spec.score), "Criterion", "Mark")
        spec = replace(ESSAYS, score="Mark", task="Criterion")
    with pytest.raises(dw.DataError, match=r"The marks for “Errors” correlate -0\.9.*counts errors"):
        spec.fit(data)


@pytest.mark.parametrize("settings", [{}, {"graded": True}, {"same_raters": False}], ids=str)
def test_being_harsh_on_one_criterion_is_not_bias(settings):
    spec, data = criteria(np.random.default_rng(0), **settings)
    assert flagged(spec.fit(data)) == ["0", "1"]


@pytest.mark.parametrize("how", FINAL_MARKS)
@pytest.mark.parametrize("shape", ["normal", "ordinal"])
def test_final_marks_are_no_rater(how, shape):
    spec, data = panel(people=400, shape=shape)
    with pytest.raises(dw.DataError, match="“Final” seems to hold final marks") as caught:
        spec.fit(with_final_marks(data, how))
    assert caught.value.field == "missing"


def test_final_marks_can_be_left_out_or_vouched_for():
    spec, data = panel(people=400)
    final = with_final_marks(data)
    without = replace(spec, missing={"rater": ["Final"]}).fit(final)
    assert_same_tests(without, spec.fit(data))
    assert without.outcome.cautions == []
    assert "Final" in replace(spec, valid={"rater": ["Final"]}).fit(final).verdicts["item"].tolist()


def test_final_marks_are_no_rater_of_a_task():
    data = with_final_marks(dw.datasets.marked_essays(), "sum", "Candidate", "Marker", "Essay")
    with pytest.raises(dw.DataError, match="“Final” seems to hold final marks"):
        dw.PropensityDIF(**samples.ESSAY_TASK).fit(data)


@pytest.mark.parametrize("shape", ["normal", "ceiling", "ordinal", "binary"])
def test_raters_who_mark_everything_are_real(shape):
    spec, data = panel(
        raters=3, marks_each=3, shape=shape, severity=1, scale_spread=0.5, noise=0.2, studied=1, dif=-0.5
    )
    assert len(spec.fit(data).verdicts) == 3


def test_a_third_rater_who_settles_disputes_is_real():
    spec, data = panel(people=3000, marks_each=3)
    marks = data["mark"].to_numpy().reshape(-1, 3)
    third, disputed = data.index % 3 == 2, (np.abs(marks[:, 0] - marks[:, 1]) > 1).repeat(3)
    data = data.assign(rater=data["rater"].mask(third, 8))[~third | disputed]
    assert len(spec.fit(data).verdicts) == 9


@pytest.mark.parametrize(
    ("answers", "target", "way"), [(("Fail", "Pass"), "Fail", "more"), ((0, 1), 0, "more"), ((0, 1), 1, "less")]
)
def test_the_report_names_the_answer_that_a_rater_gives_more(answers, target, way):
    data = dw.datasets.marked_essays()
    data["Essay"] = np.where(data["Essay"] > data["Essay"].median(), answers[1], answers[0])
    result = replace(ESSAYS, target=target).fit(data)
    assert f"gives “{target}” {way} often to the “Learner”" in result.verdicts.set_index("item")["reason"]["Marker 05"]
    assert f"percentage points {way} likely to get “{target}”" in str(result)
    assert f"Above zero, a script is given “{target}” more often by this rater" in report(result)
    drawn = pd.concat(map(pd.DataFrame, result.plot("severity").to_dict()["datasets"].values())).dropna(
        subset="cluster"
    )
    given = (data["Essay"] == target).groupby(data["Marker"]).mean()
    assert drawn.set_index("cluster")["estimate"].corr(given) > 0.9


def test_past_the_crossed_models_limit_the_rest_is_given(monkeypatch):
    spec, data = panel(studied=1, dif=-0.8)
    whole = spec.fit(data)
    monkeypatch.setattr(crossed, "MAX_KEPT_EFFECTS", 10)
    result = spec.fit(data)
    assert list(result.models) == ["severity"]
    assert_same_tests(result, whole)
    pd.testing.assert_frame_equal(result.table("raters"), whole.table("raters"))
    assert "can take at most 5 raters or items, and there are 8. The verdicts do not need it" in report(result)
