import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.workflows.propensity.matched_sets import Matching
from tests import designs, samples
from tests.helpers import assert_same_tests, page_text, propensity, row

SCALE_FREE = ["statistic", "df", "p_value", "magnitude", "status"]


def notes(result):
    return " ".join(result.notes)


def test_sparse_covariates_are_set_aside_or_pooled(pupils):
    data = pupils.assign(rare=(pupils.index < 6) * 1, town=["a", "b", "b", "c"] * 3 + ["x", "y"] * 94)
    result = propensity(data, covariates=["rare", "town", "ses"])
    assert "“rare” was set aside: only 3.0% have its rarer value" in notes(result)
    assert "“town”: “b” and 2 rarer levels were pooled" in notes(result)
    assert result.matching.balance.index[1:4].tolist() == ["town[x]", "town[y]", "town[pooled levels]"]
    assert "rare" in propensity(data, covariates=["rare", "ses"], min_share=0).matching.balance.index


def test_constant_and_collinear_covariates_are_named_and_change_no_propensity(pupils):
    data = pupils.assign(one=1, private=(pupils["schtyp"] == "private") * 2.5)
    result = propensity(data, covariates=[*samples.WRITING["covariates"], "one", "private"])
    assert "“one” was set aside: it is constant" in notes(result)
    assert "“schtyp” was set aside: it is collinear" in notes(result)
    pd.testing.assert_series_equal(result.matching.propensity, propensity(pupils).matching.propensity)


@pytest.mark.parametrize(
    ("columns", "changes", "message"),
    [
        ({}, {"covariates": ["ses", "id"]}, "“id” has 200 different values in 200 rows, so it looks like an ID"),
        ({"name": lambda data: "p" + data["id"].astype(str)}, {"covariates": ["name"]}, "“name” .* looks like an ID"),
        (
            {"boy": lambda data: data["gender"] == "male"},
            {"covariates": ["ses", "boy"]},
            "“boy” predicts the group perfectly.*Leave it out",
        ),
        (
            {"x": lambda data: data["id"] % 37, "y": lambda data: data["x"] + 3 * (data["gender"] == "male")},
            {"covariates": ["x", "y"]},
            "do not overlap.*Leave out",
        ),
        ({"read": 3}, {}, "“read” is constant"),
        ({"read": lambda data: data["math"] * 2}, {}, "“math” is collinear with “read”"),
        ({"read": lambda data: data["write"] / 10}, {}, "“read” is collinear with the item"),
        ({"one": 1}, {"covariates": ["one"]}, "No covariate is left.*“one” was set aside"),
        ({}, {"max_ratio": 1}, "smallest `max_ratio` that works is 2"),
        ({"side": lambda data: data["gender"]}, {"exact": ["side"]}, "No set holds members of both groups"),
    ],
)
def test_what_cannot_be_analysed_is_named(pupils, columns, changes, message):
    with pytest.raises(dw.DataError, match=message):
        propensity(pupils.assign(**columns), **changes)


@pytest.mark.parametrize("method", ["pair", "full"])
def test_row_order_changes_nothing_despite_ties(pupils, method):
    by_outcome = propensity(pupils.sort_values("write"), method=method)
    shuffled = propensity(pupils.sample(frac=1, random_state=1), method=method)
    assert by_outcome.matching.propensity.round(12).nunique() < 60
    pd.testing.assert_frame_equal(by_outcome.tests, shuffled.tests, check_exact=True)
    pd.testing.assert_series_equal(by_outcome.matching.subclass.sort_index(), shuffled.matching.subclass.sort_index())


def test_ties_are_broken_by_the_seed_and_not_by_the_outcome():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {"y": np.sort(rng.normal(size=4000)), "a": rng.normal(size=4000), "x": rng.integers(2, size=4000)}
    )
    data["g"] = rng.random(4000) < 0.2
    specs = (
        dw.PropensityDIF(item="y", group="g", focal=True, ability="a", covariates=["x"], method="pair", seed=seed)
        for seed in (0, 1)
    )
    first, second = (spec.match(data).matched_data().query("not g") for spec in specs)
    assert abs(first["y"].mean()) < 0.1
    assert first.index.isin(second.index).mean() < 0.5


def test_units_of_ability_change_only_its_coefficients(pupils):
    plain, rescaled = (
        propensity(data, ability="read") for data in (pupils, pupils.assign(read=pupils["read"] * 1e5 + 1e9))
    )
    assert_same_tests(plain, rescaled, SCALE_FREE)
    assert rescaled.models["uniform"].params["ability"] == pytest.approx(
        plain.models["uniform"].params["ability"] / 1e5
    )


@pytest.mark.parametrize("item", ["write", "passed"])
def test_swapping_the_groups_flips_the_signs(pupils, item):
    boys, girls = (propensity(pupils, item=item, sets="set", focal=focal) for focal in ("male", "female"))
    assert girls.tests["estimate"].tolist() == pytest.approx((-boys.tests["estimate"]).tolist(), rel=1e-4, nan_ok=True)
    assert_same_tests(boys, girls, ["p_value", "se"])
    pd.testing.assert_frame_equal(boys.sensitivity, girls.sensitivity)
    assert (boys.verdicts["favours"][0], girls.verdicts["favours"][0]) == ("reference", "focal")


def test_pair_matching_with_more_focal_members_matches_the_smaller_group(pupils):
    result = propensity(pupils, focal="female", method="pair")
    assert result.matching.matched_data()["gender"].value_counts().to_dict() == {"male": 91, "female": 91}
    assert "partners were sought for every member of “male” instead, and 9 focal members went unmatched" in notes(
        result
    )
    assert result.sample.set_index("reason").loc["Not matched", "dropped"] == 9
    table = next(block for block in result.section("matching").blocks if getattr(block, "name", "") == "matching")
    assert table.frame.loc[0, ["People: Tied", "People: Unmatched"]].tolist() == [9, 9]
    assert "That includes 9 people whom the matched sets and the published models leave out" in notes(result)


def test_the_matching_lines_up_with_the_callers_rows(pupils):
    data = pupils.assign(weights="mine", read=pupils["read"].mask(pupils.index == 4)).set_index("id")
    spec = dw.PropensityDIF(**samples.WRITING)
    matching = spec.match(data)
    pd.testing.assert_series_equal(matching.subclass, spec.fit(data).matching.subclass)
    assert (matching.weights.iloc[4], matching.subclass.isna().sum()) == (0, 1)
    assert matching.matched_data().columns[-4:].tolist() == ["weights", "propensity", "subclass", "matching_weights"]


def test_without_ties_a_matchings_own_sets_give_the_same_result():
    spec, data = designs.exam(np.random.default_rng(0), people=400, method="pair")
    result, given = spec.fit(data), dw.PropensityDIF(**spec.options() | {"method": "full", "sets": "set"})
    assert_same_tests(given.fit(data.assign(set=result.matching.subclass)), result)


def test_someone_with_no_match_is_dropped_alone_and_counted(pupils):
    data = pupils.assign(
        site=np.where(pupils.index.isin(pupils.query("gender == 'male'").index[:3]), "lone", pupils["schtyp"])
    )
    result = propensity(data, exact=["site"])
    matched = result.matching.matched_data()
    assert (len(matched), matched.groupby("subclass")["site"].nunique().max()) == (197, 1)
    assert "No match was found for 3 members (3%) of “male”" in notes(result)


def test_a_caliper_holds_and_heavy_loss_reaches_the_verdict():
    data = samples.lalonde()
    result = dw.PropensityDIF(**samples.LALONDE, method="pair", caliper=0.1).fit(data)
    apart = result.matching.matched_data().groupby("subclass")["propensity"].agg(np.ptp)
    assert apart.max() <= 0.1 * result.matching.propensity.std()
    assert "No match was found for 71 members (38%)" in notes(result)
    assert "38% of “treat = 1” were left out, because they had no match" in result.verdicts["reason"][0]


def test_too_few_partners_are_reported(pupils):
    assert "of 91 sets have fewer than the 2 partners asked for" in notes(propensity(pupils, method="pair", ratio=2))


def test_a_distance_matrix_past_the_limit_is_refused():
    spec, data = designs.exam(np.random.default_rng(0), people=12000, distance="mahalanobis")
    with pytest.raises(dw.MatchError, match=r"needs 3\d,\d{3},\d{3} distances, and the limit is 25,000,000"):
        spec.match(data)


def test_sensitivity_runs_to_where_the_conclusion_changes(writing_result):
    table, gamma = writing_result.sensitivity, writing_result.critical_gamma
    assert table["gamma"].tolist() == [step / 10 for step in range(10, 21)]
    assert ((table["p_value"] < 0.05) == (table["gamma"] < gamma)).all()


def test_sensitivity_tests_dif_and_not_the_ability_gap():
    spec, data = designs.exam(np.random.default_rng(1), gap=0.6)
    start = spec.fit(data).sensitivity.iloc[0]
    assert start["p_value_raw"] < 1e-6
    assert start["p_value"] > 0.05


def test_sets_with_several_of_each_group_have_no_bounds_but_a_verdict(pupils):
    result = propensity(pupils.assign(set=pupils["set"] // 3), sets="set")
    assert result.sensitivity.empty
    assert result.verdicts["dif"][0] == "uniform"


def test_one_matching_serves_several_tasks():
    data, tasks = dw.datasets.writing_test(), ["Email_Task", "Essay_Task"]
    data = data.drop_duplicates(list(dw.datasets.WRITING_COVARIATES))  # ready-made sets are never pooled over ties
    options = samples.WRITING_EXAMPLE | {"item": tasks, "ability": [*tasks, "Reading", "Listening"]}
    result = dw.PropensityDIF(**options).fit(data)
    alone = options | {"item": "Email_Task", "ability": ["Essay_Task", "Reading", "Listening"], "sets": "set"}
    assert result.verdicts["item"].tolist() == tasks
    assert_same_tests(
        result.task("Email_Task"), dw.PropensityDIF(**alone).fit(data.assign(set=result.matching.subclass))
    )
    with pytest.raises(dw.DIFError, match=r"result\.task\('Email_Task'\)"):
        result.plot("item_curves")
    assert row(result, "single_level", item="Essay_Task").status == "ok"


def test_a_method_that_is_only_shown_for_comparison_may_fail(monkeypatch):
    result = propensity(samples.writing())

    def past_its_limit(*_):
        raise dw.MatchError("That needs too many distances.")

    monkeypatch.setattr(Matching, "of", past_its_limit)
    page = page_text(result.section("matching")._repr_mimebundle_()["text/html"])
    assert "The other method of matching is not shown beside it. That needs too many distances." in page
