"""A column's distinct numbers with their counts, and what the gaps between them say."""

from dataclasses import dataclass

import numpy as np

from dif_widgets.stats.arrays import Floats, Ints

# How rarely real values may show a sign, for it to count against them.
UNLIKELY = 1e-3
DOUBTFUL = 0.05  # enough where the value is a customary code and no tail is to be expected
NEIGHBOURS = 5
NONE: Floats = np.empty(0)  # what a search gives that finds no value


@dataclass(frozen=True)
class ValueCounts:
    """A column's distinct numbers with their counts.

    The methods judge the top values, from position `cut` on, against the rest. For the bottom, use `mirrored`.
    """

    values: Floats  # rising
    counts: Ints

    @property
    def size(self) -> int:
        return self.values.size

    @property
    def mirrored(self) -> "ValueCounts":
        return ValueCounts(-self.values[::-1], self.counts[::-1])

    def without(self, values: Floats) -> "ValueCounts":
        kept = ~np.isin(self.values, values)
        return ValueCounts(self.values[kept], self.counts[kept])

    def gap(self, cut: int) -> float:
        return float(self.values[cut] - self.values[cut - 1])

    def extent(self, cut: int) -> float:
        """Return the range of the values below `cut`."""
        return float(self.values[cut - 1] - self.values[0])

    def steps(self, cut: int) -> Floats:
        """Return the distances between the nearest values below `cut`."""
        return np.diff(self.values[max(cut - 1 - NEIGHBOURS, 0) : cut]) if cut > 1 else np.ones(1)

    def skips_steps(self, cut: int, level: float = UNLIKELY) -> bool:
        """Return whether the gap is too empty for one scale, on which counts change gradually from step to step.

        The counts in the gap are interpolated geometrically. One row beyond the gap
        would have been found wherever it lay, so it is spread over the gap.
        """
        width = self.gap(cut) / self.steps(cut).max()
        if width <= 1:
            return False
        inner, outer = self.counts[cut - 1], self.counts[cut] - 1 + 1 / width
        ratio = (outer / inner) ** (1 / width)
        expected = inner * (width - 1) if np.isclose(ratio, 1) else (inner * ratio - outer) / (1 - ratio)
        return bool(np.exp(-expected) < level)  # Poisson's chance of none

    @property
    def ends_abruptly(self) -> bool:
        """Return whether a tail that went on thinning as over the last three values would surely have a further one."""
        if self.size < 3:
            return False
        third, second, last = self.counts[-3:].astype(float)
        fall = last / second
        expected = last * min(fall * min(fall * third / second, 1), 1)
        return bool(np.exp(-expected) < UNLIKELY)
