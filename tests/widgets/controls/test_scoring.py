from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.data.scoring.key_answers import key_as_text
from dif_widgets.widgets.controls.browser import Uploader
from dif_widgets.widgets.controls.chooser import Chooser
from dif_widgets.widgets.model import opening
from dif_widgets.widgets.model.columns.advice import proposed_test
from dif_widgets.widgets.model.columns.profiles import profiles
from dif_widgets.widgets.persistence import memory
from dif_widgets.widgets.script import script
from tests.data.scoring.exams import ITEMS, KEY, by_hand, exam, numbered, screen
from tests.helpers import assert_same_tests
from tests.widgets.moves import at_roles, descendants, go, mark, press, text, view


def at_values(data):
    wizard = at_roles(data, dw.ItemScreen)
    wizard.state.edit(items=ITEMS, group="sex", focal="F", reference="M")
    go(wizard, "values")
    return wizard


def type_key(wizard, typed):
    view(wizard).fields["key"].control.value = typed


def test_letters_wait_for_a_key():
    wizard = at_values(exam(300))
    assert "answer key" in wizard.state.blocked
    type_key(wizard, "".join(KEY.values()))
    assert wizard.state.spec.key == KEY
    assert "The key scores 12 of 12 items" in text(wizard)
    assert "Kind of item" not in text(wizard)
    assert go(wizard, "methods") == "methods"
    assert "Each item in each group" in text(wizard)
    go(wizard, "values")
    assert view(wizard).fields["key"].control.value.startswith("Q1: B\nQ2: C")


def test_a_key_that_cannot_be_read_leaves_no_earlier_one_in_force():
    wizard = at_values(exam(300))
    type_key(wizard, "".join(KEY.values()))
    type_key(wizard, "BCA")
    assert "3 answers, for 12 items" in text(wizard)
    assert "key" not in wizard.state.choices
    assert view(wizard).fields["key"].control.value == "BCA"


def test_option_numbers_lead_back_to_the_key():
    wizard = at_values(numbered(exam()))
    assert go(wizard, "methods") == "values"
    assert "look like the options that people chose" in text(view(wizard).fields["key"])
    press(wizard, "They are ratings, with no right answer")
    assert go(wizard, "methods") == "methods"


def test_a_row_that_says_key_is_offered():
    wizard = at_values(pd.concat([pd.DataFrame([{"id": "KEY"} | KEY]), exam(300)], ignore_index=True))
    press(wizard, "Use that row as the key")
    assert "The key scores 12 of 12 items" in text(wizard)
    assert go(wizard, "methods") == "methods"
    assert wizard.state.work.fitted.sample["rows"].iloc[-1] == 300


@pytest.mark.slow
def test_a_scanners_sign_can_be_marked_either_way():
    data = exam(300)
    data.loc[:9, "Q2"] = "*"
    for meaning, people in (("missing", 290), ("valid", 300)):
        wizard = at_values(data)
        type_key(wizard, "".join(KEY.values()))
        assert go(wizard, "methods") == "values"
        mark(wizard, "*", "*", meaning)
        assert go(wizard, "methods") == "methods"
        assert wizard.state.work.fitted.table("item_analysis").query("item == 'Q2'")["people"].sum() == people


def test_every_lettered_item_is_likely_and_a_key_is_not_cut_in_silence():
    ticks = ["".join(marks) for size in range(1, 6) for marks in combinations("ABCDE", size)]
    data = exam(300).assign(**{item: np.random.default_rng(0).choice(ticks, 300) for item in ITEMS[4:]})
    assert proposed_test(profiles(data[["sex", *ITEMS]])) == ITEMS
    wizard = at_values(exam(300))
    wizard.state.edit(items=ITEMS[::2])
    type_key(wizard, key_as_text(KEY))
    assert "The key has 6 unused answers" in text(wizard)
    press(wizard, "Add them to the items")
    assert (list(wizard.state.spec.items), wizard.state.spec.key) == (ITEMS, KEY)
    assert set(view(wizard).other.options) == set(ITEMS)


def test_a_key_files_error_ends_with_the_next_file():
    wizard = at_values(exam(300))
    (uploader,) = (one for one in descendants(view(wizard).fields["key"]) if isinstance(one, Uploader))
    for name in ("key.txt", "key.pdf", "key.txt"):
        uploader._receive(None, {"kind": "start", "name": name, "size": 12}, ["".join(KEY.values()).encode()])
        assert ("is no text file" in text(wizard)) == (name == "key.pdf")
        assert "The key scores 12 of 12 items" in text(wizard)


def test_two_digit_codes_are_scored_by_their_first_digit():
    data = by_hand(exam(300))
    wizard = at_values(data.assign(Q1=np.choose(data["Q1"] + data["Q2"], [70, 10, 20])))
    assert go(wizard, "methods") == "values"
    press(wizard, "Score them by the first digit")
    assert view(wizard).fields["key"].control.value == "Q1: 10=1, 20=2, 70=0"
    assert go(wizard, "methods") == "methods"
    assert 'key={"Q1": {"10": 1, "20": 2, "70": 0}}' in script(wizard.state)


def test_a_scale_in_words_is_proposed_in_its_usual_order():
    data, words = by_hand(exam(300)), np.array(["Never", "Sometimes", "Often"])
    wizard = at_values(data.assign(**{item: words[data[item] + data["Q1"]] for item in ITEMS}))
    assert "Never &lt; Sometimes &lt; Often" in text(wizard)
    assert go(wizard, "methods") == "values"
    press(wizard, "This order is right")
    assert wizard.state.spec.order == tuple(words)


@pytest.mark.parametrize("rows", ["as shown", "shuffled", "by name"])
def test_not_reached_goes_by_the_order_in_which_a_long_files_items_were_shown(rows):
    shown = ITEMS[::-1]
    long = by_hand(exam(300)).melt(["id", "sex"], shown, "item", "answer").drop(index=[0, 301])
    long = {"shuffled": long.sample(frac=1, random_state=0), "by name": long.sort_values("item")}.get(rows, long)
    wizard = at_roles(long, dw.ItemScreen)
    wizard.state.edit(person="id", long={"item": "item", "response": "answer"}, group="sex", focal="F")
    Chooser(wizard.state, [wizard.state.inputs["items"]]).pick("items", ITEMS)
    go(wizard, "values")
    blanks = view(wizard).fields["blanks"]
    blanks.control.value = "Wrong, unless not reached"
    if rows != "as shown":
        assert (blanks.control.value, wizard.state.spec.blanks) == ("Missing", "missing")
        blanks.order.control.value = "\n".join(shown[1:])
        press(wizard, "Use this order")
        assert "List each item once, on a line of its own. See “Q12”" in text(wizard)
        blanks.order.control.value = "\n".join(shown)
        press(wizard, "Use this order")
    assert (list(wizard.state.spec.items), wizard.state.spec.blanks) == (shown, "wrong_until_last")


def test_a_split_and_a_join_are_saved_and_scripted(tmp_path):
    data, folder = exam(300), tmp_path / "study"
    folder.mkdir()
    data[["id"]].assign(q=data[ITEMS].agg("".join, axis=1)).to_csv(folder / "answers.csv", index=False)
    pd.concat([data, data[:1]])[["id", "sex"]].to_csv("twice.csv", index=False)
    data[["id", "sex"]][5:].to_csv(folder / "roll.csv", index=False)
    wizard = dw.wizard(folder / "answers.csv")
    opening.choose_workflow(wizard.state, dw.ItemScreen)
    for name in ("answers", "q"):  # a slip is replaced by the next name
        view(wizard).splitting.field.control.value = name
        wizard.state.wait()
    view(wizard).joining.toggle.value = True
    for path, said in (("twice.csv", "1 repeated ID"), ("study/roll.csv", "295 found a match and 5 did not")):
        view(wizard).joining.path.value = path
        wizard.state.wait()
        press(wizard, "Join them")
        assert said in text(wizard)
    items = [item.replace("Q", "q.") for item in ITEMS]
    wizard.state.edit(items=items, group="sex", focal="F", key=dict(zip(items, KEY.values(), strict=True)))
    exec(script(wizard.state), variables := {})
    assert_same_tests(variables["result"], screen().fit(data[5:]))
    memory.saved_choices(wizard.state, folder).save(folder / "choices.json")
    moved, later = folder.rename(tmp_path / "moved"), dw.wizard()
    memory.open_choices(later.state, moved / "choices.json")
    later.state.wait()
    assert later.state.data.head.equals(wizard.state.data.head)
    press(later, "Undo the join")
    assert "sex" not in later.state.data.names
