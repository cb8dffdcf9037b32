"""The best estimate of each average gap, with strength borrowed from all the others. It changes no verdict.

A small group's fair and unfair items look alike, so clearing them on the strength of other groups would clear both.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from dif_widgets.stats.latent.groups.shrinkage import shrunken
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Dif, Hypothesis

COLUMNS = ("item", "focal", "estimate", "pooled", "chance_matters", "measure")


def pooled_gaps(findings: Sequence[Finding]) -> pd.DataFrame:
    """Return a row for each finding whose gap is on a settled scale, in standard units."""
    sized = [one for one in findings if one.gaps and one.dif != Dif.INCONCLUSIVE]
    if not sized:
        return pd.DataFrame(columns=list(COLUMNS))
    smallest = np.array([one.scale.bounds[0] for one in sized])
    estimates = np.array([one.size().estimate for one in sized])
    errors = np.array([one.rows[Hypothesis.UNIFORM].se * one.scale.factor for one in sized])
    found = shrunken(estimates / smallest, errors / smallest)
    about = [[one.subject for one in sized], [one.contrast.level for one in sized]]
    values = [*about, estimates, found.means * smallest, found.chances, [one.scale.measure for one in sized]]
    return pd.DataFrame(dict(zip(COLUMNS, values, strict=True)))
