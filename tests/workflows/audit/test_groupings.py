import joblib
import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from tests import designs
from tests.cluster import on_dask
from tests.pupils import ITEMS, SPECS, multilevel, propensity, pupils, screen

every_workflow = pytest.mark.parametrize("make", SPECS)


def audit(make, group, **options):
    return make(group=group, **{"focal": None} | options)


def comparisons(result):
    return result.verdicts[["group", "focal"]].drop_duplicates().to_numpy().tolist()


def with_language(data, strength=0.8):
    """Goes with sex, and has no DIF of its own."""
    other = np.random.default_rng(99).random(len(data)) < np.where(data["sex"] == "F", strength, 1 - strength)
    return data.assign(language=np.where(other, "Other", "English"))


@every_workflow
def test_each_grouping_gives_what_it_gives_alone(make):
    data = with_language(pupils(800, -0.8), 0.5)
    data.loc[::9, "language"] = None
    result = audit(make, ["language", "sex"], focal={"language": "Other"}).fit(data)
    for group, focal in (("sex", "F"), ("language", "Other")):
        alone = make(group=group, focal=focal).fit(data)
        pd.testing.assert_frame_equal(
            result.tests.query("group == @group").reset_index(drop=True), alone.tests, check_dtype=False
        )
        pd.testing.assert_frame_equal(result.grouping(group).sample, alone.sample)


def test_the_largest_group_is_the_reference_unless_one_is_named():
    data = pupils()
    largest = data["region"].mode()[0]
    rest = sorted({"East", "North", "South"} - {largest})
    assert comparisons(audit(multilevel, ["region"]).fit(data)) == [["region", name] for name in rest]
    named = audit(multilevel, ["region", "sex"], reference={"REGION": rest[0].lower(), "sex": "F"}).fit(data)
    assert comparisons(named) == [*(["region", name] for name in sorted([largest, rest[1]])), ["sex", "M"]]


def test_a_cut_point_belongs_to_the_band_above():
    data = pupils()
    result = audit(multilevel, "age", bands={"age": [13, 16]}, reference="under 13").fit(data)
    by_hand = data.assign(age=np.digitize(data["age"], [13, 16]))
    assert comparisons(result) == [["age", "13 to 15"], ["age", "16 and over"]]
    expected = multilevel(group="age", focal=[1, 2]).fit(by_hand).tests["statistic"]
    assert result.tests["statistic"].tolist() == pytest.approx(expected.tolist())


def test_large_cut_points_are_written_in_full():
    data = pupils().assign(income=lambda rows: rows["age"] * 100_000)
    result = audit(multilevel, "income", bands={"income": [1_300_000, 1_600_000]}, reference="under 1300000").fit(data)
    assert comparisons(result) == [["income", "1300000 to 1599999"], ["income", "1600000 and over"]]


def test_a_missing_code_is_never_put_in_a_band():
    data = pupils().assign(age=lambda rows: rows["age"].mask(rows.index < 40, 99))
    with pytest.raises(dw.DataError, match="99 looks like a code"):
        audit(multilevel, "age", bands={"age": [14]}).fit(data)
    result = audit(multilevel, "age", bands={"age": [14]}, missing={"age": [99]}).fit(data)
    assert result.table("groups")["people"].sum() == len(data) - 40


def test_crossed_groupings():
    data = with_language(pupils(1500))
    result = audit(multilevel, [["sex", "language"]], reference={("sex", "language"): "F × Other"}).fit(data)
    assert [focal for _, focal in comparisons(result)] == ["F × English", "M × English", "M × Other"]
    assert sorted(result.table("groups")["people"]) == sorted(data.groupby(["sex", "language"]).size())
    assert result.grouping(["sex", "language"]).verdicts["group"][0] == "sex × language"


@every_workflow
@pytest.mark.parametrize("size", [1, 9])
def test_a_small_group_is_listed_and_stops_nothing(make, size):
    data = pupils().assign(
        area=lambda rows: np.select([rows.index < size, rows.index % 2 == 0], ["Isles", "Town"], "Country")
    )
    result = audit(make, ["area"]).fit(data)
    verdicts = result.verdicts
    name, reason = ("Isles", "The group has under 10") if size >= 5 else ("rare values of area", "Groups of under 5")
    assert (verdicts["dif"] == "untestable").tolist() == (verdicts["focal"] == name).tolist()
    assert f"“{name}”: {reason} people" in str(result)
    assert result.table("groups").set_index("name")["people"].isna()[name]


def test_a_grouping_is_background_for_the_others_but_not_for_itself():
    result = audit(propensity, ["sex", "region"], covariates=["age", "region", "sex"]).fit(pupils())
    assert result.grouping("sex").spec.covariates == ("age", "region")
    focal = comparisons(result)[1][1]
    assert result.grouping("region", focal).spec.covariates == ("age", "sex")
    with pytest.raises(dw.SpecError, match="Say which focal group"):
        result.grouping("region")


def test_a_group_that_cannot_be_matched_does_not_stop_the_rest():
    data = pupils().assign(stage=lambda rows: np.where(rows["age"] > 14, "Upper", "Lower"))
    verdicts = audit(propensity, ["stage", "sex"]).fit(data).verdicts.set_index("group")
    assert verdicts["dif"].to_dict() == {"stage": "untestable", "sex": "none"}


@pytest.mark.slow
@every_workflow
def test_of_two_overlapping_groupings_the_true_one_carries_the_gap(make):
    result = audit(make, ["language", "sex"]).fit(with_language(pupils(4000, -1.5)))
    assert result.table("overlap").set_index("group")["remains"].to_dict() == {"language": False, "sex": True}
    assert "“sex” carries the gap" in " ".join(str(result).split())
    assert result.verdicts["reason"].str.contains("with that held equal this gap is within chance").sum() == 1


def test_each_of_two_groupings_can_have_a_gap_of_its_own():
    data = with_language(pupils(3000, -0.8))
    data["task"] -= 0.8 * (data["language"] == "Other")
    overlap = audit(propensity, ["language", "sex"], focal={"language": "Other", "sex": "F"}).fit(data).table("overlap")
    assert overlap["remains"].all()
    assert overlap["estimate"].tolist() == pytest.approx([-0.8, -0.8], abs=0.15)
    assert (overlap["alone"] < -1.1).all()


def test_groupings_that_coincide_cannot_be_told_apart():
    result = audit(multilevel, ["language", "sex"]).fit(with_language(pupils(2000, -1.5), 1))
    assert "cannot tell which of the two" in " ".join(str(result).split())


def test_a_screen_takes_many_groups():
    data = pupils(3600).assign(country=lambda rows: 100 + rows.index % 12)
    result = audit(screen, ["country"], reference={"country": 100}, methods=[]).fit(data)
    assert len(result.verdicts) == 11 * len(ITEMS)
    assert not result.verdicts["dif"].isin(["uniform", "nonuniform", "untestable"]).any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "sex"}, "Say which group is of concern"),
        ({"group": ["sex", "region"], "focal": "F"}, "give `focal` by column"),
        ({"group": "sex", "focal": {"sex": "F"}}, "With one `group`"),
        ({"group": ["sex"], "reference": {"sx": "F"}}, "not one of the groupings. Did you mean “sex”"),
        ({"group": ["sex"], "bands": {"age": [12]}}, "not a column of groups"),
        ({"group": ["age"], "bands": {"age": [15, 12]}}, "rising order"),
        ({"group": ["age"], "bands": {"age": [30]}}, "runs from 10 to 18"),
        ({"group": ["sex"], "bands": {"sex": [1]}}, "should hold numbers"),
        ({"group": [["sex", "age"], ["age", "sex"]]}, "twice"),
        ({"group": ["sex", "q3"]}, "cannot be both"),
        ({"group": ["task"]}, "look like amounts"),
        ({"group": ["sex"], "reference": {"sex": "X"}}, "has no value “X”"),
        ({"group": ["sex"], "focal": {"sex": ["F", "M"]}}, "fewer than two groups"),
    ],
)
def test_what_is_wrong_is_named(options, message):
    with pytest.raises(dw.DIFError, match=message):
        audit(multilevel, **options).fit(pupils())


def test_a_spec_with_everything_survives_its_file():
    spec = audit(
        screen,
        ["sex", "age", ["sex", "age"]],
        reference={("sex", "age"): "M × under 14"},
        bands={"age": [14]},
        labels={"sex": ["Gender", {"F": "Girls"}], "age": "Age", "*": {0: "Wrong", 1: "Right"}},
        person="id",
        long={"item": "question", "response": "answer"},
    )
    assert dw.load_spec(spec.save("spec.json")) == spec


@pytest.mark.slow
@every_workflow
def test_other_processes_give_the_same_audit(make):
    spec, data = audit(make, ["sex", "age"], bands={"age": [14]}), pupils(500, -1)
    with joblib.parallel_config(n_jobs=2):
        apart = spec.fit(data)
    pd.testing.assert_frame_equal(apart.tests, (together := spec.fit(data)).tests)
    assert str(apart) == str(together)


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_audit():
    spec, data = designs.audit(np.random.default_rng(0), 2000, items=8)
    with on_dask() as client:
        apart = spec.fit(data)
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    pd.testing.assert_frame_equal(apart.tests, spec.fit(data).tests)


@pytest.mark.slow
@pytest.mark.parametrize("code", [-9, 99, "Prefer not to say"])
@pytest.mark.parametrize("grouping", ["origin", ["origin", "sex"]])
def test_a_missing_code_is_not_taken_as_the_reference(code, grouping):
    data = pupils(900).assign(origin=lambda rows: [code if at % 5 < 2 else at % 2 + 1 for at in rows.index])

    def reference(**options):
        return audit(screen, [grouping], **options).fit(data).table("groups")["name"][0]

    with pytest.raises(dw.DataError, match=f"would be the reference.*{code}.* looks like a code for a missing answer"):
        reference()
    assert str(code) not in reference(missing={"origin": [code]})
    assert str(code) in reference(valid={"origin": [code]})
    if grouping == "origin":
        assert reference(reference={"origin": 2}) == "origin = 2"


@pytest.mark.parametrize("options", [{"group": ["ticket"]}, {"group": "ticket", "focal": 49}])
def test_an_id_that_is_neither_serial_nor_named_like_one_is_no_grouping(options):
    data = pupils()
    with pytest.raises(dw.DataError, match=r"nearly everyone has a value of their own\. If they are IDs"):
        audit(multilevel, **options).fit(data.assign(ticket=np.arange(len(data)) ** 2))
