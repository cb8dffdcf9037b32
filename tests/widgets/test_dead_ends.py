"""A message sits beside the control that mends it, and that control can be reached."""

import json
import os
import random
from pathlib import Path

import ipywidgets as w
import numpy as np
import pytest

import dif_widgets as dw
from dif_widgets.options.fields import as_tuple
from dif_widgets.widgets.controls.chooser import Chooser
from dif_widgets.widgets.controls.column_card import ColumnCard
from dif_widgets.widgets.controls.control import Control
from dif_widgets.widgets.controls.parts import PartsControl
from dif_widgets.widgets.model import opening
from dif_widgets.widgets.model.data_source import DataSource
from dif_widgets.widgets.model.inputs import Number, Phrase, Ticks
from dif_widgets.widgets.persistence import memory
from dif_widgets.workflows.spec_file import SpecFile
from tests import samples

from .moves import EVERY_WORKFLOW, at_roles, descendants, example, go, press, text, view

ITEMS = ["q1", "q2", "q3", "q4", "q5", "q6"]
SOUND = {
    dw.PropensityDIF: {"item": "write", "ability": "read", "covariates": ["ses", "prog"]},
    dw.MultilevelDIF: {"item": "passed", "ability": "read", "cluster": "school"},
    dw.ItemScreen: {"items": ITEMS},
    dw.RaterDIF: {"score": "mark", "person": "pair", "rater": "marker"},
}
GROUPS = {"group": "gender", "focal": "male"}
WALKS = int(os.environ.get("WALKS", "4"))
MOVES = 25


@pytest.fixture
def data(pupils):
    rng = np.random.default_rng(0)
    answers = {name: (pupils["read"] + rng.normal(0, 9, 200) > 46 + 2 * at) * 1 for at, name in enumerate(ITEMS)}
    coded = np.where(pupils["id"] % 20, pupils["id"] % 4, 99)
    # For raters, two rows of one gender stand for one person's two marks.
    place = pupils.groupby("gender").cumcount()
    pair = place // 2 + 100 * (pupils["gender"] == "male")
    mark = (pupils["write"].groupby(pair).transform("mean") + rng.normal(0, 3, 200)).round()
    marking = {"pair": pair, "marker": (pair + place % 2) % 4, "mark": mark}
    return pupils.assign(**answers, **marking, school=pupils["id"] % 12, coded=coded, year=2020, empty=np.nan)


def sound(data, workflow, **changes):
    return dw.wizard(data, workflow(**SOUND[workflow] | GROUPS | changes))


def message(wizard):
    """The one beside a control that is on show."""
    field = view(wizard).field_at_fault()
    assert field in descendants(wizard), view(wizard).problem
    return field.error.value


def test_a_method_that_lacks_its_column_can_be_unticked_or_given_one(data):
    wizard = sound(data, dw.ItemScreen)
    go(wizard, "methods")
    boxes = view(wizard).fields["methods"].control
    boxes.value = [*boxes.value, "multilevel"]
    wizard.state.wait()
    assert wizard.state.step.key == "methods"
    press(wizard, "Mend it on the Roles step")
    assert "clusters" in message(wizard)
    assert (view(wizard).chooser.control.active, go(wizard, "methods")) == ("cluster", "methods")


def test_an_exact_match_column_that_the_next_file_lacks_can_be_left_out(data):
    wizard = sound(data, dw.PropensityDIF, exact=["schtyp", "ses"])
    wizard.state.use(DataSource.of_frame(data.drop(columns="schtyp")))
    assert (go(wizard, "report"), wizard.state.blocked) == ("roles", "These data have no column “schtyp”.")
    press(wizard, "Leave out the columns that these data lack")
    assert (go(wizard, "report"), wizard.spec.exact) == ("report", ("ses",))


def test_one_column_in_two_roles_is_stopped_on_roles(data):
    wizard = at_roles(data, dw.ItemScreen)
    wizard.state.edit(items=[*ITEMS, "gender"], group="gender")
    assert go(wizard, "values") == "roles"
    assert "cannot be both" in message(wizard)


@pytest.mark.parametrize(
    ("changes", "step", "words"),
    [
        ({"group": "id", "focal": 1}, "values", "looks like an ID"),
        ({"ability": "race"}, "covariates", "Choose a column of numbers"),
    ],
)
def test_a_column_that_cannot_take_its_role_is_named_on_roles(data, changes, step, words):
    wizard = sound(data, dw.PropensityDIF, **changes)
    assert go(wizard, step) == "roles"
    assert words in message(wizard)


def test_ranks_may_be_ability(data):
    ranked = data.assign(read_rank=data["read"].rank(method="first"))
    assert len(dw.PropensityDIF(**samples.WRITING | {"ability": "read_rank"}).fit(ranked).verdicts) == 1


@pytest.mark.parametrize("workflow", EVERY_WORKFLOW)
def test_no_entry_of_any_menu_closes_the_way_to_its_own_step(workflow):
    state = example(workflow).state
    for place, step in enumerate(state.steps):
        for entry in step.inputs:
            for choice in getattr(entry, "choices", {}).values():
                before = state.choices.get(entry.option)
                state.edit(**{entry.option: [choice] if isinstance(entry, Ticks) else choice})
                assert not any(map(state.blocker, state.steps[:place])), (entry.option, choice)
                state.edit(**{entry.option: before})


def on_show(wizard, kind):
    for fold in descendants(view(wizard)):
        if hasattr(fold, "toggle"):
            fold.toggle.value = True
    return [widget for widget in descendants(view(wizard)) if isinstance(widget, kind)]


def plain_controls(wizard):
    return [control for control in on_show(wizard, Control) if control.control.has_trait("value")]


def cut_points(wizard):
    return [box for box in on_show(wizard, w.Text) if box.description.startswith("Cut points")]


def meddle(wizard, rng):
    """Changes one control on the current step, as a careless user would."""
    tables = on_show(wizard, Chooser | ColumnCard | PartsControl)
    target = rng.choice([*tables, *plain_controls(wizard), *cut_points(wizard), None])
    if isinstance(target, Chooser):
        role, names = rng.choice(target.control.roles), [row[0] for row in target.control.columns]
        if role["chosen"] and rng.random() < 0.2:
            target.pick(role["option"], remove=rng.sample(role["chosen"], 1))
        elif role["several"] and rng.random() < 0.2:
            target.pick(role["option"], names, bulk=True)
        else:
            target.pick(role["option"], rng.sample(names, 1))
    elif isinstance(target, ColumnCard):
        if target.kind in descendants(target) and rng.random() < 0.3:
            target.kind.index = rng.randrange(len(target.kind.options))
        elif target.coding.listed:
            target.mark([rng.choice(target.coding.listed)], rng.choice(list(target.coding.offered)))
    elif isinstance(target, PartsControl):
        target.fill(rng.choice(list(target.table.cells)), rng.randrange(3), rng.choices(["", "A", "a", "B"], k=5))
    elif isinstance(target, w.Text):
        target.value = rng.choice(["", "2", "2, 1", "high"])
    elif target and isinstance(target.control, w.Textarea):
        target.control.value = rng.choice(["", "111111", "ABCDAB", "q1: 1", "?"])
    elif target and isinstance(target.entry, Number):
        target.control.value = rng.choice(["", "1", "0.3", "0.001", "-2", "many", "nan", "0.8 to 0.9"])
    elif target and isinstance(target.entry, Phrase):
        target.control.value = rng.choice(["", "anxiety", "far too long " * 5])
    elif target and isinstance(target.entry, Ticks):
        target.control.value = rng.sample(list(target.entry.choices.values()), rng.randrange(4))
    elif target and isinstance(target.control, w.Checkbox):
        target.control.value = not target.control.value
    elif target:
        target.control.index = rng.randrange(len(target.control.options))


def wander(wizard, data, rng):
    state, luck = wizard.state, rng.random()
    if luck < 0.55:
        meddle(wizard, rng)
    elif luck < 0.75 and not state.blocked and state.step is not state.steps[-1]:
        press(wizard, "Next")
    elif luck < 0.93:
        state.go(rng.choice([step for step in state.steps if step.inputs]))
    elif luck < 0.98:
        go(wizard, "data")
        state.use(DataSource.of_frame(data.drop(columns=rng.sample(list(data.columns), 3))))
    else:
        go(wizard, "start")
        opening.choose_workflow(state, rng.choice(list(SOUND)))
    state.wait()


def check_the_message(wizard):
    state, problem = wizard.state, view(wizard).problem
    if not problem:
        assert state.blocked is None or state.blocked.split()[0] in text(wizard)
        return
    assert "unexpected" not in str(problem)
    assert "`" not in text(wizard)
    if state.problem_home:
        assert f"Mend it on the {state.problem_home.label} step" in text(wizard)
    elif problem.field in state.step.options and state.page is not None:
        assert 'role="alert"' in message(wizard)
    else:
        assert 'role="alert"' in text(view(wizard))


def check_that_it_is_remembered(wizard):
    kept = json.loads(json.dumps(memory.for_a_notebook(wizard.state), allow_nan=False))
    later = dw.wizard().state
    memory.restore(later, SpecFile.of(kept, "The record"), Path())
    later.wait()
    assert later.draft.options == wizard.state.draft.options


def put_right(wizard):
    """Gives every control on show its sound value, and touches nothing else."""
    state = wizard.state
    wanted = state.draft.defaults | SOUND[state.workflow] | GROUPS
    if "Leave out the columns that these data lack" in text(wizard):
        press(wizard, "Leave out the columns that these data lack")
    for chooser in on_show(wizard, Chooser):
        for role in chooser.control.roles:
            names = list(as_tuple(wanted[role["option"]]))
            if names != role["chosen"]:
                chooser.pick(role["option"], remove=role["chosen"])
                chooser.pick(role["option"], names)
    for control in plain_controls(wizard):
        prose = isinstance(control.control, w.Textarea)
        control.control.value = "" if prose else control.entry.shown(wanted[control.entry.option])
    for box in cut_points(wizard):
        box.value = ""
    for table in on_show(wizard, PartsControl):
        table.use({kind: {} for kind in table.table.cells})
    state.wait()
    if state.step.key == "values" and state.page is not None:
        for name in (None, *view(wizard).other.options):
            view(wizard).other.value = name
            for card in on_show(wizard, ColumnCard):
                put_card_right(card)


def put_card_right(card):
    if card.kind in descendants(card):
        card.kind.value = "continuous" if card.column.name in ("write", "mark") else "binary"
    right = {"group": ["reference", "focal"], "item": ["other", "target"]}.get(card.coding.role)
    for place in card.coding.listed:
        mark = right[place] if right and "valid" not in card.coding.offered else "valid"
        if card.coding.marked[place] != mark:
            card.mark([place], mark)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(WALKS))
@pytest.mark.parametrize("workflow", EVERY_WORKFLOW)
def test_from_wherever_a_random_walk_ends_the_controls_lead_to_a_report(data, workflow, seed):
    wizard, rng = sound(data, workflow), random.Random(f"{workflow.__name__} {seed}")
    go(wizard, rng.choice([step.key for step in wizard.state.steps[2:] if step.inputs]))
    for _ in range(MOVES):
        wander(wizard, data, rng)
        # No choice closes the way back to its own control.
        assert not any(map(wizard.state.blocker, wizard.state.steps[: wizard.state.position]))
        check_the_message(wizard)
    check_that_it_is_remembered(wizard)
    go(wizard, "data")
    wizard.state.use(DataSource.of_frame(data))
    for step in 2 * [step for step in wizard.state.steps[2:] if step.inputs]:
        go(wizard, step.key)
        put_right(wizard)
    assert (go(wizard, "report"), wizard.state.problem) == ("report", None)
