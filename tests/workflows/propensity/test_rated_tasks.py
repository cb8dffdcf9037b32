"""The propensity workflow on a row for each rating."""

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from tests import designs, samples
from tests.cases import case
from tests.helpers import assert_same_tests, row

LEARNER = "English == 'Learner'"


@pytest.fixture
def essays():
    return dw.datasets.marked_essays(dif=0).head(3000)


def fit(data, **changes):
    return dw.PropensityDIF(**samples.ESSAY_TASK | changes).fit(data)


def test_harsh_raters_do_not_look_like_dif():
    result = case("rated task")
    given, corrected = result.table("severity_gap").itertuples()
    assert given.ci_high < -0.5
    assert corrected.ci_low < 0 < corrected.ci_high
    assert corrected.estimate == row(result, "calibrated").estimate
    assert result.verdicts["dif"].tolist() == ["none"]


def test_the_gap_as_given_is_that_of_the_mean_marks(essays):
    people = essays.assign(Essay=essays.groupby("Candidate")["Essay"].transform("mean")).drop_duplicates("Candidate")
    result = fit(essays)
    plain = fit(people, rater=None)
    assert result.table("severity_gap")["estimate"][0] == pytest.approx(row(plain, "calibrated").estimate, abs=1e-3)


def test_no_severity_moves_the_verdict_and_real_dif_stays(essays):
    before = row(fit(essays), "calibrated")
    harshness = essays["Marker"].str[-2:].astype(int) % 4 * 1.5
    learner = essays["English"] == "Learner"
    after = row(fit(essays.assign(Essay=essays["Essay"] - harshness - learner)), "calibrated")
    assert after.estimate == pytest.approx(before.estimate - 1, abs=0.02)


@pytest.mark.parametrize(("tilt", "verdict"), [(0, "none"), (-0.4, "nonuniform")])
def test_a_narrow_use_of_the_scale_is_not_the_tasks_dif(tilt, verdict):
    spec, data = designs.marked_exam(np.random.default_rng(0), sorting=2, narrowest=0.4, tilt=tilt)
    result = spec.fit(data)
    assert result.outcome.uncorrected[spec.item].dif == "nonuniform"
    assert result.verdicts["dif"].tolist() == [verdict]


@pytest.mark.slow
def test_raters_with_few_marks_leave_no_tilt_behind():
    """Slopes that are shrunk towards one common value leave the statistic at about -1.7, on average."""
    tasks = (
        designs.marked_exam(rng, raters=600, sorting=2, narrowest=0.4) for rng in np.random.default_rng(1).spawn(16)
    )
    tilts = [spec.fit(data).outcome.findings[0].rows["nonuniform"].statistic for spec, data in tasks]
    assert abs(np.mean(tilts)) < 0.6


def test_a_weak_link_between_the_groups_raters_widens_the_interval(essays):
    side = np.where(essays["English"] == "Learner", " east", " west")
    apart = essays.assign(Marker=essays["Marker"] + side)
    with pytest.raises(dw.MatchError, match="different raters"):
        fit(apart)
    bridge = apart.query(LEARNER).iloc[::2].index[:4]
    apart.loc[bridge, "Marker"] = essays["Marker"][bridge] + " west"
    assert row(fit(apart), "calibrated").se > 5 * row(fit(essays), "calibrated").se


def test_people_are_matched_within_pools(essays):
    late = (essays["Candidate"] % 10 < 3) == (essays["English"] == "Learner")
    result = fit(essays.assign(Marker=essays["Marker"] + np.where(late, " late", ""), Essay=essays["Essay"] + 4 * late))
    assert late.groupby(result.matching.subclass).nunique().max() == 1
    assert result.verdicts["dif"].tolist() == ["none"]
    assert "2 pools" in " ".join(result.notes)


def test_with_one_mark_each_people_are_matched_on_their_rater(essays):
    once = essays.drop_duplicates("Candidate")
    result = fit(once.assign(Essay=(once["Essay"] > 15) * 1))
    assert once["Marker"].groupby(result.matching.subclass).nunique().max() == 1
    assert row(result, "calibrated").effect_measure == "ets_delta"


def test_the_order_of_rows_does_not_matter_and_every_rating_gets_its_set(essays):
    result = fit(essays)
    assert_same_tests(result, fit(pd.concat([essays, essays]).sample(frac=1, random_state=0)))
    assert result.matching.subclass.notna().all()
    assert result.matching.subclass.groupby(essays["Candidate"]).nunique().max() == 1


def test_the_power_curve_has_a_row_for_each_person(essays):
    assert dw.simulate(fit(essays), runs=2, n_jobs=1, dif=-2).summary["flagged"].tolist() == [1, 1]


def test_what_does_not_fit_a_row_for_each_rating_is_refused(essays):
    with pytest.raises(dw.SpecError, match="who was marked"):
        fit(essays, person=None)
    with pytest.raises(dw.SpecError, match="does not apply with raters"):
        fit(essays, ability="Reading", includes_item=True)
    with pytest.raises(dw.DataError, match="differ in “Reading”"):
        fit(essays.assign(Reading=essays["Reading"] + essays.index % 2))


def test_an_audit_takes_severity_out_for_each_grouping(essays):
    result = fit(essays, group=["English", "Tutored"], focal=None)
    assert result.verdicts["dif"].tolist() == ["none", "none"]
    assert len(result.table("severity_gap")) == 4
    assert "1,500 people" in " ".join(repr(result).split())
