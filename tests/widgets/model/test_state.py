"""The wizard's behaviour, without a browser."""

import threading
from pathlib import Path

import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.data.columns.column import Column
from dif_widgets.widgets.guides.registry import GUIDES
from dif_widgets.widgets.model import data_source, opening
from dif_widgets.widgets.model.columns.mark_edits import with_kind, with_mark
from dif_widgets.widgets.model.data_source import DataSource
from dif_widgets.widgets.model.inputs import typed_number
from dif_widgets.widgets.persistence import memory
from dif_widgets.widgets.persistence.uploads import Upload
from dif_widgets.widgets.script import script
from tests import samples
from tests.widgets.moves import EVERY_WORKFLOW, coding_of, example, go, mark, text, view


@pytest.mark.slow
@pytest.mark.parametrize("workflow", EVERY_WORKFLOW)
def test_every_step_of_each_example_opens(workflow):
    wizard = example(workflow)
    for step in wizard.state.steps:
        assert (go(wizard, step.key), wizard.state.problem, wizard.state.blocked) == (step.key, None, None)
    shown = {}
    exec(script(wizard.state), shown)
    pd.testing.assert_frame_equal(wizard.result.tests, shown["result"].tests)


@pytest.mark.parametrize("workflow", EVERY_WORKFLOW)
def test_every_option_is_asked_on_some_step(workflow):
    asked = {option for step in GUIDES.of(workflow).steps for option in step.options}
    assert set(workflow.option_names()) - asked == set()


def test_a_blocked_step_says_why_and_cannot_be_passed(women):
    wizard = dw.wizard(women)
    assert (wizard.state.blocked, wizard.spec, wizard.result) == ("Choose a kind of score.", None, None)
    opening.choose_workflow(wizard.state, dw.MultilevelDIF)
    wizard.state.edit(item="use", group="urban", ability="age")
    assert go(wizard, "report") == "roles"
    assert "which cluster" in wizard.state.blocked
    assert script(wizard.state).endswith("# Still to do: Choose the column that says which cluster each person is in.")


def test_a_change_withdraws_the_results_that_depend_on_it(pupils):
    wizard = dw.wizard(pupils, dw.PropensityDIF(**samples.WRITING, max_ratio=3))
    go(wizard, "matching")
    full = wizard.result
    with wizard.state.lock:
        wizard.state.edit(method="pair")
        assert wizard.state.page is None
    assert (full.matching.method, wizard.result.matching.method) == ("full", "pair")
    wizard.state.edit(method="full")
    assert wizard.spec.max_ratio == 3
    wizard.state.edit(group="schtyp")
    assert (wizard.result, wizard.state.choices.get("focal")) == (None, None)


@pytest.mark.parametrize(
    ("changes", "step", "field"),
    [
        ({"max_ratio": 1}, "matching", "max_ratio"),
        ({"covariates": ["id"]}, "roles", "covariates"),
        ({"focal": "boy"}, "values", "focal"),
    ],
)
def test_a_problem_is_shown_beside_the_field_that_can_fix_it(pupils, changes, step, field):
    wizard = dw.wizard(pupils, dw.PropensityDIF(**samples.WRITING | changes))
    assert (go(wizard, "report"), wizard.state.problem.field) == (step, field)
    shown = wizard._stage.children[0].field_at_fault().error.value
    assert 'role="alert"' in shown
    assert "`" not in shown


def test_an_unexpected_failure_is_a_sentence(pupils, monkeypatch):
    wizard = dw.wizard(pupils, dw.PropensityDIF(**samples.WRITING))
    monkeypatch.setattr(dw.PropensityDIF, "fit", lambda *arguments: 1 / 0)
    go(wizard, "models")
    assert "Something unexpected went wrong (ZeroDivisionError" in str(wizard.state.problem)


def test_the_details_of_a_failure_are_shown_and_logged_without_its_message(pupils, monkeypatch, caplog):
    def fail(spec, data, progress):
        try:
            int(data["race"][0])
        except ValueError as error:
            raise KeyError(data["race"][0]) from error

    wizard = dw.wizard(pupils, dw.PropensityDIF(**samples.WRITING))
    monkeypatch.setattr(dw.PropensityDIF, "fit", fail)
    go(wizard, "models")
    (shown,) = wizard._fault.children
    assert shown.text in caplog.text
    for part in ("KeyError", "while handling ValueError", "dif_widgets.widgets.model.work, line", "in fail", "numpy "):
        assert part in shown.text
    assert pupils["race"][0] in str(wizard.state.problem)
    assert pupils["race"][0] not in caplog.text
    assert str(Path(dw.__file__).parent) not in shown.text
    go(wizard, "roles")
    assert not wizard._fault.children


def test_cancel_stops_the_work_and_drops_its_result():
    state, running, proceed, reached = dw.wizard().state, threading.Event(), threading.Event(), []

    def task(progress):
        progress("First half")
        running.set()
        proceed.wait(60)
        progress("Second half")
        reached.append("second half")

    state.start(task, reached.append)
    job = state.job
    assert running.wait(60)
    assert job.stage == "First half"
    state.runner.cancel()
    proceed.set()
    job.thread.join()
    assert (state.job, reached) == (None, [])


def test_missing_codes_are_suggested_and_never_applied_unasked():
    wizard = dw.wizard(dw.datasets.health_survey())
    state = wizard.state
    opening.choose_workflow(state, dw.MultilevelDIF)
    state.edit(item="ADDPREV", group="PDEN10", ability="KSSLR6MON", cluster="IREDUHIGHST2")
    mark(wizard, "PDEN10", 1, "focal")
    mark(wizard, "PDEN10", 2, "reference")
    mark(wizard, "ADDPREV", 1, "target")
    assert go(wizard, "sample") == "values"
    assert "look like codes" in str(state.problem)
    coding = coding_of(state, Column(state.work.table, "ADDPREV", "item"))
    state.edit(**with_mark(coding, coding.undecided, "missing"))
    assert go(wizard, "sample") == "sample"
    assert wizard.spec.options().items() >= samples.SURVEY_EXAMPLE.items()


def test_with_two_values_one_mark_settles_both(women):
    wizard = dw.wizard(women, dw.MultilevelDIF(**samples.CONTRACEPTION))
    mark(wizard, "urban", "N", "focal")
    mark(wizard, "use", "Y", "other")
    assert (wizard.spec.focal, wizard.spec.reference, wizard.spec.target) == ("N", "Y", "N")


def test_a_scale_in_words_can_be_put_in_order(women):
    wizard = dw.wizard(women, dw.MultilevelDIF(**samples.CONTRACEPTION | {"item": "livch", "target": None}))
    state = wizard.state
    state.edit(**with_kind("ordinal"))
    assert (go(wizard, "sample"), state.problem.field) == ("values", "order")
    mark(wizard, "livch", "3+", "0")
    assert wizard.result.outcome.only.item.categories == ("3+", "0", "1", "2")


def test_choices_come_back_after_a_restart_even_when_unfinished(women):
    women.to_csv("women.csv")
    first = dw.wizard("women.csv", dw.MultilevelDIF(**samples.CONTRACEPTION))
    memory.saved_choices(first.state, Path()).save("finished.json")
    first.state.edit(cluster=None)
    memory.saved_choices(first.state, Path()).save("unfinished.json")
    second = dw.wizard()
    memory.open_choices(second.state, "unfinished.json")
    second.state.wait()
    second.state.edit(cluster="district")
    assert second.spec == dw.load_spec("finished.json") == dw.MultilevelDIF(**samples.CONTRACEPTION)
    assert second.result.models["null"].nobs == 1934


def test_of_a_large_file_only_the_chosen_columns_are_loaded(women, monkeypatch):
    monkeypatch.setattr(data_source, "SMALL_BYTES", 0)
    women.to_csv("women.csv")
    wizard = dw.wizard("women.csv", dw.MultilevelDIF(**samples.CONTRACEPTION))
    assert len(wizard.state.data.head) < 250
    loaded = wizard.result.outcome.responses.data
    assert len(loaded) == 1934
    assert "livch" not in loaded


def test_an_upload_never_replaces_another_file_or_leaves_its_folder():
    paths = [
        Upload(name, 3).add(content) for name, content in (("a.csv", b"one"), ("../a.csv", b"two"), ("a.csv", b"one"))
    ]
    assert [path.as_posix() for path in paths] == ["uploads/a.csv", "uploads/a 2.csv", "uploads/a.csv"]
    assert sorted(path.read_bytes() for path in Path("uploads").iterdir()) == [b"one", b"two"]
    assert Upload("a.csv", 3).add(b"two").as_posix() == "uploads/a 2.csv"
    Path("a.csv").write_bytes(b"own")
    assert Upload("a.csv", 3).add(b"own") == Path("a.csv")
    assert len(list(Path("uploads").iterdir())) == 2
    with pytest.raises(dw.ReadError, match="limit is 2 GB"):
        Upload("big.csv", 3 * 10**9)


def test_taking_a_value_out_of_missing_changes_no_other_mark():
    wizard = example(dw.MultilevelDIF)
    mark(wizard, "ADDPREV", 94, "other")
    assert (wizard.spec.target, wizard.spec.other, wizard.spec.missing) == (1, (2, 94), {"ADDPREV": (85, 97, 98, 99)})


def test_several_tasks_are_marked_independently(pupils):
    data = pupils.assign(grade=pupils["passed"].map({0: "fail", 1: "pass"}), coded=pupils["id"] % 2 + 1)
    wizard = dw.wizard(data, dw.PropensityDIF(**samples.WRITING | {"item": ["write", "grade", "coded"]}))
    mark(wizard, "grade", "pass", "target")
    mark(wizard, "coded", 2, "target")
    assert [part.item.categories for part in wizard.result.outcome.analyses] == [(), ("fail", "pass"), ("1", "2")]


def test_a_wrong_file_or_the_example_costs_no_choices(women, pupils):
    wizard = dw.wizard(women, spec := dw.MultilevelDIF(**samples.CONTRACEPTION))
    wizard.state.use(data_source.DataSource.of_frame(pupils))
    assert (go(wizard, "report"), wizard.state.blocked) == ("roles", "These data have no column “use”.")
    opening.open_example(wizard.state, wizard.state.examples[0])
    wizard.state.wait()
    wizard.state.use(data_source.DataSource.of_frame(women))
    assert wizard.spec == spec


@pytest.mark.slow
def test_a_new_wizard_can_continue_from_the_last():
    go(first := example(dw.ItemScreen), "items")
    second = dw.wizard()
    second.state.begin(second.state.latest)
    second.state.wait()
    assert (second.state.step.key, second.spec) == ("items", first.spec)


def test_a_comma_that_may_part_thousands_is_not_read_as_a_decimal_mark(pupils):
    typed = ["0,05", "0,125", "1,5", "−2", "1,200"]
    assert list(map(typed_number, typed)) == [0.05, 0.125, 1.5, -2, "1,200"]
    options = samples.WRITING | {"group": "income", "focal": None}
    wizard = dw.wizard(pupils.assign(income=pupils["math"] * 600), dw.PropensityDIF(**options, bands={"income": [3e4]}))
    go(wizard, "values")
    view(wizard).fields["bands"].cut("income", "28,000, 34,000")
    assert (go(wizard, "report"), wizard.state.problem.field) == ("values", "bands")
    assert "28,000" in str(wizard.state.problem)


def test_the_data_step_shows_any_options_that_a_file_was_read_with(pupils):
    pupils.to_excel("pupils.xlsx", sheet_name="Marks", startrow=39, index=False)
    wizard = dw.wizard()
    opening.choose_workflow(wizard.state, dw.PropensityDIF)
    wizard.state.use(DataSource.open({"path": "pupils.xlsx", "options": {"sheet": "Marks", "header_row": 40}}))
    assert view(wizard).fields["header_row"].control.value == 40
    assert "200 rows" in text(wizard)
    assert view(wizard).fields["decimal"].control.label == "Work it out"


def test_cells_that_hold_lists_are_named(pupils):
    wizard = dw.wizard(pupils.assign(ses=[[1, 2]] * 200), dw.PropensityDIF(**samples.WRITING))
    go(wizard, "values")
    assert "several values" in text(wizard)
