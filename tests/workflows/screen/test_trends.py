"""A screen along an amount."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from patsy import dmatrix

import dif_widgets as dw
from dif_widgets.simulation.people.amounts import Ages
from dif_widgets.simulation.people.occasions import Waves
from dif_widgets.stats.latent.trends.shapes import Shapes, bands_of
from tests.helpers import assert_same_tests, page_text, paper_parts
from tests.widgets.moves import descendants, go, press, text

DESIGN = Ages(people=4000, items=14)
ROLES = {"items": DESIGN.names, "group": "age", "trends": ["age"]}


def drawn(seed=0, design=DESIGN):
    """Ability falls with age. From 10% to 90%, Q1 rises by 1.2 logits, Q2 falls by as much, and Q3 dips by 1.1."""
    rng = np.random.default_rng(seed)
    age = rng.uniform(20, 70, design.people)
    place, ability = (age - 25) / 40, rng.normal(0.6 - 1.5 * ((age - 20) / 50) ** 2)
    drift = np.zeros((design.people, design.items))
    drift[:, :3] = np.column_stack([1.2 * (place - 0.5), -1.2 * (place - 0.5), 1.1 * (2 * place - 1) ** 2 - 0.5])
    data = design.answers(rng, ability, 0 * age, drift)
    return data.assign(age=age, ability=ability, sex=rng.integers(2, size=design.people))


@pytest.fixture(scope="module")
def adults():
    return drawn()


@pytest.fixture(scope="module")
def result(adults):
    return dw.ItemScreen(**ROLES).fit(adults)


def test_lines_and_a_bend_are_found_while_ability_falls(result):
    flagged = result.verdicts.query("dif != 'none'")
    assert dict(zip(flagged["item"], flagged["favours"], strict=True)) == {
        "Q1": "focal",
        "Q2": "reference",
        "Q3": "mixed",
    }
    assert set(result.verdicts["focal"]) == {"(trend)"}
    lower = result.table("review").set_index("item")["scores_lower"].to_dict()
    assert lower == {"Q1": "lower age", "Q2": "higher age", "Q3": "age in the middle"}
    course = result.table("course")
    truth = -1.5 * ((course["amount"] - 20) / 50) ** 2
    assert course["mean"].to_numpy() == pytest.approx((truth - truth.mean()) / np.sqrt(1 + truth.var()), abs=0.15)


def test_the_curve_is_that_of_a_regression_on_the_true_ability(adults, result):
    curves, (low, middle, high) = result.table("trend_curves"), adults["age"].quantile([0.1, 0.5, 0.9])
    spline = f"cr(age, knots=[{middle}], lower_bound={low}, upper_bound={high})"
    terms = dmatrix(f"0 + ability + {spline}", adults)
    for item in ("Q1", "Q3", "Q9"):
        own = curves[curves["item"] == item]
        fit = sm.Logit(adults[item], terms).fit(disp=0)
        truth = 2.35 * dmatrix(terms.design_info, {"age": own["amount"], "ability": 0 * own["amount"]}) @ fit.params
        # The two differ by the error in estimating ability, which is about a third of the band's half width.
        assert (own["estimate"] - own["estimate"].mean()).to_numpy() == pytest.approx(truth - truth.mean(), abs=0.2)


def test_the_size_is_the_curves_largest_value_less_its_smallest(adults, result):
    curves = result.table("trend_curves")
    assert curves["amount"].agg(["min", "max"]).tolist() == pytest.approx(adults["age"].quantile([0.1, 0.9]), abs=0.05)
    spans = curves.groupby("item", sort=False)["estimate"].agg(np.ptp)
    assert result.table("trends")["size"].abs().to_numpy() == pytest.approx(spans.to_numpy())
    assert set(result.tests["df"]) == {2}


def test_the_amounts_unit_and_the_order_of_rows_decide_nothing(adults, result):
    months = adults.assign(age=12 * adults["age"] - 100).sample(frac=1, random_state=1)
    assert_same_tests(dw.ItemScreen(**ROLES).fit(months), result)


def test_a_reversed_item_is_told_in_the_answers_given(adults):
    found = dw.ItemScreen(**ROLES).fit(adults.assign(Q1=1 - adults["Q1"]))
    assert found.table("trends")["size"][0] < -1.5
    assert found.table("trend_curves").query("item == 'Q1'")["estimate"].iloc[0] > 0.5


@pytest.mark.slow
def test_fair_items_p_values_and_intervals_hold_in_clusters():
    design, tests = Ages(people=1500, items=10), []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        school = rng.integers(60, size=design.people)
        age = 10 + school / 10 + rng.random(design.people)
        data = design.answers(rng, rng.normal(0.25 * (age - 13.5)), 0 * age, rng.normal(0, 0.5, (60, 10))[school])
        spec = dw.ItemScreen(items=design.names, group="age", trends=["age"], cluster="school")
        tests.append(spec.fit(data.assign(age=age, school=school)).tests)
    tests = pd.concat(tests)
    assert 0.01 < (tests["p_value"] < 0.05).mean() < 0.09  # three standard errors
    assert (tests["ci_low"] * tests["ci_high"] > 0).mean() < 0.09


@pytest.mark.slow
def test_beside_a_grouping_a_blank_amount_costs_only_the_trend_and_the_report_implies_no_cut(adults, tmp_path):
    data = adults.assign(age=adults["age"].mask(adults.index < 100))
    audit = dw.ItemScreen(**ROLES | {"group": ["sex", "age"], "methods": []}).fit(data)
    assert audit.grouping("sex").sample["rows"].iloc[-1] == 4000
    assert audit.grouping("age").sample["rows"].iloc[-1] == 3900
    page = page_text(audit.to_report(tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "along age" in page
    assert "against lower age" not in page


@pytest.mark.slow
def test_a_gap_that_only_follows_age_is_not_charged_to_a_group_that_is_older(adults):
    data = adults.assign(retired=1 * (adults["age"] + np.random.default_rng(0).normal(0, 10, 4000) > 50))
    audit = dw.ItemScreen(**ROLES | {"group": ["retired", "age"], "methods": []}).fit(data)
    overlap = audit.table("overlap")
    assert set(overlap["item"]) == {"Q1", "Q2"}
    assert not overlap["remains"].any()


def test_a_bundle_that_drifts_is_one_finding():
    rng = np.random.default_rng(2)
    age, passage = rng.uniform(0, 1, 4000), np.arange(14) < 4
    traits = rng.normal(size=(4000, 1)) + np.outer(rng.normal(1.5 * age - 0.75, 0.7), passage)
    data = pd.DataFrame(1 * (1.5 * traits + rng.logistic(size=traits.shape) > 0), columns=DESIGN.names)
    found = dw.ItemScreen(bundles={"Passage": DESIGN.names[:4]}, **ROLES).fit(data.assign(age=age))
    assert found.table("bundles").query("not found")[["dif", "favours"]].to_numpy().tolist() == [["uniform", "focal"]]
    assert found.verdicts["dif"].tolist() == ["inconclusive"] * 4 + ["none"] * 10


def test_with_no_majority_a_trend_is_inconclusive_and_no_groups_are_placed(tmp_path):
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 70, DESIGN.people)
    drift = np.outer((age - 45) / 40, np.linspace(-3, 3, DESIGN.items))
    data = DESIGN.answers(rng, rng.normal(size=age.size), 0 * age, drift).assign(age=age)
    whole = dw.ItemScreen(**ROLES).fit(data)
    assert set(whole.verdicts["dif"]) == {"inconclusive"}
    for own in (whole, whole.grouping("age")):
        report = own.to_report(tmp_path / "report.html").read_text(encoding="utf-8")
        for told in (" ".join(str(own).split()), page_text(report)):
            assert "No clear majority" in told
            assert "What can still be said" not in told


def test_a_trend_has_no_relative_gaps_to_chart(result):
    for own in (result, result.grouping("age")):
        with pytest.raises(dw.SpecError, match="relative"):
            own.plot("relative")


def test_a_gap_that_turns_several_times_is_not_cleared():
    design = Ages(people=8000, items=10, studied=1, dif=-1.0, course="wave")
    verdicts = dw.ItemScreen(**ROLES | {"items": design.names}).fit(design.draw(np.random.default_rng(0))).verdicts
    assert verdicts["dif"].tolist() == ["inconclusive"] + ["none"] * 9
    assert "neither a line nor one bend" in verdicts["reason"][0]


def test_numbered_occasions_can_be_the_amount():
    design = Waves(people=800, items=10, occasions=4, dif=1.5)
    roles = {"person": "person", "occasion": "occasion", "group": "occasion", "trends": ["occasion"]}
    found = dw.ItemScreen(items=design.names, **roles).fit(design.draw(np.random.default_rng(0)))
    assert found.table("review")["item"].sort_values().tolist() == ["Q1", "Q2"]
    assert "covers 800 people" in " ".join(str(found.grouping("occasion")).split())


def test_bands_keep_ties_together_and_none_is_small():
    amounts = np.repeat([1.0, 2, 3, 4, 5], [3, 500, 300, 400, 2])
    assert np.bincount(bands_of(amounts)).tolist() == [503, 300, 402]
    assert not Shapes(amounts=np.repeat([0.0, 1, 2], [50, 1000, 50]), weights=np.ones(1100)).varies_enough


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trends": ["sex"]}, "not one of the groupings"),
        ({"bands": {"age": [40]}}, "no cut points"),
        ({"group": ["age", ["age", "sex"]]}, "cannot be crossed"),
        ({"focal": 30}, "no `focal` group"),
        ({"covariates": ["sex"]}, "matching needs two groups"),
        ({"rule": "mh"}, "only the calibrated test"),
        ({"group": "sex", "trends": ["sex"]}, "varies too little"),
        ({"group": ["age"], "trends": []}, "Test along them"),
    ],
)
def test_what_a_trend_cannot_do_is_refused_by_name(adults, options, message):
    with pytest.raises(dw.DIFError, match=message):
        dw.ItemScreen(**ROLES | options).fit(adults.round({"age": 0}))


def test_a_missing_code_among_the_amounts_is_refused(adults):
    with pytest.raises(dw.DataError, match="999"):
        dw.ItemScreen(**ROLES).fit(adults.assign(age=adults["age"].round().mask(adults.index < 30, 999)))


@pytest.mark.slow
def test_a_power_study_adds_a_line_of_the_stated_size(result):
    study = dw.simulate(result, dif=[-1.0], runs=4, seed=1, n_jobs=1)
    assert study.runs["estimate"].mean() == pytest.approx(-1, abs=0.2)
    assert study.summary["flagged"][0] == 1


@pytest.mark.slow
def test_the_wizard_offers_a_trend_in_place_of_cut_points(adults):
    wizard = dw.wizard(adults.round({"age": 0}), dw.ItemScreen(items=DESIGN.names, group="age", bands={"age": [40]}))
    go(wizard, "values")
    labels = [getattr(one, "description", "") for one in descendants(wizard)]
    assert labels.index("Test along age, with no cut points") < labels.index("Cut points for age")
    press(wizard, "Test along age, with no cut points")
    assert wizard.spec == dw.ItemScreen(**ROLES)
    assert "Cut points for age" not in text(wizard)
    for key in ("methods", "items", "report"):
        assert (go(wizard, key), wizard.state.problem) == (key, None)
    assert "3 of 14 items should be reviewed" in text(wizard)


def test_a_paper_gives_the_adjusted_p_that_decided(result):
    assert "Item “Q1” showed large DIF, χ²(2) = " in (results := paper_parts(result)["Results"][0])
    assert results.count("adjusted p < .001") == 3
    assert "Each group" not in page_text(result._repr_mimebundle_()["text/html"])


def test_a_part_that_rises_as_a_whole_is_told_from_the_10th_percentile_to_the_90th():
    rng = np.random.default_rng(0)
    age = rng.uniform(20, 70, DESIGN.people)
    shared = np.outer(rng.normal((age - 45) / 25, 1.3), np.arange(DESIGN.items) >= 9)
    data = DESIGN.answers(rng, rng.normal(size=age.size), 0 * age, shared).assign(age=age)
    result = dw.ItemScreen(**ROLES, bundles={"Passage": DESIGN.names[9:]}).fit(data)
    gap, page = result.table("bundles")["estimate"].item(), page_text(result._repr_mimebundle_()["text/html"])
    assert f"a person at the 90th percentile of “age” totals about {gap:.2f} points more" in page
    assert "There is a gap on one part of the test as a whole." in page
    assert "not proof of fairness" not in page
    assert f"for the 90th percentile of “age” against the 10th: {gap:.2f} points" in paper_parts(result)["Results"][0]
