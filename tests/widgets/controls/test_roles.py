"""Choosing columns, and what the wizard asks about them."""

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.data.columns.codebook import Source, attach
from dif_widgets.widgets.model import data_source
from dif_widgets.widgets.model.columns.profiles import profiles
from dif_widgets.widgets.model.inputs import NumberOrRange
from dif_widgets.widgets.views.report.reliability import ReliabilityPart
from tests import samples
from tests.widgets.moves import at_roles, descendants, go, mark, part, press, text, view

ONE_SCORE = samples.WRITING | {"ability": "read"}


def roles(wizard):
    return {role["option"]: role for role in view(wizard).chooser.control.roles}


def test_a_profile_gives_kind_range_blanks_and_spread():
    data = pd.DataFrame({"mark": [1, 1, 1, 4, None], "town": ["a", "b", "b", " ", None], "none": np.nan})
    marks, town, none = profiles(attach(data, {"mark": {"label": "Essay"}}, Source()))
    assert (marks.label, marks.kind, marks.extent, marks.bars) == ("Essay", "two values", "1 to 4", [10, 4])
    assert (town.kind, town.extent, none.kind) == ("text", "a, b", "empty")
    assert [marks.blank_share, town.blank_share] == pytest.approx([0.2, 0.4])


def test_columns_of_any_type_have_a_profile():
    odd = {
        "long id": 10**18 + 128 * np.arange(30),
        "when": pd.date_range("2020-01-01", periods=30),
        "lists": [[1, 2]] * 30,
        "endless": [np.inf, *range(29)],
        "nullable": pd.array([True, None, False] * 10, dtype="boolean"),
        "rating": pd.Categorical(["low", "high", None] * 10, ["low", "middle", "high"], ordered=True),
    }
    found = profiles(pd.DataFrame(odd))
    assert [one.kind for one in found] == ["integers", "dates", "text", "integers", "two values", "text"]
    assert [one.distinct for one in found] == [30, 30, 1, 29, 2, 2]


def test_likely_columns_are_proposed_and_never_chosen_unasked(pupils):
    wizard = at_roles(pupils, dw.PropensityDIF)
    likely = {option: role["likely"] for option, role in roles(wizard).items()}
    assert (likely["group"], likely["ability"]) == (["gender", "race"], ["read", "math", "science"])
    assert (likely["person"], wizard.state.choices) == (["id"], {})
    answers = samples.verbal()
    assert roles(at_roles(answers, dw.ItemScreen))["items"]["likely"] == list(answers.columns[1:])


def test_a_column_that_cannot_take_a_role_says_why(women, pupils):
    unfit = view(at_roles(pupils.assign(year=2020), dw.MultilevelDIF)).chooser.control.unfit
    assert unfit["GROUPS"] == {"id": "looks like an ID", "year": "has only one value"}
    assert (unfit["SCORES"]["race"], unfit["CLUSTERS"]["id"]) == ("holds no numbers", "no two rows share a value")


def test_the_first_rows_of_a_sorted_file_rule_nothing_out(pupils, monkeypatch):
    monkeypatch.setattr(data_source, "SMALL_BYTES", 0)
    pd.concat([pupils] * 3).sort_values("gender").to_csv("sorted.csv")
    table = view(at_roles("sorted.csv", dw.PropensityDIF)).chooser.control
    assert "gender" not in table.unfit["GROUPS"]
    assert table.note.startswith("Described from the first")


def test_a_column_has_one_role_and_all_shown_passes_over_the_taken_and_the_unfit(pupils):
    wizard = at_roles(pupils, dw.ItemScreen)
    chooser = view(wizard).chooser
    chooser.pick("group", ["gender"])
    chooser.pick("items", ["id", "gender", "read", "write", "ses"], bulk=True)
    assert wizard.state.choices["items"] == ["ses", "read", "write"]  # in the order of the file
    chooser.pick("group", ["ses"])
    assert wizard.state.choices == {"group": ["gender", "ses"], "items": ["read", "write"]}


def test_a_task_may_be_an_ability_score_for_the_other_tasks(pupils):
    wizard = dw.wizard(pupils, dw.PropensityDIF(**samples.WRITING))
    wizard.state.edit(item=["write", "passed"])
    view(wizard).chooser.pick("ability", ["write"])
    assert (wizard.spec.item, wizard.spec.ability[-1]) == (("write", "passed"), "write")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("0.85", 0.85), ("0,85", 0.85), ("", None), ("high", "high")]
    + [(typed, [0.8, 0.9]) for typed in ("0.8 to 0.9", ".8-.9", "0,8–0,9", "[0.8, 0.9]")],
)
def test_a_reliability_is_read_as_people_type_it(typed, meant):
    assert NumberOrRange(option="reliability", label="").meant(typed) == meant


def test_one_ability_score_is_asked_about_in_plain_sight(pupils):
    wizard = dw.wizard(pupils, dw.PropensityDIF(**ONE_SCORE))
    fields = view(wizard).fields
    assert {fields["includes_item"], fields["reliability"]} <= set(descendants(wizard))
    fields["includes_item"].control.index = 1
    fields["reliability"].control.value = "1.2"
    assert "at most 1" in fields["reliability"].error.value
    fields["reliability"].control.value = "0.8 to 0.9"
    assert (wizard.spec.includes_item, wizard.spec.reliability) == (True, (0.8, 0.9))
    view(wizard).chooser.pick("ability", ["math"])
    assert fields["reliability"] not in descendants(wizard)
    view(wizard).chooser.pick("ability", remove=["read"])
    assert (wizard.spec.includes_item, wizard.spec.reliability, fields["reliability"].control.value) == (
        False,
        None,
        "",
    )


def test_the_slider_needs_no_refit_and_its_value_can_be_adopted(pupils):
    wizard = dw.wizard(pupils, dw.PropensityDIF(**ONE_SCORE))
    go(wizard, "report")
    fitted, explorer = wizard.result, part(wizard, ReliabilityPart)
    explorer.slider.value = 0.75
    assert "If the reliability is 0.75" in explorer.reading.value
    assert wizard.result is fitted
    press(wizard, "Use 0.75 as the reliability")
    assert (wizard.spec.reliability, explorer.slider in descendants(wizard)) == (0.75, False)
    press(wizard, "Treat it as unknown")
    assert (wizard.spec.reliability, explorer.slider in descendants(wizard)) == (None, True)


@pytest.fixture
def coded(pupils):
    data = pupils.assign(region=pupils["id"] % 4, home=pupils["id"] % 3, town=pupils["id"] % 15)
    return attach(data, {"home": {"values": [(0, "Flat"), (1, "House"), (2, "Farm")]}}, Source())


@pytest.mark.parametrize("large", [False, True])
def test_newly_picked_codes_must_be_called_amounts_or_categories(coded, monkeypatch, large):
    monkeypatch.setattr(data_source, "SMALL_BYTES", 0 if large else 10**9)
    coded.to_csv("coded.csv", index=False)
    wizard = dw.wizard("coded.csv", dw.PropensityDIF(**samples.WRITING))
    view(wizard).chooser.pick("covariates", ["region", "town"])
    assert (go(wizard, "report"), wizard.result) == ("values", None)
    assert wizard.state.blocked == "Amounts or categories? Say which for “region”."
    view(wizard).fields["categorical"].answer("region", "categorical")
    assert (go(wizard, "covariates"), wizard.spec.categorical) == ("covariates", ("region",))
    go(wizard, "matching")
    view(wizard).fields["exact"].control.pick("exact", ["home"])  # one more column to load
    wizard.state.wait()
    assert (wizard.state.step.key, wizard.spec.exact) == ("matching", ("home",))


def test_a_given_spec_counts_as_answered_and_labelled_codes_can_be_switched(coded):
    wizard = dw.wizard(coded, dw.PropensityDIF(**samples.WRITING | {"covariates": ["region", "home", "ses"]}))
    assert (go(wizard, "values"), wizard.state.blocked) == ("values", None)
    readings = view(wizard).fields["categorical"]
    assert readings._tables[0].content["marked"] == ["quantities", "categorical"]
    readings.answer("home", "quantities")
    mark(wizard, "gender", "female", "focal")
    assert (wizard.spec.quantities, wizard.spec.categorical) == (("home",), ())


def test_a_column_that_leaves_a_role_is_told_of_and_can_go_back(pupils):
    wizard = dw.wizard(pupils, spec := dw.PropensityDIF(**samples.WRITING))
    view(wizard).chooser.pick("covariates", ["gender"])
    assert "Moved “gender” from Group to Background" in text(wizard)
    press(wizard, "Undo")
    assert wizard.spec == spec  # with its focal group
    assert "Moved" not in text(wizard)


@pytest.mark.parametrize("group", ["id", ["gender", "id"], "IDSTUD", ["IDSTUD"]])
def test_an_id_as_the_group_is_called_one_and_never_sent_for_bands(pupils, group):
    data = pupils.assign(IDSTUD=7 * (pupils["id"] // 1.5))
    spec = dw.PropensityDIF(**samples.WRITING | {"group": group, "focal": 7 if isinstance(group, str) else None})
    with pytest.raises(dw.DIFError, match=r"like an ID\. Choose a column with a few values") as refusal:
        spec.fit(data)
    wizard = dw.wizard(data, spec)
    assert (go(wizard, "values"), str(wizard.state.problem)) == ("roles", str(refusal.value))


def test_values_says_what_it_counts():
    data = samples.verbal()
    wizard = dw.wizard(data, dw.ItemScreen(items=list(data.columns[1:]), group="Gender", focal="M"))
    go(wizard, "values")
    tables = [card._table.content for card in view(wizard)._cards]
    totals = {one["header"][1]: sum(int(count.replace(",", "")) for *_, count in one["rows"]) for one in tables}
    assert totals == {"Rows": len(data), "Answers": 24 * len(data)}


@pytest.mark.parametrize(
    ("workflow", "needs_a_score"),
    [(dw.PropensityDIF, True), (dw.MultilevelDIF, True), (dw.ItemScreen, False), (dw.RaterDIF, False)],
)
def test_only_a_workflow_that_needs_an_ability_score_asks_for_one(pupils, workflow, needs_a_score):
    wizard = at_roles(pupils, workflow)
    assert ("choose a measure of ability" in text(wizard)) == needs_a_score
    go(wizard, "data")
    assert ("at least one for ability" in text(wizard)) == needs_a_score


def test_the_roles_step_takes_up_the_word_for_what_is_measured_as_it_is_typed(pupils):
    wizard = dw.wizard(pupils, dw.PropensityDIF(**ONE_SCORE))
    view(wizard).fields["trait"].control.value = "anxiety"
    assert (roles(wizard)["ability"]["label"], "Reliability of the anxiety score" in text(wizard)) == ("Anxiety", True)
    view(wizard).chooser.pick("ability", remove=["read"])
    assert wizard.state.blocked == "Choose at least one anxiety score."
