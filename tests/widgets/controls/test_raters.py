"""The wizard's controls for raters and for the traits of items, without a browser."""

from pathlib import Path

import numpy as np
import pytest

import dif_widgets as dw
from dif_widgets.widgets.controls.traits import TraitTable, read_traits
from tests import designs
from tests.widgets.moves import at_roles, descendants, go, mark


def test_marks_in_words_get_their_meaning_on_the_values_step():
    spec, data = designs.panel(np.random.default_rng(0), people=400, raters=4, shape="binary")
    wizard = at_roles(data.assign(mark=np.where(data["mark"], "pass", "fail")), dw.RaterDIF)
    wizard.state.edit(score="mark", person="person", rater="rater", group="group")
    go(wizard, "values")
    mark(wizard, "group", 1, "focal")
    mark(wizard, "mark", "pass", "target")
    assert go(wizard, "report") == "report"
    assert wizard.result.tests["estimate"].tolist() == pytest.approx(spec.fit(data).tests["estimate"].tolist())
    wizard.state.edit(score="task")
    assert "target" not in wizard.state.choices


def test_traits_are_typed_into_the_table():
    table = TraitTable("Traits", ["Q1", "Q2"])
    next(one for one in descendants(table) if getattr(one, "description", "") == "Add a trait").click()
    boxes = {one.description: one for one in descendants(table) if hasattr(one, "continuous_update")}
    boxes["Trait 1 of Q2"].value = " open "
    assert table.value == {"trait 1": {"Q2": "open"}}
    boxes["Name of trait 1"].value = "format"
    assert table.value == {"format": {"Q2": "open"}}


def test_an_uploaded_table_may_have_its_items_in_any_column_and_further_rows():
    path = Path("traits.csv")
    path.write_text("words;Item;format\n12;q1 ;open\n30;Q2;\n7;Q9;closed\n")
    assert read_traits(path, ["Q1", "Q2"]) == {"words": {"Q1": 12, "Q2": 30}, "format": {"Q1": "open"}}
    with pytest.raises(dw.DataError, match="a column of item names"):
        read_traits(path, ["A", "B"])
    path.write_text("Item,format\nQ1,open\nQ1,closed\n")
    with pytest.raises(dw.DataError, match="more than one row"):
        read_traits(path, ["Q1", "Q2"])
