"""A gap in words."""

import numpy as np

from dif_widgets.errors import quoted
from dif_widgets.present.document.numbers import fixed, precise
from dif_widgets.stats.inference import Interval
from dif_widgets.verdict.vocabulary import Where
from dif_widgets.workflows.series.findings import SeriesFinding

from .wording import SeriesWording


class Gap:
    def __init__(
        self, words: SeriesWording, finding: SeriesFinding, where: Where = Where.AVERAGE, gap: Interval | None = None
    ) -> None:
        """Take the finding's own gap, unless another is given."""
        self.words, self.finding, self.units = words, finding, words.units
        self.model = gap or finding.gaps[where]
        self.answers = finding.in_answers(self.model, where).times(self.units.per_answer)

    def _number(self, value: float) -> str:
        return (
            fixed(value, 1) if self.units.per_answer > 1 else precise(value, (self.answers.high - self.answers.low) / 2)
        )

    @property
    def opening(self) -> str:
        group = quoted(self.finding.contrast.name)
        return self.units.does.format(group=group, target=self.words.target)

    @property
    def amount(self) -> str:
        estimate = self.answers.estimate
        return f"{self._number(abs(estimate))} {self.units.answer} {'higher' if estimate > 0 else 'lower'}"

    @property
    def sized(self) -> str:
        """Return the gap in the item's answers, with its standard size."""
        size = self.model.estimate * self.finding.scale.factor
        if not self.words.categorical:
            return f"{self.amount} ({fixed(abs(size))} standard deviations)"
        return f"{self.amount} (odds ratio {fixed(np.exp(self.model.estimate))}, ETS delta {fixed(size)})"

    def likely(self, link: str = "to") -> str:
        """Return the interval in words, since a reader may not know which way a negative gap points."""
        _, low, high = self.answers
        near, far = map(self._number, sorted([abs(low), abs(high)]))
        if low * high > 0:
            return f"{near} {link} {far} {self.units.answer} {'higher' if low > 0 else 'lower'}"
        return f"{self._number(-low)} {self.units.answer} lower {link} {self._number(high)} higher"
