"""A folder of handed-in lessons as a table for the instructor.

A notebook is only read as JSON: none of its code is run, and none of its outputs is believed. Each answer is marked
afresh, against the exercises that the student's seed gives.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from dif_widgets.errors import DIFError, ReadError, listing, quoted
from dif_widgets.export.spreadsheet import as_csv, tables_as_workbook
from dif_widgets.files import write_output
from dif_widgets.version import __version__

from . import LESSONS
from .base import SHARED_SEED
from .exercise import Exercise
from .record import KEY, SEED_BOX, TOO_NEW, Answer, LessonRecord, exercise_panel

TABLE_ENDINGS = (".csv", ".xlsx")
COLUMNS = (
    *("file", "lesson", "seed", "exercise", "first_answer", "first_mark", "last_answer", "last_mark", "tries"),
    *("right_answer", "question", "note"),
)
NO_ANSWER = "no answer"


@dataclass(frozen=True, kw_only=True)
class Marked:
    exercise: Exercise
    answer: Answer

    @property
    def first(self) -> str:
        """Return the answer that was given before the feedback showed the right one."""
        return next(iter(self.answer.tries), self.answer.given)

    @property
    def last(self) -> str:
        return self.answer.given or next(reversed(self.answer.tries), "")

    def mark(self, given: str) -> str:
        return self.exercise.mark(given).value if given.strip() else NO_ANSWER


@dataclass(frozen=True, kw_only=True)
class Submission:
    """One lesson in one file, or a file that could not be marked, whose notes say why."""

    file: str
    lesson: int | None = None
    seed: str = ""
    marked: Sequence[Marked] = ()
    notes: list[str] = field(default_factory=list)


def read_folder(folder: Path) -> list[Submission]:
    """Return what every file in the folder and its subfolders holds, except hidden files and tables."""
    if not folder.is_dir():
        raise ReadError(f"There is no folder {folder}. Give the folder that holds the students' .ipynb files.")
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    if not any(name.suffix.lower() == ".ipynb" for name in names):
        raise ReadError(f"{folder} holds no notebooks (.ipynb). If they are in an archive, unpack it first.")
    submissions = [one for name in names if name.suffix.lower() not in TABLE_ENDINGS for one in _read(folder, name)]
    _note_shared_seeds(submissions)
    return submissions


def _read(folder: Path, name: Path) -> Iterator[Submission]:
    file = name.as_posix().encode(errors="replace").decode()
    try:
        by_lesson = defaultdict(list)
        for record in _records(folder / name):
            by_lesson[record.lesson].append(record)
        for records in by_lesson.values():
            yield _submission(file, records)
    except DIFError as error:
        yield Submission(file=file, notes=[str(error)])


def _records(path: Path) -> list[LessonRecord]:
    if path.suffix.lower() != ".ipynb":
        raise ReadError("This is not a notebook. Ask for the .ipynb file.")
    try:
        cells = json.loads(path.read_bytes())["cells"]
        kept = [value for cell in cells for key, value in cell.get("metadata", {}).items() if key.startswith(KEY)]
    except OSError as error:
        raise ReadError(f"It could not be read: {error.strerror}.") from error
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError):
        raise ReadError("This notebook is damaged, and cannot be read.") from None
    if not kept:
        raise ReadError("It holds no lesson's answers. It may have been saved before the lesson was run.")
    return list(map(LessonRecord.of, kept))


def _submission(file: str, records: Sequence[LessonRecord]) -> Submission:
    """Mark one lesson. Its seed is the one in the box, since a cell that was not run again keeps an older one."""
    first = next((record for record in records if record.panel == SEED_BOX), records[0])
    if first.lesson not in LESSONS:
        raise ReadError(TOO_NEW)
    answers: dict[str, Answer] = {}
    for record in records:
        answer = record.answers.get(first.seed)
        # A cell that was copied has two records, and the one with more tries is the later.
        if answer and len(answer.tries) >= len(answers.get(record.panel, Answer()).tries):
            answers[record.panel] = answer
    marked = [
        Marked(exercise=exercise, answer=answers.get(exercise_panel(number), Answer()))
        for number, exercise in enumerate(LESSONS[first.lesson].for_seed(first.seed or SHARED_SEED).exercises, 1)
    ]
    return Submission(file=file, lesson=first.lesson, seed=first.seed, marked=marked, notes=_notes(first, records))


def _notes(first: LessonRecord, records: Sequence[LessonRecord]) -> list[str]:
    notes = [] if first.seed else ["No seed was typed."]
    tried = {seed for record in records for seed, answer in record.answers.items() if answer.tries} - {first.seed}
    if tried:
        seeds = listing(f"the seed {quoted(seed)}" if seed else "no seed" for seed in sorted(tried))
        notes.append(f"Answers were also checked with {seeds}, and are not counted.")
    if first.made_with != __version__:
        notes.append(f"Done with dif-widgets {first.made_with}, whose numbers may differ from those of {__version__}.")
    return notes


def _note_shared_seeds(submissions: Sequence[Submission]) -> None:
    by_seed = defaultdict(list)
    for submission in submissions:
        if submission.seed:
            by_seed[submission.lesson, submission.seed].append(submission)
    for alike in by_seed.values():
        for submission in alike:
            if others := [quoted(other.file) for other in alike if other is not submission]:
                submission.notes.append(f"The same seed is in {listing(others)}.")


def as_table(submissions: Sequence[Submission]) -> pd.DataFrame:
    """Return a row for each file and exercise, and one for each file that could not be marked."""
    rows = []
    for one in submissions:
        about: dict[str, object] = {
            "file": one.file,
            "lesson": one.lesson,
            "seed": one.seed,
            "note": " ".join(one.notes),
        }
        own = [about | {"exercise": number} | _cells(marked) for number, marked in enumerate(one.marked, 1)]
        rows += own or [about]
    return pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(("lesson", "exercise", "tries"), "Int64"))


def write_table(submissions: Sequence[Submission], path: Path) -> Path:
    table = as_table(submissions)
    content = as_csv(table) if path.suffix.lower() == ".csv" else tables_as_workbook({"answers": table})
    return write_output(path, content, TABLE_ENDINGS)


def _cells(marked: Marked) -> dict[str, object]:
    return {
        "first_answer": marked.first,
        "first_mark": marked.mark(marked.first),
        "last_answer": marked.last,
        "last_mark": marked.mark(marked.last),
        "tries": len(marked.answer.tries),
        "right_answer": marked.exercise.solution,
        "question": marked.exercise.question,
    }


def as_text(submissions: Sequence[Submission]) -> str:
    """Return a line for each file, with its marks and notes."""
    width = max(len(one.marked) for one in submissions)
    rows = [["File", "Lesson", "Seed", *(f"Exercise {number + 1}" for number in range(width)), "Note"]]
    for one in submissions:
        marks = [dict.fromkeys([marked.mark(marked.first), marked.mark(marked.last)]) for marked in one.marked]
        cells = [", then ".join(mark) for mark in marks] + [""] * (width - len(marks))
        rows.append(
            [_printable(cell) for cell in (one.file, str(one.lesson or ""), one.seed, *cells, " ".join(one.notes))]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _printable(text: str) -> str:
    """Return the text without the control characters by which it could rewrite a terminal's other lines."""
    return "".join(sign if sign.isprintable() else " " for sign in text)
