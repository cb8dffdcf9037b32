"""Every group against what the groups agree on, how far apart groups are, and what is left without a majority."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.present.document.blocks import Figure
from dif_widgets.present.document.tables import Table
from dif_widgets.present.outlines import outline_of
from dif_widgets.workflows.screen.calibrated import distances
from tests.benchmarks.many_groups import Design
from tests.helpers import paper_parts

ITEMS = [f"q{number}" for number in range(20)]


@cache
def drawn(sizes=(1500, 900, 900, 900, 900), seed=0, **settings):
    return Design(sizes, **{"biased": 1, "dif": 1.2} | settings).draw(np.random.default_rng(seed))


def fit(data, **options):
    return dw.ItemScreen(**{"items": ITEMS, "group": "group", "compare": "all"} | options).fit(data)


@cache
def five():
    return fit(drawn()[0])


def flagged(result):
    rows = result.verdicts.query("dif in ('uniform', 'nonuniform')")
    return set(zip(rows["focal"], rows["item"], strict=True))


def cells(bad):
    return {(f"g{group:02}", f"q{item}") for group, item in np.argwhere(bad)}


def said(result, *sections):
    blocks = [block for name in sections for block in result.section(name).blocks]
    return " ".join(
        block.caption if isinstance(block, Figure) else str(block.to_json() if isinstance(block, Table) else block)
        for block in blocks
    )


def test_the_largest_groups_odd_item_is_not_charged_to_the_others():
    data, bad, _ = drawn()
    assert flagged(five()) == cells(bad)
    assert len(five().verdicts) == bad.size
    (odd,) = np.flatnonzero(bad[0])
    against_largest = dw.ItemScreen(items=ITEMS, group=["group"], methods=[]).fit(data)
    assert sum(item == f"q{odd}" for _, item in flagged(against_largest)) >= 3


def test_neither_the_order_of_the_rows_nor_the_groups_names_matter():
    data = drawn()[0].sample(frac=1, random_state=0)
    names = {f"g{code:02}": f"h{9 - code}" for code in range(5)}
    other = fit(data.assign(group=data["group"].map(names))).tests.set_index(["item", "focal", "effect"])
    own = five().tests.assign(focal=lambda rows: rows["focal"].map(names)).set_index(other.index.names)
    pd.testing.assert_frame_equal(
        own[["estimate", "se"]].sort_index(), other[["estimate", "se"]].sort_index(), atol=1e-3
    )


def test_of_two_groups_each_is_set_against_the_other():
    data = drawn((1200, 800), one_sided=True)[0]
    both = fit(data).tests.query("effect == 'uniform'").pivot(index="item", columns="focal")
    plain = fit(data, compare="reference", focal="g01", methods=[]).tests.query("effect == 'uniform'").set_index("item")
    for level, sign in (("g00", -1), ("g01", 1)):
        np.testing.assert_allclose(sign * both["estimate", level][ITEMS], plain["estimate"], atol=0.05)
        np.testing.assert_allclose(both["se", level][ITEMS], plain["se"], rtol=0.15)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sizes", "settings"), [((600,) * 3, {}), ((4000, 200, 200, 200), {}), ((900,) * 4, {"schools": 0.4})]
)
def test_errors_are_honest(sizes, settings):
    design, z_values, covered = Design(sizes, biased=0, **settings), [], []
    for data, _, truth in map(design.draw, np.random.default_rng(1).spawn(15)):
        result = design.fit(data, compare="all")
        z_values += result.tests.eval("estimate / se").tolist()
        means = result.outcome.distances.means
        covered += ((means["ci_low"] < truth - truth.mean()) & (truth - truth.mean() < means["ci_high"])).tolist()
    assert 0.88 < np.std(z_values) < 1.08
    assert np.mean(covered) > 0.87


@pytest.mark.slow
def test_a_small_group_gains_precision_and_pooling_clears_nothing():
    data = drawn((300,) * 8)[0]
    together, apart = fit(data), dw.ItemScreen(items=ITEMS, group=["group"], methods=[]).fit(data)
    assert together.tests["se"].median() < 0.82 * apart.tests["se"].median()
    pooled = together.table("pooled").merge(together.verdicts, on=["item", "focal"])
    assert (pooled["pooled"].abs() <= pooled["estimate"].abs()).all()
    assert len(pooled.query("chance_matters < 0.05 and magnitude == 'undetermined'")) > 10
    assert "clears no item" in said(together, "pooled")


@pytest.mark.slow
def test_items_and_groups_that_cannot_be_tested_spoil_no_others():
    data, bad, _ = drawn()
    data = pd.concat([data, data.head(7).assign(group="tiny")], ignore_index=True)
    alone, unasked, constant = (f"q{item}" for item in np.flatnonzero(~bad.any(axis=0))[:3])
    data.loc[data["group"] != "g02", alone] = np.nan
    data.loc[data["group"] == "g01", unasked] = np.nan
    data.loc[data["group"] == "g03", constant] = 1
    result = fit(data, distinct_people=True)
    reasons = result.verdicts.set_index(["focal", "item"])["reason"]
    assert "no other group" in reasons["g02", alone]
    assert "No member" in reasons["g01", unasked]
    assert "Separation" in reasons["g03", constant]
    assert "too few" in reasons["tiny", "q0"]
    assert flagged(result) == cells(bad)
    assert result.table("group_means")["mean"].notna().all()


@pytest.mark.slow
def test_scales_bundles_anchors_and_blanks_work_with_no_reference():
    data, bad, _ = drawn()
    assert flagged(fit(data, scales={"A": ITEMS[:10], "B": ITEMS[10:]})) == cells(bad)
    bundled = fit(data, bundles={"passage": ITEMS[:5]})
    assert (flagged(bundled), len(bundled.table("bundles"))) == (cells(bad), 5)
    assert flagged(fit(data, anchor=[ITEMS[at] for at in np.flatnonzero(~bad.any(axis=0))[:8]])) == cells(bad)
    rates = np.where(data["group"] == "g03", 0.3, 0.05)
    skipped = fit(data.assign(q7=data["q7"].mask(np.random.default_rng(0).random(len(data)) < rates)))
    gaps = {one.contrast.level: one.gap.estimate for one in skipped.grouping("group").outcome.skipping.gaps}
    assert gaps["g03"] == pytest.approx(0.25, abs=0.04)


def test_under_a_design_someone_may_leave_a_whole_scale_blank():
    data = drawn((900,) * 3, schools=0.4)[0].astype(dict.fromkeys(ITEMS, float))
    absent = np.arange(len(data)) % 30 == 0
    data.loc[absent, ITEMS[10:]] = np.nan
    both = fit(data, scales={"A": ITEMS[:10], "B": ITEMS[10:]}, cluster="school").tests
    alone = fit(data[~absent], items=ITEMS[10:], cluster="school").tests
    paired = alone.query("effect == 'uniform'").merge(both, on=["item", "focal", "effect"])
    assert len(paired) == 30
    for column in ("estimate", "se"):
        np.testing.assert_allclose(paired[f"{column}_y"], paired[f"{column}_x"], rtol=1e-6)


@pytest.mark.slow
def test_each_grouping_of_an_audit_has_its_own_model():
    data = drawn()[0]
    data = data.assign(north=np.where(data["group"] < "g01", "yes", np.resize(["yes", "no", "no", "no"], len(data))))
    result = fit(data, group=["group", "north"])
    assert result.table("group_means").groupby("group")["mean"].sum().abs().max() < 1e-9
    assert set(result.verdicts.query("group == 'north'")["focal"]) == {"yes", "no"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"reference": "g00"}, "no reference group"),
        ({"methods": ["mh"]}, "need a reference"),
        ({"rule": "ets"}, "need a reference"),
        ({"covariates": ["school"], "focal": "g01"}, "match each group to a reference"),
        ({"focal": "g01"}, "Name at least two"),
    ],
)
def test_options_that_need_a_reference_are_refused(options, words):
    with pytest.raises(dw.DIFError, match=words):
        fit(drawn()[0], **options)


def test_focal_lists_the_groups_that_take_part():
    result = fit(drawn()[0], focal=["g01", "g02", "g04"], methods=[])
    assert result.table("group_means")["level"].tolist() == ["g01", "g02", "g04"]
    assert "in one of 3 groups than in the others" in " ".join(str(result).split())


@pytest.mark.slow
def test_many_groups_get_a_picture_of_the_grid_and_a_whole_report(tmp_path):
    data, bad, _ = drawn((400,) * 9, dif=2)
    result = fit(data, labels={"group": {"g00": "<b>&“x”</b>"}})
    assert [type(block) for block in result.section("answer").blocks if getattr(block, "name", "") == "grid"] == [
        Figure
    ]
    shown = pd.DataFrame(result.plot("grid").to_dict(validate=False)["datasets"].popitem()[1])
    assert (len(shown), shown["mark"].isin(["lower", "higher"]).sum()) == (bad.size, len(flagged(result)))
    for name in ("report.pdf", "tables.xlsx"):
        (result.to_report if name.endswith("pdf") else result.to_excel)(tmp_path / name)
    assert {"group_means", "relative", "pooled", "invariance"} <= set(
        pd.ExcelFile(tmp_path / "tables.xlsx", engine="openpyxl").sheet_names
    )


# How far apart the groups are


def test_the_average_group_is_the_reference():
    truth, means = drawn()[2], five().table("group_means")
    assert (means["mean"].mean(), means["sd"].mean()) == pytest.approx((0, 1))
    np.testing.assert_allclose(means["mean"], truth - truth.mean(), atol=0.1)


def pair(biased, dif, people=2500, gap=0.0):
    """The first items are harder for the focal group, which is lower by `gap`."""
    rng = np.random.default_rng(0)
    focal = np.repeat([0, 1], people)
    level = 1.5 * (rng.normal(-gap * focal)[:, None] - np.tile([-0.6, 0, 0.6, 0.2], 5))
    level += dif * np.outer(focal, np.arange(20) < biased)
    data = pd.DataFrame(1 * (level + rng.logistic(size=level.shape) > 0), columns=ITEMS)
    return dw.ItemScreen(items=ITEMS, group="sex", focal="F", methods=[]).fit(
        data.assign(sex=np.where(focal, "F", "M"))
    )


def test_a_gap_that_is_only_dif_is_said_to_be():
    result = pair(biased=5, dif=-1)
    reference, focal = result.table("group_means").itertuples()
    assert (reference.level, reference.mean, reference.sd, focal.level) == ("M", 0, 1, "F")
    assert focal.mean_ignoring_dif < focal.ci_low < 0 < focal.ci_high
    assert "DIF changes the comparison" in said(result, "scores")
    assert "DIF does not change the comparison" in said(pair(biased=2, dif=-1, gap=0.8), "scores")


def test_without_a_majority_there_are_relative_gaps_and_means_on_an_assumption():
    result = pair(biased=10, dif=-1.2)
    assert set(result.verdicts["dif"]) == {"inconclusive"}
    relative = result.table("relative")
    np.testing.assert_allclose(relative["estimate"], np.repeat([-1.45, 1.45], 10), atol=0.55)
    focal = result.table("group_means").iloc[1]
    assert (focal["linked_by"], focal["mean"]) == ("all items", pytest.approx(-0.4, abs=0.08))
    # Each item is 0.4 SD from the link, so that a test of 20 such items has an error of 0.4 / √19.
    assert focal["link_error"] == pytest.approx(0.092, rel=0.2)
    assert "on the assumption that the items' gaps average out" in said(result, "answer")
    assert "on the scale of the largest set of items that agree" in said(result, "overview")
    assert "relative" not in outline_of(pair(biased=2, dif=-1).outcome).sections()


def test_one_scale_with_no_majority_is_not_said_to_be_untouched_by_dif():
    rng, group = np.random.default_rng(0), np.arange(4000) % 2
    gaps = np.r_[np.zeros(10), np.linspace(-2.5, 2.5, 10)]
    answers = 1.5 * rng.normal(size=(4000, 1)) + np.outer(group, gaps) + rng.logistic(size=(4000, 20)) > 0
    data = pd.DataFrame(answers * 1, columns=ITEMS).assign(group=np.array(["a", "b"])[group])
    spec = dw.ItemScreen(items=ITEMS, group="group", focal="b", scales={"A": ITEMS[:10], "B": ITEMS[10:]}, methods=[])
    result = spec.fit(data)
    assert result.table("group_means")["linked_by"].tolist() == ["", "anchors", "", "all items"]
    assert "That leaves open what DIF does to “group = b” on “B”, where" in said(result, "scores")
    left = outline_of(result.outcome).impact_left(["q0"])[0]
    assert "Without “q0”, the scales have 19 items between them." in str(left)


@pytest.mark.slow
def test_a_reversed_items_relative_gap_has_the_sign_of_the_answers_given():
    data = drawn((1200, 800), one_sided=True)[0]
    plain, turned = (fit(own).table("relative") for own in (data, data.assign(q0=1 - data["q0"])))
    np.testing.assert_allclose(
        turned["estimate"], plain["estimate"] * np.where(plain["item"] == "q0", -1, 1), atol=0.02
    )


@pytest.mark.slow
def test_a_design_leaves_the_likelihood_ratios_without_p_values():
    result = fit(drawn((900,) * 3, schools=0.4)[0], cluster="school")
    assert result.table("invariance")["p_value"].isna().all()
    assert five().table("invariance")["p_value"].notna().sum() == 2


def test_a_plain_fit_works_out_no_distances(monkeypatch):
    for name in ("place_focal", "place_all", "invariance_models"):
        monkeypatch.setattr(distances, name, None)
    assert "should be reviewed" in str(pair(biased=2, dif=-1))
    assert "should be reviewed" in str(fit(drawn()[0]))


@pytest.mark.slow
def test_simulated_countries_show_what_one_reference_costs():
    study = dw.simulate("groups", groups=5, people=500, items=12, studied=4, others=3, others_dif=1.5, runs=8, n_jobs=1)
    rates = study.summary.set_index("method")["flagged"]
    assert rates["calibrated"] < 0.1 < rates["mh"]


def test_no_group_is_called_the_reference():
    text = said(five(), "answer", "items", "paper")
    assert "(n = 900) were each compared with the other groups." in " ".join(paper_parts(five())["Method"])
    assert "against equally able people in the other groups." in text
    assert not re.search("the reference group|“the other groups”|error rate of its own", text)


@pytest.mark.slow
def test_an_amount_that_is_listed_first_gives_the_groups_no_reference():
    data = drawn()[0]
    data = data.assign(age=np.random.default_rng(0).uniform(20, 70, len(data)))
    text = said(fit(data, group=["age", "group"], trends=["age"]), "answer", "paper")
    assert re.search(r"what the groups agree on, which flags \d+ of 100 gaps", text)
    assert "Each of these 2 analyses had an error rate of its own." in text
    assert "the reference group" not in text
