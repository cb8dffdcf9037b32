"""No output names or describes fewer than five people."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import dif_widgets as dw
from dif_widgets.data.disclosure import breakdowns_shown, histogram, shown
from tests.export.exposure import (
    SECRET,
    SPECS,
    charts_of,
    files_of,
    frames_of,
    said_by,
    with_its_groupings,
    with_rare_values,
)
from tests.helpers import page_text
from tests.pupils import multilevel, propensity, pupils, screen

# Columns that count the people whom a row describes. Counts of who was dropped or unmatched describe nobody.
HEADCOUNT = r"^(people|People|(focal|reference)_people|People: (Focal|Reference)|Group: .*|Answer: .*)$"


@pytest.mark.slow
@pytest.mark.parametrize("kind", SPECS)
@settings(max_examples=3, deadline=None, derandomize=True, database=None)
@given(sizes=st.lists(st.integers(1, 4), min_size=1, max_size=4), seed=st.integers(0, 99))
def test_no_sentence_table_or_chart_names_or_counts_a_few_people(kind, sizes, seed):
    whole = SPECS[kind].fit(with_rare_values(sizes, SPECS[kind], seed))
    for result in with_its_groupings(whole):
        assert SECRET not in said_by(result).lower()
    for name, frame in frames_of(whole):
        assert SECRET not in frame.to_csv().lower(), name
        counts = frame.filter(regex=HEADCOUNT).astype(float).to_numpy()
        assert not ((counts > 0) & (counts < 5)).any(), name


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["multilevel", "pairs", "screen", "raters", "screen audit"])
def test_no_file_names_a_rare_value(kind):
    for name, text in files_of(SPECS[kind].fit(with_rare_values([1, 3], SPECS[kind]))):
        assert text
        assert SECRET not in text.lower(), name


@pytest.mark.slow
def test_the_search_finds_a_value_that_five_people_share():
    result = SPECS["ordinal"].fit(with_rare_values([5], SPECS["ordinal"]))
    assert SECRET in said_by(result).lower()
    assert {name for name, text in files_of(result) if SECRET in text.lower()} >= {"analyst HTML", "x.ipynb", "x.xlsx"}


@pytest.mark.parametrize("kind", ["multilevel", "full matching", "screen", "raters", "rated task"])
def test_a_group_of_four_people_is_not_analysed_however_many_rows_they_have(kind):
    with pytest.raises(dw.DataError, match="under 5 people would expose them"):
        replace(SPECS[kind], focal=f"{SECRET} 0").fit(with_rare_values([4], SPECS[kind]))


def test_four_matched_pairs_are_not_analysed():
    data = pupils(300)
    data["set"] = data.groupby("sex").cumcount().where(lambda place: place < 4)
    with pytest.raises(dw.MatchError, match="expose"):
        propensity(sets="set").fit(data)


@pytest.mark.slow
def test_an_audit_lists_its_rare_groups_as_one_and_tests_the_others_as_before():
    data = pupils(600, dif=-1)
    data.loc[:11, "sex"] = np.repeat(["a", "b", "c", "d"], 3)
    result = screen(group=["sex"], focal=None).fit(data)
    assert result.table("groups").to_numpy().tolist()[-1] == ["sex", "rare values of sex", "not tested", 12]
    assert set(result.verdicts["focal"]) == {"F", "rare values of sex"}
    assert "Groups of under 5 people are neither named nor tested." in " ".join(repr(result).split())
    pd.testing.assert_frame_equal(result.grouping("sex").tests, screen(reference="M").fit(data).tests)
    named = screen(group=["sex"], focal={"sex": ["F", "a"]}, reference={"sex": "M"}).fit(data)
    assert set(named.verdicts["focal"]) == {"F", "rare values of sex"}
    write_ins = data.head(200).assign(words=lambda rows: "w" + (rows.index % 80).astype(str))
    with pytest.raises(dw.DataError, match="Every group of “words” has under 5 people"):
        screen(group=["sex", "words"], focal=None).fit(write_ins)


def test_a_cluster_shows_neither_its_one_minority_pupil_nor_that_nobody_passed():
    data = pupils(900).assign(school=lambda rows: "S" + (rows.index % 6).astype(str))
    data.loc[:6, ["school", "q3", "sex"]] = "Tiny", 0, "M"
    data.loc[0, "sex"] = "F"
    result = multilevel().fit(data)
    table = result.table("clusters").set_index("Cluster")
    assert table.loc["Tiny"].dropna().to_dict() == {"People": 7}
    assert table.isna().sum().tolist() == [2, 2, 2, 2, 0]  # one more is hidden, or the total would give it away
    for school, own in table.dropna().iterrows():
        members = data[data["school"] == school]
        assert (own["Group: sex = F"], own["Answer: 1"]) == ((members["sex"] == "F").sum(), members["q3"].sum())
    assert "Tiny – – – – 7" in page_text(result.to_report("x.html").read_text("utf-8"))


@settings(deadline=None, derandomize=True, database=None)
@given(arrays(int, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 12)), st.booleans())
def test_no_small_cell_is_shown_or_can_be_had_by_subtraction(counts, of_answers):
    visible = breakdowns_shown(counts, of_answers)
    for cells in [*counts[visible], *([counts[~visible].sum(axis=0)] if visible.any() else [])]:
        assert not ((cells > 0) & (cells < 5)).any()
        assert not (of_answers and np.count_nonzero(cells) == 1)
    assert breakdowns_shown(np.c_[counts + 5, counts + 5], of_answers).all()


def test_a_lone_persons_answers_cannot_be_had_by_subtraction():
    data = with_rare_values([1], SPECS["ordinal"]).assign(sex=pupils(500)["sex"])
    result, sizes = multilevel().fit(data), data["school"].value_counts()
    clusters, companion = result.table("clusters").set_index("Cluster"), sizes.index[-2]
    assert clusters["People"].to_dict() == {**sizes.iloc[:-2], "2 other clusters": sizes[companion] + 1}
    assert clusters["Answer: 1"].sum() == data["q3"].sum()
    for name in ("cluster_effects", "cluster_dif"):
        assert result.table(name)["cluster"].tolist() == clusters.index[:-1].tolist()


def test_a_clusters_gap_needs_five_of_each_group():
    data = pupils(600).assign(school=np.arange(600) // 100)
    data.loc[:199, "sex"] = np.where(np.arange(200) % 100 < 3, "F", "M")
    assert multilevel().fit(data).table("cluster_dif")["cluster"].tolist() == ["2", "3", "4", "5"]


def test_a_report_on_pairs_shows_no_cluster(tmp_path):
    result = multilevel(item="task").fit(pupils(400).assign(school=np.arange(400) // 2))
    assert result.table("clusters")[["Cluster", "People"]].to_numpy().tolist() == [["200 clusters", 400]]
    assert not {"cluster_effects", "cluster_dif"} & charts_of(result).keys()
    assert "No cluster's own gap is shown" in page_text(result.to_report(tmp_path / "x.html").read_text("utf-8"))


def test_rare_levels_are_fitted_as_one():
    data = with_rare_values([2, 4], SPECS["ordinal"]).assign(sex=pupils(500)["sex"])
    by_hand = data.assign(
        region=data["region"].mask(data["region"].str.lower().str.startswith("secret"), "pooled levels")
    )
    spec = multilevel(item="task", covariates=["region"])
    result = spec.fit(data)
    expected = spec.fit(by_hand).models["uniform"].params.to_dict()
    assert result.models["uniform"].params.to_dict() == pytest.approx(expected)
    assert "“region”: 2 rare levels were pooled, so that no level is under 5 people." in result.notes


@settings(deadline=None, derandomize=True, database=None)
@given(st.lists(st.integers(0, 9), min_size=1, max_size=12))
def test_what_is_shown_and_what_is_left_are_both_large_enough(counts):
    sizes = np.array(counts)
    alone = shown(sizes)
    assert (sizes[alone] >= 5).all()
    assert not 0 < sizes[~alone].sum() < min(5, sizes.sum())
    assert np.count_nonzero(sizes[~alone] >= 5) <= 1
    bands = histogram(np.repeat(np.arange(sizes.size) + 0.5, sizes), np.arange(sizes.size + 1.0))
    assert (bands["people"] >= 5).all()
    assert bands["people"].sum() == (sizes.sum() if sizes.sum() >= 5 else 0)
    assert bands["height"] @ (bands["to"] - bands["from"]) == pytest.approx(1 if len(bands) else 0)
