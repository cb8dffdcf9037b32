"""A screen's verdict."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from tests.benchmarks.screen_rates import Design
from tests.designs import quiz, share_flagged
from tests.helpers import assert_same_tests, row

ITEMS = list(dw.datasets.QUIZ_ITEMS)
PLANTED = {"Q4": "uniform", "Q11": "uniform", "Q17": "nonuniform"}


@pytest.fixture
def answers():
    return dw.datasets.maths_quiz()


def screen(data, **options):
    return dw.ItemScreen(**{"items": ITEMS, "group": "English", "focal": "Learner"} | options).fit(data)


def flagged(result):
    return dict(result.verdicts.query("dif in ('uniform', 'nonuniform')")[["item", "dif"]].to_numpy().tolist())


def calibrated(result):
    return result.tests.query("method == 'calibrated' and effect == 'uniform'").set_index("item")


def test_the_planted_items_are_found_and_sized(answers):
    result = screen(answers)
    assert flagged(result) == PLANTED
    assert result.verdicts.set_index("item").loc[["Q4", "Q17"], "favours"].tolist() == ["reference", "mixed"]
    assert calibrated(result)["ci_low"]["Q4"] < -0.7 < calibrated(result)["ci_high"]["Q4"]
    assert set(result.verdicts["method"]) == {"calibrated"}


def test_tests_agree_with_verdicts_and_negligible_needs_the_whole_interval():
    spec, data = quiz(np.random.default_rng(1), 2500, dif=[-0.9, 0.6])
    result = spec.fit(data)
    verdicts, tests = result.verdicts.set_index("item"), calibrated(result)
    plain = verdicts["dif"] != "nonuniform"
    assert verdicts["magnitude"][plain].tolist() == tests["magnitude"][plain].tolist()
    within = 2.35 * tests[["ci_low", "ci_high"]].abs().max(axis=1) < 1
    slopes = result.tests.query("method == 'calibrated' and effect == 'nonuniform'").set_index("item")
    assert (tests["magnitude"] == "negligible").tolist() == (within & (slopes["p_value"] >= 0.05)).tolist()
    assert (within & (slopes["p_value"] < 0.05)).any()
    assert {"negligible", "undetermined", "large"} <= set(tests["magnitude"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    # Guessing dilutes a gap in the model's logits. In the answers, which delta measures, 1.3 is about 0.9.
    [
        {},
        {"guessing": 0.2, "dif": [-1.3, 1.3]},
        {"ratings": True, "skewed": True},
        {"booklets": 4},
        {"dif": [-0.8] * 8},
    ],
)
def test_few_fair_items_go_to_review(settings):
    fair, biased = share_flagged(10, seed=0, methods=[], **{"dif": [-0.9, 0.9]} | settings)
    assert fair <= 0.02
    assert biased >= 0.85


def test_swapping_the_groups_flips_the_signs_and_no_order_matters(answers):
    first = screen(answers)
    second = screen(answers.sample(frac=1, random_state=0), items=ITEMS[::-1], focal="Native speaker")
    assert calibrated(second)["estimate"][ITEMS].tolist() == pytest.approx(-calibrated(first)["estimate"], abs=1e-5)
    assert flagged(second) == flagged(first)


def test_without_a_majority_the_verdict_is_inconclusive_until_anchors_are_given():
    spec, data = quiz(np.random.default_rng(0), dif=[-1.2] * 10)
    result = spec.fit(data)
    assert set(result.verdicts["dif"]) == {"inconclusive"}
    assert "No clear majority" in repr(result)
    assert result.table("impact")["net"].isna().all()
    assert set(flagged(replace(spec, anchor=spec.items[10:]).fit(data))) == set(spec.items[:10])


@pytest.mark.parametrize("ratings", [False, True])
def test_items_worded_the_other_way_round_give_the_same_result(ratings):
    spec, data = quiz(np.random.default_rng(0), items=8, ratings=ratings, dif=[-0.7])
    data.loc[:1999, "Q1"] = np.nan
    turned = spec.fit(data.assign(**{name: data[name].max() - data[name] for name in ("Q1", "Q3", "Q4")}))
    assert_same_tests(turned, spec.fit(data))
    assert "adds more to the total: “Q1”, “Q3” and “Q4”" in turned.notes[0]


def test_an_item_keyed_the_other_way_for_one_group_is_flagged(answers):
    answers["Q1"] = answers["Q1"].mask(answers["English"] == "Learner", 1 - answers["Q1"])
    assert flagged(screen(answers)) == PLANTED | {"Q1": "nonuniform"}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "reason"), [("id", "hardly related"), ("total", "sum of the other items")])
def test_a_column_that_is_no_item_is_set_aside(answers, name, reason):
    data = answers.assign(id=np.arange(4000), total=answers[ITEMS].sum(axis=1))
    result = screen(data, items=[*ITEMS, name])
    assert reason in result.verdicts["reason"].iloc[-1]
    assert flagged(result) == PLANTED
    assert row(result, "mh", item="Q4").statistic == row(screen(answers), "mh", item="Q4").statistic
    assert result.table("impact")["items_each"][0] == pytest.approx(20)


@pytest.mark.slow
def test_a_second_trait_is_a_scale_or_a_caution_but_two_parts_of_one_question_are_neither(answers):
    mixed = answers.assign(**dw.datasets.maths_quiz(seed=1)[ITEMS[12:]])
    assert [scale.items for scale in screen(mixed).outcome.scales] == [tuple(ITEMS[:12]), tuple(ITEMS[12:])]
    with_score = screen(mixed.assign(total=answers[ITEMS].sum(axis=1)), ability="total")
    assert "measures more than one thing" in with_score.verdicts["reason"][0]
    twin = answers["Q1"].mask(answers.index % 2 == 0, answers["Q2"])
    assert screen(answers.assign(Q2=twin), items=ITEMS[:10]).table("measurement")["one_trait"][0]


def noisy_scores():
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=5000)
    ability = rng.normal(size=5000) - group
    level = 1.5 * (ability[:, None] - np.linspace(-1.5, 0.5, 20)) - 0.9 * np.outer(group, np.arange(20) < 14)
    data = pd.DataFrame(level + rng.logistic(size=level.shape) > 0, columns=ITEMS) * 1
    scores = {name: ability + rng.normal(0, 0.8, 5000) for name in ("test", "retest")}
    return data.assign(English=np.where(group, "Learner", "Fluent"), **scores)


def test_a_noisy_external_score_shows_a_bias_that_most_items_share():
    result = screen(noisy_scores(), ability="test")
    assert set(flagged(result)) == set(ITEMS[:14])
    assert calibrated(result)["estimate"][ITEMS[14:]].abs().max() < 0.3
    assert sum(finding.flagged for finding in result.outcome.by_method["mh"]) > 17
    assert "too few to show how reliable" in screen(noisy_scores(), ability="test", items=["Q9"]).verdicts["reason"][0]


def test_ability_scores_that_are_opposed_or_unrelated_are_named():
    data, options = noisy_scores(), {"ability": ["test", "retest"]}
    opposed = screen(data.assign(test=-data["test"]), **options)
    assert_same_tests(opposed, screen(data, **options))
    assert "were reversed: “test”" in opposed.notes[0]
    idle = screen(data.assign(retest=np.arange(5000) * 7 % 101 + 40.0 * (data["English"] == "Learner")), **options)
    assert "set aside: “retest”" in idle.notes[0]
    assert set(flagged(idle)) == set(ITEMS[:14])


def test_a_skewed_continuous_item_is_not_mistaken_for_dif():
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=6000)
    level = (rng.normal(size=6000) - group)[:, None] + rng.normal(size=(6000, 8)) + np.linspace(-1, 1, 8)
    data = pd.DataFrame(np.maximum(level, 0) ** 1.5, columns=ITEMS[:8]).assign(Q1=level[:, 0] - 0.5 * group, g=group)
    result = dw.ItemScreen(items=ITEMS[:8], group="g", focal=1).fit(data)
    assert flagged(result) == {"Q1": "uniform"}
    assert calibrated(result)["estimate"]["Q1"] == pytest.approx(-0.5, abs=0.08)


@pytest.mark.slow
def test_ratings_that_follow_partial_credit_are_not_forced_into_the_graded_model():
    names = [f"Q{place}" for place in range(8)]
    for model in ("graded", "partial credit"):
        data = Design(6000, 8, 0, answers=model).draw(np.random.default_rng(0))
        result = dw.ItemScreen(items=names, group="group", focal=1, methods=[]).fit(data)
        assert (set(result.table("item_parameters")["model"]), flagged(result)) == ({model}, {})


@pytest.mark.slow
def test_everyone_counts_on_the_items_that_they_answered(answers):
    answers[ITEMS] = answers[ITEMS].mask(np.random.default_rng(0).random((len(answers), 20)) < 0.05)
    result = screen(answers)
    assert (result.sample["rows"].iloc[-1], flagged(result)) == (4000, PLANTED)
    assert "used only the people who answered every item" in " ".join(result.notes)
    counts = result.table("items")
    assert (counts["reference_people"] + counts["focal_people"]).tolist() == answers[ITEMS].count().tolist()


def test_in_booklets_only_the_methods_that_need_totals_are_untestable(answers):
    answers[ITEMS] = answers[ITEMS].mask(np.arange(20) % 3 == (answers.index.to_numpy() % 3)[:, None])
    result = screen(answers, methods=["mh", "irt_lr"])
    assert result.tests.groupby("method")["status"].agg(set).to_dict() == {
        "calibrated": {"ok"},
        "irt_lr": {"ok"},
        "mh": {"untestable"},
    }
    assert flagged(result) == PLANTED


def test_clusters_are_allowed_for():
    spec, data = quiz(np.random.default_rng(0), gap=0, cluster_spread=0.7, methods=["mh"], items=60)
    naive, adjusted = (
        (one.fit(data).tests.query("effect == 'uniform'").groupby("method")["p_value"].agg(lambda p: (p < 0.05).mean()))
        for one in (spec, replace(spec, cluster="school"))
    )
    assert adjusted.max() <= 0.1 < 0.2 <= naive.min()


def test_weights_undo_a_sample_that_favours_wrong_answers(answers):
    thinned = (answers["English"] == "Learner") & (answers["Q1"] == 1)
    sample = answers.assign(weight=np.where(thinned, 3, 1))[~thinned | (answers.index % 3 == 0)]
    assert "Q1" in flagged(screen(sample))
    assert flagged(screen(sample, weights="weight")) == PLANTED


def test_replicates_give_the_errors_of_their_design(answers):
    data = answers.assign(zone=answers.index % 30, half=answers.index // 30 % 2, weight=1 + answers.index % 7)
    replicates = {
        f"r{zone}": data["weight"] * np.where(data["zone"] == zone, 2 * data["half"], 1) for zone in range(30)
    }
    designed = screen(data, weights="weight", strata="zone", psu="half")
    assert_same_tests(screen(data.assign(**replicates), weights="weight", replicates=list(replicates)), designed)
    assert set(calibrated(designed)["df"]) == {30}


@pytest.mark.slow
def test_impact_is_per_person_on_the_items_that_they_took():
    (spec, data), (_, fair) = (quiz(np.random.default_rng(2), 30_000, dif=[gap] * 3, booklets=4) for gap in (-1, 0))
    result, focal = replace(spec, cut_score=5).fit(data), data["group"] == 1
    totals, fair_totals = (own[focal][list(spec.items)].sum(axis=1) for own in (data, fair))
    impact = result.table("impact").iloc[0]
    assert impact.net_low < (totals - fair_totals).mean() < impact.net_high < impact.net + 0.03
    assert (impact.items_each, impact.pass_rate) == pytest.approx((10, (totals >= 5).mean()))
    assert impact.fair_pass_rate == pytest.approx((fair_totals >= 5).mean(), abs=0.006)
    left = result.outcome.impact_without(["Q1", "Q2"]).iloc[0]
    assert left.net == pytest.approx((data["Q3"] - fair["Q3"])[focal].fillna(0).mean(), abs=0.015)
    assert (left.flagged, result.outcome.impact_without(spec.items[:3])["unsigned"][0]) == (1, 0)


def test_item_parameters_are_on_the_reference_groups_scale():
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=30_000)
    slopes, difficulties = np.linspace(1, 2, 10), np.linspace(-1, 1, 10)
    level = slopes * ((rng.normal(size=30_000) - 0.5 * group)[:, None] - difficulties)
    level[:, 0] -= 0.8 * group
    data = pd.DataFrame(np.digitize(level + rng.logistic(size=level.shape), [-1, 1]), columns=ITEMS[:10])
    table = dw.ItemScreen(items=ITEMS[:10], group="g", focal=1).fit(data.assign(g=group)).table("item_parameters")
    reference, focal = (table[table["level"] == name] for name in ("g = 0", "g = 1"))
    assert reference["slope"].tolist() == pytest.approx(slopes, abs=0.07)
    assert reference["step_2"].tolist() == pytest.approx(difficulties + 1 / slopes, abs=0.06)
    assert focal["difficulty"].tolist() == pytest.approx(difficulties + np.eye(10)[0] * 0.8, abs=0.06)


def test_one_odd_item_or_group_does_not_stop_the_others(answers):
    few = answers[(answers["English"] != "Learner") | (answers.index % 5 == 0)]
    assert screen(few.assign(Q1=few["Q1"].mask(few["English"] == "Learner"))).verdicts["dif"][0] == "untestable"

    spec, data = quiz(np.random.default_rng(0), items=8, ratings=True)
    halved = replace(spec, target=[3, 4], other=[0, 1, 2]).fit(
        data.assign(Q1=data["Q1"].clip(0, 3), Q2=data["Q2"].clip(3))
    )
    assert (halved.verdicts["dif"] == "untestable").tolist() == [False, True] + [False] * 6

    answers["English"] = answers["English"].astype(str).mask(answers.index < 5, "Other")
    verdicts = screen(answers, focal=["Learner", "Other"], methods=["mh", "lord"]).verdicts
    assert ((verdicts["dif"] == "untestable") == (verdicts["focal"] == "Other")).all()


def test_an_unanswered_item_is_not_scored_as_wrong(answers):
    skipped = answers.assign(Q1=answers["Q1"].mask(answers.index < 100, 9))
    with pytest.raises(dw.DataError, match="In “Q1”, 9 looks like a code"):
        screen(skipped)
    result = screen(skipped, missing={"*": [9]})
    assert_same_tests(result, screen(answers.assign(Q1=answers["Q1"].mask(answers.index < 100))))
    assert row(result, "mh", item="Q4").statistic == row(screen(answers.iloc[100:]), "mh", item="Q4").statistic


def test_a_long_fit_can_be_cancelled(monkeypatch):
    monkeypatch.setattr("dif_widgets.progress.INTERVAL", 0)
    (spec, data), stages = quiz(np.random.default_rng(0), 2000, methods=[]), []

    def progress(stage):
        stages.append(stage)
        if stages.count("Fitting the item response model") == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        spec.fit(data, progress)


@pytest.mark.slow
def test_power_comes_from_the_users_own_model():
    spec, data = quiz(np.random.default_rng(0), 1500, dif=[-1])
    study = dw.simulate(spec.fit(data), runs=8, n_jobs=1)
    power = study.summary["flagged"]
    assert power.iloc[0] <= 0.07 < 0.9 <= power.iloc[-1]
    assert 1 < study.detectable < 2
    assert study.summary["bias"].abs().max() < 0.15


def test_a_simulated_screen_shows_what_many_biased_items_do_to_the_total_score():
    study = dw.simulate("screen", runs=6, n_jobs=1, people=4000, others=7, others_dif=-1.4, studied=5, gap=0)
    alarms = study.summary.set_index("method")["flagged"]
    assert alarms["calibrated"] <= 0.04 < 0.5 < alarms["mh"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ability": "score", "purify": True}, "`purify` does not apply with an external ability score"),
        ({"anchor": ["Q1"], "purify": True}, "`purify` does not apply with chosen anchors"),
        ({"anchor": ["Q100"]}, "not one of the items. Did you mean “Q10”"),
        ({"rule": "multilevel"}, "needs the column of clusters"),
        ({"methods": ["lord"], "cluster": "school", "psu": "unit"}, "`cluster` does not apply"),
        ({"irt_model": "1PL"}, "`irt_model` does not apply"),
        ({"methods": ["mantel"]}, "`methods` must be “mh”"),
        ({"items": ["Q1"]}, "at least two items"),
        ({"cut_score": 60}, "totals can be at most 20"),
        ({"cut_score": 0}, "is 0, and everyone would pass"),
        ({"purify": None}, "`purify` must be True or False"),
    ],
)
def test_what_cannot_be_screened_is_named(answers, options, message):
    with pytest.raises(dw.DIFError, match=message):
        screen(answers, **options)
