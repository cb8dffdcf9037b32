"""How a family of tests shares one alpha."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np


class Adjustment(StrEnum):
    """By statsmodels's names. Its `multipletests` gives the same, but collects garbage on every call for Holm's."""

    BONFERRONI = "bonferroni"
    HOLM = "holm"
    BENJAMINI_HOCHBERG = "fdr_bh"
    NONE = "none"

    def adjust(self, p_values: Sequence[float]) -> list[float]:
        """Of m p-values, the k-th smallest is multiplied by m (Bonferroni), by m - k + 1 (Holm, 1979), or by m / k
        (Benjamini and Hochberg, 1995). The last two are then made to keep their order.
        """
        count, order = len(p_values), np.argsort(p_values)
        rising, ranks = np.array(p_values)[order], np.arange(1, count + 1)
        if self == Adjustment.BONFERRONI:
            rising = rising * count
        elif self == Adjustment.HOLM:
            rising = np.maximum.accumulate(rising * (count - ranks + 1))
        elif self == Adjustment.BENJAMINI_HOCHBERG:
            rising = np.minimum.accumulate((rising * count / ranks)[::-1])[::-1]
        return np.minimum(rising, 1)[np.argsort(order)].tolist()
