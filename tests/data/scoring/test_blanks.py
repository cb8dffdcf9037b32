from itertools import combinations, product

import numpy as np
import pytest

import dif_widgets as dw

from .exams import ITEMS, by_hand, exam, scores, screen

DATA = exam()
RIGHT = by_hand(DATA)[ITEMS].astype(float)
SKIPPED = np.random.default_rng(0).random(RIGHT.shape) < 0.08
BLOCKS = np.arange(len(ITEMS)) // 3


def without(data, blank, code=np.nan):
    return data.assign(**data[ITEMS].mask(blank, code))


def booklets(design):
    numbers = np.arange(len(DATA)) % len(design)
    return numbers, np.array([np.isin(BLOCKS, blocks) for blocks in design])[numbers]


@pytest.mark.parametrize("keyed", [True, False])
@pytest.mark.parametrize(
    ("blanks", "skipped", "not_reached"),
    [("missing", np.nan, np.nan), ("wrong", 0, 0), ("wrong_until_last", 0, np.nan)],
)
def test_skipped_and_not_reached(blanks, skipped, not_reached, keyed):
    blank = np.zeros(RIGHT.shape, dtype=bool)
    blank[:40, [0, 4, 10, 11]] = blank[40] = True
    data, key = (DATA, {}) if keyed else (by_hand(DATA), {"key": {}})
    found = scores(without(data, blank, "9" if keyed else 9), blanks=blanks, missing={"*": [9]}, **key)
    expected = RIGHT.copy()
    expected.iloc[:40, [0, 4]], expected.iloc[:40, [10, 11]] = skipped, not_reached
    assert found.equals(expected.drop(index=40))  # who answered nothing did not take the test


def test_a_blank_is_worth_nothing_on_any_kind_of_item():
    points = RIGHT.assign(Q1=1.0, Q2=2 * RIGHT["Q2"], Q3=RIGHT["Q3"] + RIGHT["Q4"], Q5=1 + RIGHT["Q5"] + RIGHT["Q6"])
    points["Q7"] = RIGHT.sum(axis=1) + 0.5
    found = scores(without(DATA.assign(**points), SKIPPED), key={}, blanks="wrong")
    assert found.equals(points.mask(SKIPPED, 0))


@pytest.mark.parametrize(
    "design",
    [[(0, 1), (1, 2), (2, 3), (3, 0)], list(combinations(range(4), 2)), [(0, 1, 2), (0, 1, 3)]],
    ids=["rotated", "balanced", "common core"],
)
@pytest.mark.parametrize("named", [True, False])
def test_an_item_that_was_never_shown_is_not_wrong(design, named):
    numbers, shown = booklets(design)
    data = without(DATA, SKIPPED | ~shown).assign(form=numbers)
    found = scores(data, blanks="wrong", booklet="form" if named else None).to_numpy()
    assert np.isnan(found[~shown]).all()
    # Unless it is named, the booklet of someone who skipped a whole block is unknown.
    assert np.mean(found[shown & SKIPPED] == 0) >= (1 if named else 0.98)


def test_a_block_that_only_some_were_shown_needs_its_booklet_named():
    numbers, shown = booklets([(0, 1, 2, 3), (0, 2, 3)])
    found = scores(without(DATA, ~shown).assign(form=numbers), blanks="wrong", booklet="form")
    assert found.equals(RIGHT.mask(~shown))


@pytest.mark.parametrize("design", [[(0, 1), (1, 2), (2, 3), (3, 0)], [(0, 1, 2), (0, 1, 3)]])
@pytest.mark.parametrize(("named", "took_all"), [*product([True, False], [1, 20, 60]), (False, 200)])
def test_a_handful_who_took_every_item_define_no_booklet(design, named, took_all):
    numbers, shown = booklets(design)
    shown[:took_all], numbers[:took_all] = True, 0
    data = without(DATA, SKIPPED | ~shown).assign(form=numbers)
    found = scores(data, blanks="wrong", booklet="form" if named else None).to_numpy()
    assert np.isnan(found[~shown]).all()
    assert np.mean(found[took_all:][(shown & SKIPPED)[took_all:]] == 0) >= 0.98


def test_a_wrong_booklet_number_affects_nobody_and_is_reported():
    numbers, shown = booklets([(0, 1, 2), (0, 1, 3)])
    numbers[1] = 0
    data = without(DATA, ~shown).assign(form=numbers)
    assert scores(data, blanks="wrong", booklet="form").equals(RIGHT.mask(~shown))
    notes = screen(blanks="wrong", booklet="form").fit(data).notes
    assert "The answers of 1 person do not fit their booklet in “form”, so their blanks stay missing." in notes


def test_items_that_only_a_handful_took_are_not_wrong_for_the_rest():
    shown = (BLOCKS < 3) | (np.arange(len(DATA)) < 20)[:, None]
    assert scores(without(DATA, ~shown), blanks="wrong").equals(RIGHT.mask(~shown))


@pytest.mark.parametrize("named", [True, False])
def test_items_that_most_people_skip_or_do_not_reach_are_still_wrong(named):
    rng = np.random.default_rng(1)
    hard = rng.random(RIGHT.shape) < np.where(np.isin(np.arange(len(ITEMS)), [2, 4, 5]), 0.7, 0.02)
    late = np.arange(len(ITEMS)) > rng.integers(7, 13, (len(DATA), 1))
    data = without(DATA, hard | late).assign(form=DATA.index % 2)
    assert scores(data, blanks="wrong", booklet="form" if named else None).equals(RIGHT.mask(hard | late, 0))


@pytest.mark.parametrize("took_all", [0, 20])
def test_blanks_are_not_scored_if_nothing_says_who_saw_what(took_all):
    drawn = np.random.default_rng(0).random(RIGHT.shape).argsort(axis=1) < 6
    drawn[:took_all] = True
    with pytest.raises(dw.DataError, match="never shown cannot be wrong"):
        scores(without(DATA, ~drawn), blanks="wrong")
    assert screen().fit(without(DATA, ~drawn)).table("item_analysis")["skipped"].isna().all()


@pytest.mark.parametrize(("blanks", "told"), [("missing", "was answered by 1,300"), ("wrong", "has a score for 1,400")])
def test_a_blank_that_is_scored_is_not_called_an_answer(blanks, told):
    data = dw.datasets.maths_quiz()
    learners = data.index[data["English"] == "Learner"]
    data["Q4"] = data["Q4"].mask(data.index.isin(learners[:100]))
    spec = dw.ItemScreen(items=dw.datasets.QUIZ_ITEMS, group="English", focal="Learner", blanks=blanks, methods=[])
    assert f"It {told} people in “Learner”" in str(spec.fit(data).section("items").blocks)
