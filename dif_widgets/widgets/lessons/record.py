"""What a lesson keeps in a notebook. Each panel has a record of its own, in the metadata of its cell."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from dif_widgets.errors import ReadError
from dif_widgets.version import __version__

KEY = "dif_widgets_lesson"
VERSION = 1
SEED_BOX, EXPLORER = "seed_box()", "explorer()"
DAMAGED = "The saved work is damaged, and cannot be read."
TOO_NEW = "This work was saved by a newer dif-widgets. Upgrade to read it."


def exercise_panel(number: int) -> str:
    return f"exercise({number})"


@dataclass(frozen=True)
class Answer:
    """A student's answer to one exercise. No mark is kept, since marks are always worked out from the seed."""

    given: str = ""  # what is in the form now
    checked: bool = False  # whether its feedback is showing
    tries: tuple[str, ...] = ()  # the answers that were marked right or wrong, in order


@dataclass(frozen=True, kw_only=True)
class LessonRecord:
    lesson: int
    panel: str  # the call that shows it
    seed: str  # empty if none was given
    first_seed: str  # the one that was passed to `dw.lesson`
    sliders: dict[str, float] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)  # by seed, so that a slip in the seed box loses nothing
    made_with: str = __version__

    def to_json(self) -> dict[str, Any]:
        answers = {seed: asdict(answer) | {"tries": list(answer.tries)} for seed, answer in self.answers.items()}
        return {"version": VERSION, **asdict(self), "answers": answers}

    @classmethod
    def of(cls, kept: object) -> Self:
        """Return the record in some JSON, which a student may have edited."""
        match kept:
            case {"version": int(version)} if version > VERSION:
                raise ReadError(TOO_NEW)
            case {"lesson": int(lesson), "sliders": dict(sliders), "answers": dict(answers), **rest} if all(
                isinstance(value, int | float) for value in sliders.values()
            ):
                texts = {name: _text(rest.get(name)) for name in ("panel", "seed", "first_seed", "made_with")}
                by_seed = {_text(seed): _answer(answer) for seed, answer in answers.items()}
                return cls(lesson=lesson, sliders=sliders, answers=by_seed, **texts)
        raise ReadError(DAMAGED)


def _answer(kept: object) -> Answer:
    match kept:
        case {"given": given, "checked": bool(checked), "tries": list(tries)}:
            return Answer(_text(given), checked, tuple(map(_text, tries)))
    raise ReadError(DAMAGED)


def _text(kept: object) -> str:
    if not isinstance(kept, str):
        raise ReadError(DAMAGED)
    return kept.encode(errors="replace").decode()  # JSON can hold half of a character, which no file can
