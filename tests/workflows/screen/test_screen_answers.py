"""A screen tests, sizes and describes the answers that people gave."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import dif_widgets as dw
from tests.benchmarks import planted_dif
from tests.benchmarks.screen_rates import Design
from tests.designs import quiz
from tests.helpers import row

SCALE = ["N1", "N2", "N3", "N4", "N5"]


def flagged(result):
    return result.verdicts.query("dif in ('uniform', 'nonuniform')")["item"].tolist()


def verdict(result, item):
    return result.verdicts.set_index("item").loc[item]


def text_of(result, *sections):
    return " ".join(json.dumps(result.section(name).to_json(), ensure_ascii=False) for name in sections)


def screened(data, **options):
    return dw.ItemScreen(items=data.filter(regex="^Q").columns, group="group", focal=1, **options).fit(data)


def ratings(moves, people=4000):
    """On the first of ten ratings from 0 to 4, the focal group's steps move by `moves`."""
    rng = np.random.default_rng(0)
    group, cuts = rng.integers(2, size=people), np.tile([2.4, 0.8, -0.8, -2.4], (people, 10, 1))
    cuts[:, 0] += np.outer(group, moves)
    level = 1.6 * rng.normal(-0.3 * group)[:, None] + rng.logistic(size=(people, 10))
    return pd.DataFrame((level[:, :, None] + cuts > 0).sum(axis=2)).add_prefix("Q").assign(group=group)


@pytest.mark.slow
@pytest.mark.parametrize("test", ["Verbal aggression", "Depression (CES-D), ratings"])
def test_dif_planted_in_real_answers_is_found_as_often_as_by_mantel_haenszel(test):
    found = planted_dif.rates(planted_dif.public_tests()[test], runs=25)
    assert found["found"]["calibrated"] >= found["found"]["mh"] - 0.08 > 0.2
    assert found["false"]["calibrated"] <= 0.015


@pytest.mark.slow
@pytest.mark.parametrize("guessing", [0, 0.25])
def test_delta_is_mantel_haenszels_delta(guessing):
    spec, data = quiz(np.random.default_rng(0), 30_000, gap=0, dif=[-1.2, 0.8], guessing=guessing, purify=True)
    result = spec.fit(data)
    sizes = result.tests.query("effect == 'uniform'").pivot(index="item", columns="method", values="effect_size")
    assert result.table("measurement")["guessing"][0] == bool(guessing)
    assert sizes["calibrated"].tolist() == pytest.approx(sizes["mh"].tolist(), abs=0.12)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("design", "options"),
    [
        (Design(1500, 6, 1), {"anchor": ["Q3", "Q4", "Q5"]}),
        (Design(1500, 6, 0, schools=0.4), {"cluster": "school", "anchor": ["Q2", "Q3", "Q4", "Q5"]}),
        (Design(800, 6, 0, answers="graded"), {"rating_model": "graded", "anchor": ["Q2", "Q3", "Q4", "Q5"]}),
    ],
    ids=["binary", "clusters", "ratings"],
)
def test_the_intervals_cover_the_truth(design, options):
    """With errors 15% too small, these 90% intervals would cover 84%, and the scaled errors spread by 1.18."""
    errors = []
    for rng in np.random.default_rng(0).spawn(80):
        tests = screened(design.draw(rng), methods=[], guessing=False, alpha=0.1, **options).tests
        tests = tests.query("effect != 'steps'")
        truth = design.dif * ((tests["effect"] == "uniform") & (tests["item"].str[1:].astype(int) < design.biased))
        errors += list(stats.norm.ppf(0.95) * (tests["estimate"] - truth) / (tests["ci_high"] - tests["estimate"]))
    assert np.mean(np.abs(errors) < stats.norm.ppf(0.95)) > 0.87
    assert 0.88 < np.sqrt(np.mean(np.square(errors))) < 1.08


def test_a_self_report_has_no_guessing_and_its_curves_run_the_way_of_the_odds_ratios():
    data = dw.datasets.verbal_aggression()
    result = dw.ItemScreen(items=data.columns[1:], group="Gender", focal="M").fit(data)
    (model,) = result.outcome.fitted.values()
    assert not model.comparison.guessing
    assert "guess on this test" not in text_of(result, "agreement")
    deltas, p_values = result.tests.query("method == 'mh'")[["effect_size", "p_value"]].to_numpy().T
    assert (p_values < 0.05).sum() > 3
    for place in np.flatnonzero(p_values < 0.05):
        women, men = (own for _, own in model.item_curves(place).groupby("group"))
        middle = np.linspace(-1, 1, 9)
        gap = np.interp(middle, men["ability"], men["expected"]) - np.interp(
            middle, women["ability"], women["expected"]
        )
        assert gap.mean() * deltas[place] > 0


@pytest.mark.slow
def test_a_given_model_is_never_overruled():
    credit = Design(6000, 8, 0, answers="partial credit").draw(np.random.default_rng(0))
    assert set(screened(credit, rating_model="graded").table("item_parameters")["model"]) == {"graded"}
    for answers, guessing in (("guessing", False), ("binary", True)):
        result = screened(Design(5000, 20, answers=answers).draw(np.random.default_rng(0)), guessing=guessing)
        assert result.table("measurement")["guessing"][0] == guessing
        assert "guessing, as chosen" in text_of(result, "paper")
    with pytest.raises(dw.DataError, match="right or wrong, and there are none"):
        screened(credit, guessing=True)


@pytest.mark.parametrize(("version", "model"), [(1, None), (2, None), (3, "graded")])
def test_graded_in_an_earlier_file_meant_that_the_data_choose(tmp_path, version, model):
    file = dw.ItemScreen(items=SCALE, group="g", focal=1, rating_model="graded").save(tmp_path / "spec.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"version": version}))
    assert dw.load_spec(file).rating_model == model


@pytest.mark.slow
def test_steps_that_cancel_are_flagged_and_sized_in_delta():
    result = screened(ratings([-0.75, 0.75, -0.75, 0.75]))
    assert flagged(result) == ["Q0"]
    assert verdict(result, "Q0")[["dif", "magnitude", "favours"]].tolist() == ["nonuniform", "large", "mixed"]
    steps = result.table("steps").query("item == 'Q0'")
    assert steps["step"].tolist() == ["“1” or higher", "“2” or higher", "“3” or higher", "“4”"]
    assert steps["estimate"].tolist() == pytest.approx(2.35 * np.array([-0.75, 0.75, -0.75, 0.75]), abs=0.45)
    assert abs(row(result, "calibrated", item="Q0").effect_size) < 0.1
    assert (row(result, "calibrated", "steps", item="Q0").df, result.table("review")["measure"][0]) == (3, "ets_delta")
    assert "at each step of its scale" in text_of(result, "items")


@pytest.mark.slow
def test_a_gap_in_the_top_step_is_named():
    result = screened(ratings([0, 0, 0, -1.2]))
    assert result.table("review")["scores_lower"].tolist() == ["group = 1, less often “4”"]
    assert result.plot("item_steps", item="Q0").to_dict()["layer"]


@pytest.mark.slow
def test_gaps_are_ranked_by_harm_and_drawn_where_the_people_are():
    rng = np.random.default_rng(0)
    group = rng.random(60_000) < 0.15
    ability, difficulties = rng.normal(-1.5 * group, 1 - 0.3 * group), np.r_[1, -1.5, np.linspace(-2, 1, 14)]
    level = 1.5 * (ability[:, None] - difficulties) + np.outer(group, [-1.3, -0.7, *[0] * 14])
    result = screened(
        pd.DataFrame(1 * (rng.random(level.shape) < expit(level))).add_prefix("Q").assign(group=group * 1)
    )
    review = result.table("review")
    assert review["item"].tolist() == ["Q1", "Q0"]
    assert review["size"][0] < review["size"][1]
    lost = (expit(level + np.outer(group, [1.3, 0.7, *[0] * 14])) - expit(level))[group].mean(axis=0)
    assert review["harm"].tolist() == pytest.approx(lost[[1, 0]], abs=0.02)  # three standard errors
    (model,) = result.outcome.fitted.values()
    ranges = model.item_curves(0).groupby("group")["ability"].agg(["min", "max"])
    assert ranges["max"][1] < 0.3 < 1.5 < ranges["max"][0]


def test_odds_that_change_where_nobody_answers_right_are_no_large_gap():
    """Among the weakest fifth the focal group's odds are over twice as high, and its chance is still about 1%."""
    rng = np.random.default_rng(0)
    group, ability = rng.integers(2, size=60_000), rng.normal(size=60_000)
    level = 1.5 * (ability[:, None] - np.linspace(-1.5, 1.5, 15))
    level[:, 0] = 2.5 * (ability - 1) - 0.4 * group * (ability - 1)
    data = pd.DataFrame(1 * (rng.random(level.shape) < expit(level))).add_prefix("Q")
    result = screened(data.assign(group=group), methods=[])
    assert row(result, "calibrated", "nonuniform", item="Q0").p_adjusted < 0.001
    assert flagged(result) == []


def test_a_weak_item_is_tested():
    spec, data = quiz(np.random.default_rng(0), items=12)
    data["Q1"] = 1 * (np.random.default_rng(1).random(len(data)) < expit(0.1 * data["Q2"] - 0.8 * data["group"]))
    result = spec.fit(data)
    assert flagged(result) == ["Q1"]
    assert row(result, "calibrated", item="Q1").estimate == pytest.approx(-0.8, abs=0.15)
    assert "only weakly related to the rest: “Q1”" in " ".join(result.notes)


def test_an_audit_reads_an_item_the_same_way_in_every_grouping():
    """The two halves are worded opposite ways, and which is the stronger depends on who is compared."""
    rng = np.random.default_rng(0)
    site, ability = np.arange(3000) % 2, rng.normal(size=3000)
    slopes = np.where(site[:, None], [2, 2, 2, -1, -1, -1], [1, 1, 1, -1.6, -1.6, -1.6])
    data = pd.DataFrame(np.digitize(slopes * ability[:, None] + rng.logistic(size=slopes.shape), [-1, 1])).add_prefix(
        "Q"
    )
    groupings = {name: np.where(site == at, rng.choice(["a", "b"], 3000), None) for at, name in enumerate("xy")}
    alone = [dw.ItemScreen(items=data.columns, group=name, focal="a").fit(data.assign(**groupings)) for name in "xy"]
    assert alone[0].outcome.reversed_items != alone[1].outcome.reversed_items
    audit = dw.ItemScreen(items=data.columns, group=["x", "y"]).fit(data.assign(**groupings))
    assert {part.reversed_items for part in audit.outcome.parts.values()} == {frozenset({"Q3", "Q4", "Q5"})}


@pytest.mark.slow
@pytest.mark.parametrize("blanks", ["missing", "wrong"])
def test_a_verdict_that_turns_on_blanks_is_inconclusive(blanks):
    data = Design(4000, 18, 2, dif=-1, skips_if_wrong=0.5).draw(np.random.default_rng(0))
    result = screened(data, blanks=blanks)
    skipping = result.table("skipping").set_index("item")
    assert flagged(result) == ["Q1"]
    assert skipping.index.tolist() == [f"Q{place}" for place in range(0, 18, 3)]
    assert skipping["differs"].all()
    assert set(result.verdicts.query("dif == 'inconclusive'")["item"]) == set(skipping.index)
    assert "flagged if blanks are left out, but not if they count as wrong" in verdict(result, "Q3")["reason"]
    assert "blank more often than equally able people in “group = 0”" in " ".join(str(result).split())


def test_skipping_that_follows_only_ability_changes_no_verdict():
    result = screened(Design(6000, 15, 2, skipped=0.1).draw(np.random.default_rng(0)))
    assert (len(result.table("skipping")), result.table("skipping")["differs"].sum()) == (15, 0)
    assert flagged(result) == ["Q0", "Q1"]


@pytest.mark.slow
@pytest.mark.parametrize("group", ["gender", ["gender"]])
def test_a_reversed_item_is_described_by_the_answers_given(group):
    data = dw.datasets.neuroticism_scale()
    data[SCALE[:4]] = 7 - data[SCALE[:4]]  # N5 now runs against the rest, and women still answer it higher
    focal = "Women" if group == "gender" else {"gender": "Women"}
    result = dw.ItemScreen(items=SCALE, group=group, focal=focal).fit(data)
    assert verdict(result, "N5")["favours"] == "reference"  # in the total
    assert result.table("review")["scores_lower"].tolist() == ["lower answers for Men"]
    assert "The average person in “Women” answers 0.6" in text_of(result, "items")
    assert "points higher on it" in text_of(result, "items")
    (model,) = next(iter(result.outcome.parts.values())).fitted.values()
    seen = model.observed(4)
    means = (seen["observed"] * seen["people"]).groupby(seen["group"]).sum() / seen.groupby("group")["people"].sum()
    assert means.tolist() == pytest.approx(data.groupby("gender")["N5"].mean()[["Men", "Women"]].tolist(), abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("group", ["group", ["group"]])
def test_a_fail_as_the_answer_of_interest_is_named(group):
    spec, data = quiz(np.random.default_rng(0), items=10, dif=[-1])
    data[list(spec.items)] = np.where(data[list(spec.items)], "Pass", "Fail")
    result = replace(spec, target="Fail", group=group, focal=1 if group == "group" else {"group": 1}).fit(data)
    assert result.table("review")["scores_lower"].tolist() == ["more “Fail” for group = 1"]
    assert not [phrase for phrase in ("scores lower", "costs", "gives a person") if phrase in str(result)]


def test_an_undecided_item_is_not_said_to_have_no_difference():
    spec, data = quiz(np.random.default_rng(0), 600)
    result = replace(spec, p_adjust="none").fit(data)
    reasons = result.verdicts.query("dif == 'none' and magnitude == 'undetermined'")["reason"]
    assert len(reasons) > 10
    assert reasons.str.startswith("Undecided").all()
    said = f"{result} {text_of(result, 'items', 'agreement', 'tests')}"
    assert not [
        phrase for phrase in (" adjusted p", "(adjusted p", "Adj. p", "after adjustment", "too few") if phrase in said
    ]


@pytest.mark.parametrize(("rule", "adjusted"), [("ets", False), ("mh", True)])
def test_under_another_rule_an_item_has_that_rules_figures(rule, adjusted):
    spec, data = quiz(np.random.default_rng(0), dif=[-0.9], rule=rule)
    result = spec.fit(data)
    size = abs(row(result, "mh", item="Q1").effect_size)
    assert f"By “Mantel-Haenszel”, the gap is {size:.2f} delta" in text_of(result, "items")
    assert ("adjusted p" in verdict(result, "Q1")["reason"]) == adjusted


@pytest.mark.slow
def test_the_first_page_says_where_a_classical_method_clearly_disagrees():
    many, few = (quiz(np.random.default_rng(0), 8000, gap=0, dif=[-1.5] * count) for count in (8, 1))
    assert "Mantel-Haenszel flags" in " ".join(str(many[0].fit(many[1])).split())
    assert "Other methods" not in str(few[0].fit(few[1]))


@pytest.mark.slow
def test_the_methods_paragraph_names_what_was_done_to_ratings():
    data = dw.datasets.neuroticism_scale()
    noise = np.random.default_rng(0).normal(size=(2, len(data)))
    data = data.assign(worry=data["N1"].fillna(3) + noise[0], idle=noise[1])
    options = {"items": SCALE[1:], "group": "gender", "focal": "Women", "methods": ["mh", "logistic", "irt_lr"]}
    paper = text_of(dw.ItemScreen(**options).fit(data), "paper")
    for phrase in ("Mantel's test", "cumulative logit", "IRT methods used the graded", "adapted from robust scaling"):
        assert phrase in paper
    assert not [phrase for phrase in ("2PL", "Holland & Thayer", "Swaminathan") if phrase in paper]
    paper = text_of(dw.ItemScreen(ability=["worry", "idle"], **options).fit(data), "paper")
    assert "“idle” took no part. The groups were anchored on “worry”." in paper


def test_a_method_past_its_limit_leaves_the_rest(monkeypatch):
    monkeypatch.setattr("dif_widgets.workflows.models.crossed.MAX_KEPT_EFFECTS", 10)
    spec, data = quiz(np.random.default_rng(0), 1500, dif=[-1], methods=["mh", "crossed"])
    result = spec.fit(data)
    assert flagged(result) == ["Q1"]
    assert set(result.tests.query("method == 'crossed'")["status"]) == {"untestable"}
    assert "No item could be tested by “Random items”" in " ".join(result.notes)
    with pytest.raises(dw.DataError, match="Choose another `rule`"):
        replace(spec, rule="crossed").fit(data)
