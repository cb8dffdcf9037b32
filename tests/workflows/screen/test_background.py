"""A screen of groups that are first matched on their background."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import dif_widgets as dw
from dif_widgets.simulation.people.background import Backgrounds
from tests.widgets.moves import go, text, view

DESIGN = Backgrounds(people=4000, items=12, background_effect=-1.8, gap=0)
ROLES = {"items": DESIGN.names, "group": "group", "focal": 1, "methods": []}
BACKGROUND = ["income", "learner"]


@pytest.fixture(scope="module")
def pupils():
    """Q1 and Q2 are harder for learners, Q3 for the poor, and Q4 for the group itself."""
    rng = np.random.default_rng(3)
    data = DESIGN.draw(rng)
    data["Q3"] = 1 * (
        rng.random(len(data)) < expit(0.4 * data[DESIGN.names[4:]].sum(axis=1) + 2.5 * data["income"] - 1)
    )
    data["Q4"] *= (rng.random(len(data)) < 0.65) | (data["group"] == 0)
    return data


@pytest.fixture(scope="module")
def result(pupils):
    return dw.ItemScreen(covariates=BACKGROUND, **ROLES).fit(pupils)


def test_only_the_groups_own_gap_is_flagged_and_the_others_are_traced(result):
    assert result.verdicts.query("dif != 'none'")["item"].tolist() == ["Q4"]
    table = result.table("background").set_index("item")
    assert table["flag"][:4].tolist() == ["explained", "explained", "explained", "remains"]
    assert table["accounted_for_by"][:3].tolist() == ["learner", "learner", "income"]
    assert result.table("background_shares").groupby("item")["share"].sum().to_numpy() == pytest.approx(1)


def test_a_flag_that_background_at_equal_ability_accounts_for_is_withheld():
    rng = np.random.default_rng(0)
    focal, income = np.repeat([0, 1], 3000), rng.normal(size=6000)
    ability = rng.normal(0.7 * income - 1.2 * focal + 0.6, 0.7)
    data = DESIGN.answers(rng, ability, focal * 0.0, np.outer(1.5 * income, np.arange(12) == 0))
    data = data.assign(group=focal, income=income)
    assert dw.ItemScreen(**ROLES).fit(data).verdicts["dif"][0] == "uniform"
    verdict = dw.ItemScreen(covariates=["income"], **ROLES).fit(data).verdicts.iloc[0]
    assert verdict["dif"] == "inconclusive"
    assert "depends on “income”" in verdict["reason"]


@pytest.mark.slow
def test_a_passage_that_moves_with_background_is_explained_as_a_whole():
    rng = np.random.default_rng(0)
    learner = rng.integers(2, size=5000)
    focal = 1 * (rng.random(5000) < 0.15 + 0.6 * learner)
    passage = np.outer(rng.normal(0.8 - 1.6 * learner, 0.7), np.arange(12) < 4)
    data = DESIGN.answers(rng, rng.normal(size=5000), 0.0 * focal, passage).assign(group=focal, learner=learner)
    result = dw.ItemScreen(covariates=["learner"], bundles={"Passage": DESIGN.names[:4]}, **ROLES).fit(data)
    assert result.table("background")["flag"].tolist() == ["explained"] * 4 + ["not flagged"] * 8
    assert result.table("bundles")["dif"].tolist() == ["none"]


def test_the_gaps_before_matching_are_those_of_a_plain_screen(pupils, result):
    plain = dw.ItemScreen(**ROLES).fit(pupils)
    assert result.table("background")["before"].to_numpy() == pytest.approx(plain.table("items")["size"], abs=0.01)
    pd.testing.assert_frame_equal(result.table("item_analysis"), plain.table("item_analysis"))


def test_the_first_page_and_the_verdicts_say_that_an_explained_gap_is_still_there(result):
    page, reasons = " ".join(str(result).split()), result.verdicts.set_index("item")["reason"]
    assert "first matched on “income” and “learner”" in page
    assert "“Q3”, with “income”" in page
    assert "still there for the people who have that background" in page
    assert reasons.str.contains("still there").tolist() == [True] * 3 + [False] * 9


def test_the_weights_balance_the_groups_and_are_the_ones_used(pupils, result):
    assert result.matching.balance["smd_after"].abs().max() < 0.05 < result.matching.balance["smd_before"].abs().min()
    weighted = dw.ItemScreen(weights="w", **ROLES).fit(pupils.assign(w=result.matching.weights))
    assert result.table("items")["size"].to_numpy() == pytest.approx(weighted.table("items")["size"], abs=0.01)


def test_under_survey_weights_the_populations_are_balanced(pupils):
    data = pupils.assign(w=np.where((pupils["group"] == 1) & (pupils["income"] > 0), 4.0, 1.0))
    weights = dw.ItemScreen(covariates=BACKGROUND, weights="w", **ROLES).fit(data).matching.weights
    focal = data["group"] == 1
    population = np.average(data["income"][focal], weights=data["w"][focal])
    assert population > data["income"][focal].mean() + 0.3
    assert np.average(data["income"][~focal], weights=weights[~focal]) == pytest.approx(population, abs=0.08)


def test_a_caliper_s_losses_are_in_the_ledger(pupils):
    result = dw.ItemScreen(covariates=BACKGROUND, caliper=0.001, **ROLES).fit(pupils)
    lost = result.sample.set_index("reason")["dropped"]["Not matched"]
    assert lost == (result.matching.weights == 0).sum() > 0


@pytest.mark.slow
def test_in_an_audit_each_group_has_its_own_matching_and_a_grouping_is_background_for_the_others(pupils):
    data = pupils.assign(group=np.where(pupils["group"] == 1, 1 + pupils.index % 2, 0))
    audit = dw.ItemScreen(items=DESIGN.names, group=["group", "learner"], covariates=BACKGROUND, methods=[]).fit(data)
    assert audit.grouping("group", 2).spec.covariates == ("income", "learner")
    assert audit.grouping("learner").spec.covariates == ("income",)
    assert {"Q1", "Q2"} <= set(audit.table("review").query("group == 'learner'")["item"])
    assert len(audit.table("background")) == 3 * 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": BACKGROUND, "rule": "mh"}, "only the calibrated test can follow"),
        ({"covariates": BACKGROUND, "focal": [1, 2]}, "one focal group"),
        ({"min_share": 0.1}, "without `covariates`"),
    ],
)
def test_options_that_cannot_follow_a_matching_are_refused(options, message):
    with pytest.raises(dw.SpecError, match=message):
        dw.ItemScreen(**ROLES | options)


@pytest.mark.slow
def test_the_wizard_adds_the_matching_steps_once_background_is_chosen(pupils):
    wizard = dw.wizard(pupils, dw.ItemScreen(**ROLES))
    assert "matching" not in [step.key for step in wizard.state.steps]
    view(wizard).chooser.pick("covariates", BACKGROUND)
    go(wizard, "values")
    for key, shown in {"covariates": "propensity model", "matching": "Balance is good", "items": "Explained"}.items():
        assert (go(wizard, key), wizard.state.problem) == (key, None)
        assert shown in text(wizard)
