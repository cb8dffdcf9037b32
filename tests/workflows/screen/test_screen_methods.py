"""The classical methods beside a screen's verdict, and the rules that let one of them decide."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

import dif_widgets as dw
from dif_widgets.thresholds import MAX_PURIFICATIONS
from dif_widgets.workflows.screen.classical.matching_score import MatchingScore
from dif_widgets.workflows.screen.classical.purification import purify
from dif_widgets.workflows.screen.registry import METHODS
from tests import samples
from tests.designs import quiz
from tests.helpers import assert_same_tests, row
from tests.workflows.screen.test_screen import ITEMS, flagged, screen

UNCLUSTERED = [name for name, method in METHODS.items() if not method.needs_clusters]


@pytest.fixture
def answers():
    return dw.datasets.maths_quiz()


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_every_method_can_decide(answers, method):
    clustered = {"cluster": "school"} if METHODS[method].needs_clusters else {}
    result = screen(
        answers.assign(school=answers.index % 25),
        rule=method,
        methods=[],
        purify=not METHODS[method].random_items,
        **clustered,
    )
    assert {"Q4", "Q11"} <= set(flagged(result)) <= {"Q4", "Q11", "Q17"}
    assert (flagged(result).get("Q17") == "nonuniform") == METHODS[method].sees_nonuniform
    assert set(result.verdicts["method"]) == {method}


def test_the_ets_rule_flags_every_b_and_c_and_the_order_of_methods_never_matters():
    data = samples.verbal()
    spec = dw.ItemScreen(items=data.columns[1:], group="Gender", focal="M", rule="ets")
    result = spec.fit(data)
    classes = result.table("mh").set_index("item")["magnitude"].map({"B": "moderate", "C": "large"}).dropna()
    assert len(classes) == 6
    assert result.verdicts.query("dif == 'uniform'").set_index("item")["magnitude"].to_dict() == classes.to_dict()
    pd.testing.assert_frame_equal(replace(spec, methods=["logistic", "mh"]).fit(data).tests, result.tests)


@pytest.mark.slow
@pytest.mark.parametrize("adjustment", ["fdr_bh", "holm"])
def test_p_values_are_adjusted_across_items(answers, adjustment):
    tests = screen(answers, methods=["mh"], p_adjust=adjustment).table("mh")
    assert tests["p_adjusted"].tolist() == pytest.approx(multipletests(tests["p_value"], method=adjustment)[1])


@pytest.mark.slow
def test_the_verdicts_two_kinds_of_test_share_the_false_discovery_rate(answers):
    for _, tests in screen(answers).table("calibrated").groupby("effect"):
        alone = multipletests(tests["p_value"], method="fdr_bh")[1]
        assert tests["p_adjusted"].tolist() == pytest.approx(np.minimum(2 * alone, 1))


@pytest.mark.slow
def test_a_magnitude_grades_the_number_beside_it(answers):
    bounds = {"ets_delta": 1, "r_squared_change": 0.035, "probability": 0.05, "beta": 0.059}
    graded = screen(answers, methods=UNCLUSTERED).tests.query("magnitude in ('negligible', 'moderate', 'large')")
    assert set(graded["effect_measure"]) == set(bounds)
    small = graded["effect_size"].abs() < graded["effect_measure"].map(bounds)
    assert small.tolist() == (graded["magnitude"] == "negligible").tolist()


@pytest.mark.slow
def test_purification_clears_the_items_that_others_made_look_bad():
    spec, data = quiz(np.random.default_rng(0), gap=0, dif=[-1.3] * 7, rule="mh")
    planted, purified = {f"Q{number}" for number in range(1, 8)}, replace(spec, purify=True).fit(data)
    assert set(flagged(spec.fit(data))) > planted == set(flagged(purified))
    assert purified.table("purification")["Anchors"].iloc[[0, -1]].tolist() == [20, 13]
    beside = replace(spec, purify=True, rule="calibrated").fit(data)
    pd.testing.assert_frame_equal(beside.table("mh"), purified.table("mh"))


def test_purification_recovers_when_a_few_items_make_all_look_bad():
    spec, data = quiz(np.random.default_rng(0), items=10, gap=0, dif=[-2.2] * 3, rule="mh")
    assert len(flagged(spec.fit(data))) > 8
    assert "Over a quarter of the items" in spec.fit(data).verdicts["reason"][0]
    assert set(flagged(replace(spec, purify=True).fit(data))) == {"Q1", "Q2", "Q3"}


@pytest.mark.slow
@pytest.mark.parametrize("method", ["irt_lr", "lord", "raju"])
def test_the_three_parameter_model_finds_dif_where_people_guess(method):
    spec, data = quiz(np.random.default_rng(0), 8000, guessing=0.2, dif=[1], rule=method, irt_model="3PL")
    assert set(flagged(spec.fit(data))) == {"Q1"}


@pytest.mark.slow
@pytest.mark.parametrize("method", ["irt_lr", "lord", "raju"])
def test_the_irt_methods_size_a_continuous_items_gap_in_its_own_points(method):
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=4000)
    scores = 50 + 10 * (rng.normal(size=4000) - group)[:, None] + rng.normal(0, 8, (4000, 6))
    data = pd.DataFrame(scores, columns=ITEMS[:6]).assign(Q1=scores[:, 0] - 4 * group, g=group)
    result = dw.ItemScreen(items=ITEMS[:6], group="g", focal=1, rule=method, anchor=ITEMS[1:6]).fit(data)
    assert flagged(result) == {"Q1": "uniform"}
    assert result.table(method)["effect_size"][0] * data["Q1"].std() == pytest.approx(-4, abs=0.7)


@pytest.mark.slow
def test_an_answer_that_one_group_never_gives_joins_its_neighbour():
    spec, data = quiz(np.random.default_rng(0), 2000, 6, ratings=True, methods=["irt_lr", "lord"])
    unused = spec.fit(data.assign(Q1=data["Q1"].mask(data["group"] == 1, data["Q1"].clip(upper=3))))
    joined = spec.fit(data.assign(Q1=data["Q1"].clip(upper=3)))
    for method in spec.methods:
        assert unused.table(method)["df"].tolist() == [4, 5, 5, 5, 5, 5]
        assert unused.table(method)["statistic"].tolist() == pytest.approx(joined.table(method)["statistic"])


def test_a_method_that_cannot_run_says_why(answers):
    result = screen(answers, items=["Q1", "Q2"], rule="lord")
    assert "2PL model needs 3 to 200 testable items" in result.verdicts["reason"][0]


@pytest.mark.slow
def test_the_matching_score_can_be_total_rest_anchored_or_external(answers):
    def first(result):
        return row(result, "mh", item="Q1").statistic

    def matched_on(columns):
        return first(screen(answers.assign(score=answers[columns].sum(axis=1)), ability="score"))

    assert first(screen(answers)) == first(screen(answers, anchor=ITEMS)) == pytest.approx(matched_on(ITEMS))
    assert first(screen(answers, score="rest")) == pytest.approx(matched_on(ITEMS[1:]))
    assert first(screen(answers, anchor=ITEMS[10:])) == pytest.approx(matched_on(["Q1", *ITEMS[10:]]))


def test_a_continuous_score_is_binned_and_the_user_is_told(answers):
    noisy = answers[ITEMS].sum(axis=1) + np.random.default_rng(0).random(len(answers))
    assert "cut into 20 bands" in " ".join(screen(answers.assign(score=noisy), ability="score").notes)


def test_purification_ends_in_every_case():
    everything, at = np.ones(30, dtype=bool), np.arange(30)
    assert len(purify(everything, lambda anchors: ~everything).rounds) == 1
    cycle = purify(everything, lambda anchors: at == (0 if anchors[0] else 1))
    assert (cycle.ending, np.flatnonzero(~cycle.anchors).tolist()) == ("cycle", [0, 1])
    exhausted = purify(everything, lambda anchors: everything)
    assert (exhausted.ending, exhausted.anchors.all()) == ("exhausted", True)
    endless = purify(everything, lambda anchors: at <= (~anchors).sum())
    assert (endless.ending, len(endless.rounds)) == ("limit", MAX_PURIFICATIONS)


@pytest.mark.slow
def test_every_item_keeps_its_row_and_the_others_still_run(answers):
    learner = answers["English"] == "Learner"
    odd = answers.assign(Q1=1, Q2=answers["Q2"].mask(learner), Q3=answers["Q3"].mask(learner, 0), Q5=np.nan)
    result = screen(odd, methods=UNCLUSTERED)
    untestable = result.verdicts.query("dif == 'untestable'").set_index("item")["reason"]
    assert untestable.str[:22].to_dict() == {
        "Q1": "Everyone gave the same",
        "Q2": "No member of “Learner”",
        "Q3": "Separation: every memb",
        "Q5": "No member of “Native s",
    }
    assert result.tests.groupby("item").size().tolist() == [14] * 20
    assert (result.outcome.responses.rows.size, (result.tests["status"] == "ok").sum()) == (4000, 16 * 14)


@pytest.mark.slow
def test_row_order_and_coding_change_nothing(answers):
    worded = answers.sample(frac=1, random_state=0)
    worded[ITEMS] = np.where(worded[ITEMS] == 1, "right", "wrong")
    assert_same_tests(screen(worded, target="right", methods=UNCLUSTERED), screen(answers, methods=UNCLUSTERED))
    with pytest.raises(dw.DataError, match="`target`"):
        screen(worded)


def test_a_test_can_mix_binary_ordinal_and_continuous_items(answers):
    rng = np.random.default_rng(0)
    mixed = answers.assign(Q1=answers["Q1"] + answers["Q2"] + 1, Q2=answers["Q2"] * 4 + rng.integers(12, size=4000))
    tests = screen(mixed, methods=["mh", "logistic", "lord"]).tests.set_index(["method", "item"]).sort_index()
    assert tests.loc["mh"].loc[["Q1", "Q2", "Q3"], "effect_measure"].tolist() == ["sd_units", "sd_units", "ets_delta"]
    assert tests.loc["lord"].loc[["Q1", "Q2", "Q3"], "status"].tolist() == ["ok"] * 3
    assert set(tests.loc["logistic", "status"]) == {"ok"}


def test_each_focal_group_is_compared_with_the_reference_alone(answers):
    three = answers.assign(
        English=answers["English"].mask((answers.index % 3 == 0) & (answers["English"] != "Learner"), "Bilingual")
    )
    both, one = screen(three, focal=["Learner", "Bilingual"]), screen(three, reference="Native speaker")
    columns = ["item", "method", "effect", "statistic", "estimate"]
    pd.testing.assert_frame_equal(
        both.tests.query("focal == 'Learner'")[columns].reset_index(drop=True), one.tests[columns]
    )
    assert row(both, "logistic", "joint", item="Q4", focal="(all)").df == 4


@pytest.mark.parametrize("ratings", [False, True])
def test_people_who_are_counted_together_give_what_they_give_one_by_one(monkeypatch, ratings):
    rng = np.random.default_rng(0)
    spec, data = quiz(rng, 900, 8, dif=[0.8], ratings=ratings, methods=["mh", "logistic", "sibtest", "standardization"])
    data = data.assign(group=data["group"] * rng.integers(1, 3, 900), Q2=data["Q2"].where(rng.random(900) < 0.95))
    spec, matched = replace(spec, focal=[1, 2]), MatchingScore.matched
    counted = spec.fit(data).tests
    monkeypatch.setattr(MatchingScore, "matched", lambda score, index, by_person: matched(score, index, True))
    pd.testing.assert_frame_equal(counted, spec.fit(data).tests)
