"""What would make a large file slow: work that is done twice, or done while the page waits."""

import pytest

import dif_widgets as dw
from dif_widgets.data.columns import contents
from dif_widgets.widgets.model import data_source
from dif_widgets.widgets.views.values import ValuesView
from dif_widgets.workflows import analysis
from tests import samples

from .moves import example, go, view


def calls_to(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)

    def counting(*arguments, **options):
        calls.append(arguments)
        return original(*arguments, **options)

    monkeypatch.setattr(owner, name, counting)
    return calls


@pytest.mark.parametrize(("workflow", "step"), [(dw.PropensityDIF, "covariates"), (dw.MultilevelDIF, "sample")])
def test_the_fit_carries_on_from_the_prepared_rows(workflow, step, monkeypatch):
    wizard, readings = example(workflow), calls_to(monkeypatch, analysis, "checked_responses")
    assert [go(wizard, key) for key in (step, "report", step)] == [step, "report", step]
    assert len(readings) == 1
    assert wizard.result.tests.equals(wizard.spec.fit(wizard.state.work.table).tests)


def test_progress_does_not_redraw_the_step(monkeypatch):
    wizard = example(dw.ItemScreen)
    go(wizard, "values")
    redraws, stages = calls_to(monkeypatch, ValuesView, "update"), []

    def task(progress):
        for number in range(20):
            progress(f"Stage {number}")
            stages.append(f"Stage {number}" in wizard._status.value)

    wizard.state.start(task, lambda _: None)
    wizard.state.wait()
    assert (len(redraws), stages) == (2, [True] * 20)


def test_values_are_counted_before_the_step_is_drawn(monkeypatch):
    wizard = example(dw.ItemScreen)
    go(wizard, "roles")
    state = wizard.state
    state.step_called("values").page(state.work, lambda stage: None)
    counts = calls_to(monkeypatch, contents, "whole_levels")
    go(wizard, "values")
    assert len(view(wizard)._cards) == 2
    assert max((numbers.size for (numbers,) in counts), default=0) < len(state.work.table)


def test_a_file_is_not_read_again_for_fewer_columns_or_for_a_failure(pupils, monkeypatch):
    monkeypatch.setattr(data_source, "SMALL_BYTES", 0)
    pupils.to_csv("pupils.csv", index=False)
    wizard = dw.wizard("pupils.csv", dw.PropensityDIF(**samples.WRITING))
    readings = calls_to(monkeypatch, data_source, "read_for_analysis")
    go(wizard, "values")
    wizard.state.edit(covariates=["ses"])
    assert (go(wizard, "report"), len(readings)) == ("report", 1)
    wizard.state.edit(person="id", long={"item": "absent", "response": "write"})
    assert (go(wizard, "report"), len(readings)) == ("data", 2)
