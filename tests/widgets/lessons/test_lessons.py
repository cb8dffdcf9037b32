"""How a lesson's page and exercises behave. What the lessons claim is checked in test_lesson_claims."""

from itertools import product
from pathlib import Path

import nbformat
import pytest

import dif_widgets as dw
from dif_widgets.widgets.lessons import LESSONS
from dif_widgets.widgets.lessons.exercise import Exercise, Unit

from .student import PANELS, control, is_right, parts, showing

NOTEBOOKS = sorted((Path(__file__).parents[3] / "notebooks/lessons").glob("*.ipynb"))


@pytest.mark.slow
@pytest.mark.parametrize("number", LESSONS)
def test_the_explorer_works_at_both_ends_of_every_slider(number):
    lesson = dw.lesson(number, 0).content
    ends = product(*((slider.low, slider.high) for slider in lesson.sliders.values()))
    readings = [lesson.explore(**dict(zip(lesson.sliders, values, strict=True)))[1] for values in ends]
    assert len(set(readings)) > len(readings) / 2


@pytest.mark.parametrize(
    ("given", "as_share", "as_percentage"),
    [
        ("67%", True, True),
        (" 67 % ", True, True),
        ("６７％", True, True),  # noqa: RUF001
        ("66,9%", True, True),
        ("67", False, True),
        (",67", True, False),
        ("0.67%", False, False),
        ("−67%", False, False),
        *((given, None, None) for given in ("", "%", "nan", "inf", "about 67")),
    ],
)
def test_a_number_is_read_as_students_type_it(given, as_share, as_percentage):
    share = Exercise(question="?", explanation=".", answer=0.67, unit=Unit.SHARE)
    percentage = Exercise(question="?", explanation=".", answer=67.0, tolerance=1, unit=Unit.PERCENT)
    assert (is_right(share, given), is_right(percentage, given)) == (as_share, as_percentage)


@pytest.mark.parametrize(
    ("number", "exercise", "give", "advice"),
    [
        (3, 0, lambda share: f"{100 * share:.0f}", "add the % sign"),
        (4, 0, lambda percentage: f"{percentage / 100:.2f}", "asks for a percentage"),
        (5, 2, lambda percentage: f"{percentage / 100:.4f}", "asks for a percentage"),
        (2, 2, lambda count: f"{count}%", "not a percentage"),
        (2, 0, lambda delta: f"{delta / -2.35:.2f}", "log odds"),
    ],
)
def test_an_answer_in_the_wrong_unit_is_told_so_and_not_given_away(number, exercise, give, advice):
    asked = dw.lesson(number, "s1").exercises[exercise]
    feedback = str(asked.feedback(give(asked.answer)))
    assert advice in feedback
    assert asked.solution not in feedback
    assert is_right(asked, asked.solution)


def test_the_seed_box_starts_empty():
    assert control(dw.lesson(1).seed_box(), "Your student number").value == ""


def test_lesson_3s_table_does_not_say_which_models_to_compare():
    assert "compare" not in str(showing(dw.lesson(3, "s1").own_results()))


def test_a_seed_gives_a_student_their_own_data():
    first, again, *others = (dw.lesson(1, seed).data for seed in (2701, " 2701 ", 2702, "02701", "s2701"))
    assert first.equals(again)
    assert not any(map(first.equals, others))


@pytest.mark.slow
@pytest.mark.parametrize("number", LESSONS)
def test_a_seed_typed_in_the_box_gives_the_page_of_that_seed(number):
    def panels(page):
        return [page.seed_box(), page.explorer(), page.own_results(), *map(page.exercise, (1, 2, 3))]

    typed, given = dw.lesson(number, "first"), dw.lesson(number, seed="s1024")
    shown = panels(typed)
    next(part for part in parts(shown[0]) if getattr(part, "value", None) == "first").value = "s1024"
    assert list(map(showing, shown)) == list(map(showing, panels(given)))
    assert (typed.truth, typed.data.equals(given.data)) == (given.truth, True)


def test_running_the_first_cell_again_keeps_the_page():
    assert dw.lesson(1) is dw.lesson(1) is not dw.lesson(1, seed=0)
    assert dw.lesson(1).data.equals(dw.lesson(1, seed=0).data)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name)
def test_a_lessons_notebook_shows_only_what_follows_the_box(path):
    cells = nbformat.read(path, 4).cells
    shown = [cell.source.splitlines()[-1].removeprefix("lesson.") for cell in cells if cell.cell_type == "code"]
    assert shown == PANELS
    assert not any("instructor" in cell.source for cell in cells)
    # Voilà shows the Markdown to students who have no cells to run.
    assert not any("cell" in cell.source.lower() for cell in cells if cell.cell_type == "markdown")
