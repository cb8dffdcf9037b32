"""A lesson outlasts its kernel."""

import json
from pathlib import Path

import pytest

from dif_widgets.widgets.lessons.record import KEY, LessonRecord

from .student import PANELS, Student, control, showing


@pytest.mark.slow
def test_a_new_kernel_returns_to_what_was_on_screen(monkeypatch):
    student = Student(monkeypatch, 5, PANELS)
    student.type_seed("007 Zoë")
    control(student.panels["explorer()"], "People").value = 500
    student.answer(2, "Nothing")
    student.answer(2, "It becomes more certain")
    student.answer(3, "9.7", check=False)
    before = {call: (showing(panel), student.copy(call)) for call, panel in student.panels.items()}
    student.restart()
    assert {call: (showing(panel), student.copy(call)) for call, panel in student.panels.items()} == before
    assert student.lesson.seed == "007 Zoë"
    assert "People: 500" in student.copy("explorer()")
    assert "Earlier tries: Nothing" in student.copy("exercise(2)")
    assert "1 of the 3" in str(showing(student.panels["hand_in()"]))


def test_the_copy_gives_away_no_more_than_the_screen(monkeypatch):
    student = Student(monkeypatch, 5)
    for given, check in (("", True), ("5", False), ("0.0975", True)):
        student.answer(3, given, check)
        assert "9.75" not in student.copy("exercise(3)") + json.dumps(student.notebook.cells["exercise(3)"].metadata)
    student.answer(3, "5")
    assert "the answer is 9.75%" in student.copy("exercise(3)")


def test_a_slip_in_the_seed_box_loses_no_answer(monkeypatch):
    student = Student(monkeypatch, 5)
    student.type_seed("s1")
    student.answer(3, "9.75")
    student.type_seed("s11")
    assert "Not answered" in student.copy("exercise(3)")
    student.restart()
    student.type_seed("s1")
    assert "Your answer: 9.75" in student.copy("exercise(3)")


def test_running_a_cell_again_keeps_it_saved(monkeypatch):
    student = Student(monkeypatch, 5)
    student.answer(3, "1")
    student.run("exercise(3)")
    student.answer(3, "2")
    student.restart()
    assert '"Your answer: 2"}, {"type": "text", "text": "Earlier tries: 1"' in student.copy("exercise(3)")


def test_a_seed_that_the_code_changes_counts(monkeypatch):
    student = Student(monkeypatch, 5, ["seed_box()"])
    student.type_seed("typed")
    student.restart(seed="given")
    assert student.lesson.seed == "given"
    student.type_seed("typed later")
    student.restart(seed="given")
    assert student.lesson.seed == "typed later"


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 2}, "newer"), ({"seed": 7}, "damaged"), ({"answers": {"": []}}, "damaged")],
)
def test_work_that_cannot_be_read_is_named_and_left_in_the_cell(monkeypatch, change, message):
    student = Student(monkeypatch, 5, ["seed_box()"])
    metadata = student.notebook.cells["seed_box()"].metadata
    metadata[KEY] = kept = metadata[KEY] | change
    student.restart()
    student.notebook.save()
    assert message in str(showing(student.panels["seed_box()"]))
    assert metadata[KEY] == kept


def test_version_1_still_opens(monkeypatch):
    student = Student(monkeypatch, 5, PANELS)
    for kept in json.loads(Path(__file__).with_name("work_v1.json").read_bytes()):
        student.notebook.cells[LessonRecord.of(kept).panel].metadata[KEY] = kept
    student.restart()
    assert (student.lesson.seed, student.lesson.content.seed) == ("s1024", 804492424)
    assert "People: 500" in student.copy("explorer()")
    assert "Earlier tries: 10" in student.copy("exercise(3)")
