"""The rater workflow, on data whose truth is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from tests import designs
from tests.cases import case
from tests.helpers import assert_same_tests, page_text, pdf_pages


def panel(seed=0, **settings):
    return designs.panel(np.random.default_rng(seed), **{"people": 1500, "raters": 8} | settings)


def flagged(result):
    return result.verdicts.loc[result.verdicts["dif"].isin(["uniform", "nonuniform"]), "item"].tolist()


def test_the_example_finds_the_biased_marker_and_not_the_cautious_one():
    result = case("raters")
    raters, gaps = (result.table(name).set_index("rater") for name in ("raters", "gaps"))
    assert flagged(result) == ["Marker 05"]
    assert gaps.at["Marker 05", "ci_low"] < -2 < gaps.at["Marker 05", "ci_high"]
    assert raters.at["Marker 09", "scale_use"] == pytest.approx(0.5, abs=0.05)
    assert raters["agreement"].idxmin() == "Marker 09"
    assert result.outcome.variation.gaps_vary.p_value < 0.001
    assert result.verdicts["magnitude"].eq("negligible").sum() == 11


@pytest.mark.parametrize(
    "settings",
    [
        {"scale_spread": 0.5},
        {"shape": "ceiling", "severity": 0.8},
        {"shape": "ordinal"},
        {"shape": "binary", "people": 6000},
        {"shape": "skewed", "sorting": 2},
        {"tasks": 3},
        {"allocation": "schools"},
    ],
    ids=str,
)
def test_only_the_biased_rater_is_flagged(settings):
    spec, data = panel(**{"people": 4000, "studied": 1, "dif": -0.6} | settings)
    result = spec.fit(data)
    assert flagged(result) == ["0"]
    assert result.verdicts["favours"][0] == "reference"


def test_a_gap_that_changes_with_quality_is_nonuniform():
    spec, data = panel(raters=4, marks_each=4, studied=1, tilt=-0.5)
    verdicts = spec.fit(data).verdicts
    assert verdicts["dif"].tolist() == ["nonuniform", "none", "none", "none"]


@pytest.mark.slow
def test_tests_hold_their_level_where_scripts_are_handed_out_by_school():
    tests = pd.concat(spec.fit(data).tests for spec, data in (panel(seed, allocation="schools") for seed in range(25)))
    assert 0.01 < (tests.query("effect == 'uniform'")["p_value"] < 0.05).mean() < 0.11


def test_a_school_whose_scripts_vary_more_in_one_group_is_no_change_in_slope():
    spec, data = designs.panel(np.random.default_rng(1).spawn(29)[-1], allocation="schools", dif=-0.6)
    assert "nonuniform" not in spec.fit(data).verdicts["dif"].tolist()  # by the marginal likelihood alone, z = 5.2


def test_few_marks_leave_the_verdict_undetermined():
    spec, data = panel(people=110, dif=-0.4, raters=10)
    verdicts = spec.fit(data).verdicts
    assert set(verdicts["magnitude"]) == {"undetermined"}
    assert "at least 10 are needed" in " ".join(verdicts["reason"][verdicts["dif"] == "untestable"])


def test_pools_are_named_and_compared_apart():
    spec, data = panel(people=3000, pools=2, studied=1, dif=-0.7)
    result = spec.fit(data.assign(mark=data["mark"] + (data["rater"] % 2) * (2 + data["group"])))
    assert flagged(result) == ["0"]
    assert result.table("pools")["Raters"].tolist() == ["0, 2, 4 and 6", "1, 3, 5 and 7"]
    assert result.table("raters").groupby("pool")["severity"].mean().tolist() == pytest.approx([0, 0])
    assert "2 pools that share no scripts" in result.notes[0]


@pytest.mark.parametrize(("raters", "studied"), [(2, 1), (8, 4)])
def test_an_even_split_blames_nobody(raters, studied):
    spec, data = panel(people=4000, raters=raters, studied=studied, dif=-0.7, gap=0.3)
    verdicts = spec.fit(data).verdicts
    assert set(verdicts["dif"]) == {"inconclusive"}
    assert "no clear majority" in verdicts["reason"][0]


def test_a_shared_bias_is_invisible_and_the_report_says_so():
    spec, data = panel(studied=8, dif=-0.7)
    result = spec.fit(data)
    assert flagged(result) == []
    assert "propensity workflow" in " ".join(repr(result).split())


@pytest.mark.slow
def test_tasks_may_be_rows_or_columns_and_on_different_scales():
    spec, data = panel(tasks=2, dif=-0.6)
    result = spec.fit(data)
    wide = data.pivot(index=["person", "group", "rater"], columns="task", values="mark").add_prefix("t").reset_index()
    by_columns = replace(spec, score=["t0", "t1"], task=None)
    assert_same_tests(result, by_columns.fit(wide))
    assert_same_tests(result, by_columns.fit(wide.assign(t1=5 * wide["t1"] + 30)), ["statistic", "effect_size"])
    with_constant = replace(by_columns, score=["t0", "t1", "t2"]).fit(wide.assign(t2=1.0))
    assert with_constant.verdicts["magnitude"].tolist() == result.verdicts["magnitude"].tolist()


def test_raters_who_share_people_but_no_scripts_are_compared_across_tasks():
    spec, data = panel(people=4000, tasks=2, studied=1, dif=-0.7)
    data = data[data.groupby(["person", "task"]).cumcount() == data["task"]]
    result = spec.fit(data.assign(mark=data["mark"] - data["group"] * data["task"]))
    assert flagged(result) == ["0"]
    assert "other tasks" in result.notes[0]


def test_the_order_and_repeats_of_rows_and_scripts_marked_once_change_no_verdict():
    spec, data = panel(dif=-0.6)
    result = spec.fit(data)
    doubled = spec.fit(pd.concat([data, data]).sample(frac=1, random_state=0))
    assert_same_tests(result, doubled)
    assert doubled.sample["dropped"].sum() == len(data)
    lone = data.query("rater == 5").assign(
        person=lambda rows: -1 - rows["person"], mark=lambda rows: rows["mark"] + rows["group"]
    )
    assert_same_tests(result, spec.fit(pd.concat([data, lone])), ["estimate", "se"])


@pytest.mark.slow
def test_marks_in_words():
    spec, data = panel(shape="ordinal")
    words = np.array(["U", "D", "C", "B", "A"])
    assert_same_tests(spec.fit(data), replace(spec, order=words).fit(data.assign(mark=words[data["mark"]])))
    passed = data["mark"] > 1
    in_words = replace(spec, target="pass").fit(data.assign(mark=np.where(passed, "pass", "fail")))
    assert_same_tests(spec.fit(data.assign(mark=passed * 1)), in_words)


def test_a_rater_who_gives_one_mark_or_marks_backwards_spoils_no_other_verdict():
    spec, data = panel(people=3000, studied=1, dif=-0.7)
    result = spec.fit(
        data.assign(mark=data["mark"].mask(data["rater"] == 6, -data["mark"]).mask(data["rater"] == 7, 0))
    )
    assert flagged(result) == ["0"]
    assert "same mark" in result.verdicts["reason"][7]
    assert "other way round" in result.section("marking").blocks[-1].points[0]


@pytest.mark.parametrize(
    ("change", "field", "message"),
    [
        (lambda data: data.drop_duplicates("person"), "person", "one rater only"),
        (lambda data: data.assign(group=np.arange(len(data)) % 2), "person", "rows 1 and 2 are one person"),
        (lambda data: pd.concat([data, data.assign(mark=data["mark"] + 1)]), "task", "different tasks"),
        (lambda data: data.assign(rater="A"), "rater", "no raters to compare"),
        (lambda data: data.assign(mark=3), "score", "do not vary"),
    ],
)
def test_data_that_cannot_answer_are_refused(change, field, message):
    spec, data = panel(people=200)
    with pytest.raises(dw.DataError, match=message) as caught:
        spec.fit(change(data))
    assert caught.value.field == field


def test_a_rater_of_a_few_people_is_not_described():
    spec, data = panel()
    raters = spec.fit(data.assign(rater=data["rater"].mask(data.index == 0, 8))).table("raters")
    assert raters.iloc[8]["severity":"distance"].isna().all()


@pytest.mark.parametrize("stage", ["crossed models", "each rater"])
def test_progress_can_stop_the_work(stage):
    def progress(now):
        if stage in now:
            raise KeyboardInterrupt

    spec, data = panel(people=300)
    with pytest.raises(KeyboardInterrupt):
        spec.fit(data, progress)


@pytest.mark.slow
def test_stakeholders_see_codes_everywhere(tmp_path):
    spec, data = panel(people=3000, pools=2, studied=1, dif=-0.7)
    data = data.assign(rater=[f"Staff{number}" for number in data["rater"]])
    result = spec.fit(data)
    codes = result.table("raters").set_index("rater")["code"]
    assert "Staff0" in result.to_report(tmp_path / "analyst.html").read_text(encoding="utf-8")
    brief = result.to_report(tmp_path / "brief.html", audience="stakeholder", decisions={"Staff1": "keep"})
    html = brief.read_text(encoding="utf-8")
    pdf = " ".join(pdf_pages(result.to_report(tmp_path / "brief.pdf", audience="stakeholder")))
    assert "Staff" not in html + pdf
    assert all(code in page_text(html) for code in codes)
    assert codes["Staff0"] in pdf
    assert codes.is_unique
    assert not codes.is_monotonic_increasing
    regrouped = spec.fit(data.assign(group=data["person"] % 2).iloc[::-1])
    assert regrouped.table("raters")["code"].tolist() == codes.tolist()


@pytest.mark.slow
def test_an_audit_of_raters_counts_people_and_keeps_their_codes(tmp_path):
    spec, data = panel(people=3000, studied=1, dif=-0.7)
    related = np.where(data["person"] % 5 == 0, 1 - data["group"], data["group"])
    data = data.assign(rater=[f"Staff{number}" for number in data["rater"]], related=related)
    result = replace(spec, group=["group", "related"], focal=None).fit(data)
    assert set(flagged(result)) == {"Staff0"}
    assert "Staff0" in result.to_report(tmp_path / "analyst.html").read_text(encoding="utf-8")
    html = result.to_report(tmp_path / "brief.html", audience="stakeholder").read_text(encoding="utf-8")
    assert "Staff" not in html
    for said in (spec.fit(data).table("raters")["code"][0], "3,000 people", "propensity workflow", "carries the gap"):
        assert said in page_text(html)


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{}, {"shape": "ordinal"}, {"tasks": 2}], ids=str)
def test_the_power_curve_copies_the_users_panel(settings):
    spec, data = panel(**settings)
    result = spec.fit(data)
    study = dw.simulate(result, runs=3, n_jobs=1)
    assert study.summary["flagged"].iloc[[0, -1]].tolist() == [0, 1]
    margins = (study.runs["ci_high"] - study.runs["ci_low"])[study.runs["condition"] == 0] / 2
    assert margins.mean() == pytest.approx(1.96 * result.tests["se"][::2].median(), rel=0.2)
    larger = dw.simulate(result, runs=3, n_jobs=1, people=6000, dif=-0.4).runs
    assert larger["estimate"].mean() == pytest.approx(-0.4, abs=0.08)
