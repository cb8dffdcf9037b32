"""The same people on several occasions."""

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.simulation.people.occasions import Waves
from dif_widgets.widgets.model.columns.occasion_shape import occasion_shape
from tests.helpers import assert_same_tests
from tests.widgets.moves import go, mark, press, text, view

DESIGN = Waves(people=900, items=10, dif=1.3)
ROLES = {"items": DESIGN.names, "person": "person", "occasion": "occasion", "methods": []}


@pytest.fixture(scope="module")
def waves():
    return DESIGN.draw(np.random.default_rng(1)).reset_index(drop=True)


def errors(result):
    return result.tests.query("effect == 'uniform' and method == 'calibrated'")["se"].to_numpy()


@pytest.mark.slow
def test_drift_is_found_and_people_are_counted_once(waves):
    result = dw.ItemScreen(group="occasion", focal=2, **ROLES).fit(waves)
    assert result.verdicts.query("dif != 'none'")["item"].tolist() == ["Q1", "Q2"]
    again = (waves["occasion"] == 2).sum()
    assert f"follows 900 people, {again} of whom answered more than once" in " ".join(str(result).split())
    audit = dw.ItemScreen(group=["occasion", "group"], **ROLES).fit(waves)
    assert audit.table("review")["people"].tolist() == [900, 900]
    assert audit.table("groups")["people"].tolist() == [900, again, 450, 450]


@pytest.mark.slow
def test_the_change_leaves_out_the_drift_and_those_who_dropped_out():
    rng, design = np.random.default_rng(0), Waves(items=12, studied=3, dif=1.5)
    later, person = np.divmod(np.arange(6000), 3000)
    start = rng.normal(size=3000)[person]
    data = design.answers(rng, start + 0.4 * later, later * 1.0).assign(person=person, occasion=later + 1)
    data = data[(later == 0) | (start > -0.5) | (person % 2 == 0)]
    result = dw.ItemScreen(group="occasion", focal=2, **ROLES | {"items": design.names}).fit(data)
    everyone, stayers = result.table("change").itertuples()
    assert stayers.ci_low < 0.4 / start[data.index[data["occasion"] == 2]].std() < stayers.ci_high < everyone.change
    assert stayers.change_ignoring_drift > stayers.ci_high
    assert f"every time, the change in ability from “occasion = 1” is {stayers.change:.2f} SD" in " ".join(
        str(result).split()
    )


def test_a_copy_of_everyone_on_a_second_occasion_adds_no_precision(waves):
    once = waves.query("occasion == 1")
    twice = pd.concat([once, once.assign(occasion=2)])
    alone = dw.ItemScreen(items=DESIGN.names, group="group", focal=1, methods=[]).fit(once)
    result = dw.ItemScreen(group="group", focal=1, **ROLES | {"methods": ["mh"]}).fit(twice)
    assert errors(result) == pytest.approx(errors(alone), rel=0.06)
    assert "the same people answered more than once is ignored by Mantel-Haenszel" in " ".join(result.notes)


def test_the_first_numbered_occasion_is_the_reference_even_if_smaller(waves):
    result = dw.ItemScreen(group=["occasion"], **ROLES).fit(waves.assign(occasion=3 - waves["occasion"]))
    assert set(result.verdicts["focal"]) == {2}


def test_a_group_of_a_few_people_is_too_small_however_many_rows_they_have(waves):
    data = waves.assign(group=(waves["person"] < 4) * 1)
    with pytest.raises(dw.DataError, match="has 4 people"):
        dw.ItemScreen(group="group", focal=1, **ROLES).fit(
            pd.concat([data, data.assign(occasion=data["occasion"] + 2)])
        )


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda data: data, {"occasion": None}, "name that column .`occasion`"),
        (lambda data: data.assign(person=data["person"] // 2), {}, "one person on one occasion"),
        (lambda data: data.assign(person=data.index), {}, "nobody can be followed"),
        (lambda data: data.assign(room=data.index % 31), {"cluster": "room"}, "rows must stay together"),
    ],
)
def test_rows_that_do_not_fit_the_shape_are_refused(waves, change, options, message):
    with pytest.raises(dw.DataError, match=message):
        dw.ItemScreen(group="group", focal=1, **ROLES | options).fit(change(waves))


def test_a_row_for_each_answer_and_occasion_gives_the_same_result(waves):
    long = waves.melt(["person", "occasion", "group"], var_name="item", value_name="answer").sample(
        frac=1, random_state=0
    )
    spec = dw.ItemScreen(group="occasion", focal=2, long={"item": "item", "response": "answer"}, **ROLES)
    assert_same_tests(spec.fit(long), dw.ItemScreen(group="occasion", focal=2, **ROLES).fit(waves))
    wizard = dw.wizard(long, spec)
    go(wizard, "data")
    assert f"That gives {len(waves):,} sets of answers" in text(wizard)


def test_an_occasion_needs_a_person():
    with pytest.raises(dw.SpecError, match="`person`"):
        dw.ItemScreen(items=["a", "b"], group="wave", focal=2, occasion="wave")


def test_only_recurring_people_with_a_column_for_time_are_recognised(waves):
    assert occasion_shape(waves) == {"person": "person", "occasion": "occasion"}
    assert occasion_shape(waves.assign(person=waves.index)) is None
    assert occasion_shape(waves.rename(columns={"occasion": "rater"})) is None


@pytest.mark.slow
def test_the_wizard_offers_the_shape_and_tests_for_drift(waves):
    wizard = dw.wizard(waves, dw.ItemScreen(items=DESIGN.names, group="group", focal=1, methods=[]))
    go(wizard, "data")
    assert "seem to have answered more than once" in text(wizard)
    press(wizard, "Count each person once")
    go(wizard, "roles")
    view(wizard).chooser.pick("group", ["occasion"], remove=["group"])
    go(wizard, "values")
    mark(wizard, "occasion", 2, "focal")
    assert go(wizard, "report") == "report"
    assert wizard.spec == dw.ItemScreen(group="occasion", focal=2, reference=1, **ROLES)
    assert "Such drift" in text(wizard)


def test_a_change_needs_a_first_occasion_and_no_weights_are_mentioned(waves):
    result = dw.ItemScreen(group="occasion", focal=2, **ROLES).fit(waves)
    assert "weights" not in str(result.section("score_changes").to_json())
    with pytest.raises(dw.SpecError, match="no section “change”"):
        dw.ItemScreen(group="occasion", compare="all", **ROLES).fit(waves).section("change")
