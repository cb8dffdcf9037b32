"""Proposing, editing and uploading a test's scales and bundles."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.widgets.model.columns.parts import from_words
from tests.widgets.moves import go, press, text, view

STRAND = [f"Q{number}" for number in range(15, 21)]


def two_strands(people=3000):
    """Simulate a fair test whose last six items also measure a trait on which the focal group is lower."""
    rng = np.random.default_rng(0)
    focal, trait = np.arange(people) % 2, rng.normal(size=people)
    own = np.outer(0.9 * rng.normal(size=people) - 0.8 * focal, np.arange(20) >= 14)
    answers = rng.logistic(size=own.shape) < 1.4 * (trait[:, None] + own) + np.tile(np.linspace(-1, 1, 5), 4)
    return pd.DataFrame(answers.astype(int), columns=[f"Q{number}" for number in range(1, 21)]).assign(group=focal)


def at_methods(people=400, **options):
    data = two_strands(people)
    wizard = dw.wizard(data, dw.ItemScreen(items=list(data.columns[:20]), group="group", focal=1, **options))
    go(wizard, "methods")
    return wizard, view(wizard).fields["bundles"]


@pytest.mark.parametrize(
    ("names", "sets"),
    [
        ("A1 A2 C1 C2 C10", {"A": "A1 A2", "C": "C1 C2 C10"}),
        ("R432Q01 R432Q05T R456Q01 R456Q02 R460Q01", {"R432": "R432Q01 R432Q05T", "R456": "R456Q01 R456Q02"}),
        ("gq6_1 gq6_2 gac_1 gac_2", {"gq6": "gq6_1 gq6_2", "gac": "gac_1 gac_2"}),
        ("b1 b2 b3.1 b3.2 b4a b4b", {"b3": "b3.1 b3.2", "b4": "b4a b4b"}),
        ("Item1 Item2 Item10 Item11", {}),
        ("1 2 3 age", {}),
    ],
)
def test_names_that_start_alike_are_proposed(names, sets):
    by_name, by_label = from_words(dict.fromkeys(names.split(), ""))
    assert (by_name.sets, by_label.sets) == ({name: own.split() for name, own in sets.items()}, {})


def test_labels_with_one_heading_are_proposed():
    labels = {"Q1": "Algebra: solve", "Q2": "Shape - area", "Q3": "algebra: expand", "Q4": "Shape - angle", "Q5": ""}
    assert list(from_words(labels))[1].sets == {"Algebra": ["Q1", "Q3"], "Shape": ["Q2", "Q4"]}


@pytest.mark.slow
def test_a_name_counts_once_two_items_have_it_and_follows_the_items():
    wizard, control = at_methods()
    control.fill("bundles", 0, ["Whales"])
    assert (wizard.spec.bundles, "these do not count: “Whales”" in text(wizard)) == ({}, True)
    control.fill("bundles", 1, [" whales", "Whales", "Bees", "Bees"])
    assert wizard.spec.bundles == {"Whales": ("Q1", "Q2", "Q3"), "Bees": ("Q4", "Q5")}

    control.fill("scales", 2, ["Late"] * 30)  # a pasted column may be too long
    wizard.state.wait()
    assert "“Whales” has items from more than one scale" in control.error.value
    press(wizard, "Clear the table")
    assert (wizard.spec.bundles, wizard.spec.scales, wizard.state.problem) == ({}, {}, None)

    control.fill("bundles", 0, ["Whales"] * 3 + ["Bees"] * 2)
    go(wizard, "roles")
    view(wizard).chooser.pick("items", remove=["Q1", "Q4"])
    assert (go(wizard, "methods"), wizard.spec.bundles) == ("methods", {"Whales": ("Q2", "Q3")})
    assert view(wizard).fields["bundles"].table.cells["bundles"][:3] == ["Whales", "Whales", ""]


@pytest.mark.slow
def test_a_file_s_scales_are_used_and_its_other_groupings_are_offered():
    wizard, control = at_methods()
    columns = {"name": [item.lower() for item in STRAND], "Scale": "Shape", "unit": [1, 1, 1, 2, 2, 3], "b": range(6)}
    pd.DataFrame(columns).to_excel("parts.xlsx", index=False)
    control.read(Path("parts.xlsx"))
    assert (wizard.spec.scales, wizard.spec.bundles) == ({"Shape": tuple(STRAND)}, {})
    assert "From “unit” in parts.xlsx" in text(wizard)
    press(wizard, "Use as bundles")
    assert wizard.spec.bundles == {"1": tuple(STRAND[:3]), "2": tuple(STRAND[3:5])}

    pd.DataFrame({"name": STRAND, "b": range(6)}).to_csv("none.csv", index=False)
    with pytest.raises(dw.DIFError, match=r"No column of none\.csv gives two items the same"):
        control.read(Path("none.csv"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bundles", "step", "name"), [({}, "items", "Scale 1"), ({"Shape": STRAND}, "report", "Shape")]
)
def test_a_part_that_moves_becomes_a_scale_with_one_click(bundles, step, name):
    wizard, _ = at_methods(3000, bundles=bundles)
    go(wizard, step)
    assert set(wizard.result.verdicts.set_index("item").loc[STRAND, "dif"]) == {"inconclusive"}
    press(wizard, "Make it a scale")
    assert (wizard.state.step.key, wizard.spec.scales, wizard.spec.bundles) == (step, {name: tuple(STRAND)}, {})
    assert not wizard.result.outcome.flagged_items()
    assert "Make it a scale" not in text(wizard)
