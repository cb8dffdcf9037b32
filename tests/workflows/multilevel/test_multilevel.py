from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.stats.mixed import quadrature
from tests import designs, samples
from tests.helpers import assert_same_tests, multilevel, page_text, row


def simulated(seed=0, **settings):
    spec, data = designs.survey(np.random.default_rng(seed), **settings)
    return spec.fit(data)


@pytest.mark.parametrize(("factor", "shift"), [(1e5, 0), (1, 1e7), (1e-6, 0)])
def test_units_of_ability_change_only_its_coefficients(women, factor, shift):
    plain, moved = multilevel(women), multilevel(women.assign(age=women["age"] * factor + shift))
    assert_same_tests(plain, moved, ["statistic", "df", "p_value", "magnitude"])
    before, after = plain.models["nonuniform"].params, moved.models["nonuniform"].params
    assert after["ability:group"] == pytest.approx(before["ability:group"] / factor, rel=1e-4)
    assert after["group"] == pytest.approx(before["group"] - shift * before["ability:group"], rel=1e-4)


def test_row_order_changes_nothing(women):
    assert_same_tests(multilevel(women), multilevel(women.sample(frac=1, random_state=0)))


def test_swapping_the_groups_flips_the_signs(women):
    urban, rural = multilevel(women), multilevel(women, focal="N")
    assert rural.tests["estimate"].tolist() == pytest.approx((-urban.tests["estimate"]).tolist(), rel=1e-3, nan_ok=True)
    assert_same_tests(urban, rural, ["p_value", "se"])


def test_separation_is_named_and_never_no_dif(women):
    result = multilevel(women.assign(use=women["use"].mask(women["urban"] == "Y", "N")))
    verdict = result.verdicts.iloc[0]
    assert verdict["dif"] == "untestable"
    assert "Separation: every member of “urban = Y” gave the answer “N”" in verdict["reason"]
    assert not result.models["uniform"].converged
    assert result.models["uniform"].pvalues.isna().all()
    assert "ok" not in set(result.tests["status"])


def test_an_item_that_ability_predicts_perfectly_is_untestable(women):
    verdict = multilevel(women.assign(use=np.where(women["age"] > 0, "Y", "N"))).verdicts.iloc[0]
    assert (verdict["dif"], verdict["reason"][:10]) == ("untestable", "Separation")


def test_a_tiny_group_is_untestable(women):
    data = women.drop(women.query("urban == 'Y'").iloc[8::2].index)
    data = data.drop(data.query("urban == 'Y'").iloc[:-9].index)
    assert multilevel(data).verdicts["dif"][0] == "untestable"


@pytest.mark.parametrize("item", ["use", "score"])
def test_no_variance_between_clusters_gives_the_single_level_fit(women, item):
    block = women.iloc[:400].assign(score=np.random.default_rng(0).normal(size=400))
    copies = pd.concat(block.assign(district=copy) for copy in range(6))
    result = multilevel(copies, item=item, target="Y" if item == "use" else None, distinct_people=True)
    mixed, single = result.models["nonuniform"], result.models["single_level"]
    assert (mixed.singular, mixed.converged, mixed.cov_re.iloc[0, 0]) == (True, True, 0)
    assert mixed.llf == pytest.approx(single.llf)
    assert mixed.params.tolist() == pytest.approx(single.params.tolist(), rel=1e-5)
    assert mixed.r2_marginal == pytest.approx(single.r2_marginal, rel=0.01)
    assert "singular" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("columns", "changes", "message"),
    [
        ({"district": 1}, {}, "only one cluster"),
        ({}, {"cluster": "woman"}, "Every cluster in “woman” has one row"),
        ({"age": lambda data: data["age"].mask(data["urban"] == "Y", 1)}, {}, "constant in the group “urban = Y”"),
        ({}, {"covariates": ["woman"]}, "“woman” .* looks like an ID"),
        ({}, {"cluster_covariates": ["livch"]}, "varies within clusters"),
        ({"w": lambda data: data["age"] / 10}, {"weights": "w"}, "“w” has a negative weight"),
        (
            {"s": lambda data: data["district"]},
            {"strata": "s", "psu": "district"},
            "Every stratum in “s” has only one sampling unit",
        ),
    ],
)
def test_what_cannot_be_analysed_is_named(women, columns, changes, message):
    with pytest.raises(dw.DataError, match=message):
        multilevel(women.assign(**columns), **changes)


@pytest.mark.parametrize("count", [2, 3])
def test_few_clusters_get_a_caution_beside_the_verdict(women, count):
    verdict = multilevel(women.assign(district=women["district"] % count)).verdicts.iloc[0]
    assert f"rests on only {count} clusters" in verdict["reason"]
    assert verdict["dif"] != "none" or verdict["magnitude"] == "undetermined"


def test_groups_in_separate_clusters_are_compared_between_clusters():
    result = simulated(between=True, dif=1.0)
    assert result.verdicts["dif"][0] == "uniform"
    assert "this is a comparison between clusters" in result.verdicts["reason"][0]
    assert row(result, "calibrated").df == 27


def test_variation_over_clusters_is_measured_and_explained():
    rng = np.random.default_rng(0)
    spec, data = designs.survey(rng, kind="continuous", clusters=80, dif_spread=0.3)
    trait = rng.normal(size=80)[data["cluster"]]
    data = data.assign(trait=10 * trait, answer=data["answer"] + 0.4 * trait * data["group"])
    plain, explained = spec.fit(data), dw.MultilevelDIF(**spec.options(), cluster_covariates=["trait"]).fit(data)
    (contrast,) = plain.outcome.responses.groups.contrasts
    assert plain.outcome.clusters.gaps[contrast].variation.spread == pytest.approx(0.5, abs=0.08)
    assert np.corrcoef(plain.table("cluster_dif")["estimate"], trait[::200])[0, 1] > 0.65
    assert explained.outcome.clusters.gaps[contrast].variation.explained == pytest.approx(0.64, abs=0.12)
    assert explained.table("cluster_covariates")["estimate"][0] == pytest.approx(0.04, abs=0.008)


def test_several_groups_get_an_omnibus_test_and_adjusted_contrasts():
    spec, data = designs.survey(np.random.default_rng(0), kind="continuous", focal_groups=3)
    result = spec.fit(data.assign(answer=data["answer"] - 0.4 * (data["group"] == 2)))
    assert result.verdicts[["focal", "dif"]].to_numpy().tolist() == [[1, "none"], [2, "uniform"], [3, "none"]]
    assert row(result, "calibrated", focal="(all)").df == row(result, "multilevel", focal="(all)").df == 3
    contrast = row(result, "calibrated", focal=1)
    assert contrast.p_adjusted == pytest.approx(min(1, 6 * contrast.p_value))


def test_the_scale_of_survey_weights_changes_nothing():
    spec, data = designs.survey(np.random.default_rng(0), weighted=True)
    assert_same_tests(spec.fit(data), spec.fit(data.assign(weight=data["weight"] * 1000)))


def test_dif_at_one_step_of_a_scale_is_a_caution():
    spec, data = designs.survey(np.random.default_rng(0), kind="ordinal")
    moved = (data["group"] == 1) & (data["answer"] == 3) & (data.index % 2 == 0)
    assert "not proportional" in " ".join(spec.fit(data.assign(answer=data["answer"] + moved)).notes)
    assert "not proportional" not in " ".join(spec.fit(data).notes)


def test_a_covariate_that_repeats_ability_is_set_aside(women):
    result = multilevel(women.assign(months=women["age"] * 12), covariates=["months"])
    assert "“months” was set aside: it is collinear" in result.notes[-1]
    assert_same_tests(result, dw.MultilevelDIF(**samples.CONTRACEPTION).fit(women))


def test_a_few_stray_rows_do_not_turn_a_comparison_between_clusters_into_one_within():
    spec, data = designs.survey(np.random.default_rng(0), clusters=60, size=50, between=True, dif=-1)
    data.loc[[0, 100, 200], "group"] = 1
    assert spec.fit(data).verdicts["dif"][0] == "uniform"


def test_weights_do_not_make_a_comparison_between_clusters_forget_them():
    spec, data = designs.survey(np.random.default_rng(0), clusters=20, between=True)
    weighted = row(replace(spec, weights="w").fit(data.assign(w=1)), "calibrated")
    assert (weighted.se, weighted.df) == (pytest.approx(row(spec.fit(data), "calibrated").se, rel=0.3), 18)


def test_a_survey_of_households_is_not_inflated_by_their_fixed_effects():
    spec, data = designs.survey(np.random.default_rng(0), clusters=6000, size=2, dif=-0.4, psu="cluster")
    result = spec.fit(data)
    assert row(result, "survey").estimate < -0.65
    assert row(result, "calibrated").ci_low < -0.4 < row(result, "calibrated").ci_high


def test_a_covariate_level_with_one_answer_is_dropped_and_counted(women):
    rare = women.index.isin(women.query("use == 'N'").index[:5])
    result = multilevel(women.assign(livch=women["livch"].mask(rare, "unknown")), covariates=["livch"])
    assert_same_tests(result, multilevel(women[~rare], covariates=["livch"]))
    assert "“livch”" in result.sample["reason"][1]


def test_a_focal_group_that_is_too_small_does_not_stop_the_others():
    spec, data = designs.survey(np.random.default_rng(0), dif=-0.6)
    data.loc[:8, "group"] = 2
    both = replace(spec, focal=[1, 2]).fit(data)
    assert both.verdicts["dif"].tolist() == ["uniform", "untestable"]
    assert "Only 9 members of “group = 2”" in both.verdicts["reason"][1]
    alone = row(replace(spec, reference=0).fit(data), "calibrated")
    assert row(both, "calibrated", focal=1).estimate == pytest.approx(alone.estimate, rel=1e-3)


def test_a_focal_group_that_lives_apart_is_compared_between_clusters():
    spec, data = designs.survey(np.random.default_rng(0), clusters=40, dif=-0.6)
    apart = data["cluster"] < 10
    data = data[~apart | (data["group"] == 0)].assign(group=data["group"].mask(apart, 2))
    result = replace(spec, focal=[1, 2]).fit(data)
    assert result.verdicts["dif"].tolist() == ["uniform", "none"]
    assert result.tests.query("method == 'calibrated' and effect == 'uniform'")["df"].tolist() == [29, 37]
    assert "No cluster holds both “group = 2” and “group = 0”" in result.notes[0]
    assert "group[2]" in result.models["uniform"].params
    assert set(result.table("cluster_dif")["focal"]) == {1}


def test_the_chart_of_each_clusters_gap_names_the_focal_groups():
    result = simulated(clusters=8, size=300, focal_groups=2)
    layers = result.plot("cluster_dif").to_dict()["datasets"].values()
    assert {"3: group = 1", "3: group = 2"} <= {point.get("cluster") for points in layers for point in points}


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{}, {"count": 1500, "size": 2}, {"cuts": (0, 1)}])
def test_a_rare_answer_in_households_shows_its_dif(settings, tmp_path):
    """Laplace's approximation puts the SDs at 6 logits or more here, and the gap's standard error near 2."""
    spec, data = designs.households(np.random.default_rng(3), dif=1.0, **settings)
    result = spec.fit(data)
    gap = row(result, "calibrated")
    assert result.verdicts["dif"].item() == "uniform"
    assert gap.se < 0.35
    assert gap.ci_low < 1 < gap.ci_high
    assert not result.outcome.clusters.varies
    assert any("adaptive quadrature" in note for note in result.notes)
    assert "fitted by adaptive Gauss-Hermite quadrature" in page_text(
        result.to_report(tmp_path / "r.html").read_text(encoding="utf-8")
    )


@pytest.mark.slow
def test_households_that_differ_widely_get_a_finer_rule():
    """With seven points the SD swings between 4.8 and 9.5."""
    spec, data = designs.households(np.random.default_rng(1), 1000, 2, level=-5, spread=4, dif=1)
    finding = spec.fit(data).outcome.findings[0]
    assert finding.calibration.curve.spread == pytest.approx(4, abs=1)
    assert finding.gaps["average"].estimate == pytest.approx(1, abs=0.4)
    observed = data.groupby("group")["answer"].mean().diff().iloc[1]
    assert finding.in_answers(finding.gaps["average"]).estimate == pytest.approx(observed, abs=0.01)


def test_pairs_are_never_chosen_by_their_answers(monkeypatch):
    """A mixed model of the pairs that disagree would give an odds ratio in the millions."""
    monkeypatch.setattr(quadrature, "MAX_ROUNDS", 1)
    spec, data = designs.households(np.random.default_rng(1), 1000, 2, dif=1)
    assert spec.fit(data).verdicts["dif"].item() == "untestable"


@pytest.mark.slow
def test_many_groups_in_households_are_each_compared_with_the_reference():
    """Together they have too many random terms for quadrature."""
    rng = np.random.default_rng(3)
    spec, data = designs.households(rng, 1200, 4, level=-4, dif=1.2)
    data["group"] *= rng.integers(1, 4, len(data))
    result = replace(spec, focal=[1, 2, 3]).fit(data)
    assert result.verdicts["dif"].tolist() == ["uniform"] * 3
    assert any("adaptive quadrature" in note for note in result.notes)


def test_ordinary_clusters_need_no_quadrature(women):
    assert not any("quadrature" in note for note in multilevel(women).notes)
