"""An exercise, which checks and explains an answer."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

from dif_widgets.present.document.numbers import fixed

SIGNS = str.maketrans({",": ".", "−": "-", "–": "-", " ": None})


@dataclass(frozen=True, kw_only=True)
class Exercise:
    """A question whose answer is one of `options`, or else a number within `tolerance`."""

    question: str
    answer: str | float
    explanation: str
    options: Sequence[str] = ()
    tolerance: float = 0.011
    in_percent: bool = False  # then "67%" means 67, and otherwise 0.67

    def is_right(self, given: str | None) -> bool | None:
        """Return whether the given answer is right, or None if it is neither one of the options nor a number."""
        if self.options:
            return given == self.answer if given in self.options else None
        number = self._number(given or "")
        return None if number is None else abs(number - float(self.answer)) <= self.tolerance

    def _number(self, given: str) -> float | None:
        text = unicodedata.normalize("NFKC", given).strip().translate(SIGNS)
        try:
            number = float(text.removesuffix("%"))
        except ValueError:
            return None
        if text.endswith("%") and not self.in_percent:
            number /= 100
        return number if math.isfinite(number) else None

    @property
    def _shown_answer(self) -> str:
        if isinstance(self.answer, str):
            return f"“{self.answer}”"
        number = fixed(self.answer).rstrip("0").removesuffix(".")
        return f"{number}%" if self.in_percent else number

    def feedback(self, given: str | None) -> str:
        """Return HTML that says whether the given answer is right, and why."""
        right = self.is_right(given)
        if right is None:
            tone = "info"
            text = "Choose an answer first." if self.options else "Type a number first."
        else:
            tone = "clear" if right else "caution"
            opening = "Right." if right else f"Not quite: the answer is {self._shown_answer}."
            text = f"<strong>{escape(opening)}</strong> {escape(self.explanation)}"
        return f'<div class="dif-notice dif-{tone}">{text}</div>'
