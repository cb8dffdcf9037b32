"""Rows that share a value, and whether different people could share so much by chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import bdtrc, gammaincinv

from dif_widgets.data.columns.column import Column
from dif_widgets.data.shapes.persons import first_rows
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Bools, Ints, Keys

# How often clean data may be stopped by any one test here.
BY_CHANCE = 1e-6
# Repeats multiply a variance by Kish's design effect. Under this, a standard error is out by less than 5%.
HARMLESS_DESIGN_EFFECT = 1.1
# The share of repeated IDs whose rows must agree. The rest is room for slips and for stand-ins such as 0.
NEARLY_ALL = 0.9


@dataclass(frozen=True)
class SharedValues:
    """Rows grouped by a value that they share."""

    codes: Ints

    @classmethod
    def of(cls, values: Keys | pd.Series) -> "SharedValues":
        codes = pd.factorize(values)[0]
        return cls(np.where(codes < 0, codes.max() + 1 + np.arange(codes.size), codes))  # each blank is alone

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes)

    @cached_property
    def first(self) -> Ints:
        return first_rows(self.codes)

    def agreeing(self, values: Keys) -> Bools:
        """Return which sets of rows have several members that all agree in these values."""
        return (self.sizes > 1) & (np.bincount(self.codes, values != values[self.first]) == 0)

    def mostly_share(self, values: Keys) -> bool:
        return bool(self.agreeing(values).sum() >= max(NEARLY_ALL * (self.sizes > 1).sum(), 1))

    def determine(self, values: Keys) -> bool:
        """Return whether a set's rows share these values nearly always, beyond chance, and in numbers that matter."""
        if not self.mostly_share(values):
            return False
        agreeing = self.sizes[self.agreeing(values)]
        repeated = self.sizes[self.sizes > 1]
        shares = SharedValues.of(values).sizes / values.size
        # k rows agree by chance with probability sum(p^k), which is at most sum(p^2) * max(p)^(k - 2).
        chance = (shares @ shares) * np.mean(shares.max() ** (repeated - 2.0))
        design_effect = 1 + agreeing @ (agreeing - 1) / values.size
        return bool(
            design_effect > HARMLESS_DESIGN_EFFECT and bdtrc(agreeing.size - 1, repeated.size, chance) < BY_CHANCE
        )


def unnatural_size(sizes: Ints) -> int:
    """Return a number of copies that is too common among these counts of each pattern of values, or 0.

    Whatever the population, different people give each pattern a Poisson count. So at most half of the counts are
    multiples of any number, and the number f(k) of patterns seen k times obeys f(k)^2 <= (1 + 1/k) f(k-1) f(k+1), by
    the Cauchy-Schwarz inequality (as in Chao, 1987). Each f is taken at its confidence limit.
    """
    if np.gcd.reduce(sizes) > 1 and 0.5**sizes.size < BY_CHANCE:
        return int(sizes.min())
    seen = np.r_[np.bincount(sizes), 0]
    k = np.flatnonzero(seen[2:]) + 2
    tail = BY_CHANCE ** (1 / 2)  # chance must both swell f(k) and shrink its neighbours
    below = gammaincinv(seen[k - 1] + 1, 1 - tail)
    above = gammaincinv(seen[k + 1] + 1, 1 - tail)
    unnatural = k[gammaincinv(seen[k], tail) ** 2 > (1 + 1 / k) * below * above]
    design_effect = 1 + (unnatural * (unnatural - 1)) @ seen[unnatural] / sizes.sum()
    return int(unnatural[0]) if design_effect > HARMLESS_DESIGN_EFFECT else 0


def row_hashes(columns: Sequence[Column], rows: Ints) -> Keys:
    """Return a hash of each row, which is the same where these columns' values are."""
    digest = np.zeros(rows.size, dtype=np.uint64)
    for column in columns:
        still_working()
        values = column.comparable.take(rows)
        digest = pd.util.hash_array(
            digest ^ (values.view(np.uint64) if column.continuous else values.astype(np.uint64))
        )
    return digest
