"""What counts as the same response to a multiple-choice item."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dif_widgets.data.columns.column import Column
from dif_widgets.data.columns.levels import as_number
from dif_widgets.names import Level, fold
from dif_widgets.stats.arrays import Floats, Ints

NEARLY_ALL = 0.8  # of a sorting task's answers; the rest is room for unfinished ones
LAST_LETTER = "K"  # on an answer sheet
_LETTERS = re.compile(r"[a-z]|[a-k]([ ,;|+&/]*[a-k])+")
_DECORATED = re.compile(r"[(\[]?(\w)[)\].:]")
_DIGITS = re.compile(r"\d([ ,;|+&]+\d)+")  # 13 is a number, and 1/3 a fraction


def ticked(value: object) -> tuple[str, ...]:
    """Return the options in a response such as “b”, “C)”, “B, C” or “1;3”, in their order; none for anything else."""
    text = fold(value)
    if decorated := _DECORATED.fullmatch(text):
        text = decorated[1]
    if (number := as_number(text)) in range(10):
        return (str(int(number)),)
    marks = tuple(filter(str.isalnum, text.upper())) if _LETTERS.fullmatch(text) or _DIGITS.fullmatch(text) else ()
    return marks if len(set(marks)) == len(marks) else ()


def is_a_set(answer: Level) -> bool:
    """Return whether a key's marks may come in any order: “ABD” and “D, A, B” may, but “dab” is a word."""
    marks = list(ticked(answer))
    return bool(marks) and (marks == sorted(marks) or not fold(answer).isalpha())


def alternatives(written: Level) -> tuple[Level, ...]:
    """Split an answer at “or”, but only between marks or numbers: “true or false” may be one answer."""
    parts = re.split(r"\s+or\s+", str(written), flags=re.IGNORECASE)
    short = all(ticked(part) or part[-1:].isdigit() for part in parts)
    return tuple(parts) if len(parts) > 1 and short else (written,)


@dataclass(frozen=True)
class Options:
    """A column's different responses. Several of its levels can be one response, as “BC” and “c, b” are."""

    column: Column
    as_sets: bool = True  # False where the key is a word, or anything else but a set of marks

    @cached_property
    def counts(self) -> Ints:
        """Return the count of each level, with 0 for one that is marked as missing."""
        return np.where(self.column.marked_missing, 0, self.column.levels.counts)

    @cached_property
    def marks(self) -> list[tuple[str, ...]]:
        return list(map(ticked, self.column.levels.values))

    def _mostly(self, levels: list[bool], share: float = 0.5) -> bool:
        return bool(self.counts[levels].sum() > share * self.counts.sum())

    @cached_property
    def marked(self) -> bool:
        return self._mostly(list(map(bool, self.marks)))

    @cached_property
    def lettered(self) -> bool:
        return self._mostly([bool(marks) and marks[0].isalpha() for marks in self.marks])

    @cached_property
    def in_sequence(self) -> bool:
        """Return whether the task was to put options in order: nearly all gave the same ones, in various orders."""
        commonest = sorted(self.marks[self.counts.argmax()])
        same = [sorted(marks) == commonest for marks in self.marks]
        orders = {marks for marks, alike in zip(self.marks, same, strict=True) if alike}
        return self._mostly(same, NEARLY_ALL) and len(orders) > 2

    def response(self, value: Level) -> str:
        """Return the one spelling of a response."""
        if self.marked and (marks := ticked(value)):
            return ("" if marks[0].isalpha() else ",").join(
                sorted(marks) if self.as_sets and not self.in_sequence else marks
            )
        number = as_number(value)
        return f"{number:.7g}" if number % 1 > 0 else fold(number if np.isfinite(number) else value)

    @cached_property
    def responses(self) -> list[str]:
        """Return the response that each level stands for."""
        return list(map(self.response, self.column.levels.values))

    def level_indices(self, value: Level) -> list[int]:
        """Return the levels that are this response, or that it names by their label."""
        wanted = self.response(value)
        named = (
            {wanted} if wanted in self.responses else {self.responses[at] for at in self.column.level_indices(value)}
        )
        return [index for index, response in enumerate(self.responses) if response in named]

    def name(self, index: int) -> str:
        value = self.column.levels.values[index]
        name = self.responses[index] if self.as_sets and self.marked and self.marks[index] else str(value)
        return f"{name} ({label})" if (label := self.column.label(value)) else name

    @cached_property
    def numbers(self) -> Floats:
        """Return the levels that were given, with NaN for each word."""
        return self.column.level_numbers[self.counts > 0]
