"""A screen's crossed model, and the traits that explain its items' DIF."""

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from tests import designs, samples
from tests.cases import case

ITEMS = samples.verbal_traits()["items"]
MODE = samples.verbal_traits()["item_traits"]["mode"]


def screen(**changes):
    return dw.ItemScreen(**samples.verbal_traits() | changes)


@pytest.mark.slow
def test_doing_against_wanting_explains_most_of_the_verbal_dif():
    result = case("item traits")
    (trait,) = result.table("item_traits").itertuples()
    assert (trait.trait, trait.estimate) == ("mode[do]", pytest.approx(0.823, abs=0.005))
    assert result.outcome.random_items.shares_explained[0] == pytest.approx(0.8, abs=0.02)
    assert "explains 80% of its variance" in result.section("crossed").blocks[2].text


def test_a_trait_that_is_unrelated_is_said_to_be_so():
    result = screen(item_traits={"odd": {item: place % 2 for place, item in enumerate(ITEMS)}}).fit(samples.verbal())
    assert "no clear sign that DIF goes with “odd”" in result.section("crossed").blocks[2].text


@pytest.mark.slow
def test_each_items_gap_stands_beside_the_verdict():
    spec, data = designs.quiz(
        np.random.default_rng(0), people=2000, gap=0, dif=[-1.0], skipped=0.1, methods=["crossed"]
    )
    gaps = spec.fit(data).table("crossed")
    assert gaps["item"][gaps["p_adjusted"] < 0.05].tolist() == ["Q1"]
    assert -1 < gaps["estimate"][0] < -0.5


def test_items_on_different_scales_are_standardised():
    data = samples.neuroticism()
    spec = dw.ItemScreen(items=[f"N{number}" for number in range(1, 6)], group="gender", focal=2, methods=["crossed"])
    assert "5|6" in spec.fit(data).models["crossed"].params
    first, second = (spec.fit(data.assign(N1=(data["N1"] > 3) * points)).models["crossed"] for points in (1, 2))
    assert first.linear
    assert first.llf == pytest.approx(second.llf)


def test_traits_come_as_a_table_and_are_saved(tmp_path):
    spec = screen(item_traits=pd.DataFrame({"mode": MODE | {"not in this test": "do"}}))
    assert spec.item_traits["mode"].items() >= MODE.items()
    assert dw.load_spec(spec.save(tmp_path / "spec.json")) == spec


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": ["mh"]}, "does not apply without"),
        ({"item_traits": {"mode": MODE | {ITEMS[3]: np.nan}}}, f"no value for “{ITEMS[3]}”"),
        ({"item_traits": MODE}, "by trait and item"),
        ({"item_traits": {"Group": MODE}}, "cannot be called"),
        ({"item_traits": {"same": dict.fromkeys(ITEMS, 1)}}, "the same for every item"),
        ({"item_traits": {"mode": MODE, "again": MODE}}, "“again” is the same"),
        ({"item_traits": {"name": {item: item for item in ITEMS}}}, "too many for 24 items"),
    ],
)
def test_traits_that_cannot_be_used_are_refused(changes, message):
    with pytest.raises(dw.DIFError, match=message) as caught:
        screen(**changes).fit(samples.verbal())
    assert caught.value.field == "item_traits"
