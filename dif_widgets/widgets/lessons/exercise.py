"""An exercise, which marks and explains an answer."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from dif_widgets.present.document.blocks import Notice
from dif_widgets.present.document.numbers import fixed

SIGNS = str.maketrans({",": ".", "−": "-", "–": "-", " ": None})


class Unit(StrEnum):
    """What a number stands for. Each value is the advice for an answer in another unit."""

    PLAIN = "The answer is a plain number, not a percentage."
    SHARE = "A share is at most 1. If you mean a percentage, add the % sign."
    PERCENT = "That looks like a share, and the question asks for a percentage. A share of 0.5 is 50%."


class Mark(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    WRONG_UNIT = "wrong unit"
    UNREADABLE = "unreadable"

    @property
    def reveals(self) -> bool:
        """Return whether the feedback shows the right answer. If not, the student has lost no try."""
        return self in (Mark.RIGHT, Mark.WRONG)


def _number(given: str) -> tuple[float, bool]:
    """Return the number in the text, or NaN, and whether it has a percent sign."""
    text = unicodedata.normalize("NFKC", given).strip().translate(SIGNS)
    try:
        return float(text.removesuffix("%")), text.endswith("%")
    except ValueError:
        return math.nan, False


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """A question whose answer is one of `options`, or else a number within `tolerance`."""

    question: str
    answer: str | float
    explanation: str
    options: Sequence[str] = ()
    tolerance: float = 0.011
    unit: Unit = Unit.PLAIN
    other_units: Mapping[float, str] = field(default_factory=dict)  # the answer on another scale, and the advice

    def mark(self, given: str) -> Mark:
        if self.options:
            return Mark.RIGHT if given == self.answer else Mark.WRONG if given in self.options else Mark.UNREADABLE
        number, percent = _number(given)
        if not math.isfinite(number):
            return Mark.UNREADABLE
        value = number / 100 if percent and self.unit == Unit.SHARE else number
        if abs(value - float(self.answer)) <= self.tolerance and not (percent and self.unit == Unit.PLAIN):
            return Mark.RIGHT
        return Mark.WRONG_UNIT if self._unit_advice(number, percent) else Mark.WRONG

    def _unit_advice(self, number: float, percent: bool) -> str:
        """Return why a number seems to be in another unit, or nothing if it does not."""
        misfits = {
            Unit.PLAIN: percent,
            Unit.SHARE: not percent and number > 1,
            Unit.PERCENT: not percent and 0 < abs(number) < 1,
        }
        if misfits[self.unit]:
            return self.unit.value
        return next((advice for value, advice in self.other_units.items() if abs(number - value) <= self.tolerance), "")

    @property
    def solution(self) -> str:
        """Return the right answer as a student could give it."""
        if isinstance(self.answer, str):
            return self.answer
        number = fixed(self.answer).rstrip("0").removesuffix(".")
        return f"{number}%" if self.unit == Unit.PERCENT else number

    def feedback(self, given: str) -> Notice:
        """Return a notice that says whether the given answer is right, and why."""
        match self.mark(given):
            case Mark.RIGHT:
                return Notice("Right.", [self.explanation], "clear")
            case Mark.WRONG:
                solution = f"“{self.solution}”" if self.options else self.solution
                return Notice(f"Not quite: the answer is {solution}.", [self.explanation])
            case Mark.WRONG_UNIT:
                return Notice("Check the unit, and try again.", [self._unit_advice(*_number(given))], "info")
        return Notice("Choose an answer first." if self.options else "Type a number first.", [], "info")
