"""How a family of tests shares one alpha."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from dif_widgets.stats.inference import benjamini_hochberg


class Adjustment(StrEnum):
    """The adjustments, by statsmodels's names.

    Its `multipletests` gives the same, but collects garbage on every call for Holm's.
    """

    BONFERRONI = "bonferroni"
    HOLM = "holm"
    BENJAMINI_HOCHBERG = "fdr_bh"
    NONE = "none"

    def adjust(self, p_values: Sequence[float]) -> list[float]:
        """Return the p-values, adjusted as one family.

        Of m, the k-th smallest is multiplied by m (Bonferroni), or by m - k + 1 and kept in order (Holm, 1979).
        """
        if self == Adjustment.BENJAMINI_HOCHBERG:
            return benjamini_hochberg(p_values)
        count, order = len(p_values), np.argsort(p_values)
        rising = np.array(p_values)[order]
        if self == Adjustment.BONFERRONI:
            rising = rising * count
        elif self == Adjustment.HOLM:
            rising = np.maximum.accumulate(rising * np.arange(count, 0, -1))
        return np.minimum(rising, 1)[np.argsort(order)].tolist()
