"""What was said of one file's shape and values never follows to another unasked."""

from pathlib import Path

import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.widgets.model import opening
from tests import samples
from tests.widgets.moves import go, press, text

ADOPT = "Use the same here"


@pytest.fixture
def items():
    """Write two years of one test. Only the first year's file starts with the key, and only the third is long."""
    data = samples.verbal()
    items = list(data.columns[1:7])
    data = data[["Gender", *items]]
    pd.concat([data.head(1).assign(**dict.fromkeys(items, 1)), data]).to_csv("first.csv", index=False)
    data.to_csv("second.csv", index=False)
    data.reset_index(names="pupil").melt(["pupil", "Gender"], var_name="item").to_csv("long.csv", index=False)
    return items


def load(wizard, path, **options):
    go(wizard, "data")
    opening.open_file(wizard.state, {"path": path, "options": options})
    wizard.state.wait()
    return wizard.state.choices


def test_a_new_file_keeps_the_roles_and_methods_and_is_offered_the_coding(items):
    roles = {"items": items, "group": "Gender", "p_adjust": "holm"}
    wizard = dw.wizard("first.csv", spec := dw.ItemScreen(**roles, focal="M", key_row=1, missing={items[0]: [9]}))
    assert load(wizard, "first.csv", encoding="utf-8") == spec.options()  # another reading of the same file
    assert ADOPT not in text(wizard)

    assert load(wizard, "second.csv").keys() == roles.keys()
    assert go(wizard, "report") == "values"
    assert "For “first.csv” you set “Focal group”, “Missing” and “Or the key" in text(wizard)
    press(wizard, ADOPT)
    assert wizard.spec == spec
    assert ADOPT not in text(wizard)


def test_going_back_to_a_file_restores_all_of_its_choices(items):
    wizard = dw.wizard("first.csv", spec := dw.ItemScreen(items=items, group="Gender", focal="M", key_row=1))
    load(wizard, "second.csv")
    wizard.state.edit(items=items[:4], focal="F")
    load(wizard, "./first.csv")
    assert wizard.spec == spec
    assert load(wizard, "second.csv") == {"items": items[:4], "group": "Gender", "focal": "F"}


def test_a_wide_file_does_not_inherit_a_long_one_s_shape(items):
    long = {"person": "pupil", "long": {"item": "item", "response": "value"}}
    wizard = dw.wizard("long.csv", dw.ItemScreen(items=items, group="Gender", focal="M", **long))
    assert load(wizard, "second.csv").keys() == {"items", "group"}
    assert wizard.state.blocked is None
    press(wizard, ADOPT)
    assert (go(wizard, "report"), wizard.spec.long, wizard.spec.focal) == ("report", None, "M")


def test_a_spec_belongs_to_the_first_file_that_has_its_columns(items, pupils):
    pupils.to_csv("wrong.csv", index=False)
    wizard = dw.wizard(spec=(spec := dw.ItemScreen(items=items, group="Gender", focal="M", key_row=1)))
    load(wizard, "wrong.csv")
    load(wizard, "first.csv")
    assert wizard.spec == spec


def test_two_files_with_a_long_path_in_common_are_still_two(items):
    (folder := Path("OneDrive - " + "a very long name of a university " * 3 + "folder")).mkdir()
    first, second = (str(Path(name).rename(folder / name)) for name in ("first.csv", "second.csv"))
    wizard = dw.wizard(first, dw.ItemScreen(items=items, group="Gender", focal="M", key_row=1))
    assert "key_row" not in load(wizard, second)
    go(wizard, "values")
    assert "first.csv” you set" in text(wizard)
