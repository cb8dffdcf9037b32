"""One student's work on a lesson: their seed, sliders and answers. It needs no browser."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from .base import SHARED_SEED, Lesson
from .record import EXPLORER, SEED_BOX, Answer, LessonRecord, exercise_panel


class StudentWork:
    def __init__(self, kind: type[Lesson], seed: str) -> None:
        self.kind = kind
        self.own_seed = self._first_seed = seed.strip()  # empty until the student gives one
        self.content = kind.for_seed(self.seed)
        self.sliders = {name: slider.start for name, slider in kind.sliders.items()}
        self._answers: dict[str, dict[str, Answer]] = defaultdict(dict)  # by panel, and then by seed
        self.listeners: list[Callable[[], None]] = []

    @property
    def seed(self) -> str:
        return self.own_seed or SHARED_SEED

    def use_seed(self, seed: str) -> None:
        if seed.strip() != self.own_seed:
            self.own_seed = seed.strip()
            self.content = self.kind.for_seed(self.seed)
            self._changed()

    def move(self, slider: str, value: float) -> None:
        self.sliders[slider] = round(value, 9)  # a browser's steps of 0.1 can miss 0 by a hair
        self._changed()

    def answer(self, number: int) -> Answer:
        return self._answers[exercise_panel(number)].get(self.own_seed, Answer())

    def give(self, number: int, given: str, check: bool) -> None:
        """Take what is in an exercise's form. Checking the same answer twice running is one try."""
        tries = self.answer(number).tries
        if check and self.content.exercises[number - 1].mark(given).reveals and tries[-1:] != (given,):
            tries += (given,)
        self._answers[exercise_panel(number)][self.own_seed] = Answer(given, check, tries)
        self._changed()

    def record(self, panel: str) -> LessonRecord:
        record = LessonRecord(lesson=self.kind.number, panel=panel, seed=self.own_seed, first_seed=self._first_seed)
        return replace(
            record, sliders=dict(self.sliders) if panel == EXPLORER else {}, answers={**self._answers[panel]}
        )

    def restore(self, record: LessonRecord) -> None:
        """Take up what one panel kept. If the seed that is passed to `dw.lesson` was changed since, that one counts."""
        if record.panel == SEED_BOX and record.first_seed == self._first_seed == self.own_seed:
            self.use_seed(record.seed)
        for name, slider in self.kind.sliders.items():
            if slider.low <= (value := record.sliders.get(name, self.sliders[name])) <= slider.high:
                self.sliders[name] = value
        self._answers[record.panel] = record.answers | self._answers[record.panel]
        self._changed()

    def _changed(self) -> None:
        for listener in self.listeners:
            listener()
