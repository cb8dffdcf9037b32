"""The reliability of a sum of items."""

import numpy as np

from .arrays import Floats


def coefficient_alpha(item_variances: Floats, total_variance: Floats) -> Floats:
    """Return each group's coefficient alpha, from its items' variances (items by groups) and that of their sum."""
    count = len(item_variances)
    with np.errstate(divide="ignore", invalid="ignore"):
        return count / np.float64(count - 1) * (1 - item_variances.sum(axis=0) / total_variance)
