"""Several groupings, long files and wording, in a wizard that has no browser."""

from functools import partial

import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.widgets.model import data_source
from dif_widgets.widgets.model.columns.long_shape import long_shape
from dif_widgets.widgets.script import script
from tests import samples
from tests.data.shapes.test_long_files import LONG, WIDE, melted
from tests.helpers import assert_same_tests
from tests.pupils import ITEMS, SPECS, multilevel, pupils, screen

from .moves import at_roles, descendants, go, mark, press, text, view


def enter(wizard, label, value):
    (found,) = (one for one in descendants(wizard) if getattr(one, "description", None) == label)
    found.value = value
    wizard.state.wait()


def at_values(make, *groupings):
    wizard = dw.wizard(pupils(), make())
    for name in groupings:
        view(wizard).chooser.pick("group", [name])
    assert go(wizard, "values") == "values"
    return wizard


@pytest.mark.slow
@pytest.mark.parametrize("make", SPECS)
def test_an_audit_goes_through_every_step(make):
    background = {"covariates": ["school"]} if make is SPECS[0] else {}
    wizard = at_values(partial(make, **background), "region", "age")
    enter(wizard, "Cut points for age", "14")
    press(wizard, "sex × age")
    assert (wizard.spec.group, wizard.spec.focal) == (("sex", "region", "age", ("sex", "age")), {"sex": "F"})
    for step in wizard.state.steps[4:]:
        assert (go(wizard, step.key), wizard.state.problem) == (step.key, None)
    assert "Gaps at equal ability, by group" in text(wizard)
    shown = {"data": pupils()}
    exec(script(wizard.state), shown)
    pd.testing.assert_frame_equal(shown["result"].tests, wizard.result.tests)


def test_marks_belong_to_their_grouping_and_outlive_the_others():
    wizard = at_values(multilevel, "region")
    mark(wizard, "region", "South", "reference")
    mark(wizard, "region", "North", "")
    assert (wizard.spec.focal, wizard.spec.reference) == ({"sex": "F", "region": "East"}, {"region": "South"})
    go(wizard, "roles")
    view(wizard).chooser.pick("group", remove=["sex"])
    assert (wizard.spec.group, wizard.spec.focal, wizard.spec.reference) == ("region", "East", "South")
    go(wizard, "values")
    press(wizard, "Compare every group with the reference")
    assert wizard.result.verdicts["focal"].tolist() == ["East", "North"]


@pytest.mark.parametrize(("typed", "cuts"), [("13,16", (13, 16)), ("12,5; 16", (12.5, 16)), ("[13, 16]", (13, 16))])
def test_cut_points_as_people_type_them(typed, cuts):
    wizard = at_values(multilevel, "age")
    enter(wizard, "Cut points for age", typed)
    assert wizard.spec.bands == {"age": cuts}


def test_a_band_can_be_the_reference_and_bad_cut_points_are_shown_in_place():
    wizard = at_values(multilevel, "age")
    enter(wizard, "Cut points for age", "thirty")
    assert go(wizard, "sample") == "values"
    assert "must be a list of numbers" in text(view(wizard).fields["bands"])
    enter(wizard, "Cut points for age", "12, 16")
    enter(wizard, "Reference group for age", "under 12")
    assert wizard.result.verdicts["focal"].tolist() == ["F", "12 to 15", "16 and over"]


def test_wording():
    wizard = at_values(multilevel)
    press(wizard, "Wording in the report")
    enter(wizard, "sex = F reads", "Girls")
    enter(wizard, "Wording for items and other columns", "Q3\tTimes: buses\n\nsex: Gender")
    assert wizard.spec.labels == {"sex": ("Gender", {"F": "Girls"}), "q3": "Times: buses"}
    enter(wizard, "Wording for items and other columns", "q33: Trains")
    assert "Did you mean “q3”" in text(wizard)
    assert "DIF report: Times: buses, by Gender" in str(wizard.result)


def test_only_long_data_look_long():
    assert long_shape(melted()) == {"person": "id", "item": "question", "response": "answer"}
    for wide in (WIDE, samples.writing(), samples.contraception(), samples.schools(), samples.verbal()):
        assert long_shape(wide) is None


@pytest.mark.parametrize("large", [False, True])
def test_a_long_file_is_offered_and_its_items_become_columns(large, monkeypatch):
    monkeypatch.setattr(data_source, "SMALL_BYTES", 0 if large else 10**8)
    melted().sort_values("id").to_csv("long.csv", index=False)
    wizard = at_roles("long.csv", dw.ItemScreen)
    go(wizard, "data")
    press(wizard, "Read it that way")
    assert "That gives 500 people" in text(wizard)
    go(wizard, "roles")
    view(wizard).chooser.pick("items", ITEMS)
    view(wizard).chooser.pick("group", ["sex"])
    go(wizard, "values")
    mark(wizard, "sex", "F", "focal")
    assert wizard.spec == screen(**LONG, reference="M")
    assert_same_tests(wizard.result, screen().fit(WIDE))
    exec(script(wizard.state), shown := {})
    assert_same_tests(shown["result"], wizard.result)


def test_a_saved_long_analysis_on_a_wide_file_stops_at_the_data():
    wizard = dw.wizard(WIDE, screen(**LONG))
    assert go(wizard, "report") == "data"
    assert "no column “question”" in text(wizard)
    press(wizard, "No, a row is a person")
    assert go(wizard, "methods") == "methods"


def test_a_decision_covers_every_grouping():
    wizard = dw.wizard(pupils(2000, -1.5), screen(group=["sex", "region"], focal=None, methods=[]))
    go(wizard, "items")
    assert [(row["item"], row["found"]) for row in view(wizard).table.rows] == [("q3", "sex – Large, uniform")]
    wizard.state.decide("q3", decision="drop")
    assert text(wizard).count("the total rests on 11 items") == 1


@pytest.mark.slow
def test_neither_a_missing_code_nor_a_rare_value_is_proposed_as_a_side():
    data = pupils(900).assign(origin=lambda rows: (rows.index % 2 + 1).where(rows.index % 5 > 1, -9))
    data.loc[0, "sex"] = "OWNWORDS"
    wizard = at_roles(data, dw.ItemScreen)
    wizard.state.edit(items=ITEMS, group=["origin", "sex"])
    assert go(wizard, "report") == "values"
    mark(wizard, "origin", -9, "missing")
    mark(wizard, "sex", "F", "reference")
    assert go(wizard, "report") == "report"
    assert "OWNWORDS" not in str(wizard.state.spec.options())


@pytest.mark.slow
def test_the_reference_can_be_dropped_and_brought_back():
    wizard = dw.wizard(pupils(), screen(group="region", focal="East", reference="South"))
    go(wizard, "values")
    press(wizard, "Use no reference group")
    assert wizard.result.verdicts["focal"].unique().tolist() == ["East", "North", "South"]
    mark(wizard, "region", "North", "")
    assert (wizard.spec.compare, wizard.spec.focal) == ("all", {"region": ("East", "South")})
    for step in wizard.state.steps[4:]:
        assert (go(wizard, step.key), wizard.state.problem) == (step.key, None)
    shown = {"data": pupils()}
    exec(script(wizard.state), shown)
    pd.testing.assert_frame_equal(shown["result"].tests, wizard.result.tests)
    go(wizard, "values")
    press(wizard, "Use no reference group")
    assert (wizard.spec.compare, wizard.result.verdicts["focal"].nunique()) == ("reference", 2)
