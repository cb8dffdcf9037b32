"""How a family of tests shares one alpha."""

from collections.abc import Sequence
from enum import StrEnum

from dif_widgets.stats.inference import adjusted_p_values, holm


class Adjustment(StrEnum):
    """The adjustments, by statsmodels' names."""

    BONFERRONI = "bonferroni"
    HOLM = "holm"
    BENJAMINI_HOCHBERG = "fdr_bh"
    NONE = "none"

    def adjust(self, p_values: Sequence[float]) -> list[float]:
        """Return the p-values, adjusted as one family."""
        if self == Adjustment.NONE:
            return list(p_values)
        return holm(p_values) if self == Adjustment.HOLM else adjusted_p_values(p_values, self.value)
