from itertools import count

import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.export.outputs import render
from dif_widgets.widgets.views.report.power import PowerPart
from tests import samples
from tests.helpers import page_text
from tests.widgets.moves import EVERY_WORKFLOW, example, go, part, press, text

TWO_TASKS = samples.WRITING | {"item": ["write", "socst"], "ability": ["read", "math"]}


@pytest.fixture(autouse=True)
def _a_curve_for_every_round(monkeypatch):
    monkeypatch.setattr("dif_widgets.widgets.model.power.RUNS", 3)
    monkeypatch.setattr("dif_widgets.widgets.model.power.FEWEST_RUNS", 3)
    monkeypatch.setattr("dif_widgets.widgets.model.power.REDRAW_SECONDS", 0)
    monkeypatch.setattr("dif_widgets.progress.monotonic", count().__next__)


def estimate(wizard, at_the_first_curve=lambda: None):
    """Gives each curve that was shown, with what the page said then."""
    state, redraw, seen = wizard.state, wizard.state.on_change, {}

    def on_change():
        redraw()
        if (study := state.power.simulation) and study not in seen:
            seen[study] = text(wizard)
            if len(seen) == 1:
                at_the_first_curve()

    go(wizard, "report")
    if not part(wizard, PowerPart).children[0].toggle.value:
        press(wizard, "Is my sample big enough?")
    state.on_change = on_change
    with state.lock:
        part(wizard, PowerPart)._start.click()
        thread = state.power.runner.job.thread
    thread.join()
    assert state.power.problem is None
    return seen


def report(wizard, **options):
    return page_text(render(wizard.result.outcome, ".html", wizard.state.report_options | options).decode())


@pytest.mark.slow
@pytest.mark.parametrize("workflow", EVERY_WORKFLOW)
def test_the_curve_grows_into_what_simulate_gives(workflow):
    wizard = example(workflow)
    seen = estimate(wizard)
    (first, early), *_, (last, late) = seen.items()
    expected = dw.simulate(wizard.result, runs=3, n_jobs=1).runs
    pd.testing.assert_frame_equal(last.runs, expected, check_exact=True)
    pd.testing.assert_frame_equal(first.runs, expected.query("run == 0").reset_index(drop=True), check_exact=True)
    assert "A provisional result, from 1 of 3 runs" in early
    assert "too few to say" in early
    assert "provisional" not in late
    assert "from 3 runs for each point" in late


@pytest.mark.slow
def test_stop_keeps_the_curve_and_the_report_says_what_it_rests_on(pupils):
    wizard = dw.wizard(pupils, dw.PropensityDIF(**samples.WRITING))
    (kept,) = estimate(wizard, lambda: press(wizard, "Stop"))
    assert wizard.state.power.settled is kept
    assert "Simulated" not in text(wizard)
    for page in (text(wizard), report(wizard), report(wizard, audience="stakeholder")):
        assert "A provisional result, from 1 of 3 runs" in page


@pytest.mark.slow
def test_an_edit_withdraws_the_curve_for_good(pupils):
    wizard = dw.wizard(pupils, dw.PropensityDIF(**samples.WRITING))
    assert len(estimate(wizard, lambda: wizard.state.edit(alpha=0.01))) == 1
    wizard.state.wait()
    assert wizard.state.report_options["simulation"] is None
    assert "runs" not in text(part(wizard, PowerPart))


@pytest.mark.slow
def test_the_estimate_names_its_task_and_outlasts_the_step(pupils):
    wizard = dw.wizard(pupils, dw.PropensityDIF(**TWO_TASKS))
    go(wizard, "report")
    part(wizard, PowerPart)._task.control.value = "socst"
    estimate(wizard, lambda: wizard.state.go(wizard.state.step_called("roles")))
    go(wizard, "report")
    assert "This is for “socst”" in text(wizard)
    assert part(wizard, PowerPart)._task.control.value == "socst"


def audit_of(workflow):
    """The workflow's example, with a second grouping that is cut into bands."""
    work = example(workflow).state.work
    options = work.options | {"group": [work.options["group"], "age"], "focal": None, "reference": None}
    data = work.table.head(4000)
    people = data[options["person"]].factorize()[0] if "person" in options else data.index
    return data.assign(age=20 + people % 30), workflow(**options, bands={"age": [35]})


@pytest.mark.slow
@pytest.mark.parametrize("workflow", EVERY_WORKFLOW)
def test_an_audit_has_an_estimate_for_the_chosen_grouping(workflow):
    wizard = dw.wizard(*audit_of(workflow))
    assert go(wizard, "report") == "report"
    part(wizard, PowerPart)._grouping.control.value = "age"
    *_, study = estimate(wizard)
    expected = dw.simulate(wizard.result.grouping("age"), runs=3, n_jobs=1)
    pd.testing.assert_frame_equal(study.runs, expected.runs, check_exact=True)
    assert not study.runs["failed"].any()
    assert "(by “age”)" in report(wizard)
