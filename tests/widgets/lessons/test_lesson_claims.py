"""Each lesson's claims, over many seeds. Answers are worked out from the data, or from what the student is shown.

The counts allow for chance: of 30 seeds, a test at 5% errs in more than 4 with a probability of 0.016.
"""

import os
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.optimize import minimize
from scipy.special import logsumexp
from statsmodels.stats.contingency_tables import StratifiedTable

import dif_widgets as dw
from dif_widgets.widgets.lessons.strands import CALCULATION, GEOMETRY

from .student import is_right

SEEDS = [f"s{1000 + number}" for number in range(int(os.environ.get("LESSON_SEEDS", 30)))]
MOST = len(SEEDS) * 26 / 30


def pages(number):
    return [dw.lesson(number, seed) for seed in SEEDS]


def numbers(text):
    return [float(found.replace("−", "-")) for found in re.findall(r"(?<![\w.])−?\d*\.\d+", text)]


def reading(page, **moved):
    """The explorer's sentence, with the other sliders where they start."""
    return page.content.explore(**{name: slider.start for name, slider in page.content.sliders.items()} | moved)[1]


def unflagged(text):
    return "No DIF found" in text or "Undecided" in text


def count(claim, seeds):
    holds = sum(map(bool, seeds))
    print(f"{holds} of {len(SEEDS)}: {claim}")
    return holds


@pytest.mark.slow
def test_lesson_1_the_kind_of_dif_shows_in_each_students_curves():
    kinds = []
    for page in pages(1):
        fit = smf.logit("answer ~ score0 * group", page.data).fit(disp=0).params
        shifted, tilted = abs(fit["group"]) > 0.45, abs(fit["score0:group"]) > 0.35
        kinds.append("Nonuniform DIF" if tilted else "Uniform DIF" if shifted else "No DIF")
        assert is_right(page.exercises[1], kinds[-1])
        rates = page.data.groupby("group")["answer"].mean()
        assert re.findall(r"\d+%", page.exercises[0].question) == [f"{rate:.0%}" for rate in rates]
    assert len(set(kinds)) == 3


@pytest.mark.slow
def test_lesson_1_pass_rates_say_nothing_of_fairness():
    def rate_gap(text):
        reference, focal = map(int, re.findall(r"(\d+)%", text))
        return reference - focal

    fair, masked = ([reading(page, **moved) for page in pages(1)] for moved in ({"gap": 1.5}, {"dif": 0.8}))
    assert min(map(rate_gap, fair)) > 20
    assert count("a wide gap is not taken for DIF", map(unflagged, fair)) >= MOST
    assert all(unflagged(text) or "chance" in text for text in fair)
    assert max(abs(rate_gap(text)) for text in masked) <= 5
    assert all("DIF was found" in text for text in masked)


def ets_class(delta, se, p):
    if p >= 0.05 or abs(delta) < 1:
        return "A"
    return "C" if abs(delta) >= 1.5 and abs(delta) - 1 > 1.645 * se else "B"


def test_lesson_2_every_item_can_be_worked_out_from_the_data_and_from_the_question():
    data = dw.datasets.verbal_aggression()
    total, by_item = data.iloc[:, 1:].sum(axis=1), {page.truth: page for page in (dw.lesson(2, s) for s in range(200))}
    assert len(by_item) == 24
    classes, deltas = Counter(), pd.Series(dtype=float)
    for item, page in by_item.items():
        cells = np.zeros((2, 2, 25))
        np.add.at(cells, ((data["Gender"] == "M") * 1, 1 - data[item], total), 1)
        table = StratifiedTable(cells[..., cells.sum(axis=(0, 1)) > 1])
        deltas[item] = -2.35 * table.logodds_pooled
        expected = ets_class(deltas[item], 2.35 * table.logodds_pooled_se, table.test_null_odds(True).pvalue)
        classes[expected] += 1

        first, second, third = page.exercises
        (ratio,) = numbers(first.question)
        delta = -2.35 * np.log(ratio)
        assert ratio == pytest.approx(table.oddsratio_pooled, abs=0.005)
        assert (is_right(first, f"{delta:.2f}"), is_right(first, f"{delta + 0.1:.2f}")) == (True, False)
        assert second.answer == expected == ets_class(delta, *numbers(second.question))
        assert is_right(third, str(24 * 0.05))
    assert classes == {"A": 18, "B": 4, "C": 2}
    assert deltas[data.columns[1:13]].mean() < 0 < deltas[data.columns[13:]].mean()


def intraclass_correlation(data):
    """Of a random-intercept logit model, by integrating over a grid."""
    yes, size = (data.groupby("cluster")["answer"].agg(how).to_numpy()[:, None] for how in ("sum", "size"))
    grid = np.linspace(-6, 6, 601)

    def deviance(mean_and_sd):
        logit = mean_and_sd[0] + mean_and_sd[1] * grid
        return -logsumexp(yes * logit - size * np.logaddexp(0, logit) - grid**2 / 2, axis=1).sum()

    variance = minimize(deviance, [0, 1]).x[1] ** 2
    return variance / (variance + np.pi**2 / 3)


@pytest.mark.slow
def test_lesson_3_clusters_explain_each_students_gap():
    for page in pages(3):
        share, why, _ = page.exercises
        assert is_right(share, f"{intraclass_correlation(page.data):.0%}")
        single = smf.logit("answer ~ score0 * group", page.data).fit(disp=0).params["group"]
        shown_single, shown_mixed = numbers(why.question)
        assert shown_single == pytest.approx(single, abs=0.006)
        assert abs(shown_mixed) < abs(shown_single)
        clusters = page.data.groupby("cluster")[["group", "answer"]].mean()
        assert ("yes more often" in why.explanation) == (clusters.corr().iloc[0, 1] > 0) == (single > 0)


@pytest.mark.slow
@pytest.mark.parametrize(("moved", "misled"), [({}, True), ({"icc": 0}, False), ({"sorting": 0}, False)])
def test_lesson_3_the_single_level_estimate_needs_both_conditions_to_go_wrong(moved, misled):
    gaps = [numbers(reading(page, **moved))[1] for page in pages(3)]
    assert count(f"misled is {misled} at {moved}", ((abs(gap) > 0.25) == misled for gap in gaps)) >= MOST


@pytest.mark.slow
def test_lesson_4_answers_can_be_read_from_the_page():
    for page in pages(4):
        reduction, _, gamma = page.exercises
        before, after = numbers(reduction.question)
        reference, focal = (rows for _, rows in page.data.groupby("group")["background0"])
        assert before == pytest.approx((focal.mean() - reference.mean()) / focal.std(), abs=0.0006)
        assert is_right(reduction, f"{(abs(before) - abs(after)) / abs(before):.0%}")
        drawn = page.result.sensitivity
        assert drawn["p_value"].min() < 0.05 < drawn["p_value"].max()
        assert is_right(gamma, f"{np.interp(0.05, drawn['p_value'], drawn['gamma']):.1f}")


@pytest.mark.slow
def test_lesson_4_good_balance_hides_what_was_not_measured():
    every, one, capped = ([reading(page, **moved) for page in pages(4)] for moved in ({}, {"measured": 1}, {"cap": 3}))
    assert all("is good" in text and numbers(text)[-1] < -0.25 for text in one)
    assert count("five traits leave a small gap", (abs(numbers(text)[-1]) < 0.2 for text in every)) >= MOST
    assert count("a tight cap spoils the balance", ("is poor" in text for text in capped)) >= MOST
    assert all(("is good" in text) == (numbers(text)[0] <= 0.1) for text in every + capped)


@pytest.mark.slow
def test_lesson_5_the_stated_bias_is_the_mean_estimate_and_more_people_confirm_it():
    few, start, many = ([reading(page, people=people) for page in pages(5)] for people in (500, 1500, 5000))
    assert all("raises a false alarm" in text for text in start)
    assert all("p < .001), and" in text for text in many)
    assert not all("p < .001), and" in text for text in few)
    estimates = [numbers(text)[0] for text in many]
    assert np.mean(estimates) == pytest.approx(numbers(many[0])[-1], abs=0.02)  # about three standard errors


@pytest.mark.slow
@pytest.mark.parametrize("way", [{"gap": 0}, {"reliability": 0.99}])
def test_lesson_5_either_way_ends_the_false_alarm(way):
    readings = [reading(page, **way) for page in pages(5)]
    assert count(f"{way} ends the alarm", ("raises no alarm" in text for text in readings)) >= MOST
    assert all("raises no alarm" in text or "is chance" in text for text in readings)


@pytest.mark.slow
def test_lesson_5_only_the_calibrated_test_tells_whether_dif_was_built_in():
    told = []
    for page in pages(5):
        data, built_in = page.data, is_right(page.exercises[0], "Yes")
        # Two of the scores stand in for the third, as in two-stage least squares.
        data["ability"] = smf.ols("score0 ~ score1 + score2 + group", data).fit().fittedvalues
        assert (smf.ols("answer ~ ability + group", data).fit().params["group"] < -0.25) == built_in
        tests = page.result.tests.query("effect == 'uniform'").set_index("method")
        assert tests.loc["multilevel", "p_value"] < 0.05
        told.append((tests.loc["calibrated", "ci_high"] < 0) == built_in)
        assert tests.loc["calibrated", "p_adjusted"] == pytest.approx(min(1, 2 * tests.loc["calibrated", "p_value"]))
    assert count("the calibrated interval tells", told) >= MOST
    assert [is_right(page.exercises[2], given) for given in (f"{0.05 + 0.05 - 0.05**2:.2%}", "10%")] == [True, False]


def log_odds_ratios(data, matched_on):
    """Mantel and Haenszel's, of each geometry item."""
    focal, total, ratios = (data["group"] == "Focal") * 1, data[matched_on].sum(axis=1), {}
    for item in GEOMETRY:
        cells = np.zeros((2, 2, len(matched_on) + 1))
        np.add.at(cells, (focal, data[item], total), 1)
        ratios[item] = StratifiedTable(cells[..., cells.sum(axis=(0, 1)) > 1]).logodds_pooled
    return pd.Series(ratios)


@pytest.mark.slow
def test_lesson_6_each_students_data_show_one_biased_item_in_a_strand():
    reported = []
    for page in pages(6):
        data, which = page.data, page.exercises[0]
        assert is_right(which, log_odds_ratios(data, GEOMETRY).abs().idxmax())
        on_total = log_odds_ratios(data, CALCULATION + GEOMETRY).abs()
        assert is_right(which, on_total.idxmin() if "fairest" in which.explanation else on_total.idxmax())
        within = data[CALCULATION + GEOMETRY] - data.groupby("group")[CALCULATION + GEOMETRY].transform("mean")
        together = within.corr().mask(np.eye(24, dtype=bool)).loc[GEOMETRY]
        assert (together[GEOMETRY].mean(axis=1) > together[CALCULATION].mean(axis=1)).all()
        parts = page.result.table("bundles").query("dif == 'uniform'")
        reported.append(parts["items"].tolist() == [", ".join(GEOMETRY)])
    assert count("the screen reports geometry as one part", reported) == len(SEEDS)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("moved", "claims"),
    [
        ({}, ["Haenszel flags all 8 geometry", "all 8 geometry items as one part, and flags no item"]),
        ({"dif": 1}, ["Haenszel flags 7 geometry", "as one part, and flags G1.", "it flags G1."]),
        ({"correlation": 1}, ["reports no part, and flags all 8 geometry items"]),
    ],
    ids=["strand", "biased item", "shared bias"],
)
def test_lesson_6_only_the_screen_tells_a_strand_from_bias(moved, claims):
    readings = [reading(page, **moved) for page in pages(6)]
    assert count(f"{moved} gives {claims}", (all(claim in text for claim in claims) for text in readings)) >= MOST
