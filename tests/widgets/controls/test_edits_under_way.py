"""Work that ends on its own thread refreshes the step, and may do so just as a user's edit comes in."""

import pytest

import dif_widgets as dw
from dif_widgets.widgets.controls.browser import Uploader
from dif_widgets.widgets.controls.traits import TraitTable
from tests import samples
from tests.widgets.moves import descendants, go, press

ITEMS = samples.verbal_traits()["items"][9:15]


@pytest.fixture
def wizard():
    return dw.wizard(samples.verbal(), dw.ItemScreen(items=ITEMS, group="Gender", focal="M", methods=["crossed"]))


def labelled(wizard, label):
    return next(one for one in descendants(wizard) if getattr(one, "description", None) == label)


def edit_during_a_refresh(wizard, widget, value):
    with widget.hold_trait_notifications():
        widget.value = value
        wizard.state.on_change()
    wizard.state.wait()


@pytest.mark.slow
def test_a_refresh_does_not_take_back_a_choice(wizard):
    go(wizard, "methods")
    edit_during_a_refresh(wizard, labelled(wizard, "Flag items by"), "Mantel-Haenszel")
    assert wizard.state.choices["rule"] == "mh"


def test_a_refresh_does_not_take_back_a_comment(wizard):
    go(wizard, "report")
    press(wizard, "Title, author, logo and comments")
    edit_during_a_refresh(wizard, labelled(wizard, "Your comments"), "Ask the panel.")
    assert "Ask the panel." in wizard.state.report_options.values()


def test_uploaded_traits_get_one_set_of_boxes_whenever_the_step_is_refreshed(wizard):
    go(wizard, "methods")
    table = next(one for one in descendants(wizard) if isinstance(one, TraitTable))
    uploader = next(one for one in descendants(table) if isinstance(one, Uploader))
    content = "".join(["item,mode\n", *(f"{item},{'Do' in item}\n" for item in ITEMS)]).encode()
    layouts = []

    def refresh(change):
        layouts.append(change["new"])
        if len(layouts) == 1:
            wizard.state.on_change()

    table._grid.observe(refresh, "children")
    uploader._receive(None, {"kind": "start", "name": "traits.csv", "size": len(content)}, [])
    uploader._receive(None, {"kind": "piece"}, [content])
    wizard.state.wait()
    assert len(layouts) == 1
    assert list(wizard.state.choices["item_traits"]["mode"]) == ITEMS
