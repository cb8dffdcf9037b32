import re

import pytest

import dif_widgets as dw
from dif_widgets.widgets.guides.registry import GUIDES
from dif_widgets.widgets.model import opening
from dif_widgets.widgets.persistence.memory import open_choices, saved_choices
from tests.widgets.moves import EVERY_WORKFLOW, text

EVERY = [pytest.param(kind, one, id=one.name) for kind in EVERY_WORKFLOW for one in GUIDES.of(kind).examples]


@pytest.mark.parametrize("workflow", EVERY_WORKFLOW)
def test_a_real_example_stands_beside_the_simulated_one(workflow):
    assert [bool(example.credit) for example in GUIDES.of(workflow).examples] == [False, True]


@pytest.mark.slow
@pytest.mark.parametrize(("workflow", "example"), EVERY)
def test_an_example_reaches_a_verdict_and_comes_back_from_saved_choices(workflow, example, tmp_path):
    first, second = dw.wizard(), dw.wizard()
    opening.choose_workflow(first.state, workflow)
    opening.open_example(first.state, example)
    first.state.wait()
    for step in first.state.steps:
        first.state.go(step)
        first.state.wait()
        assert (first.state.step, first.state.problem) == (step, None)
        if "ability" not in example.choices.get("trait", "ability") and step.key != "data":
            assert not re.findall(r"(?i).{0,40}\b(?:ability|equally able)\b.{0,40}", text(first))
    saved_choices(first.state, tmp_path).save("choices.json")
    open_choices(second.state, "choices.json")
    assert str(second.result) == str(first.result)
    assert "untestable" not in set(second.result.verdicts["dif"])
    said = f"{second.state.data.name} {second.result}"
    assert ("simulated" in said, "real, public data" in said) == (not example.credit, bool(example.credit))
